//! The browser and its tabs.

use std::sync::Arc;

use async_trait::async_trait;

use super::{ArrivalCheck, Authorized, Element, Surface};
use crate::{
    BrowserEnding, Call, ConsoleEntry, Destination, DeviceMetrics, Dialog, Direction, Download, Evaluated, Exchange,
    LogEntry, NetworkEntry, Observed, PageEffects, PageMark, Pixels, Point, Presence, Reach, Reading, Receiver, Rect,
    Result, RowFilter, SiteLogin, TabInfo, Tree, Viewport, WaitUntil,
};

/// Starts the one browser on demand.
#[async_trait]
pub trait BrowserLauncher: Send + Sync {
    /// Fails with `no_page` if it is not running.
    fn running(&self) -> Result<Arc<dyn Browser>>;

    /// A browser that answers and has a tab, and whether it was started for this call.
    async fn start(&self, call: &Authorized) -> Result<(Arc<dyn Browser>, bool)>;

    /// Has this and later runs of the browser answer HTTP challenges with these, and with no earlier ones.
    fn set_logins(&self, logins: Vec<SiteLogin>);
}

/// One run of the browser.
#[async_trait]
pub trait Browser: Send + Sync {
    fn pid(&self) -> u32;

    fn is_alive(&self) -> bool;

    /// Why one that is no longer alive has ended.
    async fn ending(&self) -> BrowserEnding;

    /// The tab with this id, or else the one in front.
    fn tab(&self, id: Option<&str>) -> Result<Arc<dyn Tab>>;

    /// Oldest first.
    fn open_tabs(&self) -> Vec<Arc<dyn Tab>>;

    fn tab_with_dialog(&self) -> Option<Arc<dyn Tab>>;

    async fn tabs(&self, call: &Call) -> Result<Vec<TabInfo>>;

    fn downloads(&self) -> Vec<Download>;

    /// A page may settle before it has painted. This waits until the screen shows what the acts so far did.
    async fn await_paint(&self, call: &Call);

    /// The documents, scripts and calls that its pages still wait for.
    fn unanswered_requests(&self) -> Vec<LogEntry>;

    /// Has all pages report where the next `expected` characters go, until the log is dropped.
    fn log_keystrokes(&self, expected: usize) -> Box<dyn KeystrokeLog>;

    async fn new_tab(&self, call: &Authorized) -> Result<Arc<dyn Tab>>;

    /// For every tab, later ones too. With `None`, pages fill their windows again.
    async fn emulate(&self, call: &Authorized, metrics: Option<DeviceMetrics>) -> Result<()>;
}

#[async_trait]
pub trait KeystrokeLog: Send + Sync {
    /// One for each printable character so far, or for each insertion that came without a key.
    fn receivers(&self) -> Vec<Receiver>;

    /// Waits for the reports on `expected` keys to the tab with the id `tab`, for as long as more keep coming.
    ///
    /// Keys from the desktop are not `acknowledged`, so they may still be on their way to the page.
    async fn catch_up(&self, call: &Call, tab: &str, expected: usize, acknowledged: bool);
}

/// Every wait on a tab also ends when a dialog opens, with `dialog_open`, or when the tab crashes or closes.
#[async_trait]
pub trait Tab: Surface {
    fn id(&self) -> &str;

    async fn info(&self, call: &Call) -> Result<TabInfo>;

    fn is_in_front(&self) -> bool;

    /// The page's own, which stops its scripts.
    fn dialog(&self) -> Option<Dialog>;

    /// What the browser itself asks about this tab, such as a permission.
    async fn prompt(&self, call: &Call) -> Result<Option<Dialog>>;

    /// Starts to count keys that are for whatever has the focus.
    async fn expect_keys(&self, call: &Call, count: usize) -> Result<Box<dyn ArrivalCheck>>;

    /// What a person would scroll in that direction, if anything scrolls.
    async fn main_scroller(&self, call: &Call, direction: Direction) -> Result<Option<Scroller>>;

