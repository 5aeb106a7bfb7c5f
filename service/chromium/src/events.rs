//! Applies Chromium's events to the state. Each is read into just the fields that we use.

use std::sync::atomic::Ordering::Relaxed;

use model::text::shorten;
use model::{Dialog, Held, WaitUntil};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::arrival::ARRIVAL_BINDING;
use crate::command::Command;
use crate::keystrokes::KEYSTROKE_BINDING;
use crate::script::{HOOKS, SHOWN_BINDING, SOURCE, WORLD};
use crate::state::{Chooser, Drag, PopupRequest, State, TabState, World};
use crate::{Browser, activity, clean, downloads, intercept, storage, traffic};

const MAX_DIALOG_CHARS: usize = 5000;

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Attaches to targets of one kind, before they run anything.
pub(crate) fn auto_attach(kind: &str) -> Command {
    attach_to(json!([{"type": kind}]))
}

/// Chromium holds every worker and worklet for the debugger, even one that the filter leaves out and that we therefore
/// could never let go. Only service workers are spared, and a session would keep those alive.
fn attach_to_children() -> Command {
    attach_to(json!([{"type": "service_worker", "exclude": true}, {"exclude": false}]))
}

fn attach_to(filter: Value) -> Command {
    Command::new("Target.setAutoAttach")
        .with("autoAttach", true)
        .with("waitForDebuggerOnStart", true)
        .with("flatten", true)
        .with("filter", filter)
}

pub(crate) fn apply(browser: &Browser, state: &mut State, session: Option<&str>, method: &str, event: &Value) {
    state.has_lasting_changes |= clean::leaves_a_lasting_change(method, event);
    match method {
        "Target.attachedToTarget" => attach(browser, state, session, event),
        "Target.detachedFromTarget" => detach(browser, state, text(&event["sessionId"])),
        "Browser.downloadWillBegin" => downloads::download_began(browser, state, event),
        "Browser.downloadProgress" => downloads::download_progressed(browser, state, event),
        "Fetch.requestPaused" => intercept::request_paused(browser, session, event),
        "Fetch.authRequired" => intercept::login_required(browser, event),
        "Runtime.bindingCalled" if event["name"] == KEYSTROKE_BINDING => {
            state.keystrokes.record(text(&event["payload"]));
        }
        "Runtime.bindingCalled" if event["name"] == ARRIVAL_BINDING => state.arrivals.record(text(&event["payload"])),
        _ => {
            if let Some((session, tab)) = session.and_then(|session| Some((session, state.tab_of_session(session)?))) {
                apply_to_tab(browser, tab, session, method, event);
            }
        }
    }
}

fn attach(browser: &Browser, state: &mut State, parent: Option<&str>, event: &Value) {
    let session = text(&event["sessionId"]);
    let info = &event["targetInfo"];
    let shared = &browser.0.shared;
    match (text(&info["type"]), parent) {
        ("page", None) if text(&info["url"]).starts_with("devtools://") => state.inspectors.push(session.into()),
        ("page", None) if info["subtype"].is_null() && state.tabs.iter().all(|tab| tab.target != info["targetId"]) => {
            let id = format!("t{}", shared.tabs_opened.fetch_add(1, Relaxed) + 1);
            let held = Held::new(shared.denylist.clone());
            let target = text(&info["targetId"]).into();
            let mut tab = TabState::new(id, target, session.into(), held, shared.config.max_entries);
            tab.url = text(&info["url"]).into();
            state.tabs.iter_mut().for_each(|other| other.asked_for_popup = None);
            state.tabs.push(tab);
            set_up(browser, session);
            if let metrics @ Some(_) = *shared.metrics.lock() {
                crate::emulation::apply(browser, session, metrics);
            }
        }
        (kind @ ("iframe" | "worker"), Some(parent)) => {
            if let Some(tab) = state.tab_of_session(parent) {
                tab.child_sessions.push(session.into());
                // A worker's console comes through its page's log.
                if kind == "worker" { follow_requests_and_children(browser, session) } else { set_up(browser, session) }
            }
        }
        _ => {}
    }
    if event["waitingForDebugger"] == true {
        browser.0.connection.tell(Some(session), Command::new("Runtime.runIfWaitingForDebugger"));
    }
}

