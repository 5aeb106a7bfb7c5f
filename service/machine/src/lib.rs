//! The services of one machine, around its engine. Each keeps its own state, and [`Machine`] brings them together.
//!
//! A module uses only those in the groups above its own.

mod export_reader;
mod platform;
mod step_metrics;
mod storage;

mod files;
mod health;
mod history;
mod idempotency;
mod imports;
mod inspector;
mod jobs;
mod journal_store;
mod logins;
mod recordings;

mod secrets;
mod sessions;

mod metrics;
mod replay;
mod takeover;
mod tokens;
mod upkeep;

mod human_input;
mod resets;

mod cleaning;
mod leases;
mod snapshots;
mod viewers;

mod archiver;

mod machine;

pub mod native;

pub use chromium::Relay;
pub use host::{ComponentStatus, Entry as FolderEntry, OpenSnapshot, Opened, VncServer};
pub use human_input::HumanInput;
pub use idempotency::LockedKey;
pub use imports::ExportFiles;
pub use journal::Claim;
pub use leases::Asker;
pub use machine::{Config, Machine};
pub use platform::{Description, Platform, Video, VideoOptions, VideoOutcome};
pub use recordings::VideoFile;
pub use replay::Source;
pub use sessions::Work;
pub use storage::Storage;
pub use viewers::Viewer;
