//! The requests that deskhand stands in the way of: local files, the proxy's login, and the storage tab's.

use base64::prelude::*;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{self, AuthChallengeResponse, AuthChallengeResponseResponse};
use chromiumoxide_cdp::cdp::browser_protocol::network::ErrorReason;
use serde_json::Value;
use url::Url;

use crate::Browser;
use crate::events::text;

pub(crate) fn intercept_requests(browser: &Browser) {
    // DevTools offers a login challenge only for requests that it holds.
    let logs_in = browser.0.shared.config.proxy_login.is_some();
    let pattern = fetch::RequestPattern::builder().url_pattern(if logs_in { "*" } else { "file:*" }).build();
    browser
        .0
        .connection
        .tell(None, fetch::EnableParams::builder().pattern(pattern).handle_auth_requests(logs_in).build());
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
    let login = browser.0.shared.config.proxy_login.clone().filter(|_| event["authChallenge"]["source"] == "Proxy");
    let id = text(&event["requestId"]).to_owned();
    // A second challenge for one request means that the login is wrong.
    let is_repeat = browser.0.last_login.lock().replace(id.clone()).is_some_and(|last| last == id);
    let response = match &login {
        Some(_) if is_repeat => AuthChallengeResponseResponse::CancelAuth,
        Some(_) => AuthChallengeResponseResponse::ProvideCredentials,
        None => AuthChallengeResponseResponse::Default,
    };
    let (username, password) = login.unzip();
    let answer = AuthChallengeResponse { response, username, password };
    browser.0.connection.tell(None, fetch::ContinueWithAuthParams::new(id, answer));
}
