//! One tab. Its pages have no console and make no requests, and its scripts are JSON literals or `throw`.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use model::driver::{ArrivalCheck, Authorized, Checkpoint, Element, PageTreeOptions, Scroller, Surface, Tab, Watch};
use model::text::ranked;
use model::{
    Call, Code, ConsoleEntry, Destination, Dialog, Direction, Evaluated, GapKind, Held, Input, NetworkEntry, Node,
    Observed, PageEffects, PageMark, Pixels, Point, Presence, Reading, Rect, Result, Size, TabInfo, Target, Tree,
    Viewport, WaitUntil, address,
};
use serde_json::Value;
use tokio::time::Instant;

use super::answers::{ask_page, browser_exited, check_page};
use super::element::FakeElement;
use super::inject::{Injector, take_time};
use super::picture;
use super::watch::{FakeWatch, Watched};
use crate::browser::{BLANK_PAGE, TabState};
use crate::events::EventKind;
use crate::form::Form;
use crate::state::State;
use crate::widget::Widget;
use crate::world::World;

const MAX_BURST: usize = 32;
const SILENT_FRAME: &str = "A frame did not answer.";

#[derive(Clone)]
pub(super) struct FakeTab {
    world: World,
    form: u32,
    id: String,
    held: Arc<Held>,
}

pub(super) fn info_of(state: &State, tab: &TabState) -> TabInfo {
    TabInfo {
        id: tab.id.clone(),
        title: state.forms[&tab.form].title.clone(),
        url: address::without_password(tab.url()),
        active: state.browser.as_ref().is_some_and(|browser| browser.front == tab.form),
    }
}

fn observed<T>(form: &Form, value: T) -> Observed<T> {
    Observed { value, gap: form.is_frame_silent.then(|| SILENT_FRAME.into()) }
}

pub(super) fn read_widget(widget: &Widget, reading: Reading) -> String {
    match reading {
        Reading::Text | Reading::PlainText => widget.name.clone(),
        Reading::Html => format!("<{0} id=\"{1}\">{2}</{0}>", widget.tag(), &widget.selector()[1..], widget.name),
    }
}

pub(super) fn read_page(form: &Form, reading: Reading) -> Observed<String> {
    let lines: Vec<_> = form.readable().map(|widget| read_widget(widget, reading)).collect();
    observed(form, lines.join("\n"))
}

impl FakeTab {
    pub fn of(world: &World, tab: &TabState) -> Arc<dyn Tab> {
        Arc::new(Self { world: world.clone(), form: tab.form, id: tab.id.clone(), held: tab.held.clone() })
    }

    pub fn with_form(world: &World, form: u32) -> Result<Arc<dyn Tab>> {
        world.read(|state| state.tab(form).map(|tab| Self::of(world, tab))).ok_or_else(browser_exited)
    }

    /// Asks the browser, so a blocked or frozen page answers too.
    fn read_tab<T>(&self, read: impl FnOnce(&State, &TabState) -> T) -> Result<T> {
        let found = self.world.read(|state| state.tab(self.form).map(|tab| read(state, tab)));
        found.ok_or_else(|| Code::NoPage.error(format!("The tab {} was closed.", self.id)))
    }

    /// Asks the page. `read` gets its form and its viewport.
    async fn read<T>(&self, call: &Call, read: impl FnOnce(&Form, Rect) -> T) -> Result<T> {
        ask_page(&self.world, call, self.form).await?;
        self.read_tab(|state, _| read(&state.forms[&self.form], state.view_of(self.form).unwrap_or_default()))
    }

