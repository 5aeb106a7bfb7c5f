//! A widget, or a whole window or document, as an element. None is a link, a list of options or a file input.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use model::driver::{Authorized, Element, NativeElement, OptionList, PageElement};
use model::text::quote;
use model::{
    Call, Caret, Code, ElementBounds, Error, Evaluated, Field, Input, Link, Need, Observed, Obstacle, Point, Presence,
    Reading, Rect, Result, Target,
};

use super::answers::{ask_app, ask_page, busy_app};
use super::inject::take_time;
use super::tab::{FakeTab, read_page, read_widget};
use crate::events::EventKind;
use crate::state::State;
use crate::widget::{Kind, Operation, Widget};
use crate::world::World;

const FRAME: Duration = Duration::from_millis(17);

#[derive(Clone)]
pub(super) struct FakeElement {
    world: World,
    target: Target,
    form: u32,
    /// `None` for the window or the document itself.
    widget: Option<u32>,
    role: &'static str,
    description: String,
}

/// An element as it is at one moment.
struct Seen {
    widget: Option<Widget>,
    bounds: Rect,
    view: Rect,
}

impl FakeElement {
    pub fn in_window(world: &World, xid: u32, widget: Option<&Widget>) -> Arc<dyn Element> {
        Arc::new(Self::new(world, Target::Desktop, xid, widget, "window"))
    }

    pub fn in_page(world: &World, form: u32, widget: Option<&Widget>) -> Arc<dyn Element> {
        Arc::new(Self::new(world, Target::Chromium, form, widget, "document"))
    }

    fn new(world: &World, target: Target, form: u32, widget: Option<&Widget>, root_role: &'static str) -> Self {
        let role = widget.map_or(root_role, Widget::role);
        let description = widget.map_or(role.into(), |widget| format!("{role} {}", quote(&widget.name)));
        Self { world: world.clone(), target, form, widget: widget.map(|widget| widget.id), role, description }
    }

    fn is_in_page(&self) -> bool {
        self.target == Target::Chromium
    }

    fn is_focused(&self) -> bool {
        self.world.read(|state| state.forms[&self.form].focused().map(|widget| widget.id) == self.widget)
    }

    /// A round trip to its application or page.
    async fn look(&self, call: &Call) -> Result<Seen> {
        if self.is_in_page() {
            ask_page(&self.world, call, self.form).await?;
        } else {
            ask_app(&self.world, call, self.form).await?;
        }
        let seen = self.world.read(|state| {
            let view = state.view_of(self.form)?;
            let form = &state.forms[&self.form];
            let Some(id) = self.widget else { return Some(Seen { widget: None, bounds: view, view }) };
            let widget = form.widget(id)?;
            Some(Seen { widget: Some(widget.clone()), bounds: form.bounds(widget, view), view })
        });
        seen.ok_or_else(|| Code::StaleRef.error(format!("{self} is no longer there.")))
    }

    /// What keeps input from `point` of its window.
    fn cover(&self, state: &State, point: Point, need: Need) -> Option<Obstacle> {
        if let Some(modal) = state.windows.modal_over(self.form) {
            return Some(Obstacle::Covered(Some(format!(
                "the modal dialog {}",
                quote(&state.forms[&modal.xid].title)
            ))));
        }
        match state.windows.at(point) {
            _ if !need.pointer => None,
            Some(window) if window.xid == self.form => None,
            Some(_) => Some(Obstacle::Covered(state.stack().at(point).map(|other| format!("the {other}")))),
            None => Some(Obstacle::Hidden),
        }
    }

    /// Whether accessibility may change it. Fails, with nothing sent, if the call is lost on the way.
    fn takes_operation(&self, widget: &Widget) -> Result<bool> {
        match widget.operation {
            Operation::Taken => Ok(!widget.is_disabled),
            Operation::Refused => Ok(false),
            Operation::NotSent => Err(busy_app(&self.world.read(|state| state.forms[&self.form].title.clone()))),
        }
    }

    /// Counts `kind` as sent, logs it here, and then makes the change.
    async fn operate(&self, call: &Authorized, kind: EventKind, change: impl FnOnce(&mut State)) {
        call.note_sent();
        self.world.change(|state| {
            state.log(kind, self.target, Some(self.form), self.widget);
            change(state);
        });
        take_time(1).await;
    }

    fn unsupported(&self, change: &str) -> Error {
        Code::Unsupported.error(format!("{self} does not let anything but input {change}."))
    }
}

impl fmt::Display for FakeElement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

#[async_trait]
impl Element for FakeElement {
    fn key(&self) -> String {
        self.widget.unwrap_or(self.form).to_string()
    }

    fn described_as(&self, description: String) -> Arc<dyn Element> {
        Arc::new(Self { description, ..self.clone() })
    }

