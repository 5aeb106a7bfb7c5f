//! The table of actions: each one's name, access class, targets and fields.

use model::{Result, Target};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::Value;

use crate::Feature;
use crate::args::*;
use crate::validate::decode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Sends no input, and doesn't wait for the input lock.
    Read,
    /// Waits its turn.
    Drive,
    /// Drives without queueing, because it frees what the holder of the lock may be stuck on.
    Interrupt,
}

impl Access {
    /// What a token needs for it.
    pub fn feature(self) -> Feature {
        if self == Self::Read { Feature::Read } else { Feature::Drive }
    }
}

#[derive(Clone)]
pub struct Spec {
    pub name: &'static str,
    pub summary: &'static str,
    pub access: Access,
    /// The target, if the action exists on only one.
    pub only_on: Option<Target>,
    pub(crate) field_groups: &'static [fn(&mut SchemaGenerator) -> Schema],
    pub(crate) decode: fn(&Value) -> Result<Action>,
}

const BOTH: Option<Target> = None;
const DESKTOP: Option<Target> = Some(Target::Desktop);
const CHROMIUM: Option<Target> = Some(Target::Chromium);

macro_rules! actions {
    ($(#[doc = $summary:literal] $name:literal => $variant:ident($own:ty), $access:ident, $on:expr, [$($group:ty),*];)*) => {
        #[derive(Clone, Debug)]
        pub enum Action {
            $($variant($own),)*
        }

        pub const SPECS: &[Spec] = &[$(Spec {
            name: $name,
            summary: $summary.trim_ascii(),
            access: Access::$access,
            only_on: $on,
            field_groups: &[<$own>::json_schema, $(<$group>::json_schema,)* Common::json_schema],
            decode: |body| decode(body).map(Action::$variant),
        },)*];
    };
}

actions! {
    /// Takes a picture, whose pixels later actions can point at.
    "screenshot" => Screenshot(Screenshot), Read, BOTH, [AtElement, InWindow, InTab];
    /// Gives the text that a person would read: of an element, the whole page or window, some cells or a PDF.
    "read_text" => ReadText(ReadText), Read, BOTH, [AtElement, Paging, InWindow, InTab];
    /// Outlines what a person would notice, with a ref for each row.
    "read_a11y" => ReadA11y(ReadTree), Read, BOTH, [Paging, InWindow, InTab];
    /// Describes a window or page from its pixels, where the tree is empty or thin, with a ref for each row.
    "read_scene" => ReadScene(ReadScene), Read, BOTH, [Paging, InWindow, InTab];
    /// Lists the rows that match, out of view too.
    "find" => Find(Find), Read, BOTH, [AtElement, InWindow, InTab];
    /// Gives the HTML as it now is, with frames and shadow roots.
    "read_dom" => ReadDom(NoFields), Read, CHROMIUM, [AtElement, Paging, InTab];
    /// Gives the text, the HTML and the address.
    "read_combined" => ReadCombined(NoFields), Read, CHROMIUM, [AtElement, Paging, InTab];
    /// Lists the windows, front first.
    "windows" => Windows(NoFields), Read, DESKTOP, [];
    /// Lists the monitors.
    "screens" => Screens(NoFields), Read, DESKTOP, [];
    /// Lists the installed and the running applications.
    "apps" => Apps(NoFields), Read, DESKTOP, [];
    /// Says where the pointer is.
    "cursor_position" => CursorPosition(NoFields), Read, DESKTOP, [];
    /// Lists the tabs.
    "tabs" => Tabs(NoFields), Read, CHROMIUM, [];
    /// Lists the downloads.
    "downloads" => Downloads(NoFields), Read, CHROMIUM, [];
    /// Gives a tab's console messages and uncaught errors.
    "read_console" => ReadConsole(ReadLog), Read, CHROMIUM, [InTab];
    /// Lists a tab's requests, or gives the headers and bodies of one. Credentials are masked.
    "read_network" => ReadNetwork(ReadNetwork), Read, CHROMIUM, [Paging, InTab];
    /// Lists the secrets that `fill` and `type` can enter by name.
    "secrets" => Secrets(NoFields), Read, BOTH, [];
    /// Waits for a time, or until something holds.
    "wait" => Wait(Wait), Read, BOTH, [InWindow, InTab];
    /// Waits until some text shows, or is gone.
    "wait_for_text" => WaitForText(WaitForText), Read, BOTH, [InWindow, InTab];
    /// Waits until an element is visible, or is gone.
    "wait_for_selector" => WaitForSelector(WaitForSelector), Read, CHROMIUM, [AtElement, InTab];
    /// Films the screen for a time, while acts go on.
    "record" => Record(Record), Read, DESKTOP, [];

    /// Clicks a point or an element.
    "click" => Click(Click), Drive, BOTH, [AtPixel, AtElement, InWindow, InTab, Delivered, Effect];
    /// Clicks twice.
    "double_click" => DoubleClick(Click), Drive, BOTH, [AtPixel, AtElement, InWindow, InTab, Delivered, Effect];
    /// Clicks with the right button.
    "right_click" => RightClick(Click), Drive, BOTH, [AtPixel, AtElement, InWindow, InTab, Delivered, Effect];
    /// Hovers over a point or an element.
    "move" => Move(Move), Drive, BOTH, [AtPixel, AtElement, InWindow, InTab, Effect];
    /// Presses, moves in steps and lets go.
    "drag" => Drag(Box<Drag>), Drive, BOTH, [InWindow, InTab, Effect];
    /// Turns the wheel, or scrolls an element into view.
    "scroll" => Scroll(Scroll), Drive, BOTH, [AtPixel, AtElement, InWindow, InTab, Effect];
    /// Presses a button and keeps it down.
    "mouse_down" => MouseDown(MouseButton), Drive, BOTH, [AtPixel, AtElement, InWindow, InTab, Effect];
    /// Lets go of a button.
    "mouse_up" => MouseUp(MouseButton), Drive, BOTH, [AtPixel, AtElement, InWindow, InTab, Effect];
    /// Lets go of every key and button, on both targets.
    "release_all" => ReleaseAll(NoFields), Interrupt, BOTH, [Effect];
    /// Types text, into an element or whatever has the focus.
    "type" => Type(Type), Drive, BOTH, [AtPixel, AtElement, InWindow, InTab, Delivered, Effect];
    /// Presses one chord.
    "key" => Key(KeyPress), Drive, BOTH, [AtElement, InWindow, InTab, Delivered, Effect];
    /// Presses keys and keeps them down until the batch ends.
    "key_down" => KeyDown(KeyChange), Drive, BOTH, [InWindow, InTab, Effect];
    /// Lets go of keys.
    "key_up" => KeyUp(KeyChange), Drive, BOTH, [InWindow, InTab, Effect];
    /// Sets a control's value, and reads it back.
    "fill" => Fill(Fill), Drive, BOTH, [AtPixel, AtElement, InWindow, InTab, Delivered, Effect];
    /// Gives an element the focus.
    "focus" => Focus(NoFields), Drive, BOTH, [AtPixel, AtElement, InWindow, InTab, Effect];
    /// Selects some words in an element, or puts the caret beside them.
    "select_text" => SelectText(SelectText), Drive, BOTH, [AtElement, InWindow, InTab, Effect];
    /// Selects a range of a spreadsheet's cells.
    "select_cells" => SelectCells(SelectCells), Drive, DESKTOP, [InWindow, Effect];
    /// Chooses from the menu bar through accessibility, without raising the window.
    "invoke_menu" => InvokeMenu(InvokeMenu), Drive, DESKTOP, [InWindow, Delivered, Effect];
    /// Starts an installed application, and returns its window once it shows.
    "launch_app" => LaunchApp(LaunchApp), Drive, DESKTOP, [Delivered, Effect];
    /// Brings a window to the front and gives it the focus.
    "focus_window" => FocusWindow(FocusWindow), Drive, DESKTOP, [InWindow, Effect];
    /// Minimizes a window.
    "minimize_window" => MinimizeWindow(NoFields), Drive, DESKTOP, [InWindow, Effect];
    /// Maximizes a window.
    "maximize_window" => MaximizeWindow(NoFields), Drive, DESKTOP, [InWindow, Effect];
    /// Brings a minimized window back, or else un-maximizes it.
    "restore_window" => RestoreWindow(NoFields), Drive, DESKTOP, [InWindow, Effect];
    /// Moves or resizes a window, un-maximizing it first.
    "move_window" => MoveWindow(MoveWindow), Drive, DESKTOP, [InWindow, Effect];
    /// Asks a window to close.
    "close_window" => CloseWindow(NoFields), Drive, DESKTOP, [InWindow, Effect];
    /// Sets the size of the viewport or of the screen. Without one, it goes back to the default.
    "resize" => Resize(Resize), Drive, BOTH, [Effect];
    /// Gives the clipboard's text.
    "read_clipboard" => ReadClipboard(NoFields), Drive, DESKTOP, [Paging];
    /// Puts text on the clipboard.
    "write_clipboard" => WriteClipboard(WriteClipboard), Drive, DESKTOP, [Effect];
    /// Opens an address, starting Chromium if need be.
    "navigate" => Navigate(Navigate), Drive, CHROMIUM, [InTab, Effect];
    /// Opens a tab in front, starting Chromium if need be.
    "new_tab" => NewTab(NewTab), Drive, CHROMIUM, [Effect];
    /// Brings a tab to the front.
    "switch_tab" => SwitchTab(NoFields), Drive, CHROMIUM, [InTab, Effect];
    /// Closes a tab.
    "close_tab" => CloseTab(NoFields), Drive, CHROMIUM, [InTab, Effect];
    /// Runs JavaScript in the page, and returns its value.
    "evaluate" => Evaluate(Evaluate), Drive, CHROMIUM, [AtElement, Paging, InTab, Effect];
    /// Answers the open dialog.
    "dialog" => Dialog(AnswerDialog), Interrupt, CHROMIUM, [InTab, Effect];
    /// Gives files to a file input, to the button that opens one, or to a drop zone.
    "upload" => Upload(Upload), Drive, CHROMIUM, [AtPixel, AtElement, InTab, Effect];
    /// Runs steps with no other input between them, and stops at the first failure.
    "batch" => Batch(BatchSteps), Drive, BOTH, [InWindow, InTab, Effect];
    /// Another name for `batch`.
    "sequence" => Sequence(BatchSteps), Drive, BOTH, [InWindow, InTab, Effect];
}

/// Whether the action with this name takes `secret: true`.
pub fn can_be_secret(name: &str) -> bool {
    ["type", "fill", "write_clipboard", "dialog"].contains(&name)
}