    fn injector(&self) -> Injector<'_> {
        Injector { world: &self.world, tab: Some(self.form), held: &self.held }
    }

    fn element(&self, widget: Option<&Widget>) -> Arc<dyn Element> {
        FakeElement::in_page(&self.world, self.form, widget)
    }

    /// Counts `kind` as sent, logs it, and then makes the change.
    async fn operate(&self, call: &Authorized, kind: EventKind, change: impl FnOnce(&mut State)) {
        call.note_sent();
        self.world.change(|state| {
            state.log(kind, Target::Chromium, Some(self.form), None);
            change(state);
        });
        take_time(1).await;
    }

    /// Waits until the page has handled input. Input that closed its own tab was handled too.
    async fn await_input(&self, call: &Call) -> Result<()> {
        let handled = ask_page(&self.world, call, self.form).await;
        let has_closed = self.world.read(|state| state.browser.is_some() && state.tab(self.form).is_none());
        if has_closed { Ok(()) } else { handled }
    }

    /// The address, and its place in the history if it is there already.
    fn resolve(tab: &TabState, destination: &Destination) -> Result<(String, Option<usize>)> {
        let (place, way) = match destination {
            Destination::Url(url) => return Ok((url.to_string(), None)),
            Destination::Reload => (Some(tab.place_in_history), "again"),
            Destination::Back => (tab.place_in_history.checked_sub(1), "back"),
            Destination::Forward => (Some(tab.place_in_history + 1), "forward"),
        };
        match place.and_then(|place| tab.history.get(place)) {
            Some(url) => Ok((url.clone(), place)),
            None => Err(Code::NavigationFailed.error(format!("This tab has no page to go {way} to."))),
        }
    }
}

#[async_trait]
impl Surface for FakeTab {
    async fn size(&self, call: &Call) -> Result<Size> {
        self.read(call, |_, view| view.size()).await
    }

    async fn pointer(&self, _call: &Call) -> Result<Point> {
        Ok(self.world.read(|state| state.seats.get(&Some(self.form)).map(|seat| seat.pointer).unwrap_or_default()))
    }

    async fn send(&self, call: &Authorized, inputs: &[Input]) -> Result<()> {
        // Letting go is never refused.
        if !inputs.iter().all(|input| matches!(input, Input::Up(_))) {
            self.check().and(call.check("the page"))?;
        }
        self.injector().send(call, inputs).await?;
        self.await_input(call).await
    }

    async fn type_text(&self, call: &Authorized, text: &[char], between_bursts: &dyn Checkpoint) -> Result<()> {
        self.held.admit_text(text)?;
        let lines = text.split_inclusive(|character| character.is_control());
        let bursts: Vec<_> = lines.flat_map(|line| line.chunks(MAX_BURST)).collect();
        for (index, burst) in bursts.into_iter().enumerate() {
            if index > 0 {
                between_bursts.check().await?;
            }
            self.check().and(call.check("the page"))?;
            self.injector().type_burst(call, burst).await;
            self.await_input(call).await?;
        }
        Ok(())
    }

    /// Each event was acknowledged by the page when it was sent.
    async fn catch_up(&self, _call: &Call) -> Result<()> {
        Ok(())
    }

    fn held(&self) -> &Held {
        &self.held
    }

    async fn watch(&self, _call: &Call, _near: Option<Point>) -> Result<Box<dyn Watch>> {
        Ok(FakeWatch::start(&self.world, Watched::Page(self.form)))
    }

    fn next_change(&self, limit: Duration) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        self.world.next_change(limit)
    }
}

#[async_trait]
impl Tab for FakeTab {
    fn id(&self) -> &str {
        &self.id
    }

    async fn info(&self, _call: &Call) -> Result<TabInfo> {
        self.read_tab(info_of)
    }

    fn is_in_front(&self) -> bool {
        self.world.read(|state| state.browser.as_ref().is_some_and(|browser| browser.front == self.form))
    }

    fn dialog(&self) -> Option<Dialog> {
        self.read_tab(|_, tab| tab.dialog.clone()).ok()?
    }

    async fn prompt(&self, _call: &Call) -> Result<Option<Dialog>> {
        Ok(None)
    }

    async fn expect_keys(&self, _call: &Call, _count: usize) -> Result<Box<dyn ArrivalCheck>> {
        Ok(Box::new(()))
    }

    async fn main_scroller(&self, call: &Call, _direction: Direction) -> Result<Option<Scroller>> {
        self.read(call, |_, _| None).await
    }

    fn check(&self) -> Result<()> {
        self.world.read(|state| check_page(state, self.form))
    }

    /// The screen is never behind a page.
    fn touch(&self) {}

    fn mark(&self) -> PageMark {
        let documents = self.read_tab(|_, tab| tab.documents).unwrap_or_default();
        PageMark { time: Instant::now(), documents, moves: 0, prompt: None }
    }

