//! What actions and commands answer.

use model::{
    App, Blocked, ConsoleEntry, Details, Dialog, Download, Error, Exchange, Monitor, NetworkEntry, Point, Rect, State,
    TabInfo, Window,
};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::secrets::SecretInfo;

/// A struct whose fields all appear only when they apply.
macro_rules! sparse {
    ($(#[$meta:meta])* struct $name:ident { $($(#[$always_doc:meta])* $always:ident: $always_type:ty,)* ; $($(#[$doc:meta])* $field:ident: $type:ty,)* }) => {
        #[derive(Clone, Debug, Default, Serialize, JsonSchema)]
        #[serde(rename_all = "camelCase")]
        $(#[$meta])*
        pub struct $name {
            $($(#[$always_doc])* pub $always: $always_type,)*
            $($(#[$doc])* #[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
        }
    };
}
pub(crate) use sparse;

sparse! {
    /// The answer to an action or a command.
    struct Envelope {
        /// What a model reads: one text block, then any pictures.
        content: Vec<Content>,
        structured_content: Report,
        is_error: bool,
        ;
        error: Error,
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Content {
    Text {
        text: String,
    },
    Image {
        mime_type: &'static str,
        /// Base64.
        data: String,
    },
}

sparse! {
    /// What a program reads. Later releases add fields.
    struct Report {
        ok: bool,
        timings: Timings,
        ;
        /// What was clamped, or is otherwise worth knowing.
        notes: Vec<String>,
        /// Whether the act was seen to arrive or to take effect. If false, it was only sent.
        confirmed: bool,
        via: Via,
        /// The accessibility call that was used, with `via: "a11y"`.
        pattern: String,
        /// What `verify` found.
        verdict: Verdict,
        /// The changed rows, with `verify` or `diff`.
        changes: Vec<Change>,
        nodes: Vec<NodeInfo>,
        after: After,
        frame: FrameInfo,
        /// The picture's width, or after `resize` that of the viewport or screen.
        width: i32,
        /// Its height.
        height: i32,
        /// The pointer, in the session's last frame.
        x: i32,
        y: i32,
        /// The pointer, in screen pixels.
        screen: Point,
        /// The window that was launched or changed, or that got the keys.
        window: Window,
        windows: Vec<Window>,
        screens: Vec<Monitor>,
        apps: Vec<App>,
        /// The keys and buttons that were let go.
        released: Vec<String>,
        /// How many characters were sent.
        typed: usize,
        text: String,
        dom: String,
        /// Whether text, output or a list was cut.
        truncated: bool,
        /// The `offset` that reads on.
        next_offset: u64,
        /// What `evaluate` gave, or what `fill` or `type` read back.
        value: Value,
        /// Which condition of a wait held.
        condition: String,
        /// Whether another window came to the front during a wait.
        front_window_changed: bool,
        /// The tab that was opened or switched to, or that got the keys.
        tab: TabInfo,
        tabs: Vec<TabInfo>,
        url: String,
        title: String,
        http_status: u16,
        /// The address of the link that was clicked.
        href: String,
        /// Whether the act took its tab to another address or document.
        navigated: bool,
        /// The tab that the act opened.
        new_tab: TabInfo,
        /// The dialog that the act opened.
        dialog: Dialog,
        /// The download that the act started.
        download: Download,
        downloads: Vec<Download>,
        entries: Entries,
        /// The request that `read_network` was asked for.
        exchange: Exchange,
        secrets: Vec<SecretInfo>,
        /// What the desktop was kept from reaching since this session's last call.
        blocked: Vec<Blocked>,
        closed: bool,
        /// How many steps of a batch succeeded.
        completed: usize,
        /// The steps of a batch that ran.
        steps: Vec<Report>,
        /// A step's action.
        action: &'static str,
        /// How long a step took, or how long a recording is.
        duration_ms: f64,
        /// Why a step failed.
        error: Error,
        /// A recording's name among MCP's resources. `url` is its route.
        uri: String,
        /// A background command's id.
        id: String,
        /// Whether that command still runs.
        running: bool,
        /// 128 plus the number, if a signal ended the command.
        exit_code: i32,
        stdout: String,
        stderr: String,
        timed_out: bool,
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Entries {
    Console(Vec<ConsoleEntry>),
    Network(Vec<NetworkEntry>),
}

sparse! {
    struct Timings {
        total_ms: f64,
        ;
        /// The wait for the input lock.
        queue_ms: f64,
        settle_ms: f64,
        capture_ms: f64,
        /// What writing the journal took.
        journal_ms: f64,
    }
}

/// How the act was delivered.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Pointer,
    Keyboard,
    Href,
    /// By setting the control's value and firing its events, where a page's control takes no typing.
    Dom,
    A11y,
}

sparse! {
    /// What was seen after the act.
    struct After {
        changed: bool,
        /// False if things were still moving, or the application had not read the input, when `settleMs` ran out.
        settled: bool,
        ;
        /// The title of the window or page in front.
        window: String,
        /// The title of the dialog in front, or the message of a page's dialog.
        dialog: String,
        /// What has the focus.
        focus: String,
        /// What a person would notice: alerts, dialogs, menus, exceptions and failed requests.
        noticed: Vec<String>,
        url: String,
    }
}

/// The area that a picture shows, in unscaled pixels.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FrameInfo {
    pub id: String,
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
    pub scale: f64,
}

impl From<&model::Frame> for FrameInfo {
    fn from(frame: &model::Frame) -> Self {
        let Rect { x, y, width, height } = frame.area;
        Self { id: frame.id.clone(), x, y, width, height, scale: frame.scale }
    }
}

/// One row of an outline.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct NodeInfo {
    #[serde(rename = "ref")]
    pub reference: u64,
    pub role: String,
    pub name: String,
    pub value: Option<String>,
    pub states: Vec<State>,
    /// In unscaled pixels of the screen or viewport.
    pub bounds: Rect,
    pub depth: usize,
    #[serde(flatten)]
    pub details: Details,
    #[serde(flatten)]
    pub scene: SceneInfo,
}

sparse! {
    /// What a row has in a scene.
    #[derive(PartialEq)]
    struct SceneInfo {
        ;
        source: NodeSource,
        /// What it looks like. This is no role: a `check` may be any small square or circle.
        shape: Shape,
        /// Whether it looks on, where the tree doesn't say or says otherwise.
        checked: bool,
        /// Text that is drawn on a row of the tree, and is not its name or value.
        shown: String,
        /// The text reads badly, or the tree and the pixels disagree.
        uncertain: bool,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NodeSource {
    A11y,
    Ocr,
    Visual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Toolbar,
    Sidebar,
    Body,
    Footer,
    Panel,
    Icon,
    Box,
    Check,
    Switch,
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Change {
    pub change: ChangeKind,
    pub node: NodeInfo,
    /// The ref of the row above an added one, unless that is the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Changed,
    Unchanged,
    /// The tree is empty, or could not be read whole.
    Unknown,
}
