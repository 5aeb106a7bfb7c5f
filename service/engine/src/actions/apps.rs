//! Installed applications: listing and launching them.

use std::sync::Arc;
use std::time::Duration;

use model::driver::{InstalledApp, LaunchedApp};
use model::text::{fold, quote, ranked};
use model::{Accessibility, App, Code, Error, Result, Stack, Window};
use protocol::args::LaunchApp;
use tokio::time::Instant;

use crate::act::{ActContext, Done, Recipient};
use crate::read::{Output, ReadContext};
use crate::reply::Reply;
use crate::waiter::await_windows;

const ACCESSIBILITY_LIMIT: Duration = Duration::from_secs(1);
/// How long a launcher that has handed over to a running instance may take to show a new window.
const HANDOVER_LIMIT: Duration = Duration::from_secs(1);

/// A window that looks like a splash screen for so long is taken for the application's own.
const SPLASH_LIMIT: Duration = Duration::from_secs(10);
const SPLASH_TITLES: [&str; 3] = ["loading", "starting", "splash"];

pub(super) fn owns(app: &dyn InstalledApp, window: &Window) -> bool {
    app.classes()
        .iter()
        .any(|class| class.eq_ignore_ascii_case(&window.app) || class.eq_ignore_ascii_case(&window.instance))
}

impl Output for Vec<App> {
    fn write(self, reply: &mut Reply) {
        for app in &self {
            let running = if app.running { ", running" } else { "" };
            reply.say(format!("{} (id {}{running})", quote(&app.name), quote(&app.id)));
        }
        reply.report.apps = Some(self);
    }
}

pub(super) async fn apps(read: &ReadContext<'_>) -> Result<Vec<App>> {
    let drivers = &read.services.drivers;
    let stack = read.stack().await?;
    let mut installed = drivers.system.installed_apps().await?;
    installed.retain(|app| app.is_listed());
    let pids: Vec<u32> = stack.windows().filter_map(|window| window.pid).collect();
    let reach = drivers.desktop.accessibility(&read.call.within(ACCESSIBILITY_LIMIT), &pids).await;
    let idle = |id: &str, name: &str, installed| App {
        id: id.into(),
        name: name.into(),
        installed,
        running: false,
        windows: Vec::new(),
        accessibility: None,
    };
    let mut apps: Vec<App> = installed.iter().map(|app| idle(app.id(), app.name(), true)).collect();
    for window in stack.windows() {
        let known = installed.iter().position(|app| owns(&**app, window));
        let index = known.or_else(|| apps.iter().position(|app| app.id == window.app)).unwrap_or_else(|| {
            apps.push(idle(&window.app, &window.app, false));
            apps.len() - 1
        });
        let app = &mut apps[index];
        app.running = true;
        app.windows.push(window.id.clone());
        app.accessibility
            .get_or_insert(window.pid.and_then(|pid| reach.get(&pid).copied()).unwrap_or(Accessibility::None));
    }
    apps.sort_by_key(|app| (!app.running, app.name.to_lowercase()));
    Ok(apps)
}

pub(super) async fn installed_app(read: &ReadContext<'_>, name: &str) -> Result<Arc<dyn InstalledApp>> {
    let apps = read.services.drivers.system.installed_apps().await?;
    let wanted = fold(name.trim_end_matches(".desktop"));
    let is_wanted = |text: &str| fold(text) == wanted;
    type Tier<'a> = &'a dyn Fn(&dyn InstalledApp) -> bool;
    let tiers: [Tier<'_>; 6] = [
        &|app| is_wanted(app.id()),
        &|app| app.is_listed() && is_wanted(app.name()),
        &|app| app.is_listed() && app.classes().into_iter().any(is_wanted),
        &|app| is_wanted(app.name()) || (app.is_listed() && app.generic_name().is_some_and(is_wanted)),
        &|app| app.is_listed() && fold(app.id()).ends_with(&format!("-{wanted}")),
        &|app| app.is_listed() && format!(" {} ", fold(app.name())).contains(&format!(" {wanted} ")),
    ];
    let mut fitting = tiers.iter().map(|fits| apps.iter().filter(|app| fits(&***app)).collect::<Vec<_>>());
    let ids = |apps: &[&Arc<dyn InstalledApp>]| apps.iter().map(|app| app.id().to_owned()).collect::<Vec<_>>();
    let error = match fitting.find(|found| !found.is_empty()).as_deref() {
        Some([only]) => return Ok((*only).clone()),
        Some(several) => Code::Ambiguous
            .error(format!("app: {} matches several applications: {}.", quote(name), ids(several).join(", ")))
            .remedy("Send one of those ids as app.")
            .detail("candidates", ids(several)),
        None => {
            let nearest = ids(&ranked(name, apps.iter().filter(|app| app.is_listed()), |app| app.name(), 3));
            let list = nearest.join(", ");
            Code::NoMatch
                .error(format!("app: no installed application is called {}. The nearest are: {list}.", quote(name)))
                .remedy("Use a name that the apps action lists. To run a command line, use /v1/exec.")
                .detail("nearest", nearest)
        }
    };
    Err(error.detail("field", "app"))
}

