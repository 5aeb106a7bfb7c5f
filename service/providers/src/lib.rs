//! Translates the model vendors' tool calls into actions, and the outcomes back.

pub mod anthropic;
mod fields;
#[cfg(test)]
#[path = "../../../tests/fuzzing/fuzzer.rs"]
mod fuzzer;
pub mod gemini;
#[cfg(test)]
#[path = "../../../tests/fuzzing/json.rs"]
mod json;
pub mod openai;
mod reasoning;
#[cfg(test)]
mod tests;
mod turn;
mod view;

use model::{Download, Error, Rect, Result, Size};
use protocol::Envelope;
pub use reasoning::reasoning;
use serde_json::Value;

/// Where a turn's calls are carried out.
pub trait Machine: Sync {
    /// Runs an action of `/v1/actions`.
    fn act(&self, action: Value) -> impl Future<Output = Envelope> + Send;

    /// Journals a call that never became an action. `kind` is the vendor's word for such a block.
    fn refuse(&self, kind: &'static str, block: &Value, error: Error) -> impl Future<Output = ()> + Send;

    /// The primary monitor's place on the screen.
    fn monitor(&self) -> impl Future<Output = Result<Rect>> + Send;

    /// Of that tab or the one in front, if it can be told.
    fn viewport(&self, tab: Option<&str>) -> impl Future<Output = Option<Size>> + Send;

    /// Counts a picture that the answer repeats against the caps on pictures. False if it doesn't fit.
    fn has_room_for(&self, picture_bytes: usize) -> bool;

    /// The browser's downloads, or `None` if it is not running.
    fn downloads(&self) -> Option<Vec<Download>>;
}
