//! What a session may use: by the machine's rules, or because a person has approved it. Answers live in memory.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use jiff::Timestamp;
use model::text::shorten;
use model::{Call, Code, Error, Result, Window, random_id, time_text};
use parking_lot::Mutex;
use policy::rules::{App, BROWSER_CLASS, Grants, Policy, Rules, Verdict};
use protocol::history::StepKind;
use protocol::people::{AccessType, Answer, Approval, ApprovalKind as Kind, ApprovalState, GiveAnswer};
use serde_json::json;
use tokio::time::Instant;

use super::approvals::{Approvals, Asked, Question, no_approval};
use crate::config::Drivers;
use crate::context::Context;
use crate::image::Image;
use crate::journal::JournalWriter;

const PICTURE_WIDTH: f64 = 1280.0;
const LOOK_LIMIT: Duration = Duration::from_secs(2);

pub struct Access {
    /// As the service started with them. The answer `always` changes the policy's copy.
    configured: Rules,
    state: Mutex<State>,
    approvals: Mutex<Approvals>,
    drivers: Drivers,
    journal: Arc<JournalWriter>,
}

struct State {
    policy: Policy,
    /// By the session's id.
    grants: HashMap<String, Grants>,
}

impl State {
    fn new(rules: Rules) -> Self {
        Self { policy: Policy::new(rules), grants: HashMap::new() }
    }

    fn judge(&self, owner: &str, session: &str, kind: Kind, app: &App) -> Verdict {
        self.policy.judge(owner, self.grants.get(session).unwrap_or(&Grants::default()), kind, app, Instant::now())
    }
}

impl Access {
    pub(crate) fn new(rules: Rules, drivers: Drivers, journal: Arc<JournalWriter>) -> Self {
        Self {
            state: State::new(rules.clone()).into(),
            configured: rules,
            approvals: Mutex::default(),
            drivers,
            journal,
        }
    }

    pub fn level(&self) -> AccessType {
        self.state.lock().policy.rules.access
    }

    /// False if every verdict is `Free`.
    pub(crate) fn can_refuse(&self) -> bool {
        self.state.lock().policy.can_refuse()
    }

    pub(crate) fn verdict(&self, context: &Context, kind: Kind, app: &App) -> Verdict {
        self.state.lock().judge(&context.caller.id, context.session.id(), kind, app)
    }

    pub(crate) fn app_of(&self, window: &Window) -> App {
        let browser = self.drivers.browser_of(window).map(|_| BROWSER_CLASS.into());
        App {
            classes: browser.into_iter().chain([window.program().into()]).collect(),
            instance: window.instance.clone(),
        }
    }

    /// The application that keys would go to, if that can matter.
    pub(crate) async fn app_in_front(&self) -> Option<App> {
        if self.can_refuse() { Some(self.app_of(&self.drivers.front_window(LOOK_LIMIT).await?)) } else { None }
    }

    /// With permissive access, the application in front at a token's first call needs no approval.
    pub(crate) async fn note_call(&self, context: &Context) {
        let owner = &context.caller.id;
        if self.level() == AccessType::Permissive && !self.state.lock().policy.first_apps.contains_key(owner) {
            let front = self.app_in_front().await;
            self.state.lock().policy.first_apps.entry(owner.clone()).or_insert(front);
        }
    }

    /// Refuses what is denied, and asks for what needs approval.
    pub(crate) async fn permit(&self, context: &Context, question: Question<'_>) -> Result<()> {
        let subject = question.subject();
        let error = match self.verdict(context, question.kind, &question.app) {
            Verdict::Free => return Ok(()),
            Verdict::DeniedByRule => Code::AppDenied.error(format!("{subject} is denied by this machine's rules.")),
            Verdict::DeniedByPerson(message) => {
                let said = message.as_ref().map(|text| format!(" They said: {}", json!(text))).unwrap_or_default();
                Code::AppDenied.error(format!("{subject} was denied by a person.{said}")).detail("message", message)
            }
            Verdict::Ask => {
                let id = self.ask(context, &question).await?;
                Code::ApprovalRequired
                    .error(format!("{subject} needs a person's approval. The request for it is {id}."))
                    .detail("approvalId", id)
            }
        };
        Err(error.detail("application", question.app.name()))
    }

    /// Returns the id of the approval, which is the earlier one if the session has asked the same already.
    pub(crate) async fn ask(&self, context: &Context, question: &Question<'_>) -> Result<String> {
        let session = context.session.id();
        if let Some(id) = self.approvals.lock().same_as(session, question) {
            return Ok(id);
        }
        let picture = self.picture_of_the_screen().await.ok();
        let info = Approval {
            id: random_id("a_"),
            kind: question.kind,
            app: question.app.name().map(Into::into),
            window: question.window.map(|title| self.journal.masked(&context.caller, title)),
            action: question.action.into(),
            summary: shorten(&self.journal.masked(&context.caller, &question.summary), 2000),
            token: context.caller.name.clone(),
            session: session.into(),
            asked_at: time_text(Timestamp::now()),
            state: ApprovalState::Pending,
            answer: None,
            message: None,
            has_picture: picture.is_some(),
        };
        {
            let mut approvals = self.approvals.lock();
            // Another call may have asked while the picture was taken.
            if let Some(id) = approvals.same_as(session, question) {
                return Ok(id);
            }
            approvals.add(Asked {
                info: info.clone(),
                app: question.app.clone(),
                owner: context.caller.id.clone(),
                session: Arc::downgrade(&context.session),
                picture,
            })?;
        }
        self.announce(&info).await;
        Ok(info.id)
    }