    fn as_native(&self) -> Option<&dyn NativeElement> {
        if self.is_in_page() { None } else { Some(self) }
    }

    fn as_page(&self) -> Option<&dyn PageElement> {
        if self.is_in_page() { Some(self) } else { None }
    }

    async fn inspect(&self, call: &Call, need: Need) -> Result<Result<Point, Obstacle>> {
        let seen = self.look(call).await?;
        let point = seen.bounds.centre();
        let obstacle = if need.enabled && seen.widget.is_some_and(|widget| widget.is_disabled) {
            Some(Obstacle::Disabled)
        } else if !seen.view.encloses(seen.bounds) {
            Some(Obstacle::OutOfView)
        } else if self.is_in_page() {
            None
        } else {
            self.world.read(|state| self.cover(state, point, need))
        };
        Ok(obstacle.map_or(Ok(point), Err))
    }

    async fn scroll_into_view(&self, call: &Authorized, _attempt: usize, _: bool) -> Result<()> {
        let seen = self.look(call).await?;
        if let Some(id) = self.widget {
            self.world.change(|state| state.form(self.form).scroll_to_widget(id, seen.view));
        }
        call.pause(FRAME).await
    }

    async fn let_it_move(&self, call: &Call) -> Result<()> {
        call.pause(FRAME).await
    }

    async fn field(&self, call: &Call) -> Result<Field> {
        Ok(self.look(call).await?.widget.map(|widget| widget.field(self.is_in_page())).unwrap_or_default())
    }

    async fn focus(&self, call: &Authorized, caret: Caret) -> Result<bool> {
        let Some(widget) = self.look(call).await?.widget.filter(Widget::takes_focus) else { return Ok(false) };
        Ok(self.world.change(|state| {
            state.log(EventKind::Focused, self.target, Some(self.form), self.widget);
            state.form(self.form).focus(widget.id, caret)
        }))
    }

    async fn set_text(&self, call: &Authorized, text: &str) -> Result<()> {
        let field = self.look(call).await?.widget.filter(Widget::is_field);
        let field = field.ok_or_else(|| self.unsupported("set its text"))?;
        if self.is_in_page() && !self.focus(call, Caret::All).await? {
            return Err(Code::NotActionable.error(format!("{self} does not take the focus.")));
        }
        if !self.is_in_page() && !self.takes_operation(&field)? {
            return Err(self.unsupported("set its text"));
        }
        let set = |state: &mut State| {
            state.form(self.form).set_text(field.id, text);
            if let Some(browser) = state.browser.as_mut().filter(|_| self.is_in_page()) {
                browser.note_keystroke(field.receiver());
            }
        };
        self.operate(call, EventKind::SetText(text.into()), set).await;
        Ok(())
    }

    async fn set_value(&self, call: &Authorized, _value: &str) -> Result<bool> {
        self.look(call).await.map(|_| false)
    }

    async fn choose(&self, call: &Authorized, _options: &[usize]) -> Result<()> {
        self.look(call).await?;
        Err(self.unsupported("choose among its options"))
    }
}

#[async_trait]
impl NativeElement for FakeElement {
    fn window(&self) -> u32 {
        self.form
    }

    fn role(&self) -> &str {
        self.role
    }

    fn has_cell_editor(&self) -> bool {
        false
    }

    async fn bounds(&self, call: &Call) -> Result<Option<Rect>> {
        Ok(Some(self.look(call).await?.bounds))
    }

    async fn is_disabled(&self, call: &Call) -> Result<bool> {
        Ok(self.look(call).await?.widget.is_some_and(|widget| widget.is_disabled))
    }

    async fn has_focus(&self, call: &Call) -> Result<bool> {
        self.look(call).await.map(|_| self.is_focused())
    }

    fn is_in_popup(&self) -> bool {
        false
    }

    fn is_in_scroller(&self) -> bool {
        true
    }

    fn is_in_web_page(&self) -> bool {
        false
    }

    async fn cell_input(&self, call: &Call) -> Result<Option<String>> {
        self.look(call).await.map(|_| None)
    }

    async fn is_current_cell(&self, call: &Call) -> Result<bool> {
        self.look(call).await.map(|_| false)
    }

    async fn press(&self, call: &Authorized) -> Result<Option<String>> {
        let widget = self.look(call).await?.widget;
        let Some(widget) = widget.filter(|widget| matches!(widget.kind, Kind::Button | Kind::Checkbox)) else {
            return Ok(None);
        };
        if !self.takes_operation(&widget)? {
            return Ok(None);
        }
        self.operate(call, EventKind::Pressed, |state| state.click(self.target, self.form, widget.id)).await;
        Ok(Some("Action.click".into()))
    }
}

#[async_trait]
impl PageElement for FakeElement {
    async fn role_and_name(&self, call: &Call) -> Result<(String, String)> {
        Ok((self.role.into(), self.look(call).await?.widget.map(|widget| widget.name).unwrap_or_default()))
    }

