//! One control of an application: what it holds, and whether it can be hit.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use atspi::{Role, State};
use model::driver::Authorized;
use model::{Call, Code, Error, Field, FieldKind, Input, Need, Obstacle, Point, Rect, Result, TextStyle};
use parking_lot::Mutex;
use serde_json::Value;

use super::neighbours::Neighbours;
use super::object::{Object, States};
use super::roles::{Kind, is_disabled};
use super::selection::KnownText;
use super::sheet::{Header, Sheet, formula_of};
use super::words::{EMBEDDED, PADDING};
use crate::{Accessibles, Screen};

const SCROLL_ANYWHERE: u32 = 6;
pub(super) const FRAME: Duration = Duration::from_millis(17);
const MAX_OPTIONS: usize = 2000;
const MAX_PASSWORD_CHARS: i32 = 1 << 20;

/// What lies around a control.
pub(crate) struct Surroundings {
    pub window: u32,
    /// Whether it is in a menu or another pop-up.
    pub floats: bool,
    pub is_web_page: bool,
    /// The nearest thing that clips and scrolls it, and what lies around that.
    pub scroller: Option<(Object, Arc<Surroundings>)>,
}

#[derive(Clone)]
pub(crate) struct Native {
    pub object: Object,
    pub kind: Kind,
    pub role: &'static str,
    pub around: Arc<Surroundings>,
    pub fraction: Option<f64>,
    pub screen: Screen,
    pub accessibles: Arc<Accessibles>,
    pub description: String,
    /// The part of its text that the pointer aims at.
    pub words: Option<String>,
    /// The point that the pointer aims at, from its corner.
    pub position: Option<Point>,
    /// Only for a sheet's header.
    pub header: Option<Header>,
    pub known_text: Arc<Mutex<KnownText>>,
    pub neighbours: Option<Neighbours>,
}

/// A page's options may be in groups.
async fn ungrouped(call: &Call, items: Vec<Object>) -> Result<Vec<Object>> {
    let each = items.into_iter().map(async |item| {
        if item.role(call).await?.is(&[Role::Panel, Role::Grouping]) {
            item.children(call).await
        } else {
            Ok(vec![item])
        }
    });
    Ok(futures::future::try_join_all(each).await?.concat())
}

/// Java's list of options is in a scroller in the menu.
async fn unwrapped(call: &Call, mut list: Object) -> Result<Object> {
    for wanted in [Role::ScrollPane, Role::Viewport, Role::List] {
        match list.related(call, "Accessible.GetChildAtIndex", &0).await? {
            Some(inner) if inner.role(call).await?.is(&[wanted]) => list = inner,
            _ => break,
        }
    }
    Ok(list)
}

impl fmt::Display for Native {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

impl Native {
    pub fn gone(&self) -> Error {
        Code::StaleRef.error(format!("{self} is no longer there."))
    }

    pub async fn states(&self, call: &Call) -> Result<States> {
        self.object.states(call).await?.ok_or_else(|| self.gone())
    }

    pub async fn is_disabled(&self, call: &Call) -> Result<bool> {
        Ok(is_disabled(self.states(call).await?))
    }

    pub async fn has_focus(&self, call: &Call) -> Result<bool> {
        self.accessibles.has_focus(call, &self.object, self.states(call).await?).await
    }

    /// Whether it is the cell that a grid's keys go to. In LibreOffice, others may be selected too.
    pub async fn is_current_cell(&self, call: &Call) -> Result<bool> {
        let states = self.states(call).await?;
        Ok(states.has(State::Focused) || (states.has(State::Selected) && !self.object.app.is_libreoffice()))
    }

    /// A spreadsheet cell's formula or unrounded number, which it does not show. A formula that is cut ends in `…`.
    pub async fn cell_input(&self, call: &Call) -> Result<Option<String>> {
        match formula_of(call, &self.object).await? {
            Some(formula) => Ok(Some(formula.text + if formula.is_cut { "…" } else { "" })),
            None => Ok(self.object.property::<f64>(call, "Value.CurrentValue").await?.map(|number| number.to_string())),
        }
    }

    /// In screen pixels. `None` if it has no place.
    pub async fn bounds(&self, call: &Call) -> Result<Option<Rect>> {
        match (self.object.bounds(call).await?, &self.header) {
            (Some(cell), Some(header)) => header.bounds(call, cell).await,
            // Its node has the bounds of its X window, which toolkits give with or without the title bar.
            (Some(_), None) if ["window", "dialog", "alertdialog"].contains(&self.role) && !self.around.is_web_page => {
                Ok(self.screen.stack(call).await?.window(self.around.window).map(|window| window.bounds))
            }
            (bounds, _) => Ok(bounds),
        }
    }

    /// The part of it that has to be in view: all of it, or the pixel at its `position`.
    pub async fn aimed_area(&self, call: &Call) -> Result<Option<Rect>> {
        match (self.bounds(call).await?, self.position) {
            (Some(whole), Some(at)) if Rect::from(whole.size()).contains(at) => {
                Ok(Some(Rect::new(whole.x + at.x, whole.y + at.y, 1, 1)))
            }
            (Some(whole), Some(_)) => Err(model::position_outside(self, whole.size())),
            (bounds, _) => Ok(self.letter_on_a_slide(call).await?.or(bounds)),
        }
    }

