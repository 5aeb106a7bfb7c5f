//! A test's hold on one window or one tab.

use std::ops::Deref;

use model::driver::WindowChange;
use model::{Caret, Dialog, Point, Rect};

use crate::browser::TabState;
use crate::cues::Cue;
use crate::events::{Event, EventKind};
use crate::form::Form;
use crate::state::Template;
use crate::widget::Widget;
use crate::world::World;

/// What windows and pages have in common. A method panics if there is no widget of the name that it is given.
#[derive(Clone)]
pub struct Contents {
    world: World,
    form: u32,
    /// What freezes: a window's process, or a page alone.
    process: u32,
}

impl Contents {
    fn change<T>(&self, change: impl FnOnce(&mut Form) -> T) -> T {
        self.world.change(|state| change(state.form(self.form)))
    }

    fn widget(&self, name: &str) -> Widget {
        self.world.change_quietly(|state| state.form(self.form).named(name).clone())
    }

    pub fn add(&self, widget: Widget) {
        self.world.change(|state| state.add_widget(self.form, widget));
    }

    pub fn has(&self, name: &str) -> bool {
        self.world.read(|state| state.forms[&self.form].widgets.iter().any(|widget| widget.name == name))
    }

    pub fn remove(&self, name: &str) {
        let id = self.widget(name).id;
        self.change(|form| form.widgets.retain(|widget| widget.id != id));
    }

    pub fn set_title(&self, title: &str) {
        self.change(|form| form.title = title.into());
    }

    /// A field's text, also a password's.
    pub fn value(&self, name: &str) -> String {
        self.widget(name).text
    }

    pub fn is_checked(&self, name: &str) -> bool {
        self.widget(name).is_checked
    }

    pub fn set_enabled(&self, name: &str, is_enabled: bool) {
        self.change(|form| form.named(name).is_disabled = !is_enabled);
    }

    /// Moves the focus within this window or page.
    pub fn focus(&self, name: &str) {
        let id = self.widget(name).id;
        self.change(|form| form.focus(id, Caret::Keep));
    }

    /// A widget's centre: on the screen for a window, and in the viewport for a page.
    pub fn point(&self, name: &str) -> Point {
        let widget = self.widget(name);
        let view = self.world.read(|state| state.view_of(self.form)).expect("an open window or tab");
        self.world.read(|state| state.forms[&self.form].bounds(&widget, view)).centre()
    }

    pub fn is_open(&self) -> bool {
        self.world.read(|state| state.view_of(self.form).is_some())
    }

    /// It answers nothing until `thaw`. Input still arrives, as it would in a real application's queue.
    pub fn freeze(&self) {
        self.world.change(|state| state.frozen.push(self.process));
    }

    pub fn thaw(&self) {
        self.world.change(|state| state.frozen.retain(|frozen| *frozen != self.process));
    }

    /// The world's events that arrived here.
    pub fn events(&self) -> Vec<Event> {
        self.world.events().into_iter().filter(|event| event.form == Some(self.form)).collect()
    }

    /// The names of the keys that went down here, such as `ctrl`, `a` and `Return`.
    pub fn keys(&self) -> Vec<String> {
        self.events().iter().filter_map(Event::key).map(|key| key.to_string()).collect()
    }

    /// The characters that were typed here, into whatever widget.
    pub fn typed(&self) -> String {
        let character =
            |event: Event| if let EventKind::Typed(character) = event.kind { Some(character) } else { None };
        self.events().into_iter().filter_map(character).collect()
    }

    /// The names of the widgets that were clicked, by any means.
    pub fn clicks(&self) -> Vec<String> {
        let clicks = self.events().into_iter().filter(|event| matches!(event.kind, EventKind::Clicked));
        clicks.filter_map(|event| event.widget).collect()
    }

    fn add_cue(&self, cue: Cue, effect: impl FnOnce() + Send + 'static) {
        self.world.change(|state| state.cues.add(cue, Some(self.form), Box::new(effect)));
    }
}

#[derive(Clone)]
pub struct AppWindow {
    contents: Contents,
    class: String,
}

impl AppWindow {
    pub(crate) fn new(world: &World, xid: u32, pid: u32, class: &str) -> Self {
        Self { contents: Contents { world: world.clone(), form: xid, process: pid }, class: class.into() }
    }

    /// As clients know it.
    pub fn id(&self) -> String {
        self.form.to_string()
    }

    pub fn pid(&self) -> u32 {
        self.process
    }

    /// Runs `effect` on a cue from this window, before the next input arrives.
    pub fn on(&self, cue: Cue, effect: impl FnOnce(&Self) + Send + 'static) {
        let window = self.clone();
        self.add_cue(cue, move || effect(&window));
    }

