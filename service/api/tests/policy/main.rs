//! What a machine allows and refuses: the real router, services, engine and journal, on a fake desktop.

mod client;
mod history;
mod people;
mod platform;
mod rig;
mod video;
mod waiting;

mod abort;
mod approvals;
mod bad_input;
mod batch;
mod captcha;
mod episodes;
mod files;
mod hosts;
mod idempotency;
mod imports;
mod key_denylist;
mod leases;
mod logs;
mod notes;
mod queue;
mod quotas;
mod redaction;
mod replay;
mod rules;
mod secrets;
mod sequences;
mod sessions;
mod steps;
mod takeover;
mod tokens;
