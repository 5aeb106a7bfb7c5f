//! From an X window to its tree, with its dialogs and whatever menus are open.

use std::collections::HashMap;
use std::sync::Arc;

use atspi::{Role, State as NativeState};
use futures::future::try_join_all;
use model::driver::WindowTreeOptions;
use model::{Call, GapKind, Rect, Result, Stack, State, Tree, Window};

use super::bus::ROOT;
use super::details::add_details;
use super::native::Native;
use super::neighbours::introduce;
use super::object::{App, Object, States, is_libreoffice};
use super::roles::Kind;
use super::sheet::Sheet;
use super::walk::{Place, Walk};
use crate::{Accessibles, Screen};

/// A child of the application's root.
pub(super) struct TopLevel {
    pub object: Object,
    pub name: String,
    kind: Kind,
    states: States,
    bounds: Option<Rect>,
    is_gtk4: bool,
    is_chromium: bool,
}

impl TopLevel {
    /// AT-SPI doesn't say which X window this is, so it goes by title, place and focus.
    pub fn likeness(&self, window: &Window) -> u32 {
        let is_near = |one: i32, other: i32| (one - other).abs() <= 2;
        let areas = [window.bounds, window.client];
        let has_size = |bounds: Rect| {
            areas.iter().any(|area| is_near(area.width, bounds.width) && is_near(area.height, bounds.height))
        };
        let has_place = |bounds: Rect| {
            !self.is_gtk4 && areas.iter().any(|area| is_near(area.x, bounds.x) && is_near(area.y, bounds.y))
        };
        let has_title =
            !self.name.is_empty() && (self.name.starts_with(&window.title) || window.title.starts_with(&self.name));
        let signs = [
            (self.bounds.is_some_and(has_place), 8),
            (self.name == window.title, 4),
            (has_title, 4),
            (self.bounds.is_some_and(has_size), 4),
        ];
        let score: u32 = signs.into_iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum();
        if score == 0 { 0 } else { score + u32::from(self.states.has(NativeState::Active) == window.focused) }
    }
}

fn has_no_tree(window: &Window) -> String {
    format!("The {window} offers no accessibility tree.")
}

impl Accessibles {
    /// The tree of `family`, front first. `Err` inside says why there is none.
    pub(crate) async fn tree(
        self: &Arc<Self>,
        call: &Call,
        screen: Screen,
        stack: &Stack,
        family: &[Window],
        options: &WindowTreeOptions,
    ) -> Result<Result<Tree<Native>, String>> {
        let mut pids: Vec<_> = family.iter().map(|window| window.pid).collect();
        pids.sort_unstable();
        pids.dedup();
        let mut pairs = HashMap::new();
        let mut floating = Vec::new();
        for pid in pids {
            let windows: Vec<_> = stack.all().filter(|window| window.pid == pid).collect();
            let mut levels = self.top_levels(call, windows[0], true).await?;
            pairs.extend(pair_up(&windows, &mut levels));
            // A menu has no owner in X, but it can only be the focused window's.
            if family.iter().any(|window| window.focused && window.pid == pid) && !stack.popups.is_empty() {
                floating.extend(
                    levels
                        .into_iter()
                        .filter(|level| level.states.has(NativeState::Showing) && !level.kind.is(&[Role::ToolTip])),
                );
            }
        }
        let Some(front) = family.iter().find(|window| pairs.contains_key(&window.xid)) else {
            let window = &family[0];
            let mut absence = has_no_tree(window);
            if self.is_older_than_the_bus(window.pid) {
                absence += " The accessibility bus has restarted since its application started: close that and start it again.";
            }
            return Ok(Err(absence));
        };

        let walk = Walk::new(call.clone(), self.clone(), screen, stack, options.clone());
        let whole_screen = Rect::from(stack.size);
        let mut tree = Tree::default();
        let place = |window: &Window, floats: bool| Place::at_top(window, whole_screen, floats);
        for window in family {
            let Some(level) = pairs.remove(&window.xid) else {
                if stack.is_showing(window.xid) {
                    tree.add_gap(GapKind::Window.because(has_no_tree(window)));
                }
                continue;
            };
            let shows_pages = level.is_chromium && !window.is_dialog && options.menu_path.is_none();
            let mut branch = walk.visit(level.seen_from(window), place(window, false)).await?;
            if let Some((root, _)) = branch.nodes.first_mut() {
                let is_dialog = window.is_dialog || root.role.ends_with("dialog");
                root.role = if root.role == "alertdialog" {
                    root.role.clone()
                } else if is_dialog {
                    "dialog".into()
                } else {
                    "window".into()
                };
                root.name = if window.title.is_empty() { root.name.clone() } else { window.title.clone() };
                root.states = (window.is_modal && window == front).then_some(State::Modal).into_iter().collect();
                root.bounds = window.bounds;
            }
            tree.is_coming |= shows_pages && branch.nodes.iter().all(|(node, _)| node.role != "document");
            if window == front {
                let menus = walk
                    .visit_all(floating.drain(..).map(|level| level.object).collect(), &place(window, true), false)
                    .await?;
                // They go first, so that no limit on rows cuts them off.
                let rest = branch.nodes.split_off(branch.nodes.len().min(1));
                branch.graft(menus, 1);
                branch.nodes.extend(rest);
            }
            tree.graft(branch, 0);
        }
        self.mark_focus(call, &mut tree).await?;
        add_details(call, &mut tree, options.max_value_chars).await?;
        introduce(&mut tree);
        Ok(Ok(tree))
    }

