//! The tokens that the settings give, or the one that is generated and kept.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::Args;
use http::tokens::{Tokens, new_secret};
use protocol::Feature;

use crate::settings::{DataSetting, Settings};

const GENERATED_FILE: &str = "token";

pub(crate) type Secrets = BTreeMap<&'static str, String>;

// Hidden flags are refused on a real command line.
#[derive(Args)]
pub(crate) struct AdminToken {
    #[arg(long, hide = true)]
    token: Option<String>,
    /// A file with the token that has every feature (or set DESKHAND_TOKEN).
    #[arg(long, value_name = "FILE", help_heading = "Tokens")]
    token_file: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct TokenSettings {
    #[command(flatten)]
    pub admin: AdminToken,
    #[arg(long, hide = true)]
    drive_token: Option<String>,
    #[arg(long, hide = true)]
    read_token: Option<String>,
    #[arg(long, hide = true)]
    lease_token: Option<String>,
    /// A file with a token that may read and drive (or set DESKHAND_DRIVE_TOKEN).
    #[arg(long, value_name = "FILE", help_heading = "Tokens")]
    drive_token_file: Option<PathBuf>,
    /// A file with a token that may only read (or set DESKHAND_READ_TOKEN).
    #[arg(long, value_name = "FILE", help_heading = "Tokens")]
    read_token_file: Option<PathBuf>,
    /// A file with a token that may take leases (or set DESKHAND_LEASE_TOKEN).
    #[arg(long, value_name = "FILE", help_heading = "Tokens")]
    lease_token_file: Option<PathBuf>,
}

// The options of `deskhand token`.
#[derive(Args)]
pub(crate) struct Options {
    /// The service's TOML file of settings.
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    pub data: DataSetting,
    #[command(flatten)]
    pub admin: AdminToken,
}

impl AdminToken {
    pub fn read(&self) -> anyhow::Result<Option<String>> {
        configured("token", &self.token, &self.token_file)
    }

    /// For a client, which must not generate one that no service knows.
    pub fn read_existing(&self, data: &DataSetting) -> anyhow::Result<String> {
        match self.read()? {
            Some(secret) => Ok(secret),
            None => Ok(configured("token", &None, &Some(data.folder()?.join(GENERATED_FILE)))?.unwrap_or_default()),
        }
    }

    pub fn read_or_generate(&self, data: &DataSetting) -> anyhow::Result<String> {
        if let Some(secret) = self.read()? {
            return Ok(secret);
        }
        let folder = data.folder()?;
        let file = folder.join(GENERATED_FILE);
        if !file.try_exists().with_context(|| format!("could not read {}", file.display()))? {
            generate(&folder, &file).with_context(|| format!("could not save a token in {}", folder.display()))?;
        }
        self.read_existing(data)
    }
}

impl TokenSettings {
    /// Also returns each one's secret, by its name.
    pub fn load(&self, admin: Option<String>) -> anyhow::Result<(Tokens, Secrets)> {
        let mut tokens = Tokens::default();
        let mut secrets = Secrets::new();
        for (name, secret, feature) in [
            ("admin", admin, Feature::Admin),
            ("drive", configured("drive_token", &self.drive_token, &self.drive_token_file)?, Feature::Drive),
            ("read", configured("read_token", &self.read_token, &self.read_token_file)?, Feature::Read),
            ("lease", configured("lease_token", &self.lease_token, &self.lease_token_file)?, Feature::Lease),
        ] {
            if let Some(secret) = secret {
                ensure!(tokens.add(name, &secret, feature), "{name}_token: it is the same as another token");
                secrets.insert(name, secret);
            }
        }
        Ok((tokens, secrets))
    }
}

/// The secret of the setting `name` or its file twin.
fn configured(name: &str, value: &Option<String>, file: &Option<PathBuf>) -> anyhow::Result<Option<String>> {
    let secret = match (value, file) {
        (Some(_), Some(_)) => bail!("{name} and {name}_file are both set; keep one"),
        (Some(value), None) => value.clone(),
        (None, Some(file)) => {
            std::fs::read_to_string(file).with_context(|| format!("{name}_file: {}", file.display()))?
        }
        (None, None) => return Ok(None),
    };
    let secret = secret.trim_start_matches('\u{feff}').trim();
    ensure!(!secret.is_empty(), "{name}: it is empty");
    ensure!(
        secret.chars().all(|it| it.is_ascii_graphic()),
        "{name}: it goes in a header, so it must be ASCII without spaces"
    );
    Ok(Some(secret.into()))
}

/// Whoever comes first wins, since `deskhand token` may run while the service starts.
fn generate(data: &Path, file: &Path) -> std::io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(data)?;
    let mut draft = tempfile::NamedTempFile::new_in(data)?;
    writeln!(draft, "{}", new_secret())?;
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(file) {
        Err(refused) if refused.error.kind() != ErrorKind::AlreadyExists => Err(refused.error),
        _ => Ok(()),
    }
}

/// A machine always has the token with every feature.
pub(crate) fn of_a_machine(Settings { tokens, data, .. }: &Settings) -> anyhow::Result<(Tokens, Secrets)> {
    let admin = match tokens.admin.read()? {
        Some(secret) => secret,
        None => {
            tracing::info!("no token is set, so a generated one is used; `deskhand token` prints it");
            tokens.admin.read_or_generate(data)?
        }
    };
    tokens.load(Some(admin))
}

/// A token that the desktop's user can read gives whoever may drive every feature of that token.
pub(crate) async fn refuse_readable(settings: &Settings, user: &host::User) -> anyhow::Result<()> {
    let config = settings.server.config.clone().filter(|path| crate::layers::holds_a_secret(path));
    let tokens = &settings.tokens;
    let files = [
        &tokens.admin.token_file,
        &tokens.drive_token_file,
        &tokens.read_token_file,
        &tokens.lease_token_file,
        &config,
    ];
    refuse_readable_files(files.into_iter().flatten().cloned().collect(), "a token", user).await
}

/// `what` is what they hold.
pub(crate) async fn refuse_readable_files(files: Vec<PathBuf>, what: &str, user: &host::User) -> anyhow::Result<()> {
    for file in files.into_iter().filter(|_| user.separate) {
        let path = file.clone();
        if user.run(move || std::fs::File::open(path).is_ok()).await? {
            bail!(
                "the desktop's user can read {}, which holds {what}. Put it under /run/secrets, or give it mode 0600",
                file.display()
            );
        }
    }
    Ok(())
}
