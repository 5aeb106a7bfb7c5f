//! The contents of a window or of a page: a column of widgets, and what keys and clicks do to them.

use model::{Caret, Key, Keysym, Modifier, Node, Point, Presence, Reach, Rect};

use crate::widget::{Kind, Widget};

const ROW_HEIGHT: i32 = 14;
const MARGIN: i32 = 2;

#[derive(Default)]
pub(crate) struct Form {
    pub title: String,
    pub widgets: Vec<Widget>,
    pub is_frame_silent: bool,
    /// Each widget that has taken the focus since the world last collected them.
    pub announced: Vec<u32>,
    focus: Option<u32>,
    is_all_selected: bool,
    rows: i32,
    first_row_in_view: i32,
}

impl Form {
    pub fn new(title: &str) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn add(&mut self, id: u32, widget: Widget) {
        self.widgets.push(Widget { id, row: self.rows, ..widget });
        self.rows += 1;
    }

    pub fn widget(&self, id: u32) -> Option<&Widget> {
        self.widgets.iter().find(|widget| widget.id == id)
    }

    fn widget_mut(&mut self, id: u32) -> Option<&mut Widget> {
        self.widgets.iter_mut().find(|widget| widget.id == id)
    }

    #[track_caller]
    pub fn named(&mut self, name: &str) -> &mut Widget {
        let found = self.widgets.iter_mut().find(|widget| widget.name == name);
        found.unwrap_or_else(|| panic!("{:?} has no widget {name:?}", self.title))
    }

    pub fn readable(&self) -> impl Iterator<Item = &Widget> {
        self.widgets.iter().filter(|widget| !(widget.is_in_frame && self.is_frame_silent))
    }

    pub fn focused(&self) -> Option<&Widget> {
        self.widget(self.focus?)
    }

    /// Returns whether it has the focus.
    pub fn focus(&mut self, id: u32, caret: Caret) -> bool {
        if !self.widget(id).is_some_and(Widget::takes_focus) {
            return false;
        }
        if self.focus != Some(id) {
            self.focus = Some(id);
            self.is_all_selected = false;
            self.announced.push(id);
        }
        self.is_all_selected |= caret == Caret::All;
        true
    }

    pub fn focus_next(&mut self) {
        let start = self.widgets.iter().position(|widget| Some(widget.id) == self.focus).map_or(0, |at| at + 1);
        let (before, after) = self.widgets.split_at(start);
        if let Some(next) = after.iter().chain(before).find(|widget| widget.takes_focus()) {
            self.focus(next.id, Caret::Keep);
        }
    }

    /// Where `widget` is when the form is shown in `view`.
    pub fn bounds(&self, widget: &Widget, view: Rect) -> Rect {
        let top = view.y + (widget.row - self.first_row_in_view) * ROW_HEIGHT;
        Rect::new(view.x + MARGIN, top + MARGIN, view.width / 2, ROW_HEIGHT - MARGIN)
    }

    pub fn presence(&self, widget: &Widget, view: Rect) -> Presence {
        if view.encloses(self.bounds(widget, view)) { Presence::InView } else { Presence::OutOfView }
    }

    pub fn widget_at(&self, point: Point, view: Rect) -> Option<&Widget> {
        self.widgets.iter().find(|widget| view.contains(point) && self.bounds(widget, view).contains(point))
    }

    pub fn height(&self) -> i32 {
        self.rows * ROW_HEIGHT
    }

    pub fn scrolled(&self) -> i32 {
        self.first_row_in_view * ROW_HEIGHT
    }

    /// Goes as near to `top` as whole rows allow.
    pub fn scroll_to(&mut self, top: i32, view: Rect) {
        let last = (self.rows - view.height / ROW_HEIGHT).max(0);
        self.first_row_in_view = (top / ROW_HEIGHT).clamp(0, last);
    }

    pub fn scroll_by_rows(&mut self, rows: i32, view: Rect) {
        self.scroll_to(self.scrolled() + rows * ROW_HEIGHT, view);
    }

    pub fn scroll_to_widget(&mut self, id: u32, view: Rect) {
        if let Some(widget) = self.widget(id) {
            self.scroll_to(widget.row * ROW_HEIGHT, view);
        }
    }

    /// `None` if it is beyond the reach.
    pub fn node(&self, widget: &Widget, view: Rect, reach: Reach, max_value_chars: usize) -> Option<Node> {
        let presence = self.presence(widget, view);
        (presence == Presence::InView || reach > Reach::InView).then(|| Node {
            key: widget.id.to_string(),
            depth: 1,
            role: widget.role().into(),
            name: widget.name.clone(),
            value: widget.shown_value(max_value_chars),
            states: widget.states(self.focus == Some(widget.id)),
            bounds: self.bounds(widget, view),
            presence,
            is_behind_modal: false,
            details: Default::default(),
        })
    }

    /// Returns whether the widget took the click.
    pub fn click(&mut self, id: u32) -> bool {
        let Some(widget) = self.widget_mut(id).filter(|widget| !widget.is_disabled) else { return false };
        widget.is_checked ^= widget.kind == Kind::Checkbox;
        true
    }

    pub fn set_text(&mut self, id: u32, text: &str) {
        if let Some(widget) = self.widget_mut(id) {
            widget.text = text.into();
        }
        self.is_all_selected = false;
    }

    /// Changes the text of the focused field, less what is selected. The caret is always at the end.
    fn edit(&mut self, change: impl FnOnce(&mut String)) {
        let is_all_selected = std::mem::take(&mut self.is_all_selected);
        let focused = self.focus.and_then(|id| self.widget_mut(id));
        if let Some(widget) = focused.filter(|widget| widget.is_field() || widget.kind == Kind::Terminal) {
            if is_all_selected {
                widget.text.clear();
            }
            change(&mut widget.text);
        }
    }

    /// Returns the widget that the key clicks, if it does.
    pub fn press(&mut self, key: Key, modifiers: &[Modifier], clipboard: &mut String) -> Option<u32> {
        let focused = self.focused().map(|widget| (widget.id, widget.kind));
        match (modifiers, key.0, focused) {
            ([Modifier::Ctrl], Keysym::a, _) => self.is_all_selected = true,
            ([Modifier::Ctrl], Keysym::c, Some((id, Kind::Text))) if self.is_all_selected => {
                clipboard.clone_from(&self.widget(id)?.text);
            }
            ([Modifier::Ctrl], Keysym::v, _) => self.edit(|text| text.push_str(clipboard)),
            ([], Keysym::Tab, _) => self.focus_next(),
            ([], Keysym::BackSpace, _) => self.edit(|text| _ = text.pop()),
            ([], Keysym::Delete, _) => self.edit(|_| ()),
            ([], Keysym::Return, Some((id, Kind::Button))) => return Some(id),
            ([], Keysym::space, Some((id, Kind::Button | Kind::Checkbox))) => return Some(id),
            ([], ..) if let Some(character) = key.character() => self.edit(|text| text.push(character)),
            ([Modifier::Shift], ..) if let Some(character) = key.character() => {
                self.edit(|text| text.extend(character.to_uppercase()));
            }
            _ => {}
        }
        None
    }
}