/// An address as it is, or the real path of a granted file.
async fn to_open(read: &ReadContext<'_>, given: &str) -> Result<String> {
    let path = match url::Url::parse(given) {
        Ok(url) if url.scheme() == "file" => {
            url.to_file_path().map_err(|()| Error::invalid("open", "is not a local file"))?.to_string_lossy().into()
        }
        Ok(url) if url.has_host() || ["about", "data", "mailto"].contains(&url.scheme()) => return Ok(url.into()),
        _ => given.to_owned(),
    };
    read.services.drivers.system.granted_path("open", &path).await
}

struct Launch<'a> {
    app: &'a dyn InstalledApp,
    process: Box<dyn LaunchedApp>,
    before: &'a Stack,
    /// When its process was seen to have exited in favour of a running instance.
    handed_over: Option<Instant>,
    /// When it was first seen to show what may be a splash screen.
    splash_since: Option<Instant>,
}

fn may_be_splash(window: &Window) -> bool {
    let title = fold(&window.title);
    window.looks_like_splash || SPLASH_TITLES.iter().any(|words| title.starts_with(words))
}

impl Launch<'_> {
    /// Its window, or why it will have none. `None` while it may yet come.
    fn outcome(&mut self, stack: &Stack) -> Option<Result<Window>> {
        // A running instance's dialog may have another class than its windows.
        let is_running = |pid| stack.windows().any(|other| other.pid == Some(pid) && owns(self.app, other));
        let is_its = |window: &&Window| {
            owns(self.app, window)
                || self.process.is_ancestor_of(window.pid)
                || (window.is_dialog && window.pid.is_some_and(is_running))
        };
        let is_new = |window: &&Window| self.before.window(window.xid).is_none();
        let mut new = stack.windows().filter(is_new).filter(|window| stack.is_showing(window.xid) && !window.is_splash);
        let splash = new.clone().find(|window| is_its(window) && may_be_splash(window));
        let has_outlasted =
            splash.is_some() && self.splash_since.get_or_insert_with(Instant::now).elapsed() > SPLASH_LIMIT;
        match self.process.exit_code() {
            _ if let Some(window) = new.clone().find(|window| is_its(window) && !may_be_splash(window)) => {
                Some(Ok(window.clone()))
            }
            _ if let Some(splash) = splash => has_outlasted.then(|| Ok(splash.clone())),
            None => None,
            Some(0) if let Some(window) = new.next() => Some(Ok(window.clone())),
            Some(0) => {
                let existing = stack.windows().find(is_its)?;
                let has_answered = self.before.window(existing.xid)?.title != existing.title;
                let has_had_its_time = self.handed_over.get_or_insert_with(Instant::now).elapsed() > HANDOVER_LIMIT;
                (has_answered || has_had_its_time).then(|| Ok(existing.clone()))
            }
            Some(code) => {
                let message = format!("{} exited with code {code} before it showed a window.", self.app.name());
                Some(Err(Code::NotActionable.error(message).remedy(
                    "Check the files or URLs in open, if any. Otherwise tell the user that it does not start.",
                )))
            }
        }
    }
}

pub(super) async fn launch_app(act: &mut ActContext<'_>, launch: &LaunchApp) -> Result<Done<(String, Window)>> {
    let app = installed_app(act, &launch.app).await?;
    let mut open = Vec::new();
    for given in launch.open.iter().flat_map(|open| open.as_slice()) {
        open.push(to_open(act, given).await?);
    }
    let screen = act.screen().await?;
    let before = act.stack().await?;
    let call = act.authorize(Recipient::App(policy::rules::App::with_classes(&app.classes()))).await?;
    act.save_layout().await?;
    let mut launch = Launch {
        app: &*app,
        process: app.launch(&call, &open)?,
        before: &before,
        handed_over: None,
        splash_since: None,
    };
    call.note_sent();

    let name = app.name();
    let window = await_windows(&call, &screen, Duration::MAX, |stack| launch.outcome(stack)).await?;
    let window = window.ok_or_else(|| {
        Code::Timeout
            .error(format!("Timed out waiting for {name} to show a window."))
            .remedy("It may still be starting. Check with the windows action before you launch it again.")
    })??;
    let window = if act.request.in_background {
        act.restore_layout().await?;
        screen.stack(&call).await?.window(window.xid).cloned().unwrap_or(window)
    } else {
        screen.activate(&call, &window).await?
    };
    let verb = if before.window(window.xid).is_some() { "was already running, and shows" } else { "opened" };
    Ok(Done::confirmed((format!("{name} {verb} {window} (id {}).", window.id), window)))
}
