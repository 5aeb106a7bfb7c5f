//! What the journal keeps, and the routes that read it. Steps are also what an export stores, so fields are only added.

use std::collections::BTreeMap;

use model::{Error, Point, Rect, Target};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::args::VideoFormat;
use crate::report::sparse;
use crate::resources::{Defaults, shapes};

/// The first line of an export's `steps.jsonl` names these.
pub const EXPORT_FORMAT: &str = "deskhand.steps";
pub const EXPORT_VERSION: u64 = 1;
/// Since revision 2, `nth` counts in reading order and a whole text beats a part.
pub const STEP_REVISION: u32 = 2;

sparse! {
    /// An action, a batch's step, a command or a transfer, or the refusal of one.
    #[derive(Deserialize)]
    struct Step {
        id: String,
        session: String,
        /// The token's name.
        token: String,
        door: Door,
        kind: StepKind,
        /// The action's name, or one such as `exec` or `put_file`.
        action: String,
        /// When it arrived. RFC 3339, in UTC.
        started_at: String,
        status: Status,
        /// As it was sent. A value that is not stored is `{"withheld": LENGTH}`, with `masked` if only part of it is secret.
        request: Value,
        ;
        /// Of the rules by which its request was understood. The first release's steps have none.
        revision: u32,
        /// The id of the batch that it is a step of.
        parent: String,
        label: String,
        target: Target,
        duration_ms: f64,
        /// The reply's text.
        text: String,
        /// The reply's `structuredContent`, without `nodes` and `steps`. Long texts are cut.
        result: Value,
        error: Error,
        /// Where it pointed.
        hits: Vec<Hit>,
        /// Where the target's top left corner was on the screen.
        origin: Point,
        /// The window that got the input.
        window: HitWindow,
        /// The name of a picture of the whole screen just before the input.
        before: String,
        after: String,
        /// The names of the pictures that it returned.
        pictures: Vec<String>,
    }
}

sparse! {
    /// A place that an act pointed at, in unscaled pixels of its target.
    #[derive(Deserialize)]
    struct Hit {
        /// Empty, or a drag's `from`, `to` or `waypoints[N]`.
        field: String,
        ;
        point: Point,
        role: String,
        name: String,
        /// Which of several with this role and name, those in view first.
        nth: u32,
        /// In place of `nth` where not all of its list was read: the first text of its row.
        row: String,
        /// Whether `name` was read by OCR, and nothing else read the same.
        ocr: bool,
        bounds: Rect,
    }
}

shapes! { (Serialize, Deserialize)
    struct HitWindow {
        pub title: String,
        pub app: String,
        pub bounds: Rect,
    }

    /// The way that a call came in.
    #[derive(Copy, Default, PartialEq, Eq)]
    enum Door {
        #[default]
        Rest,
        Mcp,
        Anthropic,
        Openai,
        Gemini,
        Replay,
        /// The keyboard of the desktop itself.
        Desk,
    }

    #[derive(Copy, Default, PartialEq, Eq)]
    enum StepKind {
        #[default]
        Action,
        Command,
        File,
        /// Logins and CDP.
        Browser,
        /// Control, abort and approvals.
        Person,
        /// Reset, snapshots and restarts.
        Machine,
    }

    #[derive(Copy, Default, PartialEq, Eq)]
    enum Status {
        #[default]
        Running,
        Ok,
        Failed,
        /// Turned away, with nothing done.
        Refused,
        /// The service died or stopped meanwhile.
        Interrupted,
    }

    #[derive(Default)]
    struct SessionInfo {
        pub id: String,
        /// The name of the token that it belongs to.
        pub token: String,
        pub label: Option<String>,
        pub metadata: Map<String, Value>,
        pub defaults: Defaults,
        pub record: bool,
        /// RFC 3339, in UTC.
        pub started_at: String,
        pub ended_at: Option<String>,
        pub outcome: Option<String>,
        pub last_step_at: Option<String>,
        pub step_count: u64,
        /// A batch and its failed step count as one.
        pub failure_count: u64,
        /// One for each run of the service that it was filmed in.
        pub videos: Vec<Recording>,
    }

    struct Recording {
        pub name: String,
        /// Its route.
        pub url: String,
        pub session: String,
        pub format: VideoFormat,
        pub started_at: String,
        /// Absent while it is being filmed.
        pub duration_ms: Option<u64>,
        pub bytes: u64,
        /// Why filming stopped early.
        pub cut_short: Option<String>,
    }

    /// The first line of an export's `steps.jsonl`. Each further line is a step.
    struct ExportHeader {
        pub format: String,
        pub version: u64,
        pub session: SessionInfo,
    }
}

