//! Cookies and local storage, in and out.

use std::collections::BTreeSet;
use std::time::{Duration, UNIX_EPOCH};

use model::text::quote;
use model::{Call, Code, Cookie, Error, OriginStorage, Result, SameSite, StorageState};
use serde_json::{Value, json};
use url::Url;

use crate::Browser;
use crate::command::Command;
use crate::events::text;

const MAKE_DATABASES: &str = include_str!("../page/indexed-db.js");
const MAX_ORIGINS: usize = 1000;
/// Chromium's own cap.
const MAX_COOKIE_LIFE: Duration = Duration::from_secs(400 * 86_400);

/// A page that nobody sees, whose every request is answered with an empty document. It lends us any origin.
struct HiddenPage<'a> {
    browser: &'a Browser,
    target: String,
    session: String,
}

impl<'a> HiddenPage<'a> {
    async fn open(browser: &'a Browser, call: &Call) -> Result<Self> {
        let hidden = Command::new("Target.createTarget")
            .with("url", "about:blank")
            .with("hidden", true)
            .with("background", true);
        let target = text(&browser.ask(call, hidden).await?["targetId"]).to_owned();
        let mut page = Self { browser, target: target.clone(), session: String::new() };
        let attach = Command::new("Target.attachToTarget").with("targetId", target).with("flatten", true);
        page.session = text(&browser.ask(call, attach).await?["sessionId"]).into();
        page.ask(call, Command::new("Network.enable")).await?;
        page.ask(call, Command::new("Network.setBypassServiceWorker").with("bypass", true)).await?;
        page.ask(call, Command::new("Fetch.enable")).await?;
        Ok(page)
    }

    async fn ask(&self, call: &Call, command: Command) -> Result<Value> {
        Ok(call.bound("Chromium to answer", self.browser.0.connection.ask(Some(&self.session), command)).await??)
    }

    async fn evaluate_at(&self, call: &Call, origin: &str, expression: String) -> Result<Value> {
        let loaded = self.ask(call, Command::new("Page.navigate").with("url", origin)).await?;
        let script = Command::new("Runtime.evaluate").with("expression", expression);
        let mut reply = self.ask(call, script.with("returnByValue", true).with("awaitPromise", true)).await?;
        match loaded["errorText"].as_str().or(reply["exceptionDetails"]["exception"]["description"].as_str()) {
            Some(cause) => Err(Code::Conflict
                .error(format!("The storage of {} can't be used: {cause}", quote(origin)))
                .remedy("Check that the origin allows local storage, and that the data fits its quota.")),
            None => Ok(reply["result"]["value"].take()),
        }
    }
}

impl Drop for HiddenPage<'_> {
    fn drop(&mut self) {
        self.browser.0.connection.tell(None, Command::new("Target.closeTarget").with("targetId", &self.target));
    }
}

fn web_origin(address: &str) -> Option<String> {
    let url = Url::parse(address).ok().filter(|url| ["http", "https"].contains(&url.scheme()))?;
    Some(url.origin().ascii_serialization())
}

pub(crate) fn note_origin(browser: &Browser, address: &str) {
    let Some(origin) = web_origin(address) else { return };
    let mut origins = browser.0.shared.origins.lock();
    if origins.len() >= MAX_ORIGINS {
        origins.clear();
    }
    if origins.insert(origin.clone()) {
        let host = browser.0.shared.host.clone();
        tokio::spawn(async move { host.note_origin(origin).await.ok() });
    }
}

/// Those of this run, then the latest of earlier ones.
async fn origins(browser: &Browser) -> BTreeSet<String> {
    let noted = browser.0.shared.host.noted_origins().await.unwrap_or_default();
    let mut origins = browser.0.shared.origins.lock().clone();
    for origin in noted.iter().filter_map(|line| web_origin(line)) {
        if origins.len() < MAX_ORIGINS {
            origins.insert(origin);
        }
    }
    origins
}

