//! Acts that only a browser has.

use std::sync::Arc;
use std::time::Duration;

use model::driver::Tab;
use model::text::quote;
use model::{Call, Destination, Dialog, Error, Evaluated, Receiver, Result, TabInfo, WaitUntil};
use protocol::args::{AnswerDialog, Evaluate, Navigate, NewTab};
use serde_json::Value;

use super::arrange::Closed;
use super::paging::excerpt;
use crate::act::ready;
use crate::act::{ActContext, Done, Recipient, Setup};
use crate::read::Output;
use crate::reply::Reply;

const LOOK_LIMIT: Duration = Duration::from_millis(200);
const PROMPT_LIMIT: Duration = Duration::from_secs(1);

/// Where a tab is after a load, which may have failed.
struct Location {
    info: TabInfo,
    http_status: Option<u16>,
}

impl Output for Location {
    fn write(self, reply: &mut Reply) {
        reply.report.url = Some(self.info.url);
        reply.report.title = Some(self.info.title);
        reply.report.http_status = self.http_status;
    }
}

/// Returns a sentence if the tab has stayed where it was. One that has moved on is reported with the act's effects.
async fn load(
    act: &mut ActContext<'_>,
    tab: &Arc<dyn Tab>,
    destination: &Destination,
    until: Option<WaitUntil>,
) -> Result<Done<Option<String>>> {
    if !tab.is_in_front() {
        tab.bring_to_front(&act.authorize_setup(Setup::Browser).await?).await?;
    }
    act.move_to(Some(tab.clone()));
    let call = act.authorize(Recipient::Page).await?;
    let mark = tab.mark();
    let loaded = act.deliver(tab.navigate(&call, destination, until.unwrap_or_default())).await;
    let effects = tab.effects_since(&mark);
    let info = tab.info(&Call::detached(LOOK_LIMIT)).await.ok();
    let stayed = info.as_ref().filter(|_| !effects.navigated).map(|info| format!("Still at {}.", quote(&info.url)));
    act.attach(info.map(|info| Location { info, http_status: effects.http_status }));
    let loaded = match loaded {
        Err(error) if error.details.get("httpStatus").is_some_and(|status| status == 401) => {
            Err(with_prompt(error, &**tab).await)
        }
        loaded => loaded,
    }?;
    Ok(Done::arrived(loaded.is_some(), loaded.and(stayed)))
}

/// A challenge leaves the browser's login prompt open.
async fn with_prompt(error: Error, tab: &dyn Tab) -> Error {
    let call = Call::detached(PROMPT_LIMIT);
    loop {
        if let Ok(Some(prompt)) = tab.prompt(&call).await {
            return error
                .also(format!("It opened the {prompt}."))
                .remedy(prompt.how_to_answer())
                .detail("dialog", prompt);
        } else if call.pause(PROMPT_LIMIT / 20).await.is_err() {
            return error;
        }
    }
}

pub(super) async fn navigate(act: &mut ActContext<'_>, to: &Navigate) -> Result<Done<Option<String>>> {
    let destination = Destination::parse(&to.url)?;
    let call = act.authorize_setup(Setup::Browser).await?;
    let (browser, _) = act.services.drivers.browser.start(&call).await?;
    let named = browser.tab(act.request.tab.as_deref())?;
    let tab = named.ready_to_leave(&call).await?;
    if tab.id() != named.id() {
        act.note(format!("The tab {} was hung, so it was closed and {} took its place.", named.id(), tab.id()));
    }
    load(act, &tab, &destination, to.wait_until).await
}

pub(super) async fn new_tab(act: &mut ActContext<'_>, wanted: &NewTab) -> Result<Done<Option<String>>> {
    let destination = wanted.url.as_deref().map(Destination::parse).transpose()?;
    if destination.as_ref().is_some_and(|destination| !matches!(destination, Destination::Url(_))) {
        return Err(Error::invalid("url", "must be an address, since a new tab has no history"));
    }
    let call = act.authorize_setup(Setup::Browser).await?;
    let (browser, is_fresh) = act.services.drivers.browser.start(&call).await?;
    let tab = if is_fresh { browser.tab(None)? } else { browser.new_tab(&call).await? };
    // The tab stays open even if its page fails to load.
    act.attach(format!("Opened the tab {}.", tab.id()));
    act.move_to(Some(tab.clone()));
    act.note_unobserved_change();
    let done = match destination {
        Some(destination) => load(act, &tab, &destination, wanted.wait_until).await,
        None => act.observe(None).await.map(|()| Done::confirmed(None)),
    };
    act.attach(tab.info(&call).await.ok());
    done
}