    async fn bounds(&self, call: &Call) -> Result<ElementBounds> {
        Ok(ElementBounds { area: self.look(call).await?.bounds, is_clipped: false })
    }

    async fn contents(&self, call: &Call, reading: Reading, _enough: usize) -> Result<Observed<String>> {
        Ok(match self.look(call).await?.widget {
            Some(widget) => Observed::complete(read_widget(&widget, reading)),
            None => self.world.read(|state| read_page(&state.forms[&self.form], reading)),
        })
    }

    async fn control(&self, call: &Call) -> Result<(Arc<dyn Element>, Field)> {
        Ok((Arc::new(self.clone()), self.field(call).await?))
    }

    async fn link(&self, call: &Call) -> Result<Option<Link>> {
        self.look(call).await.map(|_| None)
    }

    async fn follow_link(&self, call: &Authorized) -> Result<()> {
        self.look(call).await?;
        Err(Code::NotActionable.error(format!("{self} is no link.")))
    }

    async fn has_focus(&self, call: &Call) -> Result<bool> {
        self.look(call).await.map(|_| self.is_focused())
    }

    async fn origin(&self, call: &Call) -> Result<String> {
        self.look(call).await?;
        let url = self.world.read(|state| {
            Some(state.browser.as_ref()?.tabs.iter().find(|tab| tab.form == self.form)?.url().to_owned())
        });
        Ok(url.unwrap_or_default().split('/').take(3).collect::<Vec<_>>().join("/"))
    }

    async fn enter_secret(&self, call: &Authorized, text: &str, caret: Caret) -> Result<bool> {
        let before = self.field(call).await?.value;
        let kept = before.as_str().filter(|_| caret != Caret::All).unwrap_or_default();
        self.set_text(call, &format!("{kept}{text}")).await?;
        self.holds_secret(call, text, caret).await
    }

    async fn holds_secret(&self, call: &Call, text: &str, _: Caret) -> Result<bool> {
        Ok(self.field(call).await?.value.as_str().is_some_and(|held| held.ends_with(text)))
    }

    async fn hears_keys(&self, call: &Call) -> Result<bool> {
        self.look(call).await.map(|_| false)
    }

    async fn is_behind_modal(&self, call: &Call) -> Result<bool> {
        self.look(call).await.map(|_| false)
    }

    async fn twins_out_of_view(&self, call: &Call) -> Result<usize> {
        let Seen { widget, view, .. } = self.look(call).await?;
        Ok(self.world.read(|state| {
            let form = &state.forms[&self.form];
            let is_twin =
                |other: &&Widget| widget.as_ref().is_some_and(|own| (own.kind, &own.name) == (other.kind, &other.name));
            form.readable().filter(is_twin).filter(|twin| form.presence(twin, view) == Presence::OutOfView).count()
        }))
    }

    async fn scroll_offset(&self, call: &Call) -> Result<Point> {
        self.look(call).await.map(|_| Point::default())
    }

    async fn list(&self, call: &Call) -> Result<OptionList> {
        self.look(call).await.map(|_| OptionList::default())
    }

    async fn scroll_list(&self, call: &Authorized, _offset: f64) -> Result<()> {
        self.look(call).await.map(drop)
    }

    async fn has_calendar(&self, call: &Call) -> Result<bool> {
        self.look(call).await.map(|_| false)
    }

    async fn keep_focus_on_tab(&self, call: &Authorized) -> Result<()> {
        self.look(call).await.map(drop)
    }

    async fn blur(&self, call: &Authorized) -> Result<()> {
        self.look(call).await.map(drop)
    }

    async fn paste(&self, call: &Authorized, _text: &str) -> Result<bool> {
        self.look(call).await.map(|_| false)
    }

    async fn copy(&self, call: &Call) -> Result<String> {
        Ok(self.look(call).await?.widget.map(|widget| widget.text).unwrap_or_default())
    }

    async fn give_files(&self, call: &Authorized, _files: &[String]) -> Result<bool> {
        self.look(call).await.map(|_| false)
    }

    async fn give_files_by_click(&self, call: &Authorized, _files: &[String], click: &[Input]) -> Result<bool> {
        self.look(call).await?;
        FakeTab::with_form(&self.world, self.form)?.send(call, click).await.map(|_| false)
    }

    async fn invites_click(&self, call: &Call) -> Result<bool> {
        self.look(call).await.map(|_| true)
    }

    async fn drop_files(&self, call: &Authorized, _files: &[String], _point: Point) -> Result<bool> {
        self.look(call).await.map(|_| false)
    }

    async fn evaluate(&self, call: &Authorized, expression: &str) -> Result<Evaluated> {
        self.look(call).await?;
        FakeTab::with_form(&self.world, self.form)?.evaluate(call, expression).await
    }
}