shapes! { (Deserialize)
    struct NewestFirst {
        /// How many (100).
        #[schemars(range(min = 1, max = 1000))]
        pub limit: Option<u32>,
        /// An earlier page's `next`.
        pub before: Option<String>,
    }

    #[derive(Default)]
    struct StepsQuery {
        /// How many at most (200). A page of large steps is shorter.
        #[schemars(range(min = 1, max = 1000))]
        pub limit: Option<u32>,
        /// A step's id, such as an earlier page's `next`.
        pub after: Option<String>,
        /// Only the steps that failed, were refused or were interrupted.
        pub failed: Option<bool>,
    }

    struct EventsQuery {
        /// Only this session's.
        pub session: Option<String>,
    }

    struct FramesQuery {
        /// How many (6).
        #[schemars(range(min = 1, max = 12))]
        pub count: Option<u32>,
        /// The pictures' largest width (960).
        #[schemars(range(min = 16, max = 8192))]
        pub max_width: Option<u32>,
    }

    #[serde(deny_unknown_fields)]
    struct Replay {
        /// The id of the session to replay, unless an export is sent.
        pub session: Option<String>,
        /// The values that were never stored, by the names that a refusal's `details.needed` lists.
        pub secrets: Option<BTreeMap<String, String>>,
        /// Doesn't compare the titles of windows and pages.
        pub ignore_titles: Option<bool>,
        /// The most that is kept of the pause before a step that names no element (1,000).
        #[schemars(range(max = 60_000))]
        pub max_pause_ms: Option<u64>,
    }
}

shapes! { (Serialize)
    struct SessionList {
        /// Newest first.
        pub sessions: Vec<SessionInfo>,
        pub next: Option<String>,
    }

    struct StepList {
        /// Oldest first.
        pub steps: Vec<Step>,
        pub next: Option<String>,
    }

    struct RecordingList {
        /// Newest first.
        pub recordings: Vec<Recording>,
        pub next: Option<String>,
    }

    struct Removed {
        pub id: String,
        pub deleted: bool,
    }

    struct Frames {
        pub frames: Vec<VideoFrame>,
    }

    struct VideoFrame {
        pub at_ms: u64,
        pub mime_type: &'static str,
        /// Base64.
        pub data: String,
    }

    #[derive(Default)]
    struct Replayed {
        /// Whether every step had its recorded outcome.
        pub ok: bool,
        /// The session that the replay's own steps are in.
        pub session: String,
        /// How many steps had their recorded outcome.
        pub completed: usize,
        /// How many there were to run.
        pub total: usize,
        /// The acts and transfers that can't be run again.
        pub skipped: Vec<Skipped>,
        pub difference: Option<Difference>,
    }

    struct Skipped {
        pub step: String,
        pub action: String,
        pub reason: String,
    }

    /// Where a replay stopped.
    struct Difference {
        /// The recorded step's id.
        pub step: String,
        pub action: String,
        /// What differs, such as `outcome`, `httpStatus` or `title`.
        pub field: String,
        pub expected: Value,
        pub actual: Value,
        /// The reply's text this time.
        pub text: String,
    }
}

impl Status {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