pub(super) async fn switch_tab(act: &mut ActContext<'_>) -> Result<Done<(String, TabInfo)>> {
    let tab = act.tab()?;
    let call = act.authorize_setup(Setup::Browser).await?;
    if !tab.is_in_front() {
        act.note_unobserved_change();
    }
    tab.bring_to_front(&call).await?;
    act.observe(None).await?;
    let info = tab.info(&call).await?;
    Ok(Done::confirmed((format!("Switched to the tab {}: {}.", info.id, quote(&info.url)), info)))
}

pub(super) async fn close_tab(act: &mut ActContext<'_>) -> Result<Done<Option<String>>> {
    let browser = act.services.drivers.browser.running()?;
    let tab = act.tab()?;
    let call = act.authorize_setup(Setup::Browser).await?;
    if browser.open_tabs().len() == 1 {
        // Chromium would exit, and forget its session's logins.
        let empty = browser.new_tab(&call).await?;
        act.note(format!("It was the last tab, so the empty tab {} took its place.", empty.id()));
    }
    tab.close(&call).await?;
    act.attach((format!("Closed the tab {}.", tab.id()), Closed(true)));
    act.note_unobserved_change();
    act.move_to(Some(browser.tab(None)?));
    act.observe(None).await.map(|()| Done::confirmed(None))
}

pub(super) enum ScriptResult {
    Value {
        json: String,
        value: Value,
    },
    /// The part of its JSON that was asked for.
    Excerpt(String),
    Undefined,
    Interrupted,
}

impl Output for ScriptResult {
    fn write(self, reply: &mut Reply) {
        match self {
            Self::Value { json, value } => {
                reply.say(json);
                reply.report.value = Some(value);
            }
            Self::Excerpt(text) => {
                reply.say(&text);
                reply.report.text = Some(text);
            }
            Self::Undefined => {
                reply.say("undefined");
                reply.report.value = Some(Value::Null);
            }
            Self::Interrupted => reply.say("The page went away before the script gave a value."),
        }
    }
}

pub(super) async fn evaluate(act: &mut ActContext<'_>, script: &Evaluate) -> Result<Done<Option<ScriptResult>>> {
    let tab = act.tab()?;
    tab.check()?;
    let at = &act.request.aim.element;
    let element = if at.is_given() { Some(ready::element(act, at).await?) } else { None };
    let call = act.authorize(Recipient::Page).await?;
    let evaluation = match element.as_ref().and_then(|element| element.as_page()) {
        Some(element) => element.evaluate(&call, &script.expression),
        None => tab.evaluate(&call, &script.expression),
    };
    let result = act.deliver(evaluation).await?.map(|evaluated| match evaluated {
        Evaluated::Json(json) => {
            let shown = excerpt(act, &json);
            match serde_json::from_str(&json) {
                Ok(value) if shown == json => ScriptResult::Value { json, value },
                _ => ScriptResult::Excerpt(shown),
            }
        }
        Evaluated::Undefined => ScriptResult::Undefined,
        Evaluated::Interrupted => ScriptResult::Interrupted,
    });
    Ok(Done::arrived(result.is_some(), result))
}

pub(super) async fn answer_dialog(act: &mut ActContext<'_>, answer: &AnswerDialog) -> Result<Done<String>> {
    if act.request.tab.is_none() {
        let blocked = act.services.drivers.browser.running()?.tab_with_dialog();
        act.move_to(blocked);
    }
    let tab = act.tab()?;
    let accept = answer.accept.unwrap_or(true);
    let call = act.authorize(Recipient::Page).await?;
    let is_login =
        tab.dialog().is_none() && tab.prompt(&call).await?.is_some_and(|prompt| prompt.kind == Dialog::LOGIN);
    if let Some(login) = answer.text.as_deref().filter(|_| is_login) {
        act.keep_secret(login.split_once(':').map_or(login, |(_, password)| password));
    }
    act.evidence().receiver = Receiver::of(is_login, true);
    let dialog = tab.answer_dialog(&call, accept, answer.text.clone()).await?;
    act.note_unobserved_change();
    Ok(Done::confirmed(match answer.text.as_deref().filter(|_| !is_login && !dialog.buttons.is_empty()) {
        Some(button) => format!("Pressed {} in the {dialog}.", quote(button)),
        None => format!("{} the {dialog}.", if accept { "Accepted" } else { "Dismissed" }),
    }))
}