    async fn picture_of_the_screen(&self) -> Result<Bytes> {
        let call = Call::detached(LOOK_LIMIT);
        let screen = self.drivers.desktop.clone().screen(&call).await?;
        let size = screen.size(&call).await?;
        let pixels = screen.capture(&call, size.into(), true).await?;
        let size = size.scaled((PICTURE_WIDTH / f64::from(size.width)).min(1.0));
        let image = tokio::task::spawn_blocking(move || Image::encode(pixels, size, Some(80))).await;
        Ok(image.map_err(Error::internal)??.bytes)
    }

    async fn announce(&self, info: &Approval) {
        let kind = if info.kind == Kind::Help { "help" } else { "approval" };
        self.journal.announce(kind, Some(&info.session), json!(info)).await;
    }

    pub fn pending_approvals(&self) -> Vec<Approval> {
        self.approvals.lock().pending().map(|asked| asked.info.clone()).collect()
    }

    pub fn approval(&self, id: &str) -> Result<Approval> {
        Ok(self.approvals.lock().get(id)?.info.clone())
    }

    /// A JPEG of the screen when it was asked.
    pub fn approval_picture(&self, id: &str) -> Result<Bytes> {
        let picture = self.approvals.lock().get(id)?.picture.clone();
        picture.ok_or_else(|| {
            Code::NotFound
                .error("Only a pending approval has a picture.")
                .remedy("GET /v1/approvals lists the pending ones.")
        })
    }

    /// An answer can be changed by giving another.
    pub async fn answer(&self, person: &Context, id: &str, given: GiveAnswer) -> Result<Approval> {
        let GiveAnswer { answer, message } = given;
        let (info, session) = {
            let mut approvals = self.approvals.lock();
            let asked = approvals.get(id)?;
            let session = asked.open_session()?;
            if asked.info.kind == Kind::Help && answer != Answer::Deny {
                return Err(Error::invalid(
                    "answer",
                    "must be deny for a call for help. To help, take control instead",
                ));
            }
            asked.close(if answer == Answer::Deny { ApprovalState::Denied } else { ApprovalState::Allowed });
            asked.info.answer = Some(answer);
            asked.info.message = message.clone();

            let mut state = self.state.lock();
            let grants = state.grants.entry(session.id().into()).or_default();
            grants.add(id, asked.info.kind, asked.app.clone(), answer, message, Instant::now());
            if answer == Answer::Always {
                state.policy.rules.access = AccessType::Full;
            }
            (asked.info.clone(), session)
        };
        let request =
            json!({"approval": id, "kind": info.kind, "app": info.app, "answer": answer, "message": info.message});
        let in_its_session = Context { session, ..person.clone() };
        let entry = self.journal.open(&in_its_session, StepKind::Person, "answer_approval", request).await;
        entry.close_with(Ok(json!({}))).await;
        self.announce(&info).await;

        // One answer may settle other questions too.
        let is_settled = |Asked { info, app, owner, .. }: &Asked| {
            info.kind != Kind::Help && self.state.lock().judge(owner, &info.session, info.kind, app) != Verdict::Ask
        };
        self.withdraw(is_settled).await;
        Ok(info)
    }

    async fn withdraw(&self, is_obsolete: impl Fn(&Asked) -> bool) {
        let closed = self.approvals.lock().withdraw(is_obsolete);
        for info in &closed {
            self.announce(info).await;
        }
    }

    /// Those of one session, or of all.
    pub async fn withdraw_calls_for_help(&self, session: Option<&str>) {
        self.withdraw(|asked| asked.info.kind == Kind::Help && session.is_none_or(|id| id == asked.info.session)).await;
    }

    pub(crate) fn is_answered(&self, session: &str, id: &str) -> Result<bool> {
        let mut approvals = self.approvals.lock();
        let asked = approvals.get(id)?;
        if asked.info.session == session { Ok(!asked.is_pending()) } else { Err(no_approval(id)) }
    }

    pub(crate) fn awaits_help(&self, session: &str) -> bool {
        self.approvals.lock().pending().any(|asked| asked.info.kind == Kind::Help && asked.info.session == session)
    }

    pub(crate) async fn forget_session(&self, id: &str) {
        self.withdraw(|asked| asked.info.session == id).await;
        self.state.lock().grants.remove(id);
    }

    pub(crate) fn forget_token(&self, owner: &str) {
        self.state.lock().policy.first_apps.remove(owner);
    }

    /// Back to how the service started.
    pub(crate) async fn reset(&self) {
        *self.state.lock() = State::new(self.configured.clone());
        self.withdraw(|_| true).await;
        *self.approvals.lock() = Approvals::default();
    }
}
