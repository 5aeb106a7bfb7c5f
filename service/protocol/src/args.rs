//! The fields of actions: first the groups that several share, then each action's own.

use model::{Button, Chord, Direction, Key, State, Target, WaitUntil};
use schemars::{JsonSchema, json_schema};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::people::Holder;

macro_rules! fields {
    ($($(#[$meta:meta])* struct $name:ident $body:tt)*) => {
        $(
            #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
            #[serde(rename_all = "camelCase")]
            $(#[$meta])*
            pub struct $name $body
        )*
    };
}

fields! {
    struct Common {
        /// By default what the other fields imply, else the session's default, else `chromium`.
        pub target: Option<Target>,
        /// The machine, as `NAME://`.
        pub uri: Option<String>,
        /// Free text about this call.
        #[schemars(length(max = 1000))]
        pub label: Option<String>,
        /// Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
        #[schemars(range(min = 1))]
        pub timeout_ms: Option<u64>,
    }

    struct InWindow {
        /// A window's id, or part of its title. Input first brings it to the front.
        #[schemars(length(min = 1, max = 1000))]
        pub window: Option<String>,
    }

    struct InTab {
        /// A tab's id; by default the tab in front.
        pub tab: Option<String>,
    }

    struct AtPixel {
        /// In pixels of the session's last picture of this target, or of `frame`.
        pub x: Option<f64>,
        pub y: Option<f64>,
        /// A picture's `frame.id`, or `screen` for unscaled pixels of the screen or viewport.
        pub frame: Option<String>,
        /// A point of the element, in unscaled pixels from its top left corner.
        pub position: Option<Position>,
    }

    #[serde(deny_unknown_fields)]
    struct Position {
        #[schemars(range(min = 0, max = 1_000_000))]
        pub x: f64,
        #[schemars(range(min = 0, max = 1_000_000))]
        pub y: f64,
    }

    struct AtElement {
        /// CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
        #[schemars(length(min = 1, max = 10_000))]
        pub selector: Option<String>,
        /// A row's number, from any earlier read.
        #[serde(rename = "ref")]
        pub reference: Option<u64>,
        /// Looked up in the tree at that moment.
        pub element: Option<Locator>,
        /// How long to wait for the element to be there and ready (3,000).
        pub wait_ms: Option<u64>,
    }

    /// An element of the tree. All that is given must fit.
    #[schemars(deny_unknown_fields)]
    struct Locator {
        /// ARIA's word, or AT-SPI's.
        #[schemars(length(min = 1, max = 100))]
        pub role: Option<String>,
        /// The whole name. Case, spacing and a trailing ellipsis or colon don't count.
        #[schemars(length(max = 10_000))]
        pub name: Option<String>,
        /// Anywhere in the name, value or hint, or with `role` anywhere inside. The innermost such element counts.
        #[schemars(length(min = 1, max = 10_000))]
        pub text: Option<String>,
        #[schemars(length(max = 20))]
        pub states: Option<Vec<WantedState>>,
        /// Which of several matches, from 1, in reading order.
        #[schemars(range(min = 1, max = 1_000_000))]
        pub nth: Option<u32>,
        /// Ranks and counts matches as a recorded step does: those in view first, and a part of a text like a whole.
        pub as_recorded: Option<bool>,
        pub within: Option<Box<Locator>>,
        /// Finds `text` or `name` in the pixels, by OCR, and not in the tree.
        pub ocr: Option<bool>,
        /// A row's number, in place of the other fields.
        #[serde(rename = "ref")]
        pub reference: Option<u64>,
    }

    /// What to wait for. If it names several things, the first that holds ends the wait.
    #[schemars(deny_unknown_fields)]
    struct Until {
        #[serde(flatten)]
        pub element: Locator,
        /// The element's whole value.
        pub value: Option<FillValue>,
        /// How many elements must match.
        pub count: Option<u32>,
        /// Part of a window's title, or of the page's.
        #[schemars(length(min = 1, max = 10_000))]
        pub title: Option<String>,
        /// Part of the page's address.
        #[schemars(length(min = 1, max = 10_000))]
        pub url: Option<String>,
        /// Who has the machine. `agent` also waits until this session's call for help has been met.
        pub holder: Option<Holder>,
        /// An `approvalId` of this session, which holds once it is answered.
        #[schemars(length(min = 1, max = 100))]
        pub approval: Option<String>,
        /// Waits for it to stop holding instead.
        pub gone: Option<bool>,
    }

    struct Delivered {
        /// On the desktop, `background` leaves the pointer, the focus and the stacking as they were.
        pub delivery: Option<Delivery>,
    }

    struct ReadTree {
        /// On the desktop, `app` takes in the application's other windows.
        pub scope: Option<Scope>,
        /// Reads only this element and what is in it.
        pub root: Option<Locator>,
        /// How many levels (12).
        #[schemars(range(min = 1))]
        pub depth: Option<u64>,
        /// How many rows (400).
        #[schemars(range(min = 1))]
        pub limit: Option<u64>,
        /// Also lists what is hidden or scrolled away.
        pub all: Option<bool>,
        /// Adds each row's centre, in the session's last frame.
        pub points: Option<bool>,
        /// Gives only what changed since this session's last read.
        pub diff: Option<bool>,
    }

    struct ReadText {
        /// A spreadsheet's cells, such as `A1:C20`, as tab-separated rows.
        #[schemars(length(min = 1, max = 200))]
        pub range: Option<String>,
        /// With `range`, gives formulas in place of their results.
        pub formulas: Option<bool>,
        /// A PDF inside the granted folders.
        #[schemars(length(min = 1, max = 4096))]
        pub path: Option<String>,
    }

    struct ReadScene {
        pub region: Option<Region>,
        /// The frame that `region` is in: a picture's `frame.id`, or `screen`.
        pub frame: Option<String>,
        /// `false` leaves the accessibility tree out.
        pub tree: Option<bool>,
        /// How many rows (400).
        #[schemars(range(min = 1))]
        pub limit: Option<u64>,
    }

    struct Find {
        /// How many rows (400).
        #[schemars(range(min = 1))]
        pub limit: Option<u64>,
    }

    struct InvokeMenu {
        /// From the menu bar down, such as `["File", "Save As"]`.
        #[schemars(length(min = 1, max = 10))]
        pub path: Vec<String>,
    }

    /// With the title bar and border, in screen pixels. What is left out stays.
    struct MoveWindow {
        #[schemars(range(min = -16_000, max = 16_000))]
        pub x: Option<i32>,
        #[schemars(range(min = -16_000, max = 16_000))]
        pub y: Option<i32>,
        #[schemars(range(min = 1, max = 16_000))]
        pub width: Option<i32>,
        #[schemars(range(min = 1, max = 16_000))]
        pub height: Option<i32>,
    }

    struct WriteClipboard {
        pub text: String,
        /// Keeps the text out of the journal, and masks it in later steps.
        pub secret: Option<bool>,
    }

    /// A point or an element.
    #[schemars(deny_unknown_fields)]
    struct Aim {
        #[serde(flatten)]
        pub pixel: AtPixel,
        #[serde(flatten)]
        pub element: AtElement,
    }

    struct Effect {
        /// The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        pub settle_ms: Option<u64>,
        /// Adds the settled picture: `true`, or a screenshot's options.
        pub capture: Option<Capture>,
        /// Compares the tree before and after, and returns `verdict` with the changed rows.
        pub verify: Option<bool>,
        /// Does nothing but call for a person, to solve a human check that you see.
        pub captcha: Option<bool>,
    }

    struct Paging {
        /// Where the text is cut (20,000).
        #[schemars(range(min = 1))]
        pub max_chars: Option<u64>,
        /// How many characters to skip.
        pub offset: Option<u64>,
    }

    struct NoFields {}

    /// In pixels of the session's last picture, or unscaled ones if there is none yet.
    #[serde(deny_unknown_fields)]
    struct Region {
        #[schemars(range(min = -1_000_000, max = 1_000_000))]
        pub x: f64,
        #[schemars(range(min = -1_000_000, max = 1_000_000))]
        pub y: f64,
        #[schemars(range(min = 1, max = 1_000_000))]
        pub width: f64,
        #[schemars(range(min = 1, max = 1_000_000))]
        pub height: f64,
    }

    struct Screenshot {
        /// 0.75 on the desktop and 1 on chromium; above 1 enlarges.
        #[schemars(range(min = 0.01, max = 16))]
        pub scale: Option<f64>,
        /// Lowers the scale until the picture is no wider than this.
        #[schemars(range(min = 1))]
        pub max_width: Option<u32>,
        pub region: Option<Region>,
        /// Another name for `region`.
        pub clip: Option<Region>,
        /// The frame that `region` is in: a picture's `frame.id`, or `screen`.
        pub frame: Option<String>,
        /// Gives a JPEG of this quality in place of a PNG.
        #[schemars(range(min = 1, max = 100))]
        pub quality: Option<u8>,
        /// Leaves the session's frame as it is.
        pub keep_frame: Option<bool>,
        /// Desktop: a screen's id, rank or name; by default the primary.
        pub screen: Option<ScreenName>,
        /// Desktop: draws the pointer.
        pub cursor: Option<bool>,
        /// Chromium: the whole page, not only the viewport.
        pub full_page: Option<bool>,
        /// Draws each control's ref on the picture.
        pub marks: Option<bool>,
    }

    /// A screenshot's options.
    #[schemars(deny_unknown_fields)]
    struct Shot {
        #[serde(flatten)]
        pub options: Screenshot,
        #[serde(flatten)]
        pub window: InWindow,
        #[serde(flatten)]
        pub element: AtElement,
    }

    struct Click {
        pub button: Option<Button>,
        #[schemars(range(min = 1, max = 3))]
        pub count: Option<u8>,
        pub modifiers: Option<Modifiers>,
    }

    struct Move {
        /// Glides for this long.
        pub duration_ms: Option<u64>,
    }

    struct Drag {
        pub from: Aim,
        pub to: Aim,
        /// Places to pass on the way.
        #[schemars(length(max = 500))]
        pub waypoints: Option<Vec<Aim>>,
        /// The frame of each point that names none.
        pub frame: Option<String>,
        pub button: Option<Button>,
        pub modifiers: Option<Modifiers>,
        /// The pause after pressing and before letting go (100).
        pub hold_ms: Option<u64>,
        /// How long the move takes.
        pub duration_ms: Option<u64>,
    }

    struct Scroll {
        /// Without it, the element is scrolled into view.
        pub direction: Option<Direction>,
        /// Wheel clicks (3).
        #[schemars(range(min = 1, max = 1000))]
        pub amount: Option<u32>,
        pub modifiers: Option<Modifiers>,
    }

    struct MouseButton {
        pub button: Option<Button>,
    }

    struct Type {
        /// Any Unicode. A newline is Enter and a tab is Tab.
        pub text: Option<String>,
        /// In place of `text`: a secret, whose value or one-time code the service enters.
        #[schemars(length(min = 1, max = 100))]
        pub secret_name: Option<String>,
        /// The pause between characters.
        #[schemars(range(max = 10_000))]
        pub delay_ms: Option<u64>,
        /// Keeps the text out of the journal, and masks it in later steps.
        pub secret: Option<bool>,
    }

    struct KeyPress {
        pub key: ChordText,
        #[schemars(range(min = 1, max = 1000))]
        pub repeat: Option<u32>,
        /// How long the keys stay down each time.
        pub hold_ms: Option<u64>,
    }

    struct KeyChange {
        pub key: ChordText,
    }

    struct Fill {
        pub value: Option<FillValue>,
        /// In place of `value`: a secret, whose value or one-time code the service enters.
        #[schemars(length(min = 1, max = 100))]
        pub secret_name: Option<String>,
        /// Keeps the value out of the reply and the journal, and masks it in later steps.
        pub secret: Option<bool>,
    }

    struct SelectText {
        /// The words to select. Spacing doesn't count, and case only breaks a tie.
        #[schemars(length(min = 1, max = 10_000))]
        pub text: String,
        /// Which of several occurrences, from 1.
        #[schemars(range(min = 1, max = 1_000_000))]
        pub nth: Option<u32>,
        /// Selects nothing, and puts the caret on this side of the text.
        pub caret: Option<Side>,
    }

    struct SelectCells {
        /// A spreadsheet's cells, such as `A1:C20`.
        #[schemars(length(min = 1, max = 200))]
        pub range: String,
    }

    struct FocusWindow {
        /// A window class, or an installed application's name or id.
        #[schemars(length(min = 1, max = 1000))]
        pub app: Option<String>,
        pub pid: Option<u32>,
    }

    struct LaunchApp {
        /// An installed application's name or id, not a command line.
        #[schemars(length(min = 1, max = 1000))]
        pub app: String,
        /// Files or URLs for it to open.
        pub open: Option<Strings>,
    }

    struct Wait {
        /// How long to wait (1,000; 30,000 for a person), at most if there is an `until`.
        pub duration_ms: Option<u64>,
        pub until: Option<Box<Until>>,
    }

    struct WaitForText {
        /// Case and spacing don't matter.
        #[schemars(length(min = 1, max = 10_000))]
        pub text: String,
        /// Looks for it in the pixels.
        pub ocr: Option<bool>,
        /// Waits for it to go instead.
        pub gone: Option<bool>,
    }

    struct WaitForSelector {
        /// Waits until no match is visible instead.
        pub gone: Option<bool>,
    }

    struct Navigate {
        /// An address, a bare host name, or `back`, `forward` or `reload`.
        #[schemars(length(min = 1))]
        pub url: String,
        /// By default `load`.
        pub wait_until: Option<WaitUntil>,
    }

    struct NewTab {
        #[schemars(length(min = 1))]
        pub url: Option<String>,
        /// By default `load`.
        pub wait_until: Option<WaitUntil>,
    }

    struct Evaluate {
        /// JavaScript, run in the page. A promise is awaited. A function is called, with the element if there is one.
        pub expression: String,
    }

    struct AnswerDialog {
        /// By default true.
        pub accept: Option<bool>,
        /// The answer to a page's prompt, a button of the browser's, or USER:PASSWORD for a login.
        pub text: Option<String>,
        /// Keeps the text out of the reply and the journal, and masks it in later steps.
        pub secret: Option<bool>,
    }

    struct Upload {
        /// Files inside the granted folders.
        pub paths: Strings,
    }

    struct ReadLog {
        /// How many of the newest entries to give (100).
        #[schemars(range(min = 1))]
        pub limit: Option<u64>,
    }

    struct ReadNetwork {
        /// How many of the newest entries to give (100).
        #[schemars(range(min = 1))]
        pub limit: Option<u64>,
        /// An entry's `id`, to read its headers and bodies. `offset` reads on in the response's body.
        #[schemars(length(min = 1, max = 100))]
        pub request: Option<String>,
    }

    /// In CSS pixels on chromium, and in screen pixels on the desktop.
    struct Resize {
        #[schemars(range(min = 200, max = 8192))]
        pub width: Option<i32>,
        #[schemars(range(min = 200, max = 8192))]
        pub height: Option<i32>,
        /// Chromium: pages lay themselves out as on a phone, and see a touch screen.
        pub mobile: Option<bool>,
        /// Chromium: what pages see as `devicePixelRatio` (1).
        #[schemars(range(min = 0.5, max = 4))]
        pub device_scale_factor: Option<f64>,
    }

    struct Record {
        /// How long to film (5,000).
        #[schemars(range(min = 1))]
        pub duration_ms: Option<u64>,
        /// Most frames a second (8).
        #[schemars(range(min = 1, max = 30))]
        pub fps: Option<u32>,
        pub format: Option<VideoFormat>,
    }

    struct BatchSteps {
        /// Each inherits `target`, `window`, `tab` and `settleMs`.
        #[schemars(length(min = 1), schema_with = "list_of_actions")]
        pub steps: Vec<Value>,
    }
}

fn list_of_actions(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    json_schema!({"type": "array", "items": {"$ref": "#/components/schemas/Action"}})
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Capture {
    Wanted(bool),
    With(Box<Shot>),
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum ScreenName {
    Rank(u32),
    Name(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Delivery {
    Foreground,
    Background,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Before,
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Window,
    App,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum VideoFormat {
    #[default]
    Webm,
    Mp4,
}

impl VideoFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Webm => "webm",
            Self::Mp4 => "mp4",
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum WantedState {
    Has(State),
    Lacks(Opposite),
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Opposite {
    Enabled,
    Unchecked,
    Unselected,
    Onscreen,
}

impl WantedState {
    /// A state, and whether the element has to have it.
    pub fn meaning(self) -> (State, bool) {
        match self {
            Self::Has(state) => (state, true),
            Self::Lacks(Opposite::Enabled) => (State::Disabled, false),
            Self::Lacks(Opposite::Unchecked) => (State::Checked, false),
            Self::Lacks(Opposite::Unselected) => (State::Selected, false),
            Self::Lacks(Opposite::Onscreen) => (State::Offscreen, false),
        }
    }
}

impl std::fmt::Display for WantedState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (state, is_wanted) = self.meaning();
        write!(f, "{}{}", if is_wanted { "" } else { "not " }, state.name())
    }
}

/// One string or several.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Strings {
    One(String),
    Several(#[schemars(length(max = 100))] Vec<String>),
}

/// Text for a field, a number for a slider, a boolean for a checkbox, an option's label (or several) for a list.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum FillValue {
    Text(String),
    Number(serde_json::Number),
    Checked(bool),
    Options(#[schemars(length(max = 1000))] Vec<String>),
}

/// One chord, such as `ctrl+shift+s`, in X11, DOM or everyday spelling and any case.
#[derive(Clone, Debug, Default, JsonSchema)]
pub struct ChordText(#[schemars(with = "String", length(max = 200))] pub Chord);

/// Keys to hold meanwhile: `["ctrl", "shift"]` or `"ctrl+shift"`.
#[derive(Clone, Debug, JsonSchema)]
pub struct Modifiers(#[schemars(with = "Strings")] pub Vec<Key>);

impl Default for Strings {
    fn default() -> Self {
        Self::Several(Vec::new())
    }
}

impl Strings {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Several(several) => several,
        }
    }
}

impl Modifiers {
    pub fn keys(modifiers: &Option<Self>) -> &[Key] {
        modifiers.as_ref().map_or(&[], |modifiers| &modifiers.0)
    }
}

impl Effect {
    /// The picture that is asked for, if any.
    pub fn shot(&self) -> Option<Shot> {
        match self.capture.as_ref()? {
            Capture::Wanted(wanted) => wanted.then(Shot::default),
            Capture::With(shot) => Some((**shot).clone()),
        }
    }
}

impl<'de> Deserialize<'de> for ChordText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(serde::de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Modifiers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut keys = Vec::new();
        for name in Strings::deserialize(deserializer)?.as_slice().iter().filter(|name| !name.is_empty()) {
            keys.extend(name.parse::<Chord>().map_err(serde::de::Error::custom)?.keys());
        }
        Ok(Self(keys))
    }
}
