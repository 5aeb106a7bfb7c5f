//! What the desktop and a browser tab have in common.

use std::fmt;
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Call, Held, Input, Point, Result, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Desktop,
    Chromium,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Desktop => "desktop",
            Self::Chromium => "chromium",
        })
    }
}

/// Somewhere that takes real input.
#[async_trait]
pub trait Surface: Send + Sync {
    /// The screen's or viewport's size, in unscaled pixels.
    async fn size(&self, call: &Call) -> Result<Size>;

    async fn pointer(&self, call: &Call) -> Result<Point>;

    /// Injects `inputs` in order, without pauses.
    async fn send(&self, call: &Call, inputs: &[Input]) -> Result<()>;

    /// Enters exactly `text`, counting it on `call` as it goes.
    async fn type_text(&self, call: &Call, text: &[char]) -> Result<()>;

    /// Waits, within reason, until the application has read the input sent so far.
    async fn catch_up(&self, call: &Call) -> Result<()>;

    fn held(&self) -> &Held;

    /// Starts to observe the effect of input that is about to go to `near`, or else to the focus.
    async fn watch(&self, call: &Call, near: Option<Point>) -> Result<Box<dyn Watch>>;
}

#[async_trait]
pub trait Watch: Send + Sync {
    /// Waits until the input has been read and the area is still.
    async fn settle(self: Box<Self>, call: &Call, patience: Patience) -> Settled;
}

#[derive(Clone, Copy, Debug)]
pub struct Patience {
    pub limit: Duration,
    /// How long a page that the act asked for may take to arrive, on top of `limit`.
    pub for_a_page: Duration,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Settled {
    pub changed: bool,
    pub settled: bool,
}
