//! The requests that deskhand stands in the way of: local files, those that may ask for a login, and the storage tab's.

use base64::prelude::*;
use serde_json::{Value, json};
use url::Url;

use crate::command::Command;
use crate::events::text;
use crate::logs::push_bounded;
use crate::{Browser, Shared};

/// How many answered challenges are remembered, to tell a repeated one.
const MAX_CHALLENGES: usize = 256;

/// What to hold, in place of any earlier choice.
pub(crate) fn held_requests(shared: &Shared) -> Command {
    // DevTools offers a login challenge only for requests that it holds.
    let mut patterns: Vec<String> = shared.config.proxy_login.iter().map(|_| "*".into()).collect();
    patterns.extend(shared.logins.lock().iter().flat_map(|login| &login.origins).map(|origin| format!("{origin}/*")));
    let logs_in = !patterns.is_empty();
    let patterns = patterns.into_iter().chain(["file:*".into()]);
    let patterns: Vec<_> = patterns.map(|pattern| json!({"urlPattern": pattern})).collect();
    Command::new("Fetch.enable").with("patterns", patterns).with("handleAuthRequests", logs_in)
}

/// A granted file can link to or frame any other, so the grants are checked on each load.
pub(crate) fn request_paused(browser: &Browser, session: Option<&str>, event: &Value) {
    let id = text(&event["requestId"]).to_owned();
    if session.is_some() {
        let empty_page = Command::new("Fetch.fulfillRequest")
            .with("requestId", id)
            .with("responseCode", 200)
            .with("responseHeaders", json!([{"name": "Content-Type", "value": "text/html"}]))
            .with("body", BASE64_STANDARD.encode("<html>"));
        return browser.0.connection.tell(session, empty_page);
    }
    let go_on = Command::new("Fetch.continueRequest").with("requestId", &id);
    let Some(url) = Url::parse(text(&event["request"]["url"])).ok().filter(|url| url.scheme() == "file") else {
        return browser.0.connection.tell(None, go_on);
    };
    let browser = browser.clone();
    tokio::spawn(async move {
        let path = url.to_file_path().unwrap_or_else(|()| "/".into());
        match browser.0.shared.host.check_granted("url", &path.to_string_lossy()).await {
            Ok(_) => browser.0.connection.tell(None, go_on),
            Err(_) => {
                let fail = Command::new("Fetch.failRequest").with("requestId", id);
                browser.0.connection.tell(None, fail.with("errorReason", "AccessDenied"));
            }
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
    let response = match login {
        Some((username, password)) if !is_repeat => {
            json!({"response": "ProvideCredentials", "username": username, "password": password})
        }
        Some(_) if is_of_proxy => json!({"response": "CancelAuth"}),
        _ => json!({"response": "Default"}),
    };
    let answer = Command::new("Fetch.continueWithAuth").with("requestId", id).with("authChallengeResponse", response);
    browser.0.connection.tell(None, answer);
}
