//! Installed applications: listing and launching them.

use std::time::Duration;

use desktop::Stack;
use host::DesktopEntry;
use model::text::{fold, quote, ranked};
use model::{Accessibility, App, Code, Error, Result, Window};
use protocol::args::LaunchApp;
use tokio::time::Instant;

use crate::people;
use crate::step::Step;

const ACCESSIBILITY_LIMIT: Duration = Duration::from_secs(1);
/// How long a launcher that has handed over to a running instance may take to show a new window.
const HANDOVER: Duration = Duration::from_secs(1);

pub(crate) fn owns(entry: &DesktopEntry, window: &Window) -> bool {
    entry.classes().any(|class| class.eq_ignore_ascii_case(&window.app) || class.eq_ignore_ascii_case(&window.instance))
}

impl Step<'_> {
    pub(crate) async fn apps(&mut self) -> Result<()> {
        let (stack, mut entries) = (self.managed_stack().await?, self.engine.host.installed_apps().await?);
        entries.retain(|entry| entry.listed);
        let pids: Vec<u32> = stack.windows().filter_map(|window| window.pid).collect();
        let reach = self.engine.desktop.accessibles.reach(&self.call.within(ACCESSIBILITY_LIMIT), &pids).await;
        let app = |id: &str, name: &str, installed| App {
            id: id.into(),
            name: name.into(),
            installed,
            running: false,
            windows: vec![],
            accessibility: None,
        };
        let mut apps: Vec<App> = entries.iter().map(|entry| app(&entry.id, &entry.name, true)).collect();
        for window in stack.windows() {
            let known = entries
                .iter()
                .position(|entry| owns(entry, window))
                .or_else(|| apps.iter().position(|app| app.id == window.app));
            let index = known.unwrap_or_else(|| {
                apps.push(app(&window.app, &window.app, false));
                apps.len() - 1
            });
            apps[index].running = true;
            apps[index].windows.push(window.id.clone());
            apps[index]
                .accessibility
                .get_or_insert(window.pid.and_then(|pid| reach.get(&pid).copied()).unwrap_or(Accessibility::None));
        }
        apps.sort_by_key(|app| (!app.running, app.name.to_lowercase()));
        for app in &apps {
            self.reply.say(format!(
                "{} (id {}{})",
                quote(&app.name),
                quote(&app.id),
                if app.running { ", running" } else { "" }
            ));
        }
        self.reply.report.apps = Some(apps);
        Ok(())
    }

    pub(crate) async fn installed_app(&self, name: &str) -> Result<DesktopEntry> {
        let (entries, wanted) = (self.engine.host.installed_apps().await?, fold(name.trim_end_matches(".desktop")));
        let tiers: [&dyn Fn(&DesktopEntry) -> bool; 6] = [
            &|entry| fold(&entry.id) == wanted,
            &|entry| entry.listed && fold(&entry.name) == wanted,
            &|entry| entry.listed && entry.classes().any(|class| fold(class) == wanted),
            &|entry| {
                fold(&entry.name) == wanted
                    || (entry.listed && entry.generic_name.as_deref().map(fold) == Some(wanted.clone()))
            },
            &|entry| entry.listed && fold(&entry.id).ends_with(&format!("-{wanted}")),
            &|entry| entry.listed && format!(" {} ", fold(&entry.name)).contains(&format!(" {wanted} ")),
        ];
        let fitting = tiers.iter().map(|fits| entries.iter().filter(|entry| fits(entry)).collect::<Vec<_>>());
        let ids = |entries: &[&DesktopEntry]| entries.iter().map(|entry| entry.id.clone()).collect::<Vec<_>>();
        match fitting.into_iter().find(|found| !found.is_empty()).as_deref() {
            Some([only]) => Ok((*only).clone()),
            Some(several) => Err(Code::Ambiguous
                .error(format!("app: {} fits several applications: {}.", quote(name), ids(several).join(", ")))
                .detail("candidates", ids(several))),
            None => {
                let nearest = ids(&ranked(name, entries.iter().filter(|entry| entry.listed), |entry| &entry.name, 3));
                let message = format!(
                    "app: no installed application is called {}. The nearest are: {}.",
                    quote(name),
                    nearest.join(", ")
                );
                Err(Code::NoMatch
                    .error(message)
                    .remedy("apps lists them. A command line goes to /v1/exec.")
                    .detail("nearest", nearest))
            }
        }
        .map_err(|error: Error| error.detail("field", "app"))
    }

    /// An address as it is, or the real path of a granted file.
    async fn to_open(&self, given: &str) -> Result<String> {
        let host = &self.engine.host;
        let path = match url::Url::parse(given) {
            Ok(url) if url.scheme() == "file" => {
                url.to_file_path().map_err(|()| Error::invalid("open", "is no local file"))?.to_string_lossy().into()
            }
            Ok(url) if url.has_host() || ["about", "data", "mailto"].contains(&url.scheme()) => return Ok(url.into()),
            _ => given.to_owned(),
        };
        Ok(host.check_granted("open", &path).await?.to_string_lossy().into())
    }

    pub(crate) async fn launch_app(&mut self, launch: &LaunchApp) -> Result<()> {
        let (entry, mut open) = (self.installed_app(&launch.app).await?, Vec::new());
        for given in launch.open.iter().flat_map(|open| open.as_slice()) {
            open.push(self.to_open(given).await?);
        }
        self.gate_app(people::App::of_entry(&entry), None).await?;
        let (screen, before) = (self.screen().await?, self.managed_stack().await?);
        self.remember_scene().await?;
        self.begin(None).await?;
        let process = self.engine.host.launch(&entry, &open)?;
        self.call.note_sent();

        let mut handed_over = None;
        let outcome = |stack: &Stack| {
            let is_its = |window: &&Window| owns(&entry, window) || process.is_ancestor_of(window.pid);
            let mut new = stack.windows().filter(|window| {
                before.window(window.xid).is_none() && stack.is_showing(window.xid) && !window.is_splash
            });
            match process.exit_code() {
                _ if let Some(window) = new.clone().find(is_its) => Some(Ok(window.clone())),
                None => None,
                Some(0) if let Some(window) = new.next() => Some(Ok(window.clone())),
                Some(0) => {
                    let existing = stack.windows().find(is_its).filter(|window| before.window(window.xid).is_some())?;
                    let has_answered = before.window(existing.xid).is_some_and(|then| then.title != existing.title);
                    (has_answered || handed_over.get_or_insert_with(Instant::now).elapsed() > HANDOVER)
                        .then(|| Ok(existing.clone()))
                }
                Some(code) => Some(Err(Code::NotActionable
                    .error(format!("{} exited with code {code} before it showed a window.", entry.name)))),
            }
        };
        let window = screen.wait_for(&self.call, &format!("{} to show a window", entry.name), outcome).await??;
        let window = match self.request.in_background {
            true => {
                self.restore_scene().await?;
                screen.stack(&self.call).await?.window(window.xid).cloned().unwrap_or(window)
            }
            false => screen.activate(&self.call, &window).await?,
        };
        let verb = if before.window(window.xid).is_some() { "was already running, and shows" } else { "opened" };
        self.reply.say(format!("{} {verb} {window} (id {}).", entry.name, window.id));
        self.reply.report.window = Some(window);
        Ok(())
    }
}