    fn effects_since(&self, mark: &PageMark) -> PageEffects {
        self.world.read(|state| {
            let is_new = |tab: &&TabState| tab.opener == Some(self.form) && tab.opened >= mark.time;
            let new_tab = state.tabs().iter().rfind(is_new).map(|tab| tab.id.clone());
            let effects = PageEffects { new_tab, ..PageEffects::default() };
            let Some(tab) = state.tab(self.form) else { return PageEffects { closed: true, ..effects } };
            let navigated = tab.documents > mark.documents;
            let http_status = (navigated && state.sites.contains_key(tab.url())).then_some(200);
            PageEffects { navigated, http_status, dialog: tab.dialog.clone(), ..effects }
        })
    }

    fn console(&self, _limit: usize) -> (Vec<ConsoleEntry>, bool) {
        (Vec::new(), false)
    }

    fn requests(&self, _limit: usize) -> (Vec<NetworkEntry>, bool) {
        (Vec::new(), false)
    }

    async fn exchange(&self, _: &Call, _: &str) -> Result<Option<model::Exchange>> {
        Ok(None)
    }

    async fn captcha(&self, call: &Call) -> Result<Option<String>> {
        ask_page(&self.world, call, self.form).await?;
        self.read_tab(|_, tab| tab.captcha.clone())
    }

    async fn viewport(&self, call: &Call) -> Result<Viewport> {
        let window = self.world.read(|state| Some(state.windows.get(state.browser.as_ref()?.xid)?.bounds()));
        let is_visible = self.is_in_front();
        let viewport = |form: &Form, view: Rect| Viewport {
            is_emulated: false,
            size: view.size(),
            scroll: Point::new(0, form.scrolled()),
            page: Size::new(view.width, view.height.max(form.height())),
            window: window.unwrap_or_default(),
            pixel_ratio: 1.0,
            is_visible,
            is_over_link: false,
            may_show_status: false,
        };
        self.read(call, viewport).await
    }

    async fn reveal(&self, call: &Authorized, point: Point) -> Result<Point> {
        let view = self.read(call, |_, view| view).await?;
        Ok(self.world.change(|state| {
            let form = state.form(self.form);
            if !view.contains(Point::new(point.x, point.y - form.scrolled())) {
                form.scroll_to(point.y, view);
            }
            Point::new(point.x, point.y - form.scrolled())
        }))
    }

    async fn capture_viewport(&self, call: &Call, _viewport: &Viewport, area: Rect) -> Result<Pixels> {
        self.read(call, |form, view| picture::of_page(form, view, area)).await
    }

    async fn capture_page(&self, call: &Call, area: Rect) -> Result<Pixels> {
        let capture = |form: &Form, view: Rect| {
            let page = Rect { y: form.scrolled(), height: form.height(), ..view };
            picture::of_page(form, page, area)
        };
        self.read(call, capture).await
    }

    async fn tree(&self, call: &Call, options: &PageTreeOptions) -> Result<Tree<Arc<dyn Element>>> {
        let read = |form: &Form, view: Rect| {
            let root = Node {
                key: self.form.to_string(),
                depth: 0,
                role: "document".into(),
                name: form.title.clone(),
                value: None,
                states: Vec::new(),
                bounds: view,
                presence: Presence::InView,
                is_behind_modal: false,
                details: Default::default(),
            };
            let mut tree = Tree { nodes: vec![(root, self.element(None))], ..Tree::default() };
            if form.is_frame_silent {
                tree.add_gap(GapKind::Nodes.because(SILENT_FRAME));
            }
            for widget in form.readable() {
                if tree.nodes.len() >= options.max_nodes {
                    tree.add_gap(
                        GapKind::Nodes.because(format!("The page has more than {} nodes.", options.max_nodes)),
                    );
                    break;
                }
                match form.node(widget, view, options.reach, options.max_value_chars) {
                    Some(node) => tree.nodes.push((node, self.element(Some(widget)))),
                    None => tree.unread += 1,
                }
            }
            tree
        };
        self.read(call, read).await
    }

    async fn contents(&self, call: &Call, reading: Reading, _enough: usize) -> Result<Observed<String>> {
        self.read(call, |form, _| read_page(form, reading)).await
    }

