//! Every cap, as a setting and as `/v1/health` reports it.

use clap::{Args, value_parser};
use schemars::JsonSchema;
use serde::Serialize;

const DAY_MS: u64 = 86_400_000;

macro_rules! limits {
    ($($(#[$doc:meta])* $name:ident = $default:expr, $range:expr;)*) => {
        #[derive(Clone, Debug, Args, Serialize, JsonSchema)]
        #[serde(rename_all = "camelCase")]
        #[command(next_help_heading = "Limits")]
        pub struct Limits {
            $(
                $(#[$doc])*
                #[arg(long, value_name = "N", default_value_t = $default, value_parser = value_parser!(u64).range($range))]
                pub $name: u64,
            )*
        }
    };
}

limits! {
    /// Largest JSON body.
    max_body_bytes = 2 << 20, 1024..=1 << 30;
    /// Largest file that the files route takes.
    max_file_bytes = 4 << 30, 1..;
    /// Largest storage state that is imported.
    max_storage_state_bytes = 64 << 20, 1024..=1 << 30;
    /// Most output that a command keeps.
    max_output_bytes = 1 << 20, 1024..=1 << 30;
    /// Most pixels in a picture.
    max_picture_pixels = 50_000_000, 1..=500_000_000;
    /// Most bytes of pictures in one reply, before base64.
    max_reply_picture_bytes = 64 << 20, 1024..=1 << 40;
    /// Most bytes of pictures in all replies that are being made or sent.
    max_open_picture_bytes = 128 << 20, 1024..=1 << 40;
    /// Most characters in one `type` or `fill`.
    max_type_chars = 20_000, 1..=10_000_000;
    /// Cap on `maxChars`.
    max_text_chars = 1_000_000, 1..=100_000_000;
    /// Most entries in a folder's listing, and in a tab's console and network logs.
    max_entries = 1000, 1..=1_000_000;
    /// Cap on a tree's `depth`.
    max_tree_depth = 32, 1..=1000;
    /// Cap on a tree's `limit`.
    max_tree_rows = 2000, 1..=1_000_000;
    /// Most nodes of an application's or frame's own tree that one read or search takes in.
    max_tree_nodes = 30_000, 10..=10_000_000;
    /// How many of the latest refs are remembered, at least.
    max_refs = 50_000, 1..=100_000_000;
    /// Most steps in a batch.
    max_batch_steps = 25, 1..=50;
    /// Longest batch.
    max_batch_ms = 150_000, 1..=300_000;
    /// Cap on `settleMs`.
    max_settle_ms = 5000, 0..=DAY_MS;
    /// Cap on `durationMs`, `holdMs` and `waitMs`.
    max_duration_ms = 30_000, 1..=DAY_MS;
    /// Cap on an action's `timeoutMs`.
    max_timeout_ms = 600_000, 1..=DAY_MS;
    /// Cap on a command's `timeoutMs`.
    max_exec_ms = DAY_MS, 1..=365 * DAY_MS;
    /// How long a key or button stays down between calls.
    max_hold_ms = 60_000, 1..=DAY_MS;
    /// How long an act waits for the input lock.
    max_queue_wait_ms = 30_000, 1..=DAY_MS;
    /// Most acts that one token has waiting or running.
    max_queued_acts = 32, 1..=100_000;
    /// Most open sessions of one token.
    max_sessions = 256, 1..=1_000_000;
    /// Most running commands of one token.
    max_jobs = 32, 1..=100_000;
    /// Most reads, transfers, streams and sockets that one token has open.
    max_streams = 64, 1..=100_000;
    /// Most live views that one token has open.
    max_viewers = 16, 1..=1000;
    /// How many of its latest frames a session remembers.
    max_frames = 64, 1..=100_000;
    /// Most snapshots.
    max_snapshots = 100, 0..=100_000;
    /// Most that a snapshot unpacks to.
    max_snapshot_bytes = 4 << 30, 1 << 20..=1 << 50;
    /// Longest `record`.
    max_record_ms = 30_000, 1..=300_000;
    /// Largest file that `record` writes.
    max_record_bytes = 100 << 20, 1024..;
    /// Largest video of a session.
    max_video_bytes = 4 << 30, 1024..;
    /// Most recordings that one token has running.
    max_recordings = 8, 1..=1000;
    /// Size of the journal, pictures and videos, past which the oldest go.
    max_store_bytes = 20 << 30, 1 << 20..;
    /// Size of one token's pictures and videos, past which it can start no recording.
    max_token_bytes = 20 << 30, 1024..;
    /// How many returned pictures are kept of sessions that are not recorded.
    keep_pictures = 200, 0..=1_000_000;
    /// How long the files of `record` are kept.
    keep_recordings_ms = DAY_MS, 1..=36_500 * DAY_MS;
    /// How long sessions and steps are kept.
    keep_sessions_ms = 30 * DAY_MS, 1..=36_500 * DAY_MS;
    /// How long a session may go without a step before it ends as `abandoned`.
    max_idle_ms = DAY_MS, 1..=36_500 * DAY_MS;
    /// How long after its last call a session keeps other tokens from leasing the machine.
    lease_idle_ms = 600_000, 0..=365 * DAY_MS;
}
