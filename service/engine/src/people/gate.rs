//! The gates of one step. They go by the window that would really be read, or get the input.

use std::time::Duration;

use desktop::Stack;
use model::text::quote;
use model::{Call, Code, Point, Result, Target, Window};
use protocol::people::{AccessType, ApprovalKind as Kind};
use protocol::{Access, Action};

use super::approvals::Question;
use super::rules::{App, Verdict};
use crate::ledger::typed_field;
use crate::step::{Stage, Step};
use crate::{Context, Engine};

/// What the review page's title has once someone has signed in.
const OWN_PAGE_MARK: &str = " · deskhand";
const BROWSER_CLASS: &str = "Chromium";
/// What an approval tells of a request. Typed text is not among it.
const TOLD_FIELDS: [&str; 13] =
    ["element", "selector", "ref", "x", "y", "key", "path", "app", "open", "url", "expression", "window", "label"];

impl App {
    pub fn of_entry(entry: &host::DesktopEntry) -> Self {
        Self { classes: entry.classes().map(Into::into).collect(), ..Self::default() }
    }

    pub fn browser() -> Self {
        Self { classes: vec![BROWSER_CLASS.into()], ..Self::default() }
    }
}

impl Engine {
    /// False on the usual machine, where no step has to look at the windows for this.
    pub(crate) fn has_gates(&self) -> bool {
        self.people.policy.lock().can_refuse() || self.host.is_attached()
    }

    pub(crate) fn app_of(&self, window: &Window) -> App {
        let is_browser = self.chromium.running().is_ok_and(|browser| window.pid == Some(browser.pid()));
        let browser = is_browser.then(|| BROWSER_CLASS.into());
        App {
            classes: browser.into_iter().chain([window.program().into()]).collect(),
            instance: window.instance.clone(),
        }
    }

    /// The application that keys would go to, if that can matter.
    pub(crate) async fn app_in_front(&self) -> Option<App> {
        let can_refuse = self.people.policy.lock().can_refuse();
        if can_refuse { Some(self.app_of(&self.window_in_front().await?)) } else { None }
    }

    pub(super) async fn window_in_front(&self) -> Option<Window> {
        self.desktop.current()?.stack(&Call::detached(Duration::from_secs(2))).await.ok()?.front().cloned()
    }

    pub(crate) async fn note_first_call(&self, context: &Context) {
        let owner = &context.caller.id;
        if self.people.access() == AccessType::Permissive && !self.people.policy.lock().first_apps.contains_key(owner) {
            let front = self.app_in_front().await;
            self.people.policy.lock().first_apps.entry(owner.clone()).or_insert(front);
        }
    }

    /// For the routes that reach past actions into the browser.
    pub(crate) async fn permit_browser(&self, context: &Context, action: &str) -> Result<()> {
        if self.verdict(context, Kind::Read, &App::browser()) == Verdict::DeniedByRule {
            return Err(Code::AppDenied
                .error("The browser is denied by this machine's rules.")
                .detail("application", BROWSER_CLASS));
        }
        self.permit_shell(context, action, "Reach the browser's logins and pages directly.").await
    }
}

