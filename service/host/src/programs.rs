//! The programs that the service needs, and the Debian packages that have them.

use std::path::{Path, PathBuf};

use anyhow::bail;

use crate::config::Config;
use crate::supervisor::COMPONENTS;

const BROWSERS: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];

pub(crate) fn find(program: &str) -> Option<PathBuf> {
    let search = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&search).filter(|folder| folder.is_absolute());
    let path = Path::new(program);
    let given = std::path::absolute(path).ok().filter(|_| program.contains('/'));
    given.into_iter().chain(folders.map(|folder| folder.join(path))).find(|found| found.is_file())
}

/// Names everything that is missing at once. Returns the browser, if one is wanted.
pub(crate) fn check(config: &Config) -> anyhow::Result<Option<PathBuf>> {
    let mut needed = vec![("bash", "bash")];
    if config.display.is_none() {
        needed.extend(
            COMPONENTS
                .iter()
                .filter(|it| it.is_of_the_desktop())
                .map(|component| (component.program, component.package)),
        );
    }
    let mut browser = None;
    if let Some(wanted) = &config.browser {
        let installed = BROWSERS.into_iter().find(|name| find(name).is_some());
        let program = wanted.program.as_deref().or(installed).unwrap_or(BROWSERS[0]);
        needed.push((program, "chromium"));
        needed.extend(wanted.authorities.first().map(|_| ("certutil", "libnss3-tools")));
        browser = find(program);
    }
    needed.retain(|(program, _)| find(program).is_none());
    if !needed.is_empty() {
        let each: Vec<_> = needed.iter().map(|(program, package)| format!("{program} (package {package})")).collect();
        let packages: Vec<_> = needed.iter().map(|(_, package)| *package).collect();
        bail!("missing programs: {}. Run: sudo apt-get install {}", each.join(", "), packages.join(" "));
    }
    Ok(browser)
}