    /// A selector is an `#id` or a tag's name.
    async fn query(
        &self,
        call: &Call,
        selector: &str,
        _thorough: bool,
    ) -> Result<Observed<Vec<(Arc<dyn Element>, Presence)>>> {
        let search = |form: &Form, view: Rect| {
            let matches = form.readable().filter(|widget| widget.tag() == selector || widget.selector() == selector);
            observed(form, matches.map(|widget| (self.element(Some(widget)), form.presence(widget, view))).collect())
        };
        self.read(call, search).await
    }

    async fn similar_selectors(&self, call: &Call, selector: &str, count: usize) -> Result<Vec<String>> {
        self.read(call, |form, _| ranked(selector, form.readable().map(Widget::selector), |it| it, count)).await
    }

    async fn element_at(&self, call: &Call, point: Point) -> Result<Arc<dyn Element>> {
        self.read(call, |form, view| self.element(form.widget_at(point, view))).await
    }

    async fn has_focus(&self, call: &Call) -> Result<bool> {
        ask_page(&self.world, call, self.form).await?;
        Ok(self
            .world
            .read(|state| state.windows.focused().is_some_and(|window| state.form_in(window.xid) == self.form)))
    }

    async fn focused(&self, call: &Call) -> Result<Option<Arc<dyn Element>>> {
        self.read(call, |form, _| form.focused().map(|widget| self.element(Some(widget)))).await
    }

    async fn bring_to_front(&self, _call: &Authorized) -> Result<()> {
        self.read_tab(|_, _| ())?;
        self.world.change(|state| {
            state.log(EventKind::Activated, Target::Chromium, Some(self.form), None);
            state.show_tab(self.form);
        });
        Ok(())
    }

    /// It ends the script of a frozen page.
    async fn ready_to_leave(&self, _call: &Authorized) -> Result<Arc<dyn Tab>> {
        self.check()?;
        self.world.change(|state| state.frozen.retain(|frozen| *frozen != self.form));
        Ok(Arc::new(self.clone()))
    }

    async fn navigate(&self, call: &Authorized, destination: &Destination, _until: WaitUntil) -> Result<()> {
        self.check()?;
        let (url, place) = self.read_tab(|_, tab| Self::resolve(tab, destination))??;
        let is_served = url == BLANK_PAGE || self.world.read(|state| state.sites.contains_key(&url));
        let go = |state: &mut State| {
            match (state.tab_mut(self.form), place) {
                (Some(tab), Some(place)) => tab.place_in_history = place,
                (Some(tab), None) => tab.push_history(&url),
                (None, _) => {}
            }
            state.load(self.form);
        };
        self.operate(call, EventKind::Navigated(url.clone()), go).await;
        if is_served {
            return Ok(());
        }
        let cause = "net::ERR_NAME_NOT_RESOLVED";
        Err(Code::NavigationFailed.error(format!("The page could not be loaded: {cause}.")).detail("cause", cause))
    }

    async fn evaluate(&self, call: &Authorized, expression: &str) -> Result<Evaluated> {
        self.check()?;
        self.operate(call, EventKind::Evaluated(expression.into()), |_| ()).await;
        ask_page(&self.world, call, self.form).await?;
        if let Some(thrown) = expression.strip_prefix("throw ") {
            return Err(Code::ScriptError.error(format!("The script threw: {thrown}")));
        }
        Ok(expression.parse::<Value>().map_or(Evaluated::Undefined, |value| Evaluated::Json(value.to_string())))
    }

    async fn answer_dialog(&self, call: &Authorized, accept: bool, _text: Option<String>) -> Result<Dialog> {
        let dialog = self.dialog().ok_or_else(|| {
            Code::Conflict
                .error("No dialog is open in that tab.")
                .remedy("Check tab. A dialog that is part of the page is answered with click.")
        })?;
        let close = |state: &mut State| state.tab_mut(self.form).map_or((), |tab| tab.dialog = None);
        self.operate(call, EventKind::DialogAnswered(accept), close).await;
        Ok(dialog)
    }

    async fn answer_picker(&self, _call: &Authorized, _files: &[String]) -> Result<()> {
        Err(Code::Conflict.error("No file picker is open."))
    }

    async fn close(&self, call: &Authorized) -> Result<()> {
        self.read_tab(|_, _| ())?;
        self.operate(call, EventKind::TabClosed, |state| state.close_tab(self.form)).await;
        Ok(())
    }
}
