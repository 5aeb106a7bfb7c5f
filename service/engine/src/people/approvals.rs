//! Questions for a person, and their answers. They live in memory, as grants do.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use model::text::{quote, shorten};
use model::{Call, Code, Error, Result, Surface};
use parking_lot::Mutex;
use protocol::history::StepKind;
use protocol::people::{AccessType, Answer, Approval, ApprovalKind as Kind, ApprovalState as State, GiveAnswer};
use serde_json::json;

use super::rules::{App, Verdict};
use crate::{Context, Engine, Image, Session};

const MOST_PENDING_OF_ONE_TOKEN: usize = 64;
const MOST_ANSWERED: usize = 500;
const PICTURE_WIDTH: f64 = 1280.0;

/// Oldest first.
#[derive(Default)]
pub(crate) struct Approvals(Mutex<Vec<Asked>>);

struct Asked {
    info: Approval,
    app: App,
    owner: String,
    session: Weak<Session>,
    picture: Option<Arc<Vec<u8>>>,
}

/// What a call wants.
pub(crate) struct Question<'a> {
    pub kind: Kind,
    pub app: App,
    pub window: Option<&'a str>,
    pub action: &'a str,
    pub summary: String,
}

impl Question<'_> {
    fn subject(&self) -> String {
        let app = quote(self.app.name().unwrap_or_default());
        match self.kind {
            Kind::Read => format!("Reading the application {app}"),
            Kind::Act | Kind::Help => format!("Acting in the application {app}"),
            Kind::Clipboard => "Using the clipboard".into(),
            Kind::Shell => "Using the shell".into(),
            Kind::Files => "Changing files".into(),
        }
    }
}

impl Engine {
    pub(crate) fn verdict(&self, context: &Context, kind: Kind, app: &App) -> Verdict {
        self.people.policy.lock().judge(&context.caller.id, &context.session.grants.lock(), kind, app, Instant::now())
    }

    /// Refuses what is denied, and asks for what needs approval.
    pub(crate) async fn permit(&self, context: &Context, question: Question<'_>) -> Result<()> {
        let (subject, app) = (question.subject(), question.app.name().map(String::from));
        let error = match self.verdict(context, question.kind, &question.app) {
            Verdict::Free => return Ok(()),
            Verdict::DeniedByRule => Code::AppDenied.error(format!("{subject} is denied by this machine's rules.")),
            Verdict::DeniedByPerson(message) => {
                let said =
                    message.as_ref().map(|message| format!(" They said: {}", json!(message))).unwrap_or_default();
                Code::AppDenied.error(format!("{subject} was denied by a person.{said}")).detail("message", message)
            }
            Verdict::Ask => {
                let id = self.ask(context, question).await?;
                Code::ApprovalRequired
                    .error(format!("{subject} needs a person's approval, and {id} asks for it."))
                    .detail("approvalId", id)
            }
        };
        Err(error.detail("application", app))
    }

    /// The gates of the shell, and of the routes that amount to it.
    pub(crate) async fn permit_shell(&self, context: &Context, action: &str, summary: &str) -> Result<()> {
        self.permit_without_window(context, Kind::Shell, action, summary).await
    }

    /// The gates of writing or deleting a file. An upload passes them again before it replaces the file.
    pub async fn permit_file_change(&self, context: &Context, action: &str, path: &str) -> Result<()> {
        // A reset that is under way would wipe the file.
        self.check_started()?;
        self.permit_without_window(context, Kind::Files, action, &format!("{action} {}", quote(path))).await
    }

    async fn permit_without_window(&self, context: &Context, kind: Kind, action: &str, summary: &str) -> Result<()> {
        self.check_holder()?;
        self.note_first_call(context).await;
        self.permit(context, Question { kind, app: App::default(), window: None, action, summary: summary.into() })
            .await
    }

    /// Returns the id of the approval, which is the earlier one if the session has asked the same already.
    pub(super) async fn ask(&self, context: &Context, question: Question<'_>) -> Result<String> {
        let earlier = |all: &[Asked]| {
            let is_same = |asked: &&Asked| {
                asked.info.session == context.session.id
                    && asked.info.kind == question.kind
                    && asked.app.is(&question.app)
            };
            all.iter().filter(|asked| asked.is_pending()).find(is_same).map(|asked| asked.info.id.clone())
        };
        if let Some(id) = earlier(&self.people.approvals.0.lock()) {
            return Ok(id);
        }
        let picture = self.picture_of_the_screen().await.ok().map(Arc::new);
        let info = Approval {
            id: host::random_id("a_"),
            kind: question.kind,
            app: question.app.name().map(Into::into),
            window: question.window.map(|title| self.ledger.masked(&context.caller, title)),
            action: question.action.into(),
            summary: shorten(&self.ledger.masked(&context.caller, &question.summary), 2000),
            token: context.caller.name.clone(),
            session: context.session.id.clone(),
            asked_at: journal::time_text(Timestamp::now()),
            state: State::Pending,
            answer: None,
            message: None,
            has_picture: picture.is_some(),
        };
        {
            let mut all = self.people.approvals.0.lock();
            if let Some(id) = earlier(&all) {
                return Ok(id);
            }
            if all.iter().filter(|asked| asked.is_pending() && asked.owner == context.caller.id).count()
                >= MOST_PENDING_OF_ONE_TOKEN
            {
                return Err(
                    Code::Busy.error(format!("This token already has {MOST_PENDING_OF_ONE_TOKEN} approvals pending."))
                );
            }
            let excess = all.iter().filter(|asked| !asked.is_pending()).count().saturating_sub(MOST_ANSWERED);
            all.extract_if(.., |asked| !asked.is_pending()).take(excess).for_each(drop);
            let (owner, session) = (context.caller.id.clone(), Arc::downgrade(&context.session));
            all.push(Asked { info: info.clone(), app: question.app.clone(), owner, session, picture });
        }
        self.announce(&info).await;
        Ok(info.id)
    }

