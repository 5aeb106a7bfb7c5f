//! The one pipeline that every action goes through: admit, queue, locate, authorize, act, settle, report.
//!
//! It reaches the machine only through the traits of `model::driver`. Each module uses only those above it here.

// Values.
mod config;
mod image;
mod pictures;
mod quota;
mod session;
mod surface;
mod waiter;

mod reply;

// Services, each with private state.
mod blocked;
mod context;
mod held;
mod journal;
mod lifecycle;
mod people;
mod pixels;
mod refs;
mod restarts;
mod services;
mod vault;

// One step.
mod gate;
mod read;

mod act;

mod actions;

mod pipeline;

pub use actions::MAX_MCP_PICTURE_SIDE;
pub use config::{Config, Drivers};
pub use context::Context;
pub use held::HeldInput;
pub use image::Image;
pub use journal::{Entry, JournalStore, JournalWriter};
pub use lifecycle::Lifecycle;
pub use people::{Access, Control, RunningCall, RunningCalls, StopReason};
pub use pictures::PictureBudget;
pub use pipeline::{Engine, OpenThought, add_note};
pub use policy::rules::Rules;
pub use policy::secret::Secret;
pub use quota::{Permit, Quota};
pub use reply::Reply;
pub use restarts::{RESTART_STEP, Restarts};
pub use services::{Clip, Recorder, Services};
pub use session::Session;
pub use vault::{Masks, Vault};
