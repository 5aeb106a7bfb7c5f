//! What every step has: its request, its deadline, the surface that it is about, and its reply so far.

use std::sync::Arc;
use std::time::Duration;

use model::driver::{Screen, Tab};
use model::{Call, Code, Error, Result, Stack, Target};
use protocol::{Access, Limits, Request};
use tree::refs::Source;

use super::output::Output;
use super::timeouts::{DEFAULT_ELEMENT_WAIT_MS, DEFAULT_SETTLE_MS, default_timeout_ms, max_duration_ms};
use crate::context::Context;
use crate::gate::{Gate, Purpose};
use crate::reply::{Evidence, Reply};
use crate::services::Services;
use crate::surface::{AnySurface, managed_stack};
use crate::waiter::Waiter;

pub(crate) struct ReadContext<'a> {
    pub services: &'a Services,
    pub context: &'a Context,
    pub request: &'a Request,
    pub call: Call,
    target: Target,
    purpose: Purpose,
    settle_limit: Duration,
    /// A tab is chosen once, so that the whole step stays on it.
    surface: Option<AnySurface>,
    reply: Reply,
    /// Set while the last read of a tree went unanswered.
    pub(super) silence: Option<Error>,
}

impl<'a> ReadContext<'a> {
    /// Its time starts now, and ends with `outer` at the latest.
    pub fn new(services: &'a Services, context: &'a Context, request: &'a Request, outer: &Call) -> Self {
        let limits = &services.config.limits;
        let mut reply = Reply::default();
        reply.report.ok = true;
        let settle_ms = request.effect.settle_ms.unwrap_or(DEFAULT_SETTLE_MS.min(limits.max_settle_ms));
        let is_read = request.access() == Access::Read;
        let settle_ms = if is_read { 0 } else { reply.clamp("settleMs", settle_ms, limits.max_settle_ms) };
        let cap = if request.is_batch() { limits.max_batch_ms } else { limits.max_timeout_ms };
        let timeout_ms = match request.common.timeout_ms {
            Some(asked) => reply.clamp("timeoutMs", asked, cap),
            None if request.is_batch() => cap,
            None => default_timeout_ms(context, request, limits) + settle_ms,
        };
        Self {
            services,
            context,
            request,
            call: outer.step(Duration::from_millis(timeout_ms)),
            target: services.target_of(context, request),
            purpose: if request.spec.access == Access::Read { Purpose::Read } else { Purpose::Act },
            settle_limit: Duration::from_millis(settle_ms),
            surface: None,
            reply,
            silence: None,
        }
    }

    /// For reading on the side. It asks nobody for approval, and what it has to say is dropped with it.
    pub fn aside(&self) -> Self {
        Self {
            call: self.call.clone(),
            purpose: Purpose::Aside,
            surface: self.surface.clone(),
            reply: Reply::default(),
            silence: None,
            ..*self
        }
    }

    /// The same step once its act is over, when it may only read what needs no approval.
    pub fn into_aside(self) -> Self {
        Self { purpose: Purpose::Aside, ..self }
    }

    pub fn gate(&self) -> Gate<'a> {
        Gate::new(self.services, self.context, self.request, self.purpose)
    }

    /// Whether it holds the input lock, so that other acts wait for it.
    pub fn is_acting(&self) -> bool {
        self.request.access() == Access::Drive && self.purpose != Purpose::Aside
    }

    pub fn limits(&self) -> &'a Limits {
        &self.services.config.limits
    }

    pub fn settle_limit(&self) -> Duration {
        self.settle_limit
    }

    pub fn target(&self) -> Target {
        self.target
    }

    pub fn set_target(&mut self, target: Target) {
        self.target = target;
    }

    pub async fn screen(&self) -> Result<Arc<dyn Screen>> {
        self.services.drivers.desktop.clone().screen(&self.call).await
    }

    /// The windows, as the window manager has them.
    pub async fn stack(&self) -> Result<Stack> {
        managed_stack(&self.call, &*self.screen().await?).await
    }

    /// The ref's tab, else the request's, else the one in front.
    pub fn tab(&mut self) -> Result<Arc<dyn Tab>> {
        if let Some(AnySurface::Page(tab)) = &self.surface {
            return Ok(tab.clone());
        }
        let browser = self.services.drivers.browser.running();
        let tab = match self.request.reference().map(|reference| self.services.refs.meaning(reference)).transpose()? {
            Some((_, Source::Tab(id))) if self.request.tab.as_ref().is_none_or(|named| *named == id) => {
                let tab = browser.and_then(|browser| browser.tab(Some(&id)));
                tab.map_err(|_| Code::StaleRef.error(format!("The ref is from the tab {id}, which has closed.")))?
            }
            _ => browser?.tab(self.request.tab.as_deref())?,
        };
        self.surface = Some(AnySurface::Page(tab.clone()));
        Ok(tab)
    }

    pub async fn surface(&mut self) -> Result<AnySurface> {
        let surface = match self.target {
            Target::Desktop => AnySurface::Desktop(self.screen().await?),
            Target::Chromium => AnySurface::Page(self.tab()?),
        };
        Ok(self.surface.insert(surface).clone())
    }

    /// `None` until the step has asked for one.
    pub fn chosen_surface(&self) -> Option<&AnySurface> {
        self.surface.as_ref()
    }

    /// Makes the rest of the step be about this tab, or leaves the choice open again.
    pub fn move_to(&mut self, tab: Option<Arc<dyn Tab>>) {
        self.surface = tab.map(AnySurface::Page);
    }

    pub async fn waiter(&mut self, limit: Duration) -> Result<Waiter> {
        let surface = self.surface().await?;
        Ok(Waiter::new(&self.call, surface, limit))
    }

    /// What the request asks for in `field`, or else the default. Above `cap` it is lowered, with a note.
    pub fn clamp(&mut self, field: &str, asked: Option<u64>, default: u64, cap: u64) -> u64 {
        self.reply.clamp(field, asked.unwrap_or(default.min(cap)), cap)
    }

    pub fn duration(&mut self, field: &str, asked: Option<u64>, default_ms: u64) -> Duration {
        let cap = max_duration_ms(self.context, self.limits());
        Duration::from_millis(self.clamp(field, asked, default_ms, cap))
    }

    /// How long an element is awaited.
    pub fn element_wait(&mut self, wait_ms: Option<u64>) -> Duration {
        self.duration("waitMs", wait_ms.or(self.context.session.defaults().wait_ms), DEFAULT_ELEMENT_WAIT_MS)
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.reply.note(note);
    }

    /// Adds to the reply now, so that it is there even if the step goes on to fail.
    pub fn attach(&mut self, output: impl Output) {
        output.write(&mut self.reply);
    }

    pub fn reply(&self) -> &Reply {
        &self.reply
    }

    pub fn evidence(&mut self) -> &mut Evidence {
        &mut self.reply.evidence
    }

    /// Remembers text that has turned out to be secret, such as a password or the label of a secret choice.
    pub fn keep_secret(&mut self, text: &str) {
        self.services.journal.remember(&self.context.caller, text);
        self.reply.evidence.secrets.push(text.into());
    }

    pub fn into_reply(self) -> Reply {
        self.reply
    }
}
