//! The scripts that run when the desktop starts.

use std::fs;

use anyhow::{Context, bail};

use crate::environment::Environment;
use crate::files::Files;
use crate::shell::{ShellCommand, start_command};

const MAX_OUTPUT_BYTES: usize = 4096;

/// Runs each file of the hooks folder, in the order of their names.
pub(crate) async fn run_hooks(env: &Environment, files: &Files) -> anyhow::Result<()> {
    let Some(folder) = &env.config.hooks else { return Ok(()) };
    let entries = fs::read_dir(folder).with_context(|| format!("hooks: {}", folder.display()))?;
    let visible = entries.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut hooks: Vec<_> = visible.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    hooks.sort();
    for hook in hooks {
        let command = ShellCommand {
            // Mounted files often lose their mode.
            script: r#"if [ -x "$HOOK" ]; then exec "$HOOK"; else exec bash "$HOOK"; fi"#.into(),
            env: [("HOOK".into(), std::path::absolute(&hook)?.to_string_lossy().into())].into(),
            cwd: None,
            stdin: None,
            timeout: env.config.hook_timeout,
            max_output_bytes: MAX_OUTPUT_BYTES,
        };
        let report = start_command(env, files, command).await?.finish().await;
        if !report.succeeded() {
            bail!("the hook {} {}: {}", hook.display(), report.outcome(), report.stderr.trim());
        }
        tracing::info!(hook = %hook.display(), "ran a start-up hook");
    }
    Ok(())
}