    /// The sheet whose cell or header it is.
    async fn sheet(&self, call: &Call) -> Result<Option<Sheet>> {
        let table = match (&self.header, &self.around.scroller) {
            (Some(header), _) => &header.table,
            (None, Some((table, _))) if self.role == "gridcell" => table,
            _ => return Ok(None),
        };
        let fields = self.accessibles.toolbar_fields.clone();
        Sheet::of(call, table.clone(), self.screen.clone(), self.around.window, fields).await
    }

    /// From the inside out.
    fn scrollers(&self) -> Vec<&Object> {
        let chain = std::iter::successors(self.around.scroller.as_ref(), |(_, around)| around.scroller.as_ref());
        chain.map(|(scroller, _)| scroller).collect()
    }

    /// A list's or combo box's options, which may be in a menu of its own.
    /// None are given if there are more than `limit`.
    pub async fn options(&self, call: &Call, limit: usize) -> Result<Vec<Object>> {
        if self.role != "combobox" && self.object.child_count(call).await? as usize > limit {
            return Ok(Vec::new());
        }
        let children = self.object.children(call).await?;
        for child in children.iter().filter(|_| self.role == "combobox") {
            if child.role(call).await?.is(&[Role::Menu, Role::List, Role::ListBox, Role::PopupMenu]) {
                let child = if child.app.is_java { unwrapped(call, child.clone()).await? } else { child.clone() };
                if limit < MAX_OPTIONS && child.child_count(call).await? as usize > limit {
                    break;
                }
                let options = child.children(call).await?;
                return if self.around.is_web_page { ungrouped(call, options).await } else { Ok(options) };
            }
        }
        Ok(if self.role == "combobox" { Vec::new() } else { children })
    }

    pub async fn inspect(&self, call: &Call, need: Need) -> Result<Result<Point, Obstacle>> {
        // A correction can't fit both LibreOffice's own widgets and the GTK ones among them, so it is made to learn its place.
        if self.object.app.needs_the_pointer()
            && let Some(window) = self.screen.stack(call).await?.window(self.around.window)
        {
            // The move is no part of the act, so it is not counted on its call.
            let own_call = Authorized::assume(Call::detached(call.remaining()));
            self.screen.send(&own_call, &[Input::Move(window.client.centre())]).await?;
            self.screen.ping(call, window).await?;
        }
        let (states, bounds, stack) =
            futures::try_join!(self.states(call), self.aimed_area(call), self.screen.stack(call))?;
        let window = stack.all().find(|window| window.xid == self.around.window);
        let window = window.ok_or_else(|| Code::StaleRef.error(format!("The window of {self} has closed.")))?;
        if need.enabled && is_disabled(states) {
            return Ok(Err(Obstacle::Disabled));
        }
        let is_gtk4 = self.object.app.is_gtk4;
        let mut shown = bounds
            .filter(|_| states.has(State::Showing) || is_gtk4)
            .and_then(|bounds| bounds.intersection(stack.size.into()));
        for scroller in self.scrollers() {
            let view = self.view_in(call, scroller).await?;
            shown = shown.zip(view).and_then(|(shown, view)| shown.intersection(view));
        }
        // A sliver at a scroller's edge may be under its border or its bar.
        let is_enough = |shown: &Rect| {
            bounds.is_some_and(|whole| shown.height >= whole.height.min(12) && shown.width >= whole.width.min(12))
        };
        let Some(shown) = shown.filter(is_enough) else {
            let has_scroller = self.around.scroller.is_some() || self.header.is_some();
            let can_scroll = has_scroller && (states.has(State::Visible) || self.fraction.is_some());
            return Ok(Err(if can_scroll || bounds.is_some_and(|_| states.has(State::Showing)) {
                Obstacle::OutOfView
            } else {
                Obstacle::Hidden
            }));
        };
        if self.cut_off_in(call).await?.is_some() {
            return Ok(Err(Obstacle::OutOfView));
        }
        // A checkbox may be far wider than its box and label, and only those take a click.
        let is_wide_toggle =
            model::role::is_toggle(self.role) && !self.role.starts_with("menu") && shown.width > 3 * shown.height;
        let words = match self.words.as_ref().filter(|_| self.position.is_none()) {
            Some(words) => self.object.bounds_of_words(call, words).await?.and_then(|words| words.intersection(shown)),
            None => None,
        };
        let point = if let Some(words) = words {
            words.centre()
        } else if is_wide_toggle {
            Point::new(shown.x + shown.height.min(24) / 2, shown.centre().y)
        } else {
            shown.centre()
        };

        if let Some(modal) = stack.modal_over(window.xid) {
            return Ok(Err(Obstacle::Covered(Some(format!("the modal dialog {}", model::text::quote(&modal.title))))));
        }
        let popup = stack.menu_at(point);
        let cover = match (popup, stack.at(point)) {
            _ if !need.pointer => None,
            (Some(popup), _) => {
                (!(self.around.floats || (is_gtk4 && popup.encloses(shown)))).then(|| "an open menu or pop-up".into())
            }
            (None, Some(other)) if other.xid != window.xid => Some(format!("the {other}")),
            (None, Some(_)) => None,
            (None, None) => return Ok(Err(Obstacle::Hidden)),
        };
        match cover {
            Some(cover) => Ok(Err(Obstacle::Covered(Some(cover)))),
            None if need.pointer && self.position.is_none() => {
                self.own_point(call, words.unwrap_or(shown), point).await
            }
            None => Ok(Ok(point)),
        }
    }