    pub(crate) async fn sheet(
        &self,
        call: &Call,
        screen: Screen,
        stack: &Stack,
        window: &Window,
    ) -> Result<Option<Sheet>> {
        if !is_libreoffice(window.program()) {
            return Ok(None);
        }
        let windows: Vec<_> = stack.all().filter(|other| other.pid == window.pid).collect();
        match pair_up(&windows, &mut self.top_levels(call, window, false).await?).remove(&window.xid) {
            Some(level) => Sheet::in_window(call, &level.object, screen, window.xid, self.toolbar_fields.clone()).await,
            None => Ok(None),
        }
    }

    /// Chromium has nothing below them until it is woken, and keeps a tree of every page from then on.
    pub(super) async fn top_levels(&self, call: &Call, window: &Window, wakes_chromium: bool) -> Result<Vec<TopLevel>> {
        let mut levels = Vec::new();
        for (_, on_bus) in self.applications(call).await?.into_iter().filter(|(pid, _)| Some(*pid) == window.pid) {
            let peer = call
                .bound("the application's tree", self.closest(on_bus))
                .await?
                .ok_or_else(|| App::frozen(window.program()))?;
            let mut root = Object::new(App::new(peer.clone(), window.program().into(), ""), ROOT.into());
            let toolkit = root.toolkit(call).await?;
            let is_chromium = toolkit == "Chromium";
            if is_chromium && wakes_chromium {
                // These calls are what tells it that someone reads its pages.
                root.attributes(call).await?;
                root.labels(call).await?;
            }
            root.app = App::new(peer, window.program().into(), &toolkit);
            let is_gtk4 = root.app.is_gtk4;
            let each = root.children(call).await?.into_iter().map(async |object| {
                let (name, kind, states, bounds) =
                    futures::try_join!(object.name(call), object.role(call), object.states(call), object.bounds(call))?;
                Ok::<_, model::Error>(TopLevel {
                    object,
                    name,
                    kind,
                    states: states.unwrap_or_default(),
                    bounds,
                    is_gtk4,
                    is_chromium,
                })
            });
            levels.extend(try_join_all(each).await?);
        }
        Ok(levels)
    }
}

impl TopLevel {
    fn seen_from(self, window: &Window) -> Object {
        let Some(own) = self.bounds.filter(|_| self.is_gtk4) else { return self.object };
        // Its contents sit in the middle of what is left of the X window without its shadow.
        let frame = window.bounds.intersection(window.client).unwrap_or(window.client);
        self.object
            .shifted(frame.x + (frame.width - own.width) / 2 - own.x, frame.y + (frame.height - own.height) / 2 - own.y)
    }
}

/// Gives each window its likeliest top level, the surest pair first. Those that are left stay in `levels`.
fn pair_up(windows: &[&Window], levels: &mut Vec<TopLevel>) -> HashMap<u32, TopLevel> {
    // Among equals, windows and top levels are both in the order of their making.
    let mut unpaired = windows.to_vec();
    unpaired.sort_by_key(|window| window.xid);
    let mut pairs = HashMap::new();
    loop {
        let all = (0..unpaired.len()).flat_map(|window| (0..levels.len()).map(move |level| (window, level)));
        let best = all
            .rev()
            .map(|(window, level)| (levels[level].likeness(unpaired[window]), window, level))
            .max_by_key(|(score, ..)| *score);
        match best {
            Some((score, window, level)) if score > 0 || (unpaired.len(), levels.len()) == (1, 1) => {
                pairs.insert(unpaired.remove(window).xid, levels.remove(level));
            }
            _ => return pairs,
        }
    }
}