fn follow_requests_and_children(browser: &Browser, session: &str) {
    browser.0.connection.tell(Some(session), traffic::follow_requests());
    browser.0.connection.tell(Some(session), traffic::keep_responses());
    browser.0.connection.tell(Some(session), attach_to_children());
}

fn set_up(browser: &Browser, session: &str) {
    follow_requests_and_children(browser, session);
    let connection = &browser.0.connection;
    let session = Some(session);
    connection.tell(session, Command::new("Page.enable").with("enableFileChooserOpenedEvent", true));
    connection.tell(session, Command::new("Page.setLifecycleEventsEnabled").with("enabled", true));
    connection.tell(session, Command::new("Inspector.enable"));
    connection.tell(session, Command::new("Log.enable"));
    connection.tell(session, Command::new("Runtime.enable"));
    for name in [SHOWN_BINDING, KEYSTROKE_BINDING, ARRIVAL_BINDING] {
        let binding = Command::new("Runtime.addBinding").with("name", name).with("executionContextName", WORLD);
        connection.tell(session, binding);
    }
    for (source, world_name) in [(SOURCE, Some(WORLD)), (HOOKS, None)] {
        let script = Command::new("Page.addScriptToEvaluateOnNewDocument").with("source", source);
        connection.tell(session, script.with("worldName", world_name).with("runImmediately", true));
    }
    if let Some(language) = &browser.0.shared.config.language {
        connection.tell(session, Command::new("Emulation.setLocaleOverride").with("locale", language));
    }
}

fn detach(browser: &Browser, state: &mut State, session: &str) {
    state.inspectors.retain(|inspector| inspector != session);
    state.has_lasting_changes |=
        state.tabs.iter().any(|tab| tab.session == session && clean::may_get_late_answers(tab));
    state.tabs.retain(|tab| tab.session != session);
    if let Some(tab) = state.tab_of_session(session) {
        tab.child_sessions.retain(|child| child != session);
        tab.worlds.retain(|_, world| world.session != session);
    }
    browser.0.connection.end_session(session);
}

