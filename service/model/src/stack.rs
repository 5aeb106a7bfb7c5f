//! What is on the screen, front to back.

use crate::{Monitor, Point, Rect, Size, Window};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowKind {
    Application,
    Panel,
    Backdrop,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ManagedWindow {
    pub window: Window,
    pub kind: WindowKind,
    pub viewable: bool,
    /// The leader of its application's windows.
    pub group: Option<u32>,
    /// Whether it is a dialog of a toolkit that never says which are modal, as Tk and Motif don't.
    pub may_be_modal: bool,
}

#[derive(Clone, Debug)]
pub struct Stack {
    pub size: Size,
    pub monitors: Vec<Monitor>,
    /// Menus, tooltips and the like, which the window manager doesn't manage.
    pub popups: Vec<Rect>,
    /// The pop-ups that take clicks, front first, each with the X client that made it.
    pub menu_makers: Vec<(Rect, u32)>,
    /// Whether one of those takes all keys, whatever has the focus. It also takes a click outside it, and closes.
    pub has_grabbing_popup: bool,
    /// Whether one takes a click outside it. GTK's list of completions does, though it leaves the keys to its field.
    pub has_popup_with_pointer: bool,
    /// The bits of a window's id that differ between the windows of one client.
    pub id_mask: u32,
    pub has_manager: bool,
    /// Front first.
    pub managed: Vec<ManagedWindow>,
}

impl Stack {
    /// The applications' windows, front first.
    pub fn windows(&self) -> impl Iterator<Item = &Window> + Clone {
        let windows = self.managed.iter().filter(|each| each.kind == WindowKind::Application).map(|each| &each.window);
        windows.clone().filter(|window| !window.minimized).chain(windows.filter(|window| window.minimized))
    }

    pub fn window(&self, xid: u32) -> Option<&Window> {
        self.windows().find(|window| window.xid == xid)
    }

    /// With the panels and the backdrop, front first.
    pub fn all(&self) -> impl Iterator<Item = &Window> {
        self.managed.iter().map(|each| &each.window)
    }

    /// `window` and its dialogs, front first; with `whole_app`, all windows of its process.
    pub fn family(&self, window: &Window, whole_app: bool) -> Vec<Window> {
        let is_kin = |other: &Window| self.belongs_to(other, window.xid) || (whole_app && other.pid == window.pid);
        self.all()
            .filter(|other| other.xid == window.xid || (is_kin(other) && self.is_showing(other.xid)))
            .cloned()
            .collect()
    }

    /// The window that `window` is a dialog of, at any remove, or itself.
    pub fn owner_of<'a>(&'a self, window: &'a Window) -> &'a Window {
        self.owners(window).last().unwrap_or(window)
    }

    /// The modal dialog that keeps input from the window `xid`.
    pub fn modal_over(&self, xid: u32) -> Option<&Window> {
        self.windows().find(|other| other.is_modal && other.xid != xid && self.belongs_to(other, xid))
    }

    /// The same, or else a dialog that may be modal without saying so.
    pub fn dialog_in_the_way(&self, xid: u32) -> Option<&Window> {
        let mut silent = self.managed.iter().filter(|each| each.may_be_modal && each.viewable).map(|each| &each.window);
        self.modal_over(xid).or_else(|| silent.find(|other| other.xid != xid && self.belongs_to(other, xid)))
    }

    /// A modal dialog without an owner blocks all the other windows of its group.
    fn blocks_group_of(&self, dialog: &Window, xid: u32) -> bool {
        let group = |xid| self.managed.iter().find(|each| each.window.xid == xid)?.group;
        dialog.is_modal
            && dialog.owner.and_then(|owner| self.window(owner)).is_none()
            && group(xid).is_some_and(|own| group(dialog.xid) == Some(own))
            && self.window(xid).is_some_and(|window| !self.owner_of(window).is_modal)
    }

    /// Starting with `window` itself.
    fn owners<'a>(&'a self, window: &'a Window) -> impl Iterator<Item = &'a Window> {
        std::iter::successors(Some(window), |window| self.window(window.owner?)).take(self.managed.len())
    }

    /// What has the keyboard's focus, which may be a panel or the backdrop.
    pub fn focused(&self) -> Option<&Window> {
        self.all().find(|window| window.focused)
    }

    /// The application's window that has the focus.
    pub fn front(&self) -> Option<&Window> {
        self.windows().find(|window| window.focused)
    }

    /// False if typed text would go to the backdrop or to nothing. Without a window manager, nobody can tell.
    pub fn takes_text(&self) -> bool {
        let has_focus = |each: &ManagedWindow| each.window.focused && each.kind != WindowKind::Backdrop;
        self.managed.iter().any(has_focus) || !self.menu_makers.is_empty() || !self.has_manager
    }

    fn showing(&self) -> impl Iterator<Item = &Window> {
        self.managed.iter().filter(|each| each.viewable).map(|each| &each.window)
    }

    pub fn is_showing(&self, xid: u32) -> bool {
        self.showing().any(|window| window.xid == xid)
    }

    /// The window, panel or backdrop under `point`.
    pub fn at(&self, point: Point) -> Option<&Window> {
        self.showing().find(|window| window.bounds.contains(point))
    }

    pub fn menu_at(&self, point: Point) -> Option<Rect> {
        self.menu_makers.iter().map(|(area, _)| *area).find(|area| area.contains(point))
    }

    /// The window whose application gets a click at `point`, which may be in one of its menus.
    pub fn receiver_at(&self, point: Point) -> Option<&Window> {
        let menu = self.menu_makers.iter().find(|(area, _)| area.contains(point));
        menu.and_then(|(_, client)| self.made_by(*client)).or(self.at(point))
    }

    /// An open menu takes the keys from what has the focus. Other pop-ups don't, and look the same.
    pub fn receivers_of_keys(&self) -> [Option<&Window>; 2] {
        [self.menu_makers.iter().find_map(|(_, client)| self.made_by(*client)), self.focused()]
    }

    fn made_by(&self, client: u32) -> Option<&Window> {
        self.showing().find(|window| window.xid & !self.id_mask == client)
    }

    /// The foremost window that lies over `area` of the window `xid`.
    pub fn covering(&self, xid: u32, area: Rect) -> Option<&Window> {
        self.showing().take_while(|window| window.xid != xid).find(|window| window.bounds.overlaps(area))
    }

    /// Whether `window` is `xid`, or one of its dialogs at any remove.
    pub fn belongs_to(&self, window: &Window, xid: u32) -> bool {
        self.owners(window).any(|window| window.xid == xid || self.blocks_group_of(window, xid))
    }

    pub fn shows_panel_and_backdrop(&self) -> bool {
        [WindowKind::Panel, WindowKind::Backdrop]
            .iter()
            .all(|kind| self.managed.iter().any(|each| each.kind == *kind && each.viewable))
    }

    /// Whether the panel and the backdrop have taken the screen's width, as they do a moment after it has changed.
    pub fn is_laid_out(&self) -> bool {
        let furniture = self.managed.iter().filter(|it| matches!(it.kind, WindowKind::Panel | WindowKind::Backdrop));
        furniture
            .map(|it| it.window.bounds)
            .all(|bounds| bounds.width == self.size.width && bounds.bottom() <= self.size.height)
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        self.managed == other.managed && self.popups == other.popups
    }

    /// Where something shows that didn't show there in `earlier`.
    pub fn new_since(&self, earlier: &Self) -> Vec<Rect> {
        let areas =
            |stack: &Self| stack.showing().map(|window| window.bounds).chain(stack.popups.clone()).collect::<Vec<_>>();
        let known = areas(earlier);
        areas(self).into_iter().filter(|area| !known.contains(area)).collect()
    }
}
