//! Human checks, which deskhand never solves: it calls for a person.

use std::time::Duration;

use chromium::Tab;
use model::{Code, Key, Modifier, Point, Rect, Result, Target};
use protocol::Action;
use protocol::people::ApprovalKind as Kind;

use super::rules::App;
use crate::Engine;
use crate::step::{Stage, Step};

/// A page that is too busy to say is no reason to hold input back.
const LOOK_LIMIT: Duration = Duration::from_millis(500);

impl Step<'_> {
    pub(crate) async fn call_for_help_if_asked(&mut self) -> Result<()> {
        if self.request.effect.captcha != Some(true) {
            return Ok(());
        }
        let tab = self.engine.chromium.running().and_then(|browser| browser.tab(self.request.tab.as_deref()));
        self.meet_captcha("A human check", tab.ok().filter(|_| self.target == Target::Chromium)).await
    }

    /// Call it just before input, which goes to `point` or else to the focus.
    pub(crate) async fn gate_captcha(&mut self, point: Option<Point>) -> Result<()> {
        let may_answer_it = match &self.request.action {
            // These chords are how a person leaves a page.
            Action::Key(press) if matches!(self.stage, Some(Stage::Desktop(_))) => {
                !press.key.0.keys().iter().any(is_command)
            }
            Action::Click(_)
            | Action::DoubleClick(_)
            | Action::RightClick(_)
            | Action::Drag(_)
            | Action::MouseDown(_) => true,
            Action::Type(_)
            | Action::Key(_)
            | Action::KeyDown(_)
            | Action::Fill(_)
            | Action::Upload(_)
            | Action::Evaluate(_) => true,
            _ => false,
        };
        if !may_answer_it || std::mem::replace(&mut self.has_looked_for_captcha, true) {
            return Ok(());
        }
        match self.captcha_at(point).await {
            Some((kind, tab)) => self.meet_captcha(&kind, Some(tab)).await,
            None => Ok(()),
        }
    }

    /// Warns of one that a navigation has brought up.
    pub(crate) async fn note_captcha(&mut self) {
        if let Some(kind) = self.engine.captcha_in_front().await {
            self.reply.note(format!("{kind} shows on the page."));
        }
    }

    async fn captcha_at(&self, point: Option<Point>) -> Option<(String, Tab)> {
        let call = self.call.within(LOOK_LIMIT);
        let (tab, is_on_desktop) = match self.stage.as_ref()? {
            Stage::Page(tab) => (tab.clone(), false),
            Stage::Desktop(screen) => {
                let browser = self.engine.chromium.running().ok()?;
                let is_the_browser = match (self.acted_on, point) {
                    (None, Some(point)) => screen.has_process_at(&call, point, browser.pid()).await.ok()?,
                    (xid, _) => {
                        let stack = screen.stack(&call).await.ok()?;
                        xid.map_or(stack.focused(), |xid| stack.window(xid))?.pid == Some(browser.pid())
                    }
                };
                (browser.tab(None).ok().filter(|_| is_the_browser)?, true)
            }
        };
        let kind = tab.captcha(&call).await.ok()??;
        let reaches_the_page = match point {
            _ if !is_on_desktop => true,
            None => tab.has_focus(&call).await.ok()?,
            Some(point) => {
                let viewport = tab.viewport(&call).await.ok()?;
                viewport
                    .origin()
                    .is_none_or(|origin| Rect::from(viewport.size).moved(origin.x, origin.y).contains(point))
            }
        };
        reaches_the_page.then_some((kind, tab))
    }

    async fn meet_captcha(&mut self, kind: &str, tab: Option<Tab>) -> Result<()> {
        if !self.engine.config.blocks_captchas {
            self.reply.note(format!("{kind} shows. This machine only reports that."));
            return Ok(());
        }
        let (app, title) = match tab {
            Some(tab) => (App::browser(), tab.info(&self.call).await.ok().map(|info| info.title)),
            None => match self.engine.window_in_front().await {
                Some(window) => (self.engine.app_of(&window), Some(window.title)),
                None => Default::default(),
            },
        };
        let mut question = self.question(Kind::Help, app, title.as_deref());
        question.summary = format!("{kind} needs a person. The agent was about to {}", question.summary);
        let id = self.engine.ask(self.context, question).await?;
        Err(Code::Captcha
            .error(format!("{kind} is in the way, and a person has been called."))
            .detail("approvalId", id))
    }
}

fn is_command(key: &Key) -> bool {
    matches!(key.modifier(), Some(Modifier::Ctrl | Modifier::Alt))
}

impl Engine {
    pub(crate) async fn captcha_in_front(&self) -> Option<String> {
        self.chromium.running().ok()?.tab(None).ok()?.captcha(&model::Call::detached(LOOK_LIMIT)).await.ok()?
    }
}
