//! The desktop: its windows, its pixels, and its applications' accessibility trees.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use tokio::time::Instant;

use super::{Authorized, Element, Sheet, Surface, Watch};
use crate::{
    Accessibility, Call, Monitor, Notice, Pixels, Point, Reach, Rect, Result, RowFilter, Size, Stack, Tree, Window,
};

/// What outlasts a restart of the X server.
#[async_trait]
pub trait Desktop: Send + Sync {
    /// The screen, if a connection to it is open.
    fn current_screen(&self) -> Option<Arc<dyn Screen>>;

    /// The screen, connecting to it if need be.
    async fn screen(self: Arc<Self>, call: &Call) -> Result<Arc<dyn Screen>>;

    /// The tree of `family`, front first. `Err` inside says why there is none.
    async fn tree(
        self: Arc<Self>,
        call: &Call,
        stack: &Stack,
        family: &[Window],
        options: &WindowTreeOptions,
    ) -> Result<Result<Tree<Arc<dyn Element>>, String>>;

    /// The sheet that `window` shows, if it is a spreadsheet's.
    async fn sheet(self: Arc<Self>, call: &Call, stack: &Stack, window: &Window) -> Result<Option<Box<dyn Sheet>>>;

    /// How the tree of each of these processes is reached. One that doesn't answer is left out.
    async fn accessibility(&self, call: &Call, pids: &[u32]) -> HashMap<u32, Accessibility>;

    /// The control that has the focus in `window`, as far as its application has announced it.
    async fn focused(&self, call: &Call, window: &Window) -> Result<Option<Box<dyn Focus>>>;

    /// The same, once all that the application has announced so far has arrived.
    async fn focused_by_now(&self, call: &Call, window: &Window) -> Result<Option<Box<dyn Focus>>>;

    /// The messages that have appeared in `window`, as far as its application has announced them.
    async fn notices_since(&self, call: &Call, window: &Window, moment: Instant) -> Result<Vec<Notice>>;

    fn focus_mark(&self) -> FocusMark;

    /// Each control that has taken the focus since `mark`, and last the one that has it. `None` if any is unknown.
    async fn focused_since(&self, call: &Call, window: &Window, mark: FocusMark)
    -> Result<Option<Vec<Box<dyn Focus>>>>;
}

/// One run of the X server.
#[async_trait]
pub trait Screen: Surface {
    async fn stack(&self, call: &Call) -> Result<Stack>;

    /// The screen's size and its monitors, for those who need no windows.
    async fn layout(&self, call: &Call) -> Result<(Size, Vec<Monitor>)>;

    async fn has_process_at(&self, call: &Call, point: Point, pid: u32) -> Result<bool>;

    /// Changes whenever a window is made the active one.
    fn activations(&self) -> u64;

    async fn capture(&self, call: &Call, area: Rect, with_cursor: bool) -> Result<Pixels>;

    fn has_drawn_since(&self, moment: Instant, area: Rect) -> bool;

    /// Starts to observe one window, which need not be in front.
    async fn watch_window(&self, call: &Call, xid: u32) -> Result<Box<dyn Watch>>;

    /// Waits until the window manager has passed on the presses so far, and moved the focus for them.
    async fn let_clicks_arrive(&self, call: &Call) -> Result<()>;

    /// Waits until the window's application has read all events sent before. False if the window takes no pings.
    async fn ping(&self, call: &Call, window: &Window) -> Result<bool>;

    /// Raises and focuses `window`, and returns the window that then has the focus: itself or its modal dialog.
    async fn activate(&self, call: &Authorized, window: &Window) -> Result<Window>;

    async fn focus_without_raising(&self, call: &Authorized, window: &Window) -> Result<()>;

    /// Asks the window manager, and returns once it has dealt with the request.
    async fn change_window(&self, call: &Authorized, window: &Window, change: WindowChange) -> Result<()>;

    /// Gives the screen this size, or with `None` the one that it starts with. Returns the size.
    async fn resize(&self, call: &Authorized, size: Option<Size>) -> Result<Size>;

    async fn read_clipboard(&self, call: &Authorized) -> Result<String>;

    async fn write_clipboard(&self, call: &Authorized, text: &str) -> Result<()>;
}

/// A control that has, or had, the keyboard's focus.
#[async_trait]
pub trait Focus: Send + Sync {
    /// Empty for one that has gone.
    fn role(&self) -> &str;

    fn name(&self) -> &str;

    fn is_password(&self) -> bool;

    async fn text(&self, call: &Call) -> Option<String>;

    /// Whether an application that has answered a ping has also handled the keys up to the text `typed`. A browser
    /// answers before its page, in another process, has read them.
    async fn has_read(&self, call: &Call, typed: &str) -> bool;
}

/// How many times applications had announced a move of the focus.
#[derive(Clone, Copy, Debug)]
pub struct FocusMark(pub u64);

#[derive(Clone)]
pub struct WindowTreeOptions {
    pub reach: Reach,
    pub max_nodes: usize,
    pub max_value_chars: usize,
    /// Reads only menus, and of those only the ones on this path.
    pub menu_path: Option<Vec<String>>,
    pub filter: Option<RowFilter>,
}

#[derive(Clone, Copy, Debug)]
pub enum WindowChange {
    Minimize,
    Maximize(bool),
    /// To these bounds, with the title bar and border.
    Move(Rect),
    Close,
}
