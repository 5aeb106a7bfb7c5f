//! All that the world consists of.

use std::collections::BTreeMap;
use std::sync::Arc;

use model::{AllowedHosts, Blocked, BrowserEnding, Control, Held, KeyDenylist, Point, Rect, Stack, Target};
use tokio::time::Instant;

use crate::browser::{BLANK_PAGE, BrowserState, TabState};
use crate::cues::Cues;
use crate::events::{Event, EventKind};
use crate::form::Form;
use crate::widget::{Kind, Widget};
use crate::windows::Windows;

const BROWSER_CLASS: &str = "Chromium";

/// What a window or a page has when it opens.
#[derive(Clone)]
pub(crate) struct Template {
    pub title: String,
    pub widgets: Vec<Widget>,
}

/// The keyboard and the pointer of the screen, or of one tab.
#[derive(Default)]
pub(crate) struct Seat {
    pub pointer: Point,
    /// Kept from the input that arrived, and not by `Held`, so that a test can check one against the other.
    pub down: Vec<Control>,
    /// The widget on which the left button went down.
    pub pressed: Option<u32>,
}

pub(crate) struct State {
    denylist: Arc<KeyDenylist>,
    last_id: u32,
    tabs_opened: u32,
    pub x_server_pid: u32,
    pub screen_held: Arc<Held>,
    pub windows: Windows,
    pub forms: BTreeMap<u32, Form>,
    /// By the tab's form. The screen's has no key.
    pub seats: BTreeMap<Option<u32>, Seat>,
    pub browser: Option<BrowserState>,
    /// By the process's id.
    pub browser_endings: BTreeMap<u32, BrowserEnding>,
    /// The ids of the processes, and of the tabs' forms, that don't answer.
    pub frozen: Vec<u32>,
    /// The form and the widget of each move of the focus within a window.
    pub announcements: Vec<(u32, u32)>,
    pub clipboard: String,
    /// By the address.
    pub sites: BTreeMap<String, Template>,
    /// By the desktop entry's id.
    pub installed: BTreeMap<String, Template>,
    pub files: Vec<String>,
    /// The processes that the service descends from, if the desktop is somebody's own.
    pub attached: Option<Vec<u32>>,
    pub memory_shortage: Option<String>,
    pub allowed_hosts: Option<Arc<AllowedHosts>>,
    pub blocked: Vec<(Instant, Blocked)>,
    pub last_drawn: Option<Instant>,
    pub events: Vec<Event>,
    pub cues: Cues,
}

impl State {
    pub fn new(denylist: Arc<KeyDenylist>) -> Self {
        let x_server_pid = 100;
        Self {
            screen_held: Arc::new(Held::new(denylist.clone())),
            denylist,
            last_id: x_server_pid,
            tabs_opened: 0,
            x_server_pid,
            windows: Windows::default(),
            forms: BTreeMap::new(),
            seats: BTreeMap::new(),
            browser: None,
            browser_endings: BTreeMap::new(),
            frozen: Vec::new(),
            announcements: Vec::new(),
            clipboard: String::new(),
            sites: BTreeMap::new(),
            installed: BTreeMap::new(),
            files: Vec::new(),
            attached: None,
            memory_shortage: None,
            allowed_hosts: None,
            blocked: Vec::new(),
            last_drawn: None,
            events: Vec::new(),
            cues: Cues::default(),
        }
    }

    /// Processes, windows, tabs and widgets are all numbered from one count, so no id ever means two things.
    pub fn next_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    /// A form outlasts its window or tab, so that a test can still look at it.
    pub fn form(&mut self, id: u32) -> &mut Form {
        self.forms.entry(id).or_default()
    }

    pub fn add_widget(&mut self, form: u32, widget: Widget) {
        let id = self.next_id();
        self.form(form).add(id, widget);
    }

    fn fill_form(&mut self, form: u32, template: Template) {
        self.forms.insert(form, Form::new(&template.title));
        template.widgets.into_iter().for_each(|widget| self.add_widget(form, widget));
    }

    /// Its first control has the focus.
    pub fn open_window(&mut self, class: &str, pid: u32, owner: Option<u32>, template: Template) -> u32 {
        let xid = self.next_id();
        self.fill_form(xid, template);
        self.form(xid).focus_next();
        self.windows.open(xid, class, pid, owner);
        xid
    }

    pub fn stack(&self) -> Stack {
        self.windows.stack(|xid| match &self.browser {
            Some(browser) if browser.xid == xid => format!("{} - {BROWSER_CLASS}", self.forms[&browser.front].title),
            _ => self.forms[&xid].title.clone(),
        })
    }