    pub async fn scroll_into_view(&self, call: &Authorized, attempt: usize, extends_selection: bool) -> Result<()> {
        if let Some(sheet) = self.sheet(call).await? {
            sheet.reveal(call, &self.object, extends_selection).await?;
        } else if !self.reveal_slide(call).await?
            && (self.object.ask(call, "Component.ScrollTo", &SCROLL_ANYWHERE).await? != Some(true) || attempt > 0)
        {
            // GTK has no such call, and others accept it without moving, so later attempts use the bars.
            for scroller in self.scrollers() {
                self.move_bars(call, scroller).await?;
            }
        }
        call.pause(3 * FRAME).await
    }

    pub async fn let_it_move(&self, call: &Call) -> Result<()> {
        call.pause(FRAME).await
    }

    /// Qt's fields for a date or a time are spin buttons that have no range, and more than a number for their text.
    pub async fn is_date(&self, call: &Call) -> Result<bool> {
        let has_parts =
            |text: String| text.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty()).count() > 1;
        Ok(self.object.line(call).await?.is_some_and(|text| text.parse::<f64>().is_err() && has_parts(text))
            && self.object.range(call).await? == Some((0.0, 0.0, 0.0)))
    }

    pub async fn field(&self, call: &Call) -> Result<Field> {
        let states = self.states(call).await?;
        let object = &self.object;
        let mut field = Field {
            is_password: self.kind.is(&[Role::PasswordText]),
            takes_secrets: self.kind.is(&[Role::PasswordText]),
            is_radio: self.role.ends_with("radio"),
            ..Field::default()
        };
        let is_toggle = model::role::is_toggle(self.role) || self.kind.is(&[Role::ToggleButton]);
        (field.kind, field.value) = match self.role {
            _ if is_toggle && states.has(State::Indeterminate) => (FieldKind::Toggle, "mixed".into()),
            _ if is_toggle => (FieldKind::Toggle, (states.has(State::Checked) || states.has(State::Pressed)).into()),
            "textbox" if self.around.is_web_page && self.kind.is(&[Role::DateEditor]) => {
                (FieldKind::Other, Value::Null)
            }
            "spinbutton" | "combobox"
                if self.around.is_web_page && (self.role == "spinbutton" || states.has(State::Editable)) =>
            {
                (FieldKind::Text, object.line(call).await?.unwrap_or_default().into())
            }
            "spinbutton" if self.is_date(call).await? => {
                (FieldKind::Other, object.line(call).await?.unwrap_or_default().into())
            }
            "slider" | "spinbutton" if let Some((now, min, max)) = object.range(call).await? => {
                field.range = Some((min, max));
                (FieldKind::Range, ((now * 1e6).round() / 1e6).into())
            }
            "textbox" if field.is_password => {
                // Qt gives a password's length, and no text.
                let length = object.property::<i32>(call, "Text.CharacterCount").await?.unwrap_or_default();
                (FieldKind::Text, "•".repeat(length.clamp(0, MAX_PASSWORD_CHARS) as usize).into())
            }
            "textbox" | "spinbutton" | "gridcell" => {
                field.is_read_only = self.role == "textbox" && !states.has(State::Editable);
                field.text_style = if states.has(State::MultiLine) { TextStyle::Lines } else { TextStyle::Line };
                let text = object.text(call, usize::MAX, false).await?.unwrap_or_default();
                let has_parts = object.app.is_gecko && text.contains(EMBEDDED);
                (
                    FieldKind::Text,
                    if has_parts { object.whole_text(call).await? } else { text }.replace(PADDING, "").into(),
                )
            }
            "combobox" | "listbox" | "list" | "table" | "tree" | "treegrid" => {
                let options = if matches!(self.role, "combobox" | "listbox" | "list") {
                    self.options(call, MAX_OPTIONS).await?
                } else {
                    Vec::new()
                };
                let each =
                    options.iter().map(async |option| futures::try_join!(option.name(call), option.states(call)));
                let options = futures::future::try_join_all(each).await?;
                field.options = options
                    .into_iter()
                    .map(|(name, states)| (name, String::new(), states.is_some_and(|it| !is_disabled(it))))
                    .collect();
                field.takes_several = self.role != "combobox";
                (FieldKind::Choice, Value::Null)
            }
            _ => (FieldKind::Other, Value::Null),
        };
        Ok(field)
    }
}
