//! The window manager: places, stacking and the focus.

use model::driver::WindowChange;
use model::{ManagedWindow, Monitor, Point, Rect, Size, Stack, Window, WindowKind};

/// Small, so that a picture costs little. Four windows fit side by side, and a fifth covers the first.
pub const SCREEN_SIZE: Size = Size { width: 320, height: 300 };
const WINDOW_SIZE: Size = Size { width: 150, height: 140 };
const TITLE_BAR_HEIGHT: i32 = 14;
const MONITOR: &str = "screen";

pub(crate) struct WindowState {
    /// Also its form's id.
    pub xid: u32,
    pub class: String,
    pub pid: u32,
    /// The window that it is a modal dialog of.
    pub owner: Option<u32>,
    pub has_tree: bool,
    normal_bounds: Rect,
    is_minimized: bool,
    is_maximized: bool,
}

impl WindowState {
    pub fn bounds(&self) -> Rect {
        if self.is_maximized { SCREEN_SIZE.into() } else { self.normal_bounds }
    }

    pub fn client(&self) -> Rect {
        let bounds = self.bounds();
        Rect { y: bounds.y + TITLE_BAR_HEIGHT, height: bounds.height - TITLE_BAR_HEIGHT, ..bounds }
    }
}

#[derive(Default)]
pub(crate) struct Windows {
    front_first: Vec<WindowState>,
    focus: Option<u32>,
    opened: i32,
    activations: u64,
}

pub(crate) fn monitors() -> Vec<Monitor> {
    let bounds = SCREEN_SIZE.into();
    vec![Monitor {
        id: MONITOR.into(),
        rank: 1,
        name: MONITOR.into(),
        bounds,
        scale: 1.0,
        primary: true,
        captured: false,
    }]
}

impl Windows {
    /// It comes to the front. A dialog lies over its owner.
    pub fn open(&mut self, xid: u32, class: &str, pid: u32, owner: Option<u32>) {
        let normal_bounds = match owner.and_then(|owner| self.get(owner)) {
            Some(owner) => owner.bounds().moved(5, 5),
            None => self.next_place(),
        };
        self.front_first.push(WindowState {
            xid,
            class: class.into(),
            pid,
            owner,
            has_tree: true,
            normal_bounds,
            is_minimized: false,
            is_maximized: false,
        });
        self.activate(xid);
    }

    fn next_place(&mut self) -> Rect {
        let column = self.opened % 2;
        let row = self.opened / 2 % 2;
        self.opened += 1;
        Rect::from(WINDOW_SIZE).moved(column * SCREEN_SIZE.width / 2, row * SCREEN_SIZE.height / 2)
    }

    pub fn get(&self, xid: u32) -> Option<&WindowState> {
        self.front_first.iter().find(|window| window.xid == xid)
    }

    pub fn get_mut(&mut self, xid: u32) -> Option<&mut WindowState> {
        self.front_first.iter_mut().find(|window| window.xid == xid)
    }

    /// Front first.
    pub fn showing(&self) -> impl DoubleEndedIterator<Item = &WindowState> {
        self.front_first.iter().filter(|window| !window.is_minimized)
    }

    pub fn at(&self, point: Point) -> Option<&WindowState> {
        self.showing().find(|window| window.bounds().contains(point))
    }

    pub fn focused(&self) -> Option<&WindowState> {
        self.get(self.focus?)
    }

    pub fn modal_over(&self, xid: u32) -> Option<&WindowState> {
        self.front_first.iter().find(|window| window.owner == Some(xid))
    }

    pub fn activations(&self) -> u64 {
        self.activations
    }

    /// Raises it, and gives the focus to it or to its modal dialog.
    pub fn activate(&mut self, xid: u32) {
        let Some(at) = self.front_first.iter().position(|window| window.xid == xid) else { return };
        self.front_first[..=at].rotate_right(1);
        self.front_first[0].is_minimized = false;
        match self.modal_over(xid) {
            Some(dialog) => self.activate(dialog.xid),
            None => self.focus(xid),
        }
    }

    pub fn focus(&mut self, xid: u32) {
        if self.focus.replace(xid) != Some(xid) {
            self.activations += 1;
        }
    }

    /// Its dialogs close with it.
    pub fn close(&mut self, xid: u32) {
        while let Some(dialog) = self.modal_over(xid) {
            self.close(dialog.xid);
        }
        self.front_first.retain(|window| window.xid != xid);
        self.pass_focus_on(xid);
    }

    fn pass_focus_on(&mut self, from: u32) {
        if self.focus == Some(from) {
            let next = self.showing().next().map(|window| window.xid);
            self.focus = next;
            self.activations += 1;
        }
    }

    pub fn change(&mut self, xid: u32, change: WindowChange) {
        let Some(window) = self.get_mut(xid) else { return };
        match change {
            WindowChange::Minimize => {
                window.is_minimized = true;
                self.pass_focus_on(xid);
            }
            WindowChange::Maximize(is_on) => window.is_maximized = is_on,
            WindowChange::Move(bounds) => window.normal_bounds = bounds,
            WindowChange::Close => self.close(xid),
        }
    }

    pub fn stack(&self, title_of: impl Fn(u32) -> String) -> Stack {
        let managed = self.front_first.iter().map(|state| ManagedWindow {
            window: Window {
                id: state.xid.to_string(),
                title: title_of(state.xid),
                app: state.class.clone(),
                pid: Some(state.pid),
                bounds: state.bounds(),
                screen: MONITOR.into(),
                focused: self.focus == Some(state.xid),
                minimized: state.is_minimized,
                maximized: state.is_maximized,
                xid: state.xid,
                client: state.client(),
                instance: state.class.to_lowercase(),
                is_dialog: state.owner.is_some(),
                is_modal: state.owner.is_some(),
                is_splash: false,
                looks_like_splash: false,
                owner: state.owner,
            },
            kind: WindowKind::Application,
            viewable: !state.is_minimized,
            group: None,
            may_be_modal: false,
        });
        Stack {
            size: SCREEN_SIZE,
            monitors: monitors(),
            popups: Vec::new(),
            has_grabbing_popup: false,
            has_popup_with_pointer: false,
            menu_makers: Vec::new(),
            id_mask: 0,
            has_manager: true,
            managed: managed.collect(),
        }
    }
}