impl Step<'_> {
    fn acts(&self) -> bool {
        self.request.spec.access != Access::Read && !self.only_looks
    }

    pub(super) fn question<'q>(&self, kind: Kind, app: App, window: Option<&'q str>) -> Question<'q> {
        let is_typed = |field: &&&str| typed_field(&self.request.body) == Some(**field);
        let told = TOLD_FIELDS
            .iter()
            .filter(|field| !is_typed(field))
            .filter_map(|field| Some(format!(" {field}: {}", self.request.body.get(field)?)));
        let action = self.request.spec.name;
        Question { kind, app, window, action, summary: [action.into()].into_iter().chain(told).collect() }
    }

    /// Checks the step's own kind of access, which is reading once its act is over.
    pub(crate) async fn gate_app(&self, app: App, window: Option<&str>) -> Result<()> {
        if self.only_looks {
            let is_free = self.engine.verdict(self.context, Kind::Read, &app) == Verdict::Free;
            return if is_free {
                Ok(())
            } else {
                Err(Code::AppDenied.error("This session may not read that application."))
            };
        }
        self.engine
            .permit(self.context, self.question(if self.acts() { Kind::Act } else { Kind::Read }, app, window))
            .await
    }

    /// Call it before a window's tree or text is read, and before the window is changed or gets input.
    pub(crate) async fn gate_window(&self, stack: &Stack, window: &Window) -> Result<()> {
        if !self.engine.has_gates() {
            return Ok(());
        }
        if self.acts() && self.engine.host.is_attached() {
            let terminal = host::ancestors().into_iter().find(|pid| stack.windows().any(|it| it.pid == Some(*pid)));
            if terminal.is_some() && window.pid == terminal {
                return Err(Code::AppDenied.error(format!("The {window} is of the program that started deskhand.")));
            }
        }
        self.refuse_own_page(&window.title)?;
        self.gate_app(self.engine.app_of(window), Some(&window.title)).await
    }

    fn refuse_own_page(&self, title: &str) -> Result<()> {
        let can_be_asked = self.engine.host.is_attached() || self.engine.people.access() != AccessType::Full;
        match self.acts() && can_be_asked && title.contains(OWN_PAGE_MARK) {
            true => {
                Err(Code::AppDenied.error(format!("{} is deskhand's own page, which is for people.", quote(title))))
            }
            false => Ok(()),
        }
    }

    /// A picture needs no approval, but a denied application has none.
    pub(crate) fn gate_picture(&self, app: &App) -> Result<()> {
        match self.engine.verdict(self.context, Kind::Read, app) {
            Verdict::Free | Verdict::Ask => Ok(()),
            _ => Err(Code::AppDenied
                .error(format!("The application {} is denied.", quote(app.name().unwrap_or_default())))
                .detail("application", app.name())),
        }
    }

    /// Call it before input on the desktop, which goes to `point` or else to the focus.
    pub(crate) async fn gate_input(&self, point: Option<Point>) -> Result<()> {
        let (Some(Stage::Desktop(screen)), true) = (&self.stage, self.engine.has_gates()) else { return Ok(()) };
        screen.let_clicks_arrive(&self.call).await?;
        // Without a window manager nobody can tell whose a window is, which matters only where rules apply.
        let has_rules = self.engine.people.policy.lock().can_refuse();
        let stack = if has_rules { self.managed_stack().await? } else { screen.stack(&self.call).await? };
        let receivers = point.map_or(stack.receivers_of_keys(), |point| [stack.receiver_at(point), None]);
        for window in receivers.into_iter().flatten() {
            self.gate_window(&stack, window).await?;
        }
        Ok(())
    }

    /// A click's modifiers go to the window that has the focus, which may be another.
    pub(crate) async fn gate_pointer(&self, point: Point, has_modifiers: bool) -> Result<()> {
        self.gate_input(Some(point)).await?;
        if has_modifiers { self.gate_input(None).await } else { Ok(()) }
    }

    /// What can be checked before the step has looked at any window.
    pub(crate) async fn gate_step(&mut self) -> Result<()> {
        match self.request.spec.access {
            Access::Drive => self.await_the_person().await?,
            Access::Interrupt => self.engine.check_holder()?,
            Access::Read => {}
        }
        self.call_for_help_if_asked().await?;
        if !self.engine.has_gates() {
            return Ok(());
        }
        match &self.request.action {
            Action::ReadClipboard(_) | Action::WriteClipboard(_) => {
                return self.engine.permit(self.context, self.question(Kind::Clipboard, App::default(), None)).await;
            }
            Action::Wait(wait) if wait.until.as_ref().is_none_or(|until| until.is_only_of_a_person()) => {
                return Ok(());
            }
            Action::ReleaseAll(_) | Action::Screenshot(_) => return Ok(()),
            _ if self.target == Target::Desktop => return self.check_same_app_in_front().await,
            _ => {}
        }
        let tab = self.tab().ok();
        let title = async { Some(tab?.info(&self.call).await.ok()?.title) }.await;
        // The step may yet start the browser, or choose another tab.
        self.stage = None;
        if !matches!(self.request.action, Action::NewTab(_) | Action::SwitchTab(_) | Action::CloseTab(_)) {
            self.refuse_own_page(title.as_deref().unwrap_or_default())?;
        }
        self.gate_app(App::browser(), title.as_deref()).await
    }

    /// An act that names no window was meant for the application that was in front when it came.
    async fn check_same_app_in_front(&self) -> Result<()> {
        let names_its_window = self.request.window.is_some()
            || self.request.reference().is_some()
            || matches!(self.request.action, Action::LaunchApp(_) | Action::FocusWindow(_));
        let Some(then) = self.front_on_arrival.as_ref().filter(|_| !names_its_window) else { return Ok(()) };
        match self.engine.app_in_front().await.filter(|now| !now.is(then)) {
            Some(now) => Err(Code::FocusChanged.error(format!(
                "The application {} came to the front while this waited for its turn.",
                quote(now.name().unwrap_or_default())
            ))),
            None => Ok(()),
        }
    }
}
