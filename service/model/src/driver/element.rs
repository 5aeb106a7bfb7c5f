//! An element of a page or of an application.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;

use super::{ArrivalCheck, Authorized, NativeElement};
use crate::{
    Call, Caret, Code, ElementBounds, Evaluated, Expected, Field, Input, Link, Need, Observed, Obstacle, Point,
    Reading, Result,
};

/// A call on one that is no longer there fails with `stale_ref`. It displays as replies and errors call it.
#[async_trait]
pub trait Element: fmt::Display + Send + Sync {
    /// Its node's key.
    fn key(&self) -> String;

    /// The same element, which now displays as `description`.
    fn described_as(&self, description: String) -> Arc<dyn Element>;

    fn as_native(&self) -> Option<&dyn NativeElement> {
        None
    }

    fn as_page(&self) -> Option<&dyn PageElement> {
        None
    }

    /// The same element, aimed at where `words` are written in it. `None` if it can't tell where that is.
    fn at_words(&self, _words: &str) -> Option<Arc<dyn Element>> {
        None
    }

    /// The same element, aimed at this many pixels from its top left corner. `None` if it can't be.
    /// Its `inspect` fails with [`position_outside`](crate::position_outside) if it is smaller than that.
    fn at_position(&self, _position: Point) -> Option<Arc<dyn Element>> {
        None
    }

    /// Starts to follow input that is about to be sent to it. A page also stops what would go to another element.
    async fn expect(&self, _call: &Authorized, _input: Expected) -> Result<Box<dyn ArrivalCheck>> {
        Ok(Box::new(()))
    }

    /// Where input would reach it now.
    async fn inspect(&self, call: &Call, need: Need) -> Result<Result<Point, Obstacle>>;

    /// Each `attempt` puts it somewhere else in the view, in case a fixed bar is in the way. A sheet's cell that
    /// is too far to scroll to is selected to get there, unless the act `extends_selection`.
    async fn scroll_into_view(&self, call: &Authorized, attempt: usize, extends_selection: bool) -> Result<()>;

    /// Waits for as long as it would take to move visibly, if it were moving.
    async fn let_it_move(&self, call: &Call) -> Result<()>;

    /// Whether it is known that nothing is about to move it, which makes `let_it_move` needless.
    async fn is_at_rest(&self, _call: &Call) -> Result<bool> {
        Ok(false)
    }

    async fn field(&self, call: &Call) -> Result<Field>;

    /// The fields of a date or time that is entered in parts, each with its part's name, such as `month`.
    async fn segments(&self, _call: &Call) -> Result<Vec<(String, Arc<dyn Element>)>> {
        Ok(Vec::new())
    }

    /// Returns whether it took the focus.
    async fn focus(&self, call: &Authorized, caret: Caret) -> Result<bool>;

    /// Fails with `unsupported`, and nothing changed, if only keys can set it. A page's field has to have the focus,
    /// with its text selected.
    async fn set_text(&self, call: &Authorized, text: &str) -> Result<()>;

    /// Sets a number, date, time or colour. False, with nothing changed, if it can't hold that.
    async fn set_value(&self, call: &Authorized, value: &str) -> Result<bool>;

    /// Selects these of the field's options, and no others.
    async fn choose(&self, call: &Authorized, options: &[usize]) -> Result<()>;

    /// All the text in it that a person could select, with a line break between paragraphs.
    async fn selectable_text(&self, _call: &Call) -> Result<Observed<String>> {
        Err(Code::Unsupported.error(format!("{self} has no text that can be selected.")))
    }

    /// Gives it the focus, selects these characters of its `selectable_text`, and scrolls to them. An empty range
    /// places the caret.
    async fn select(&self, _call: &Authorized, _characters: Range<usize>) -> Result<()> {
        Err(Code::Unsupported.error(format!("{self} has no text that can be selected.")))
    }

    /// The characters of its `selectable_text` that are selected, or the caret's place. `None` if that is elsewhere.
    async fn selection(&self, _call: &Call) -> Result<Option<Range<usize>>> {
        Ok(None)
    }
}

/// An element of a page.
#[async_trait]
pub trait PageElement: Element {
    async fn role_and_name(&self, call: &Call) -> Result<(String, String)>;

    async fn bounds(&self, call: &Call) -> Result<ElementBounds>;

    /// Its text or HTML. The read may stop once it has `enough` characters.
    async fn contents(&self, call: &Call, reading: Reading, enough: usize) -> Result<Observed<String>>;

    /// The control that it labels or holds, or else itself, and that one's field.
    async fn control(&self, call: &Call) -> Result<(Arc<dyn Element>, Field)>;

