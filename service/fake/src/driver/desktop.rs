//! The desktop's accessibility: the trees of windows, and what has the focus. The browser's window has no tree.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use model::driver::{Desktop, Element, Focus, FocusMark, Screen, WindowTreeOptions};
use model::{Accessibility, Call, GapKind, Node, Notice, Presence, Result, Stack, Tree, Window};
use tokio::time::Instant;

use super::answers::ask_app;
use super::element::FakeElement;
use super::screen::FakeScreen;
use crate::form::Form;
use crate::state::State;
use crate::widget::{Kind, Widget};
use crate::world::World;

/// The window's form, if accessibility can read it.
fn readable(state: &State, xid: u32) -> Option<&Form> {
    state.windows.get(xid).filter(|window| window.has_tree).and(state.forms.get(&xid))
}

fn no_tree(window: &Window) -> String {
    format!("The {window} offers no accessibility tree.")
}

fn tree_of(world: &World, form: &Form, window: &Window, options: &WindowTreeOptions) -> Tree<Arc<dyn Element>> {
    let root = Node {
        key: window.xid.to_string(),
        depth: 0,
        role: if window.is_dialog { "dialog" } else { "window" }.into(),
        name: window.title.clone(),
        value: None,
        states: (window.is_modal && window.focused).then_some(model::State::Modal).into_iter().collect(),
        bounds: window.bounds,
        presence: Presence::InView,
        is_behind_modal: false,
        details: Default::default(),
    };
    let mut tree = Tree { nodes: vec![(root, FakeElement::in_window(world, window.xid, None))], ..Tree::default() };
    // No window has a menu bar.
    for widget in form.widgets.iter().filter(|_| options.menu_path.is_none()) {
        if tree.nodes.len() >= options.max_nodes {
            tree.add_gap(GapKind::Nodes.because(format!("The window has more than {} nodes.", options.max_nodes)));
            break;
        }
        match form.node(widget, window.client, options.reach, options.max_value_chars) {
            Some(node) if widget.kind == Kind::ListItem && node.presence != Presence::InView => {
                let items = form.widgets.iter().filter(|widget| widget.kind == Kind::ListItem).count();
                let reason = format!("A list has {items} items, and only those in view can be read.");
                tree.add_gap(GapKind::ListRows.because(reason));
            }
            Some(node) => tree.nodes.push((node, FakeElement::in_window(world, window.xid, Some(widget)))),
            None => tree.unread += 1,
        }
    }
    tree
}

#[async_trait]
impl Desktop for World {
    fn current_screen(&self) -> Option<Arc<dyn Screen>> {
        Some(FakeScreen::current(self))
    }

    async fn screen(self: Arc<Self>, _call: &Call) -> Result<Arc<dyn Screen>> {
        Ok(FakeScreen::current(&self))
    }

    async fn tree(
        self: Arc<Self>,
        call: &Call,
        stack: &Stack,
        family: &[Window],
        options: &WindowTreeOptions,
    ) -> Result<Result<Tree<Arc<dyn Element>>, String>> {
        let mut tree = Tree::default();
        for window in family {
            ask_app(&self, call, window.xid).await?;
            match self.read(|state| readable(state, window.xid).map(|form| tree_of(&self, form, window, options))) {
                Some(branch) => tree.graft(branch, 0),
                None if stack.is_showing(window.xid) => tree.add_gap(GapKind::Window.because(no_tree(window))),
                None => {}
            }
        }
        Ok(if tree.nodes.is_empty() { Err(no_tree(&family[0])) } else { Ok(tree) })
    }

    async fn sheet(self: Arc<Self>, _: &Call, _: &Stack, _: &Window) -> Result<Option<Box<dyn model::driver::Sheet>>> {
        Ok(None)
    }

    async fn accessibility(&self, _call: &Call, pids: &[u32]) -> HashMap<u32, Accessibility> {
        self.read(|state| {
            let reach = |pid: u32| {
                let has_tree =
                    state.windows.showing().any(|window| window.pid == pid && readable(state, window.xid).is_some());
                if has_tree { Accessibility::Direct } else { Accessibility::None }
            };
            pids.iter().filter(|pid| !state.frozen.contains(pid)).map(|pid| (*pid, reach(*pid))).collect()
        })
    }

    async fn focused(&self, call: &Call, window: &Window) -> Result<Option<Box<dyn Focus>>> {
        ask_app(self, call, window.xid).await?;
        Ok(self.read(|state| Some(FakeFocus::of(self, window.xid, readable(state, window.xid)?.focused()?))))
    }

    async fn focused_by_now(&self, call: &Call, window: &Window) -> Result<Option<Box<dyn Focus>>> {
        self.focused(call, window).await
    }

    async fn notices_since(&self, _call: &Call, _window: &Window, _moment: Instant) -> Result<Vec<Notice>> {
        Ok(Vec::new())
    }

    fn focus_mark(&self) -> FocusMark {
        FocusMark(self.read(|state| state.announcements.len() as u64))
    }

    async fn focused_since(
        &self,
        call: &Call,
        window: &Window,
        mark: FocusMark,
    ) -> Result<Option<Vec<Box<dyn Focus>>>> {
        let now = self.focused(call, window).await?;
        Ok(self.read(|state| {
            let announced = state.announcements[mark.0 as usize..].iter().map(|&(xid, widget)| {
                // Another application's control is unknown.
                state.windows.get(xid).filter(|other| Some(other.pid) == window.pid)?;
                Some(FakeFocus::of(self, xid, readable(state, xid)?.widget(widget)?))
            });
            announced.chain([now]).collect()
        }))
    }
}

struct FakeFocus {
    world: World,
    xid: u32,
    widget: Widget,
}

impl FakeFocus {
    fn of(world: &World, xid: u32, widget: &Widget) -> Box<dyn Focus> {
        Box::new(Self { world: world.clone(), xid, widget: widget.clone() })
    }
}

#[async_trait]
impl Focus for FakeFocus {
    fn role(&self) -> &str {
        self.widget.role()
    }

    fn name(&self) -> &str {
        &self.widget.name
    }

    fn is_password(&self) -> bool {
        self.widget.kind == Kind::Password
    }

    async fn text(&self, call: &Call) -> Option<String> {
        ask_app(&self.world, call, self.xid).await.ok()?;
        self.world.read(|state| Some(readable(state, self.xid)?.widget(self.widget.id)?.accessible_text()))
    }

    async fn has_read(&self, call: &Call, _typed: &str) -> bool {
        ask_app(&self.world, call, self.xid).await.is_ok()
    }
}
