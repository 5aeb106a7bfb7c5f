//! The list of questions for a person, and their answers.

use std::sync::{Arc, Weak};

use bytes::Bytes;
use model::text::quote;
use model::{Code, Error, Result};
use policy::rules::App;
use protocol::people::{Approval, ApprovalKind as Kind, ApprovalState as State};

use crate::session::Session;

const MAX_PENDING_OF_ONE_TOKEN: usize = 64;
const MAX_ANSWERED: usize = 500;

/// What a call wants.
pub(crate) struct Question<'a> {
    pub kind: Kind,
    pub app: App,
    pub window: Option<&'a str>,
    pub action: &'a str,
    pub summary: String,
}

impl Question<'_> {
    pub fn subject(&self) -> String {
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

pub(super) struct Asked {
    pub info: Approval,
    pub app: App,
    pub owner: String,
    pub session: Weak<Session>,
    pub picture: Option<Bytes>,
}

impl Asked {
    pub fn is_pending(&self) -> bool {
        self.info.state == State::Pending
    }

    pub fn close(&mut self, state: State) -> &Approval {
        self.info.state = state;
        self.info.has_picture = false;
        self.picture = None;
        &self.info
    }

    /// Its session, if it can still be answered.
    pub fn open_session(&self) -> Result<Arc<Session>> {
        let session = self.session.upgrade().filter(|_| self.info.state != State::Done);
        session.ok_or_else(|| {
            Code::Conflict
                .error("The approval no longer needs an answer.")
                .remedy("GET /v1/approvals lists the pending ones.")
        })
    }
}

/// Oldest first.
#[derive(Default)]
pub(super) struct Approvals(Vec<Asked>);

pub(super) fn no_approval(id: &str) -> Error {
    Code::NotFound
        .error(format!("There is no approval {}.", quote(id)))
        .remedy("Use the approvalId from the error that asked for approval.")
}

impl Approvals {
    pub fn pending(&self) -> impl Iterator<Item = &Asked> {
        self.0.iter().filter(|asked| asked.is_pending())
    }

    pub fn get(&mut self, id: &str) -> Result<&mut Asked> {
        self.0.iter_mut().find(|asked| asked.info.id == id).ok_or_else(|| no_approval(id))
    }

    /// The id under which `session` has asked the same already.
    pub fn same_as(&self, session: &str, question: &Question) -> Option<String> {
        let is_same = |asked: &&Asked| {
            asked.info.session == session && asked.info.kind == question.kind && asked.app.is(&question.app)
        };
        self.pending().find(is_same).map(|asked| asked.info.id.clone())
    }

    pub fn add(&mut self, new: Asked) -> Result<()> {
        if self.pending().filter(|asked| asked.owner == new.owner).count() >= MAX_PENDING_OF_ONE_TOKEN {
            let message = format!("This token already has {MAX_PENDING_OF_ONE_TOKEN} approvals pending.");
            return Err(Code::Busy.error(message).remedy("Ask the user to answer the pending approvals first."));
        }
        let excess = (self.0.len() - self.pending().count()).saturating_sub(MAX_ANSWERED);
        self.0.extract_if(.., |asked| !asked.is_pending()).take(excess).for_each(drop);
        self.0.push(new);
        Ok(())
    }

    /// Closes the pending ones that `is_obsolete` picks, and returns them.
    pub fn withdraw(&mut self, is_obsolete: impl Fn(&Asked) -> bool) -> Vec<Approval> {
        let obsolete = self.0.iter_mut().filter(|asked| asked.is_pending() && is_obsolete(asked));
        obsolete.map(|asked| asked.close(State::Done).clone()).collect()
    }
}
