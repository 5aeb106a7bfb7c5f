//! From the settings to what each crate takes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use host::BrowserConfig;
use http::tokens::Tokens;
use model::{AllowedHosts, KeyDenylist, Size, Target};
use percent_encoding::percent_decode_str;

use crate::data::Claim;
use crate::settings::{PageSettings, Settings};
use crate::tokens::Secrets;

const END_OF_CERTIFICATE: &str = "-----END CERTIFICATE-----";

pub(crate) fn machine(
    settings: &Settings,
    tokens: Tokens,
    secrets: Secrets,
    data: &Claim,
) -> model::Result<machine::Config> {
    Ok(machine::Config {
        archive: settings.server.open_archive()?,
        engine: engine(settings, secrets),
        tokens,
        labels: settings.labels.iter().cloned().collect(),
        relay_cdp: settings.browser.cdp,
        secrets_folder: settings.secrets_folder.clone(),
        replaces_a_machine: data.is_inherited,
    })
}

fn engine(settings: &Settings, secrets: Secrets) -> engine::Config {
    let people = &settings.people;
    engine::Config {
        name: settings.machine_name(),
        targets: settings.targets.clone(),
        limits: settings.limits.clone(),
        denylist: Arc::new(KeyDenylist::with(&settings.desktop.deny_keys)),
        hold_keys_across_calls: settings.desktop.hold_keys_across_calls,
        ocr_languages: settings.desktop.ocr_languages.clone(),
        rules: engine::Rules {
            access: people.access,
            allow: people.allow.clone(),
            ask: people.ask.clone(),
            deny: people.deny.clone(),
        },
        blocks_captchas: people.captcha == "block",
        tokens: secrets.into_values().collect(),
    }
}

pub(crate) fn host(settings: &Settings, data: PathBuf) -> anyhow::Result<host::Config> {
    let desktop = &settings.desktop;
    let browser = &settings.browser;
    let browser_config = BrowserConfig {
        program: browser.chromium.clone(),
        flags: browser.chromium_flags.iter().flat_map(|flags| flags.0.clone()).collect(),
        language: browser.language.clone(),
        proxy_server: browser
            .proxy
            .as_ref()
            .map(|url| format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPort])),
        authorities: browser
            .ca_certificates
            .iter()
            .map(|file| certificates(file))
            .collect::<anyhow::Result<Vec<_>>>()?
            .concat(),
    };
    Ok(host::Config {
        data,
        display: desktop.display.clone(),
        screen: desktop.screen,
        max_screen: Size::new(
            desktop.max_screen.width.max(desktop.screen.width),
            desktop.max_screen.height.max(desktop.screen.height),
        ),
        allow_hosts: (!settings.allow_hosts.is_empty()).then(|| AllowedHosts(settings.allow_hosts.clone())),
        packet_log: None,
        service_url: None,
        user: desktop.user.clone(),
        dedicated: desktop.dedicated,
        home: desktop.home.clone(),
        temp: desktop.temp.as_ref().map(std::path::absolute).transpose()?,
        template: desktop.template.clone(),
        hooks: desktop.hooks.clone(),
        hook_timeout: Duration::from_millis(desktop.hook_timeout_ms.into()),
        grants: desktop.grants.clone(),
        timezone: desktop.timezone.clone(),
        proxy: browser.proxy.as_ref().map(ToString::to_string),
        proxy_bypass: browser.proxy_bypass.clone(),
        browser: settings.targets.contains(&Target::Chromium).then_some(browser_config),
    })
}

fn certificates(file: &Path) -> anyhow::Result<Vec<String>> {
    let text = std::fs::read_to_string(file)
        .with_context(|| format!("ca_certificates: {} (it must be PEM)", file.display()))?;
    let blocks = text.split_inclusive(END_OF_CERTIFICATE).filter(|block| block.ends_with(END_OF_CERTIFICATE));
    let found: Vec<String> =
        blocks.filter_map(|block| Some(block[block.rfind("-----BEGIN CERTIFICATE")?..].into())).collect();
    ensure!(!found.is_empty(), "ca_certificates: {} has no PEM certificate", file.display());
    Ok(found)
}

pub(crate) fn pages(pages: &PageSettings) -> http::pages::Config {
    http::pages::Config {
        public_url: pages.public_url.clone(),
        embed_origins: pages.embed_origins.clone(),
        novnc: pages.novnc.clone(),
    }
}

pub(crate) fn chromium(settings: &Settings) -> chromium::Config {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let proxy = settings.browser.proxy.as_ref().filter(|url| !url.username().is_empty());
    chromium::Config {
        language: settings.browser.language.clone(),
        proxy_login: proxy.map(|url| (decoded(url.username()), decoded(url.password().unwrap_or_default()))),
        max_entries: settings.limits.max_entries as usize,
    }
}