fn apply_to_tab(browser: &Browser, tab: &mut TabState, session: &str, method: &str, event: &Value) {
    match method {
        "Runtime.executionContextCreated" if event["context"]["name"] == WORLD => {
            let context = &event["context"];
            let id = context["id"].as_i64().unwrap_or_default();
            let world = World { session: session.into(), id, unique_id: text(&context["uniqueId"]).into() };
            tab.worlds.insert(text(&context["auxData"]["frameId"]).into(), world);
        }
        "Runtime.executionContextDestroyed" => {
            tab.worlds.retain(|_, world| world.unique_id != event["executionContextUniqueId"]);
        }
        "Runtime.executionContextsCleared" => tab.worlds.retain(|_, world| world.session != session),
        "Runtime.bindingCalled" if event["name"] == SHOWN_BINDING && event["payload"] == "blurred" => {
            tab.has_lost_focus = true;
        }
        "Runtime.bindingCalled" if event["name"] == SHOWN_BINDING => {
            let is_visible = event["payload"] != "hidden";
            if event["payload"] == "focused" || (is_visible && !tab.is_visible) {
                tab.came_to_front = Some(Instant::now());
            }
            tab.is_visible = is_visible;
        }
        "Inspector.targetCrashed" => {
            tab.worlds.retain(|_, world| world.session != session);
            if session == tab.session {
                tab.has_crashed = true;
                tab.dialog = None;
                tab.loading.pending = None;
                tab.lack_of_memory = browser.lack_of_memory();
                activity::publish_crash(browser, tab);
            } else {
                browser.0.connection.end_session(session);
            }
        }
        "Inspector.targetReloadedAfterCrash" if session == tab.session => tab.has_crashed = false,
        "Page.javascriptDialogOpening" => {
            let message = shorten(text(&event["message"]), MAX_DIALOG_CHARS);
            tab.dialog = Some(Dialog { kind: text(&event["type"]).into(), message, buttons: Vec::new() });
            tab.prompt_default = text(&event["defaultPrompt"]).into();
        }
        "Page.javascriptDialogClosed" => {
            let stays =
                tab.dialog.take().is_some_and(|dialog| dialog.kind == "beforeunload") && event["result"] == false;
            tab.loading.pending = tab.loading.pending.filter(|_| !stays);
        }
        "Page.windowOpen" => {
            let time = Instant::now();
            let url = shorten(text(&event["url"]), MAX_DIALOG_CHARS);
            tab.asked_for_window = Some(time);
            tab.asked_for_popup = (event["userGesture"] == false).then_some(PopupRequest { url, time });
        }
        "Page.fileChooserOpened" => {
            tab.picker_opened = Some(Instant::now());
            let takes_several = event["mode"] == "selectMultiple";
            tab.chooser =
                event["backendNodeId"].as_i64().map(|node| Chooser { session: session.into(), node, takes_several });
        }
        "Input.dragIntercepted" => {
            tab.drag = Drag::Started(event["data"].clone());
        }
        _ if event["frameId"] == *tab.target || event["frame"]["id"] == *tab.target => {
            follow_main_frame(browser, tab, method, event);
        }
        _ => {}
    }
    let arrives = method == "Page.frameNavigated"
        || (method == "Page.navigatedWithinDocument" && event["navigationType"] != "historyApi");
    tab.loading.arrivals += u64::from(arrives);
    tab.logs.record(session, method, event);
    activity::publish_news(browser, tab);
}

fn follow_main_frame(browser: &Browser, tab: &mut TabState, method: &str, event: &Value) {
    let loading = &mut tab.loading;
    match method {
        "Page.frameRequestedNavigation" if event["disposition"] != "currentTab" => {
            tab.asked_for_window = Some(Instant::now());
        }
        "Page.frameRequestedNavigation" | "Page.frameStartedNavigating" => loading.pending = Some(Instant::now()),
        "Page.frameNavigated" => {
            let frame = &event["frame"];
            loading.is_error_page = frame["unreachableUrl"].is_string();
            let address = &frame[if loading.is_error_page { "unreachableUrl" } else { "url" }];
            tab.url = format!("{}{}", text(address), text(&frame["urlFragment"]));
            loading.pending = None;
            loading.reached = Some(WaitUntil::Commit);
            loading.loader = text(&frame["loaderId"]).into();
            loading.documents += 1;
            loading.committed = Some(Instant::now());
            tab.has_crashed = false;
            tab.asked_for_popup = None;
            tab.has_had_input = false;
            tab.unpainted_since = Some(Instant::now());
            storage::note_origin(browser, text(&frame["securityOrigin"]));
        }
        "Page.navigatedWithinDocument" => {
            loading.moves += u64::from(tab.url != event["url"]);
            tab.url = text(&event["url"]).into();
            loading.pending = None;
        }
        "Page.lifecycleEvent" if event["loaderId"] == *loading.loader || loading.documents == 0 => {
            let stages = [
                ("DOMContentLoaded", WaitUntil::DomContentLoaded),
                ("load", WaitUntil::Load),
                ("networkIdle", WaitUntil::NetworkIdle),
            ];
            let stage = stages.into_iter().find(|(name, _)| event["name"] == *name);
            loading.reached = loading.reached.max(stage.map(|(_, stage)| stage));
        }
        "Page.frameStoppedLoading" => {
            loading.pending = None;
            loading.reached = loading.reached.max(Some(WaitUntil::Load));
        }
        _ => {}
    }
}
