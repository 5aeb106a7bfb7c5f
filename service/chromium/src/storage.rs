//! Cookies and local storage, in and out.

use std::collections::BTreeSet;
use std::time::{Duration, UNIX_EPOCH};

use chromiumoxide_cdp::cdp::browser_protocol::network::{
    self, CookieParam, CookiePartitionKey, CookieSameSite, TimeSinceEpoch,
};
use chromiumoxide_cdp::cdp::browser_protocol::{fetch, page, storage, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime::EvaluateParams;
use chromiumoxide_types::Command;
use model::text::quote;
use model::{Call, Code, Cookie, Error, OriginStorage, Result, SameSite, StorageState};
use serde_json::{Value, json};
use url::Url;

use crate::Browser;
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
        let hidden = target::CreateTargetParams {
            hidden: Some(true),
            background: Some(true),
            ..target::CreateTargetParams::new("about:blank")
        };
        let target = text(&browser.ask(call, hidden).await?["targetId"]).to_owned();
        let mut page = Self { browser, target: target.clone(), session: String::new() };
        let attach = target::AttachToTargetParams { target_id: target.into(), flatten: Some(true) };
        page.session = text(&browser.ask(call, attach).await?["sessionId"]).into();
        page.ask(call, network::EnableParams::default()).await?;
        page.ask(call, network::SetBypassServiceWorkerParams::new(true)).await?;
        page.ask(call, fetch::EnableParams::default()).await?;
        Ok(page)
    }

    async fn ask(&self, call: &Call, command: impl Command) -> Result<Value> {
        Ok(call.bound("Chromium to answer", self.browser.0.connection.ask(Some(&self.session), command)).await??)
    }

    async fn evaluate_at(&self, call: &Call, origin: &str, expression: String) -> Result<Value> {
        let loaded = self.ask(call, page::NavigateParams::new(origin)).await?;
        let mut reply = self
            .ask(
                call,
                EvaluateParams {
                    return_by_value: Some(true),
                    await_promise: Some(true),
                    ..EvaluateParams::new(expression)
                },
            )
            .await?;
        match loaded["errorText"].as_str().or(reply["exceptionDetails"]["exception"]["description"].as_str()) {
            Some(cause) => {
                Err(Code::Conflict.error(format!("The storage of {} can't be used: {cause}", quote(origin))))
            }
            None => Ok(reply["result"]["value"].take()),
        }
    }
}

impl Drop for HiddenPage<'_> {
    fn drop(&mut self) {
        self.browser.0.connection.tell(None, target::CloseTargetParams::new(self.target.clone()));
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
    let mut listed = browser.ask(call, storage::GetCookiesParams::default()).await?;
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
    // The typed command leaves an empty list out, which Chromium refuses.
    if !state.cookies.is_empty() {
        let cookies = storage::SetCookiesParams::new(state.cookies.iter().map(cookie_param).collect());
        browser.ask(call, cookies).await.map_err(|error| match error.code {
            Code::NotActionable => Error::invalid("cookies", error),
            _ => error,
        })?;
    }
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

fn cookie_param(cookie: &Cookie) -> CookieParam {
    let partition = |site: &String| CookiePartitionKey::new(site, cookie.has_cross_site_ancestor.unwrap_or(true));
    CookieParam {
        domain: Some(cookie.domain.clone()),
        path: Some(cookie.path.clone()),
        secure: Some(cookie.secure),
        http_only: Some(cookie.http_only),
        same_site: match cookie.same_site {
            SameSite::Strict => Some(CookieSameSite::Strict),
            SameSite::Lax => Some(CookieSameSite::Lax),
            // Other browsers export this for plain cookies too, and Chromium would drop them.
            SameSite::None => cookie.secure.then_some(CookieSameSite::None),
        },
        expires: (cookie.expires >= 0.0).then(|| TimeSinceEpoch::new(cookie.expires)),
        partition_key: cookie.partition_key.as_ref().map(partition),
        ..CookieParam::new(&cookie.name, &cookie.value)
    }
}