    /// Fails if the page can't take a call now.
    fn check(&self) -> Result<()>;

    /// Notes that the screen may be behind what a client knows of the page.
    fn touch(&self);

    fn mark(&self) -> PageMark;

    fn effects_since(&self, mark: &PageMark) -> PageEffects;

    /// The newest `limit` messages, oldest first, and whether there were more.
    fn console(&self, limit: usize) -> (Vec<ConsoleEntry>, bool);

    fn requests(&self, limit: usize) -> (Vec<NetworkEntry>, bool);

    /// The request with this id, if it is in this tab's log. Its credentials are masked.
    async fn exchange(&self, call: &Call, id: &str) -> Result<Option<Exchange>>;

    /// What to call the human check that the page shows, if it shows one.
    async fn captcha(&self, call: &Call) -> Result<Option<String>>;

    async fn viewport(&self, call: &Call) -> Result<Viewport>;

    /// Scrolls a point of the page into view, and returns where in the viewport it then is.
    async fn reveal(&self, call: &Authorized, point: Point) -> Result<Point>;

    async fn capture_viewport(&self, call: &Call, viewport: &Viewport, area: Rect) -> Result<Pixels>;

    async fn capture_page(&self, call: &Call, area: Rect) -> Result<Pixels>;

    async fn tree(&self, call: &Call, options: &PageTreeOptions) -> Result<Tree<Arc<dyn Element>>>;

    /// The page's text or HTML. The read may stop once it has `enough` characters.
    async fn contents(&self, call: &Call, reading: Reading, enough: usize) -> Result<Observed<String>>;

    /// `thorough` also finds a closed shadow root that an ordinary element gained after an earlier search.
    async fn query(
        &self,
        call: &Call,
        selector: &str,
        thorough: bool,
    ) -> Result<Observed<Vec<(Arc<dyn Element>, Presence)>>>;

    /// Selectors that match something in the main frame, and look most like `selector`.
    async fn similar_selectors(&self, call: &Call, selector: &str, count: usize) -> Result<Vec<String>>;

    async fn element_at(&self, call: &Call, point: Point) -> Result<Arc<dyn Element>>;

    /// False while the keys go to the address bar or to one of the browser's own prompts.
    async fn has_focus(&self, call: &Call) -> Result<bool>;

    async fn focused(&self, call: &Call) -> Result<Option<Arc<dyn Element>>>;

    /// Also raises its window.
    async fn bring_to_front(&self, call: &Authorized) -> Result<()>;

    /// This tab, or the one that has taken its place if its page was hung.
    async fn ready_to_leave(&self, call: &Authorized) -> Result<Arc<dyn Tab>>;

    async fn navigate(&self, call: &Authorized, destination: &Destination, until: WaitUntil) -> Result<()>;

    async fn evaluate(&self, call: &Authorized, expression: &str) -> Result<Evaluated>;

    /// Answers the page's dialog, or else the browser's prompt.
    async fn answer_dialog(&self, call: &Authorized, accept: bool, text: Option<String>) -> Result<Dialog>;

    /// Gives the files to the picker that is open, and closes it.
    async fn answer_picker(&self, call: &Authorized, files: &[String]) -> Result<()>;

    async fn close(&self, call: &Authorized) -> Result<()>;
}

pub struct Scroller {
    pub element: Arc<dyn Element>,
    /// Where a wheel moves it, and nothing inside it.
    pub point: Point,
}

#[derive(Clone)]
pub struct PageTreeOptions {
    pub reach: Reach,
    pub max_nodes: usize,
    pub max_value_chars: usize,
    /// Also finds a closed shadow root that an ordinary element gained after an earlier read.
    pub thorough: bool,
    /// The keys of elements to list even if they are mere layout.
    pub wanted: Vec<String>,
    pub filter: Option<RowFilter>,
}
