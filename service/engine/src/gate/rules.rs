//! The machine's rules, applied to the window that would really be read, or get the input.

use model::driver::Screen;
use model::text::quote;
use model::{Call, Code, Point, Result, Stack, Window};
use policy::rules::{App, Verdict};
use policy::stored::typed_field;
use protocol::Request;
use protocol::people::{AccessType, ApprovalKind as Kind};

use crate::context::Context;
use crate::people::Question;
use crate::services::Services;
use crate::surface::managed_stack;

/// What the review page's title has once someone has signed in.
const OWN_PAGE_MARK: &str = " · deskhand";
/// What an approval tells of a request. Typed text is not among it.
const TOLD_FIELDS: [&str; 13] =
    ["element", "selector", "ref", "x", "y", "key", "path", "app", "open", "url", "expression", "window", "label"];

/// Why a window or page is looked at.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Read,
    /// An act tells what it found, so even its search needs the right to act.
    Act,
    /// For what the engine reads of its own accord, such as the tree after an act. Nobody is asked for approval.
    Aside,
}

#[derive(Clone, Copy)]
pub(crate) struct Gate<'a> {
    services: &'a Services,
    context: &'a Context,
    request: &'a Request,
    purpose: Purpose,
}

impl<'a> Gate<'a> {
    pub fn new(services: &'a Services, context: &'a Context, request: &'a Request, purpose: Purpose) -> Self {
        Self { services, context, request, purpose }
    }

    /// False with default settings, where no step has to look at the windows for the gates.
    pub fn is_active(self) -> bool {
        self.services.access.can_refuse() || self.is_attached()
    }

    fn is_attached(self) -> bool {
        self.services.drivers.system.is_attached()
    }

    fn question<'q>(self, kind: Kind, app: App, window: Option<&'q str>) -> Question<'q> {
        let body = &self.request.body;
        let fields = TOLD_FIELDS.into_iter().filter(|field| typed_field(body) != Some(field));
        let told = fields.filter_map(|field| Some(format!(" {field}: {}", body.get(field)?)));
        let action = self.request.spec.name;
        Question { kind, app, window, action, summary: [action.into()].into_iter().chain(told).collect() }
    }

    /// `title` is that of its window or page.
    pub async fn check_app(self, app: App, title: Option<&str>) -> Result<()> {
        let access = &self.services.access;
        let kind = match self.purpose {
            _ if !access.can_refuse() => return Ok(()),
            Purpose::Read => Kind::Read,
            Purpose::Act => Kind::Act,
            Purpose::Aside if access.verdict(self.context, Kind::Read, &app) == Verdict::Free => return Ok(()),
            Purpose::Aside => return Err(Code::AppDenied.error("This session may not read that application.")),
        };
        access.permit(self.context, self.question(kind, app, title)).await
    }

    pub async fn check_browser(self) -> Result<()> {
        self.check_app(App::browser(), None).await
    }

    pub async fn check_clipboard(self) -> Result<()> {
        self.services.access.permit(self.context, self.question(Kind::Clipboard, App::default(), None)).await
    }

    pub async fn check_window(self, stack: &Stack, window: &Window) -> Result<()> {
        if !self.is_active() {
            return Ok(());
        }
        if self.purpose == Purpose::Act && self.is_attached() {
            let has_a_window = |pid: &u32| stack.windows().any(|window| window.pid == Some(*pid));
            let terminal = self.services.drivers.system.ancestors().into_iter().find(has_a_window);
            if terminal.is_some() && window.pid == terminal {
                return Err(
                    Code::AppDenied.error(format!("The {window} belongs to the program that started deskhand."))
                );
            }
        }
        self.check_title(&window.title)?;
        self.check_app(self.services.access.app_of(window), Some(&window.title)).await
    }

    /// An agent that could act in the review page could answer its own approvals.
    pub fn check_title(self, title: &str) -> Result<()> {
        let can_be_asked = self.is_attached() || self.services.access.level() != AccessType::Full;
        if self.purpose == Purpose::Act && can_be_asked && title.contains(OWN_PAGE_MARK) {
            return Err(
                Code::AppDenied.error(format!("{} is deskhand's own page, which only people may use.", quote(title)))
            );
        }
        Ok(())
    }

    /// A picture needs no approval, but a denied application has none.
    pub fn check_picture(self, app: &App) -> Result<()> {
        match self.services.access.verdict(self.context, Kind::Read, app) {
            Verdict::Free | Verdict::Ask => Ok(()),
            _ => Err(Code::AppDenied
                .error(format!("The application {} is denied.", quote(app.name().unwrap_or_default())))
                .detail("application", app.name())),
        }
    }

    /// For input on the desktop, which goes to `point` or else to the focus.
    pub async fn check_input(self, call: &Call, screen: &dyn Screen, point: Option<Point>) -> Result<()> {
        if !self.is_active() {
            return Ok(());
        }
        screen.let_clicks_arrive(call).await?;
        // Without a window manager nobody can tell whose a window is, which matters only where rules apply.
        let has_rules = self.services.access.can_refuse();
        let stack = if has_rules { managed_stack(call, screen).await? } else { screen.stack(call).await? };
        let receivers = point.map_or(stack.receivers_of_keys(), |point| [stack.receiver_at(point), None]);
        for window in receivers.into_iter().flatten() {
            self.check_window(&stack, window).await?;
        }
        Ok(())
    }

    /// Asks a person to deal with `obstacle`, and returns the approval's id.
    pub async fn call_for_help(self, obstacle: &str, app: App, title: Option<&str>) -> Result<String> {
        let mut question = self.question(Kind::Help, app, title);
        question.summary = format!("{obstacle} needs a person. The agent was about to {}", question.summary);
        self.services.access.ask(self.context, &question).await
    }
}