    async fn picture_of_the_screen(&self) -> Result<Vec<u8>> {
        let call = Call::detached(Duration::from_secs(2));
        let screen = self.desktop.screen(&call).await?;
        let size = screen.size(&call).await?;
        let (pixels, size) = (
            screen.capture(&call, size.into(), true).await?,
            size.scaled((PICTURE_WIDTH / f64::from(size.width)).min(1.0)),
        );
        Ok(tokio::task::spawn_blocking(move || Image::encode(pixels, size, Some(80)))
            .await
            .map_err(Error::internal)??
            .bytes
            .into())
    }

    async fn announce(&self, info: &Approval) {
        let kind = if info.kind == Kind::Help { "help" } else { "approval" };
        if let Err(error) = self.journal.announce(kind, Some(&info.session), info).await {
            tracing::warn!(%error, "could not announce an approval");
        }
    }

    pub fn pending_approvals(&self) -> Vec<Approval> {
        self.people
            .approvals
            .0
            .lock()
            .iter()
            .filter(|asked| asked.is_pending())
            .map(|asked| asked.info.clone())
            .collect()
    }

    fn with_approval<T>(&self, id: &str, work: impl FnOnce(&mut Asked) -> Result<T>) -> Result<T> {
        let mut all = self.people.approvals.0.lock();
        work(all.iter_mut().find(|asked| asked.info.id == id).ok_or_else(|| no_approval(id))?)
    }

    pub fn approval(&self, id: &str) -> Result<Approval> {
        self.with_approval(id, |asked| Ok(asked.info.clone()))
    }

    /// A JPEG of the screen when it was asked.
    pub fn approval_picture(&self, id: &str) -> Result<Vec<u8>> {
        let picture = self.with_approval(id, |asked| Ok(asked.picture.clone()))?;
        picture
            .map(|bytes| bytes.to_vec())
            .ok_or_else(|| Code::NotFound.error("Only a pending approval has a picture."))
    }

    /// An answer can be changed by giving another.
    pub async fn answer_approval(
        &self,
        person: &Context,
        id: &str,
        GiveAnswer { answer, message }: GiveAnswer,
    ) -> Result<Approval> {
        let (info, app, session) = self.with_approval(id, |asked| {
            let session = asked.session.upgrade().filter(|_| asked.info.state != State::Done);
            let session = session.ok_or_else(|| Code::Conflict.error("It needs no answer any more."))?;
            if asked.info.kind == Kind::Help && answer != Answer::Deny {
                return Err(Error::invalid(
                    "answer",
                    "a call for help is met by taking control, or dismissed with deny",
                ));
            }
            asked.close(if answer == Answer::Deny { State::Denied } else { State::Allowed });
            (asked.info.answer, asked.info.message) = (Some(answer), message.clone());
            Ok((asked.info.clone(), asked.app.clone(), session))
        })?;
        session.grants.lock().add(id, info.kind, app, answer, message, Instant::now());
        if answer == Answer::Always {
            self.people.policy.lock().rules.access = AccessType::Full;
        }
        let request =
            json!({"approval": id, "kind": info.kind, "app": info.app, "answer": answer, "message": info.message});
        let in_its_session = Context { session, ..person.clone() };
        self.ledger
            .open(&in_its_session, StepKind::Person, "answer_approval", request)
            .await
            .close_with(Ok(json!({})))
            .await;
        self.announce(&info).await;
        let is_settled = |asked: &Asked| {
            let (policy, session) = (self.people.policy.lock(), asked.session.upgrade());
            let verdict = session
                .map(|it| policy.judge(&asked.owner, &it.grants.lock(), asked.info.kind, &asked.app, Instant::now()));
            asked.info.kind != Kind::Help && verdict != Some(Verdict::Ask)
        };
        self.withdraw(is_settled).await;
        Ok(info)
    }

    /// Closes the pending ones of a session, or of all; with `only_help`, just the calls for help.
    pub(crate) async fn withdraw_questions(&self, session: Option<&str>, only_help: bool) {
        self.withdraw(|asked| {
            session.is_none_or(|id| id == asked.info.session) && (!only_help || asked.info.kind == Kind::Help)
        })
        .await;
    }

    async fn withdraw(&self, is_over: impl Fn(&Asked) -> bool) {
        let close = |asked: &mut Asked| asked.close(State::Done).clone();
        let closed: Vec<_> = self
            .people
            .approvals
            .0
            .lock()
            .iter_mut()
            .filter(|asked| asked.is_pending() && is_over(asked))
            .map(close)
            .collect();
        for info in &closed {
            self.announce(info).await;
        }
    }

    pub(super) fn forget_answers(&self) {
        self.people.approvals.0.lock().clear();
    }

    pub(crate) fn is_answered(&self, session: &str, id: &str) -> Result<bool> {
        self.with_approval(id, |asked| {
            if asked.info.session == session { Ok(!asked.is_pending()) } else { Err(no_approval(id)) }
        })
    }

    pub(crate) fn awaits_help(&self, session: &str) -> bool {
        self.people
            .approvals
            .0
            .lock()
            .iter()
            .any(|asked| asked.is_pending() && asked.info.kind == Kind::Help && asked.info.session == session)
    }
}

fn no_approval(id: &str) -> Error {
    Code::NotFound.error(format!("There is no approval {}.", quote(id)))
}

impl Asked {
    fn is_pending(&self) -> bool {
        self.info.state == State::Pending
    }

    fn close(&mut self, state: State) -> &Approval {
        (self.info.state, self.info.has_picture, self.picture) = (state, false, None);
        &self.info
    }
}
