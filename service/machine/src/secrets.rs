//! Who may set, list and delete the named secrets, and reading them from files.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use engine::{Secret, Services};
use model::{Error, Result};
use protocol::secrets::{NewSecret, SecretInfo, SecretList, SecretSource};
use protocol::{Caller, Feature, parse_body};

use crate::leases::Leases;

const DEFINITION_SUFFIX: &str = ".secret.json";
const MAX_FILE_BYTES: u64 = 64 * 1024;
const MAX_VALUE_CHARS: usize = 4096;

pub struct Secrets {
    folder: PathBuf,
    services: Arc<Services>,
    leases: Arc<Leases>,
}

impl Secrets {
    pub(crate) fn new(folder: PathBuf, services: Arc<Services>, leases: Arc<Leases>) -> Self {
        Self { folder, services, leases }
    }

    /// Takes each `NAME.secret.json` of the folder and of those in it. Returns the files that it has read.
    pub fn load_files(&self) -> anyhow::Result<Vec<PathBuf>> {
        let listed =
            |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        // Kubernetes keeps a second copy of a mounted folder, under a name that begins with dots.
        let is_shown = |path: &PathBuf| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let inner: Vec<_> = listed(&self.folder).filter(is_shown).flat_map(|folder| listed(&folder)).collect();
        let mut read = Vec::new();
        for path in listed(&self.folder).chain(inner) {
            let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(DEFINITION_SUFFIX)) else {
                continue;
            };
            let value_file = self.load_file(name, &path).with_context(|| format!("secrets: {}", path.display()))?;
            read.extend(value_file.into_iter().chain([path]));
        }
        Ok(read)
    }

    /// Returns the file that its value came from, if that is another.
    fn load_file(&self, name: &str, path: &Path) -> anyhow::Result<Option<PathBuf>> {
        let mut given: NewSecret = parse_body(serde_json::from_str(&read_text(path)?)?)?;
        let value_file = self.read_value(&mut given)?;
        self.services.vault.put(Secret::new(name, SecretSource::File, given)?)?;
        Ok(value_file)
    }

    /// Turns a `file` into a `value`, and returns its path.
    fn read_value(&self, given: &mut NewSecret) -> Result<Option<PathBuf>> {
        let Some(file) = given.file.take() else { return Ok(None) };
        let invalid = |problem: String| Error::invalid("file", problem);
        if given.value.is_some() || given.totp.is_some() {
            return Err(invalid("can't go with value or totp".into()));
        }
        let inside = |path: &PathBuf| self.folder.canonicalize().is_ok_and(|folder| path.starts_with(folder));
        let path = self.folder.join(file).canonicalize().ok().filter(|path| inside(path) && path.is_file());
        let path = path.ok_or_else(|| invalid(format!("must name a file in {}", self.folder.display())))?;
        let text = read_text(&path).map_err(|error| invalid(format!("can't be read: {error}")))?;
        let value = text.trim_end_matches(['\r', '\n']);
        if value.chars().count() > MAX_VALUE_CHARS {
            return Err(invalid(format!("must have at most {MAX_VALUE_CHARS} characters")));
        } else if self.services.config.tokens.iter().any(|token| value.contains(token)) {
            return Err(invalid("holds one of this service's own tokens".into()));
        }
        given.value = Some(value.into());
        Ok(Some(path))
    }

    pub fn put(&self, caller: &Caller, name: &str, mut given: NewSecret) -> Result<SecretInfo> {
        if given.file.is_some() {
            caller.require(Feature::Admin)?;
            self.read_value(&mut given)?;
        }
        self.as_setter(caller, |source| self.services.vault.put(Secret::new(name, source, given)?))
    }

    pub fn delete(&self, caller: &Caller, name: &str) -> Result<()> {
        self.as_setter(caller, |source| self.services.vault.delete(name, source))
    }

    /// A lease's secrets are listed only to those who have to do with the lease.
    pub fn list(&self, caller: &Caller) -> Result<SecretList> {
        if !caller.has(Feature::Lease) {
            caller.require(Feature::Drive)?;
        }
        let sees_the_lease = !self.leases.list(caller).leases.is_empty();
        let mut secrets = self.services.vault.list();
        secrets.retain(|secret| secret.source != SecretSource::Lease || sees_the_lease);
        Ok(SecretList { secrets })
    }

    fn as_setter<T>(&self, caller: &Caller, change: impl FnOnce(SecretSource) -> Result<T>) -> Result<T> {
        if caller.has(Feature::Admin) {
            return change(SecretSource::Admin);
        }
        self.leases.while_made_by(caller, || change(SecretSource::Lease))
    }
}

fn read_text(path: &Path) -> std::io::Result<String> {
    let mut text = String::new();
    std::fs::File::open(path)?.take(MAX_FILE_BYTES).read_to_string(&mut text)?;
    Ok(text.trim_start_matches('\u{feff}').into())
}