    /// The form that a window shows.
    pub fn form_in(&self, xid: u32) -> u32 {
        self.browser.as_ref().filter(|browser| browser.xid == xid).map_or(xid, |browser| browser.front)
    }

    /// Where an open form is shown: on the screen for a window, and in its own viewport for a page.
    pub fn view_of(&self, form: u32) -> Option<Rect> {
        match self.tab(form) {
            Some(_) => Some(self.windows.get(self.browser.as_ref()?.xid)?.client().size().into()),
            None => Some(self.windows.get(form)?.client()),
        }
    }

    pub fn tabs(&self) -> &[TabState] {
        self.browser.as_ref().map_or(&[], |browser| &browser.tabs)
    }

    pub fn tab(&self, form: u32) -> Option<&TabState> {
        self.tabs().iter().find(|tab| tab.form == form)
    }

    pub fn tab_mut(&mut self, form: u32) -> Option<&mut TabState> {
        self.browser.as_mut()?.tabs.iter_mut().find(|tab| tab.form == form)
    }

    /// An empty tab in front, for which the browser starts if need be. Returns its form.
    pub fn open_tab(&mut self) -> u32 {
        if self.browser.is_none() {
            let pid = self.next_id();
            let xid = self.next_id();
            self.windows.open(xid, BROWSER_CLASS, pid, None);
            self.browser = Some(BrowserState { pid, xid, tabs: Vec::new(), front: 0, keystrokes: None });
        }
        let form = self.next_id();
        self.forms.insert(form, Form::new(BLANK_PAGE));
        self.tabs_opened += 1;
        let tab = TabState::new(form, format!("t{}", self.tabs_opened), Held::new(self.denylist.clone()));
        if let Some(browser) = &mut self.browser {
            browser.tabs.push(tab);
        }
        self.show_tab(form);
        form
    }

    pub fn show_tab(&mut self, form: u32) {
        if let Some(browser) = self.browser.as_mut().filter(|browser| browser.tabs.iter().any(|tab| tab.form == form)) {
            browser.front = form;
            self.windows.activate(browser.xid);
        }
    }

    /// Gives a tab a new document, from the address that its history is at.
    pub fn load(&mut self, form: u32) {
        let Some(tab) = self.tab_mut(form) else { return };
        tab.documents += 1;
        tab.captcha = None;
        let url = tab.url().to_owned();
        let template = self.sites.get(&url).cloned().unwrap_or(Template { title: url, widgets: Vec::new() });
        self.fill_form(form, template);
    }

    /// The browser ends with its last tab.
    pub fn close_tab(&mut self, form: u32) {
        self.seats.remove(&Some(form));
        let Some(browser) = &mut self.browser else { return };
        browser.tabs.retain(|tab| tab.form != form);
        match browser.tabs.last() {
            Some(newest) if browser.front == form => browser.front = newest.form,
            Some(_) => {}
            None => self.end_browser(BrowserEnding::Closed),
        }
    }

    pub fn end_browser(&mut self, ending: BrowserEnding) {
        if let Some(browser) = self.browser.take() {
            self.windows.close(browser.xid);
            self.browser_endings.insert(browser.pid, ending);
            self.seats.retain(|tab, _| tab.is_none());
        }
    }

    pub fn restart_desktop(&mut self) {
        self.end_browser(BrowserEnding::Crashed);
        self.x_server_pid = self.next_id();
        self.screen_held = Arc::new(Held::new(self.denylist.clone()));
        self.windows = Windows::default();
        self.seats.clear();
        self.clipboard.clear();
    }

    /// Logs something that arrived in `form`, at its `widget`.
    pub fn log(&mut self, kind: EventKind, target: Target, form: Option<u32>, widget: Option<u32>) {
        let contents = form.and_then(|form| self.forms.get(&form));
        let widget = contents.and_then(|contents| contents.widget(widget?));
        let event = Event {
            kind,
            target,
            place: contents.map(|contents| contents.title.clone()).unwrap_or_default(),
            widget: widget.map(|widget| widget.name.clone()),
            is_in_password_field: widget.is_some_and(|widget| widget.kind == Kind::Password),
            form,
        };
        self.cues.count(&event);
        self.events.push(event);
    }

    pub fn click(&mut self, target: Target, form: u32, widget: u32) {
        if self.form(form).click(widget) {
            self.log(EventKind::Clicked, target, Some(form), Some(widget));
        }
    }

    /// Notes that the screen has changed, and collects the moves of the focus that came with that.
    pub fn redraw(&mut self) {
        self.last_drawn = Some(Instant::now());
        for (id, form) in &mut self.forms {
            for widget in form.announced.drain(..) {
                if self.windows.get(*id).is_some() {
                    self.announcements.push((*id, widget));
                }
            }
        }
    }
}
