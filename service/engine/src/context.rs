//! Who is calling.

use std::sync::Arc;

use protocol::Caller;
use protocol::history::Door;

use crate::pictures::PictureBudget;
use crate::session::Session;

/// Who is calling, in which session, and through which door.
#[derive(Clone)]
pub struct Context {
    pub caller: Caller,
    pub session: Arc<Session>,
    pub door: Door,
    pub pictures: Arc<PictureBudget>,
}

impl Context {
    /// Whether the call is a model vendor's tool, whose waits and holds may last as long as the vendor allows.
    pub(crate) fn is_vendor_call(&self) -> bool {
        matches!(self.door, Door::Anthropic | Door::Openai | Door::Gemini)
    }
}
