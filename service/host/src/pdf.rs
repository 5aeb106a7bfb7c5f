//! The text of a PDF, as Poppler reads it. The file is a stranger's, so that runs as the desktop's user.

use model::text::quote;
use model::{Call, Code, Error, Result};

use crate::environment::Environment;
use crate::files::Files;
use crate::programs;
use crate::shell::{ShellCommand, start_command};

const MAX_TEXT_BYTES: usize = 32 << 20;
/// A small file can unpack to any size, so its memory is limited to a gigabyte.
const SCRIPT: &str = r#"ulimit -d 1048576; exec pdftotext -layout -enc UTF-8 "$PDF" -"#;
/// Poppler passes these on, and no search would find their words.
const LIGATURES: [(char, &str); 5] = [('ﬀ', "ff"), ('ﬁ', "fi"), ('ﬂ', "fl"), ('ﬃ', "ffi"), ('ﬄ', "ffl")];

pub(crate) async fn text(env: &Environment, files: &Files, call: &Call, path: &str) -> Result<String> {
    let file = files.granted_file("path", path).await?;
    if programs::find("pdftotext").is_none() {
        let error = Code::Disabled.error("The program pdftotext is missing.");
        return Err(error.remedy("Tell the user to install the package poppler-utils."));
    }
    let command = ShellCommand {
        script: SCRIPT.into(),
        env: [("PDF".into(), file.to_string_lossy().into())].into(),
        cwd: None,
        stdin: None,
        timeout: call.remaining(),
        max_output_bytes: MAX_TEXT_BYTES,
    };
    let job = start_command(env, files, command).await?;
    let report = call.bound("the PDF to be read", job.finish()).await.inspect_err(|_| job.cancel())?;
    call.check("the PDF to be read")?;
    if !report.succeeded() {
        let cause = report.stderr.lines().last().map_or_else(|| report.outcome(), quote);
        return Err(Error::invalid("path", format!("is not a readable PDF: {cause}")));
    }
    if report.truncated {
        return Err(Error::invalid("path", format!("has more than {} MiB of text", MAX_TEXT_BYTES >> 20)));
    }
    Ok(LIGATURES.iter().fold(report.stdout, |text, (ligature, letters)| text.replace(*ligature, letters)))
}
