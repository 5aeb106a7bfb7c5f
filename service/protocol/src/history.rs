//! What the journal keeps, and the routes that read it. Steps are also what an export stores, so fields are only added.

use std::collections::BTreeMap;

use model::{Error, LogEntry, Point, Rect, Target};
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
    /// An action, a batch's step, a command or a transfer, the refusal of one, or a note.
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
        /// What pages and applications reported until the next step began, oldest first.
        logs: Vec<LogEntry>,
        /// How many more there were.
        dropped_logs: u64,
        /// The outline of the page or window when it failed, in a recorded session.
        tree: String,
        attachment: Attachment,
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

    struct Attachment {
        /// As the caller gave it.
        pub name: String,
        /// What its route and an export call it.
        pub file: String,
        pub bytes: u64,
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
        /// A note with a model's reasoning.
        Thought,
        /// A note of a check that failed.
        Failure,
        /// Any other note.
        Info,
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
        /// Whether it is the one that its token has without asking.
        #[serde(default)]
        pub is_default: bool,
        pub label: Option<String>,
        pub run: Option<String>,
        pub task: Option<String>,
        pub metadata: Map<String, Value>,
        pub defaults: Defaults,
        pub record: bool,
        /// RFC 3339, in UTC.
        pub started_at: String,
        pub ended_at: Option<String>,
        pub outcome: Option<String>,
        pub score: Option<f64>,
        /// The id of the lease that it ran under.
        pub lease: Option<String>,
        /// How it lost its desktop, if it did. Its outcome and score then say nothing about the agent.
        pub infrastructure_failure: Option<String>,
        pub imported_at: Option<String>,
        /// The id that it had in its export.
        pub imported_from: Option<String>,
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
        /// The pictures, attachments and videos that it names, and that were no longer kept.
        #[serde(default)]
        pub missing: Vec<String>,
    }

    /// A session as the steps of a test.
    struct Script {
        pub label: String,
        pub defaults: Defaults,
        /// As in a step file of `deskhand run`.
        pub steps: Vec<Value>,
        /// The environment variables that stand for values which were never stored.
        pub variables: Vec<String>,
        pub skipped: Vec<Skipped>,
    }

    struct Skipped {
        pub step: String,
        pub action: String,
        pub reason: String,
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

    struct SessionsQuery {
        #[serde(flatten)]
        pub page: NewestFirst,
        pub run: Option<String>,
        pub task: Option<String>,
        pub outcome: Option<String>,
        /// A part, in any case, of the id, label, run, task, outcome or metadata, or of a failure's message.
        #[schemars(length(max = 1000))]
        pub text: Option<String>,
        /// False leaves out the default sessions that have no action or command.
        pub empty: Option<bool>,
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

    struct ExportQuery {
        pub format: Option<ExportFormat>,
    }

    #[derive(Copy, Default)]
    enum ExportFormat {
        /// All of the session, with a page that shows it.
        #[default]
        Deskhand,
        /// The agent's steps as `trajectory.json`, in Harbor's format, with the pictures that it names.
        Atif,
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
        /// Fails at the first read, script or command that returns something else.
        pub strict: Option<bool>,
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
        /// Where it stopped.
        pub difference: Option<Difference>,
        /// The reads, scripts and commands that returned something else.
        pub differences: Vec<Difference>,
    }

    /// What a step gave when it was recorded, and what it gives now.
    struct Difference {
        /// The recorded step's id.
        pub step: String,
        pub action: String,
        /// What differs, such as `outcome`, `httpStatus`, `title` or `stdout`. Of a text, only the lines that differ are given.
        pub field: String,
        pub expected: Value,
        pub actual: Value,
        /// The reply's text this time.
        pub text: String,
    }
}

impl Step {
    /// The names of its pictures and of its attachment, each with its folder in an export.
    pub fn files_mut(&mut self) -> impl Iterator<Item = (&'static str, &mut String)> {
        let pictures = self.before.iter_mut().chain(&mut self.after).chain(self.pictures.iter_mut().flatten());
        let attachment = self.attachment.as_mut().map(|attachment| ("attachments", &mut attachment.file));
        pictures.map(|name| ("pictures", name)).chain(attachment)
    }

    /// The name of the video that `record` made.
    pub fn clip(&self) -> Option<&str> {
        self.result.as_ref().filter(|_| self.action == "record")?["url"].as_str()?.rsplit('/').next()
    }
}

impl Script {
    /// `None` if its session had none.
    pub fn given_defaults(&self) -> Option<Value> {
        let Value::Object(mut defaults) = serde_json::json!(self.defaults) else { return None };
        defaults.retain(|_, value| !value.is_null());
        (!defaults.is_empty()).then(|| defaults.into())
    }
}

impl Status {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