async fn cookies(browser: &Browser, call: &Call) -> Result<Vec<Cookie>> {
    let mut listed = browser.ask(call, Command::new("Storage.getCookies")).await?;
    let cookies = listed["cookies"].as_array_mut().into_iter().flatten().map(|cookie| {
        let partition = cookie["partitionKey"].take();
        cookie["partitionKey"] = partition["topLevelSite"].clone();
        cookie["_crHasCrossSiteAncestor"] = partition["hasCrossSiteAncestor"].clone();
        serde_json::from_value(cookie.take()).map_err(Error::internal)
    });
    cookies.collect()
}

/// Gives a date to the cookies that would go when the browser closes, as many logins' do.
pub async fn keep_session_cookies(browser: &Browser, call: &Call) -> Result<()> {
    let expires = (UNIX_EPOCH.elapsed().unwrap_or_default() + MAX_COOKIE_LIFE).as_secs_f64();
    let dateless = cookies(browser, call).await?.into_iter().filter(|cookie| cookie.expires < 0.0);
    let cookies = dateless.map(|cookie| Cookie { expires, ..cookie }).collect();
    import_storage(browser, call, &StorageState { cookies, ..StorageState::default() }).await
}

pub async fn export_storage(browser: &Browser, call: &Call) -> Result<StorageState> {
    let mut state = StorageState { cookies: cookies(browser, call).await?, ..StorageState::default() };
    let origins = origins(browser).await;
    let page = HiddenPage::open(browser, call).await?;
    for origin in origins {
        let read = "Object.keys(localStorage).map((name) => ({ name, value: localStorage.getItem(name) }))";
        let local_storage: Vec<_> =
            serde_json::from_value(page.evaluate_at(call, &origin, read.into()).await?).map_err(Error::internal)?;
        if !local_storage.is_empty() {
            state.origins.push(OriginStorage { origin, local_storage, indexed_db: Vec::new() });
        }
    }
    Ok(state)
}

pub async fn import_storage(browser: &Browser, call: &Call, state: &StorageState) -> Result<()> {
    let origins = state.origins.iter().enumerate().map(|(index, stored)| {
        let origin = web_origin(&stored.origin)
            .ok_or_else(|| Error::invalid(&format!("origins[{index}].origin"), "must be an http or https origin"))?;
        Ok((origin, stored))
    });
    let origins: Vec<_> = origins.collect::<Result<_>>()?;
    let cookies: Vec<_> = state.cookies.iter().map(cookie_param).collect();
    browser.ask(call, Command::new("Storage.setCookies").with("cookies", cookies)).await.map_err(
        |error| match error.code {
            Code::NotActionable => Error::invalid("cookies", error),
            _ => error,
        },
    )?;
    let page = HiddenPage::open(browser, call).await?;
    for (origin, stored) in origins {
        let items = &stored.local_storage;
        let write = format!("for (const {{ name, value }} of {}) localStorage.setItem(name, value)", json!(items));
        page.evaluate_at(call, &origin, write).await?;
        if !stored.indexed_db.is_empty() {
            let make = format!("({MAKE_DATABASES})({})", json!(stored.indexed_db));
            page.evaluate_at(call, &origin, make).await?;
        }
        note_origin(browser, &origin);
    }
    Ok(())
}

fn cookie_param(cookie: &Cookie) -> Value {
    let Cookie { name, value, domain, path, secure, http_only, .. } = cookie;
    let mut param =
        json!({"name": name, "value": value, "domain": domain, "path": path, "secure": secure, "httpOnly": http_only});
    match cookie.same_site {
        SameSite::Strict => param["sameSite"] = "Strict".into(),
        SameSite::Lax => param["sameSite"] = "Lax".into(),
        SameSite::None if *secure => param["sameSite"] = "None".into(),
        // Other browsers export this for plain cookies too, and Chromium would drop them.
        SameSite::None => {}
    }
    if cookie.expires >= 0.0 {
        param["expires"] = cookie.expires.into();
    }
    if let Some(site) = &cookie.partition_key {
        let is_cross_site = cookie.has_cross_site_ancestor.unwrap_or(true);
        param["partitionKey"] = json!({"topLevelSite": site, "hasCrossSiteAncestor": is_cross_site});
    }
    param
}