    /// Another window of the same process.
    pub fn open_window(&self, title: &str, widgets: impl IntoIterator<Item = Widget>) -> Self {
        self.open(None, Template { title: title.into(), widgets: Vec::from_iter(widgets) })
    }

    /// A modal dialog, which keeps input from this window until it closes.
    pub fn open_dialog(&self, title: &str, widgets: impl IntoIterator<Item = Widget>) -> Self {
        self.open(Some(self.form), Template { title: title.into(), widgets: Vec::from_iter(widgets) })
    }

    fn open(&self, owner: Option<u32>, template: Template) -> Self {
        let xid = self.world.change(|state| state.open_window(&self.class, self.process, owner, template));
        Self::new(&self.world, xid, self.process, &self.class)
    }

    /// It takes the focus, from whatever had it.
    pub fn raise(&self) {
        self.world.change(|state| state.windows.activate(self.form));
    }

    pub fn has_focus(&self) -> bool {
        self.world.read(|state| state.windows.focused().is_some_and(|window| window.xid == self.form))
    }

    pub fn move_to(&self, bounds: Rect) {
        self.world.change(|state| state.windows.change(self.form, WindowChange::Move(bounds)));
    }

    pub fn close(&self) {
        self.world.change(|state| state.windows.close(self.form));
    }

    /// A window that is not readable has no accessibility tree, and doesn't say what has its focus.
    pub fn set_readable(&self, is_readable: bool) {
        self.world.change(|state| state.windows.get_mut(self.form).expect("an open window").has_tree = is_readable);
    }
}

impl Deref for AppWindow {
    type Target = Contents;

    fn deref(&self) -> &Contents {
        &self.contents
    }
}

/// A tab, with whatever page it shows now.
#[derive(Clone)]
pub struct Page(Contents);

impl Page {
    pub(crate) fn new(world: &World, form: u32) -> Self {
        Self(Contents { world: world.clone(), form, process: form })
    }

    /// Does nothing if the tab has closed.
    fn change_tab(&self, change: impl FnOnce(&mut TabState)) {
        self.world.change(|state| state.tab_mut(self.form).map(change));
    }

    /// As clients know it.
    pub fn id(&self) -> String {
        self.world.read(|state| state.tab(self.form).expect("an open tab").id.clone())
    }

    pub fn url(&self) -> String {
        self.world.read(|state| state.tab(self.form).expect("an open tab").url().into())
    }

    /// Runs `effect` on a cue from this tab, before the next input arrives.
    pub fn on(&self, cue: Cue, effect: impl FnOnce(&Self) + Send + 'static) {
        let page = self.clone();
        self.add_cue(cue, move || effect(&page));
    }

    /// Opens a dialog, which blocks the page until it is answered.
    pub fn alert(&self, message: &str) {
        self.change_tab(|tab| {
            tab.dialog = Some(Dialog { kind: "alert".into(), message: message.into(), buttons: Vec::new() })
        });
    }

    pub fn has_alert(&self) -> bool {
        self.world.read(|state| state.tab(self.form).is_some_and(|tab| tab.dialog.is_some()))
    }

    pub fn dismiss_alert(&self) {
        self.change_tab(|tab| tab.dialog = None);
    }

    /// `name` is what replies call it, such as "A reCAPTCHA". `None` solves it, and so does leaving the page.
    pub fn set_captcha(&self, name: Option<&str>) {
        self.change_tab(|tab| tab.captcha = name.map(Into::into));
    }

    /// While its frame is not readable, every read has a gap, and lacks the widgets in the frame.
    pub fn set_frame_readable(&self, is_readable: bool) {
        self.change(|form| form.is_frame_silent = !is_readable);
    }

    /// Goes to an address by itself, as a link or a script would make it.
    pub fn go_to(&self, url: &str) {
        self.change_tab(|tab| tab.push_history(url));
        self.world.change(|state| state.load(self.form));
    }

    /// Opens a tab by itself, as a link or a script would make it.
    pub fn open_tab(&self, title: &str, widgets: impl IntoIterator<Item = Widget>) -> Self {
        let opened = self.world.open_tab(title, widgets);
        opened.change_tab(|tab| tab.opener = Some(self.form));
        opened
    }

    /// Also raises the browser's window.
    pub fn raise(&self) {
        self.world.change(|state| state.show_tab(self.form));
    }

    pub fn close(&self) {
        self.world.change(|state| state.close_tab(self.form));
    }
}

impl Deref for Page {
    type Target = Contents;

    fn deref(&self) -> &Contents {
        &self.0
    }
}
