//! The requests that deskhand stands in the way of: local files, those that may ask for a login, and the storage tab's.

use base64::prelude::*;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{self, AuthChallengeResponse, AuthChallengeResponseResponse};
use chromiumoxide_cdp::cdp::browser_protocol::network::ErrorReason;
use serde_json::Value;
use url::Url;

use crate::events::text;
use crate::logs::push_bounded;
use crate::{Browser, Shared};

/// How many answered challenges are remembered, to tell a repeated one.
const MAX_CHALLENGES: usize = 256;

/// What to hold, in place of any earlier choice.
pub(crate) fn held_requests(shared: &Shared) -> fetch::EnableParams {
    // DevTools offers a login challenge only for requests that it holds.
    let mut patterns: Vec<String> = shared.config.proxy_login.iter().map(|_| "*".into()).collect();
    patterns.extend(shared.logins.lock().iter().flat_map(|login| &login.origins).map(|origin| format!("{origin}/*")));
    let logs_in = !patterns.is_empty();
    let patterns = patterns.into_iter().chain(["file:*".into()]);
    let patterns = patterns.map(|pattern| fetch::RequestPattern::builder().url_pattern(pattern).build());
    fetch::EnableParams::builder().patterns(patterns).handle_auth_requests(logs_in).build()
}

/// A granted file can link to or frame any other, so the grants are checked on each load.
pub(crate) fn request_paused(browser: &Browser, session: Option<&str>, event: &Value) {
    let id = text(&event["requestId"]).to_owned();
    if session.is_some() {
        let body = Some(BASE64_STANDARD.encode("<html>").into());
        let response_headers = Some(vec![fetch::HeaderEntry::new("Content-Type", "text/html")]);
        let empty_page =
            fetch::FulfillRequestParams { body, response_headers, ..fetch::FulfillRequestParams::new(id, 200) };
        return browser.0.connection.tell(session, empty_page);
    }
    let Some(url) = Url::parse(text(&event["request"]["url"])).ok().filter(|url| url.scheme() == "file") else {
        return browser.0.connection.tell(None, fetch::ContinueRequestParams::new(id));
    };
    let browser = browser.clone();
    tokio::spawn(async move {
        let path = url.to_file_path().unwrap_or_else(|()| "/".into());
        match browser.0.shared.host.check_granted("url", &path.to_string_lossy()).await {
            Ok(_) => browser.0.connection.tell(None, fetch::ContinueRequestParams::new(id)),
            Err(_) => browser.0.connection.tell(None, fetch::FailRequestParams::new(id, ErrorReason::AccessDenied)),
        }
    });
}

pub(crate) fn login_required(browser: &Browser, event: &Value) {
    let shared = &browser.0.shared;
    let origin = text(&event["authChallenge"]["origin"]);
    let is_of_proxy = event["authChallenge"]["source"] == "Proxy";
    let login = if is_of_proxy {
        shared.config.proxy_login.clone()
    } else {
        let logins = shared.logins.lock();
        let listed = logins.iter().find(|login| login.origins.iter().any(|pattern| pattern.matches(origin)));
        listed.map(|login| (login.username.clone(), login.password.clone()))
    };
    let id = text(&event["requestId"]).to_owned();
    // A second challenge for one request means that the login is wrong.
    let challenge = format!("{id} {origin}");
    let mut answered = browser.0.answered_challenges.lock();
    let is_repeat = answered.contains(&challenge);
    push_bounded(&mut answered, MAX_CHALLENGES, challenge);
    let response = match &login {
        Some(_) if !is_repeat => AuthChallengeResponseResponse::ProvideCredentials,
        Some(_) if is_of_proxy => AuthChallengeResponseResponse::CancelAuth,
        _ => AuthChallengeResponseResponse::Default,
    };
    let (username, password) = login.filter(|_| !is_repeat).unzip();
    let answer = AuthChallengeResponse { response, username, password };
    browser.0.connection.tell(None, fetch::ContinueWithAuthParams::new(id, answer));
}
