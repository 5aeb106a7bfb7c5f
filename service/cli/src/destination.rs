//! What commands save.

use std::fs::{File, Permissions};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use reqwest::Response;
use tempfile::NamedTempFile;

use crate::client::Client;

/// Where bytes go. It is opened before the work, so that a bad path costs nothing, and a file appears only whole.
pub(crate) enum Destination {
    Stdout,
    Device(File),
    Draft(NamedTempFile, PathBuf),
}

impl Destination {
    pub fn open(path: &Path, as_json: bool) -> anyhow::Result<Self> {
        Self::with_mode(path, as_json, 0o666)
    }

    /// For what holds credentials.
    pub fn open_private(path: &Path, as_json: bool) -> anyhow::Result<Self> {
        Self::with_mode(path, as_json, 0o600)
    }

    fn with_mode(path: &Path, as_json: bool, mode: u32) -> anyhow::Result<Self> {
        if path == "-" {
            ensure!(!as_json, "--json and - both write to standard output; name a file");
            ensure!(!io::stdout().is_terminal(), "standard output is a terminal; redirect it, or name a file");
            return Ok(Self::Stdout);
        }
        Self::at(path, mode).with_context(|| format!("could not write {}", path.display()))
    }

    fn at(path: &Path, mode: u32) -> io::Result<Self> {
        if path.exists() && !path.is_file() {
            return File::options().write(true).open(path).map(Self::Device);
        }
        if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(ErrorKind::IsADirectory.into());
        }
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().ok_or(ErrorKind::IsADirectory)?;
        std::fs::create_dir_all(folder)?;
        let draft = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
        Ok(Self::Draft(draft, path))
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self, Self::Stdout)
    }

    pub fn save(mut self, bytes: &[u8]) -> anyhow::Result<()> {
        self.write(bytes)?;
        self.finish()
    }

    pub async fn download(mut self, client: &Client, mut response: Response) -> anyhow::Result<()> {
        while let Some(chunk) = response.chunk().await.map_err(|error| client.connection_error(error))? {
            self.write(&chunk)?;
        }
        self.finish()
    }

    fn write(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        match self {
            Self::Stdout => io::stdout().write_all(bytes),
            Self::Device(file) => file.write_all(bytes),
            Self::Draft(draft, _) => draft.write_all(bytes),
        }
        .context("could not write the output")
    }

    fn finish(self) -> anyhow::Result<()> {
        match self {
            Self::Draft(draft, path) => draft.persist(path).map(drop).map_err(|refused| refused.error),
            Self::Stdout | Self::Device(_) => io::stdout().flush(),
        }
        .context("could not write the output")
    }
}

/// The `quality` that makes a picture the JPEG that its file's name promises.
pub(crate) fn quality_for(path: &Path) -> Option<u8> {
    let ending = path.extension()?.to_ascii_lowercase();
    (ending == "jpg" || ending == "jpeg").then_some(85)
}