    /// The link that it is, or is in.
    async fn link(&self, call: &Call) -> Result<Option<Link>>;

    /// Clicks its link without the pointer.
    async fn follow_link(&self, call: &Authorized) -> Result<()>;

    /// Whether it, its control or something inside it has the focus.
    async fn has_focus(&self, call: &Call) -> Result<bool>;

    /// That of its own document, such as `https://example.com`. An opaque one is `null`.
    async fn origin(&self, call: &Call) -> Result<String>;

    /// Enters `text` in this field from inside its document, so that no other can get it, and has it shown as dots.
    /// Returns `holds_secret` as it is at once. With `Caret::All` it replaces what the field held.
    async fn enter_secret(&self, call: &Authorized, text: &str, caret: Caret) -> Result<bool>;

    /// Whether this field, or the row of boxes that it begins, holds what `enter_secret` has entered.
    async fn holds_secret(&self, call: &Call, text: &str, caret: Caret) -> Result<bool>;

    /// For a field that has the focus. False if no script listens for its keys.
    async fn hears_keys(&self, call: &Call) -> Result<bool>;

    async fn is_behind_modal(&self, call: &Call) -> Result<bool>;

    /// How many elements of its frame that have its role and name are scrolled out of view.
    async fn twins_out_of_view(&self, call: &Call) -> Result<usize>;

    /// How far it is scrolled.
    async fn scroll_offset(&self, call: &Call) -> Result<Point>;

    /// For a field that `has_list`.
    async fn list(&self, call: &Call) -> Result<OptionList>;

    /// Scrolls its list to what follows `offset`, which is measured as in a `DrawnPart`.
    async fn scroll_list(&self, call: &Authorized, offset: f64) -> Result<()>;

    /// Whether it is a date picker's field, whose calendar is open or may yet open.
    async fn has_calendar(&self, call: &Call) -> Result<bool>;

    /// Keeps the next Tab from moving the focus on. The page's handlers still get the key.
    async fn keep_focus_on_tab(&self, call: &Authorized) -> Result<()>;

    async fn blur(&self, call: &Authorized) -> Result<()>;

    /// Replaces a code editor's selection as a paste would. False if it takes no paste.
    async fn paste(&self, call: &Authorized, text: &str) -> Result<bool>;

    /// A code editor's selection.
    async fn copy(&self, call: &Call) -> Result<String>;

    /// Calls the function `expression` with it, in its frame.
    async fn evaluate(&self, call: &Authorized, expression: &str) -> Result<Evaluated>;

    /// Whether a click on it may open a file picker.
    async fn invites_click(&self, call: &Call) -> Result<bool>;

    /// Drags the files to `point`, and drops them if the page takes files there. Returns whether it has read them.
    async fn drop_files(&self, call: &Authorized, files: &[String], point: Point) -> Result<bool>;

    /// False, with nothing done, if this is neither a file input nor its label.
    async fn give_files(&self, call: &Authorized, files: &[String]) -> Result<bool>;

    /// Sends `click`, and gives the files to the picker that it opens. False if it opens none.
    async fn give_files_by_click(&self, call: &Authorized, files: &[String], click: &[Input]) -> Result<bool>;
}

/// A page's own combo box or list box, as it is now.
#[derive(Default)]
pub struct OptionList {
    /// Whether a combo box's list shows.
    pub is_open: bool,
    /// Whether it is a list box, which always shows its options.
    pub is_list_box: bool,
    pub takes_several: bool,
    /// The texts in and beside a combo box, among which is its choice.
    pub shown: Vec<String>,
    /// Those that are drawn. A long list draws only those near its view.
    pub options: Vec<ListOption>,
    pub drawn: DrawnPart,
}

/// Where a list's drawn options are, in pixels from the top of all that it scrolls through.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DrawnPart {
    pub top: f64,
    pub bottom: f64,
    pub has_more_above: bool,
    pub has_more_below: bool,
}

impl DrawnPart {
    /// Whether it leaves no option out between `offset` and itself, and goes on from there.
    pub fn continues_from(self, offset: f64) -> bool {
        (self.top <= offset || !self.has_more_above) && (self.reaches_past(offset) || !self.has_more_below)
    }

    pub fn reaches_past(self, offset: f64) -> bool {
        self.bottom > offset + 1.0
    }
}

#[derive(Clone)]
pub struct ListOption {
    pub element: Arc<dyn Element>,
    pub label: String,
    pub is_selected: bool,
    pub is_enabled: bool,
}
