//! Reads a tree, with the calls for all siblings in flight at once. Nothing is cached, so nothing is out of date.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use atspi::{Role, State as NativeState};
use futures::future::BoxFuture;
use futures::stream::FuturesOrdered;
use futures::{FutureExt, TryStreamExt};
use model::driver::WindowTreeOptions;
use model::text::comparable;
use model::{Call, Details, Error, GapKind, Node, Presence, Reach, Rect, Result, Stack, Tree, Window};
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use super::corrections::{drop_covered_menu_pages, expander_arrow, gtk4_submenu_state};
use super::drop_down::DropDown;
use super::java::gap_in_place_of_rows;
use super::native::{Native, Surroundings};
use super::object::{Extent, Object, States};
use super::roles::{self, Kind};
use super::words::PADDING;
use super::{slides, writer};
use crate::{Accessibles, Screen};

const MAX_NESTING: usize = 200;
/// A container with more children is read by looking at what is on the screen.
const MAX_CHILDREN_IN_VIEW: i32 = 300;
const MAX_CHILDREN: i32 = 12_000;

pub(crate) struct Walk {
    pub call: Call,
    pub options: WindowTreeOptions,
    accessibles: Arc<Accessibles>,
    screen: Screen,
    whole_screen: Rect,
    popups: Vec<Rect>,
    /// A menu is the child of its item, and of a window of its own too.
    seen: Mutex<HashSet<Arc<str>>>,
    visited: AtomicUsize,
}

/// What a node inherits.
#[derive(Clone)]
pub(crate) struct Place {
    pub around: Arc<Surroundings>,
    pub clip: Option<Rect>,
    pub parent: &'static str,
    pub presence: Presence,
    pub nesting: usize,
    pub above: Option<Object>,
    pub is_in_closed_list: bool,
    /// How far down its container it is, from 0 to 1, for one that has no place while it is scrolled away.
    pub fraction: Option<f64>,
}

impl Place {
    /// That of a window's own node, or with `floats` of its menus.
    pub fn at_top(window: &Window, screen: Rect, floats: bool) -> Self {
        Self {
            around: Arc::new(Surroundings { window: window.xid, floats, is_web_page: false, scroller: None }),
            clip: Some(if floats { screen } else { window.client.intersection(screen).unwrap_or(window.client) }),
            parent: "",
            presence: Presence::InView,
            nesting: 0,
            above: None,
            is_in_closed_list: false,
            fraction: None,
        }
    }
}

/// Thunar's icon and compact views are a blank panel, whatever the folder holds.
fn is_view_without_items(kind: Kind, below: &Tree<Native>) -> bool {
    kind.is(&[Role::DirectoryPane]) && matches!(&below.nodes[..], [(only, _)] if only.role == "group")
}

/// One that has no name, value or states yet.
pub(super) fn node(key: String, role: &str, bounds: Option<Rect>, presence: Presence) -> Node {
    Node {
        key,
        depth: 0,
        role: role.into(),
        name: String::new(),
        value: None,
        states: Vec::new(),
        bounds: bounds.unwrap_or_default(),
        presence,
        is_behind_modal: false,
        details: Default::default(),
    }
}

impl Walk {
    pub fn new(
        call: Call,
        accessibles: Arc<Accessibles>,
        screen: Screen,
        stack: &Stack,
        options: WindowTreeOptions,
    ) -> Arc<Self> {
        Arc::new(Self {
            call,
            options,
            accessibles,
            screen,
            whole_screen: stack.size.into(),
            popups: stack.popups.clone(),
            seen: Mutex::default(),
            visited: 0.into(),
        })
    }

    pub fn handle(&self, object: Object, kind: Kind, role: &'static str, place: &Place) -> Native {
        Native {
            object,
            kind,
            role,
            around: place.around.clone(),
            fraction: place.fraction,
            screen: self.screen.clone(),
            accessibles: self.accessibles.clone(),
            description: String::new(),
            words: None,
            position: None,
            header: None,
            known_text: Arc::default(),
            neighbours: None,
        }
    }

    /// Each node is a task of its own, so a deep tree needs no deep stack, and an answer wakes only who asked.
    pub fn visit(self: &Arc<Self>, object: Object, place: Place) -> BoxFuture<'static, Result<Tree<Native>>> {
        let walk = self.clone();
        let task = AbortOnDropHandle::new(tokio::spawn(async move { walk.read_if_in_reach(object, place).await }));
        async { task.await.map_err(Error::internal)? }.boxed()
    }

    async fn read_if_in_reach(self: &Arc<Self>, object: Object, place: Place) -> Result<Tree<Native>> {
        if self.visited.fetch_add(1, Relaxed) >= self.options.max_nodes || place.nesting > MAX_NESTING {
            let reason = format!("The tree has more than {} nodes, or nests too deeply.", self.options.max_nodes);
            return Ok(Tree { gaps: vec![GapKind::Nodes.because(reason)], ..Tree::default() });
        }
        if !self.seen.lock().insert(object.path.clone()) {
            return Ok(Tree::default());
        }
        let Some(states) = object.states(&self.call).await? else { return self.formula_line(object, place).await };
        let is_gtk4 = object.app.is_gtk4;
        let is_showing = states.has(NativeState::Showing)
            || (is_gtk4 && states.has(NativeState::Visible))
            || place.nesting == 0
            || (place.presence == Presence::InView
                && (object.is_frozen_pane(&self.call, states).await?
                    || object.is_scrolled_viewport(&self.call, states, &place).await?));
        let may_be_scrolled_away = place.around.scroller.is_some() && place.presence != Presence::Hidden;
        let needed = if is_showing {
            Reach::InView
        } else if may_be_scrolled_away {
            Reach::Rendered
        } else {
            Reach::Everything
        };
        if self.options.reach < needed {
            // Toolkits don't call a row visible while it is scrolled away.
            let is_row_out_of_view = place.fraction.is_some();
            let unread = usize::from(states.has(NativeState::Visible) || is_row_out_of_view);
            return Ok(Tree { unread, ..Tree::default() });
        }
        let mut kind = object.role(&self.call).await?;
        if let Some(parent) = place.above.as_ref().filter(|_| object.app.is_java) {
            kind = object.role_in_java(&self.call, kind, parent).await?;
        }
        if kind.is(&[Role::ScrollBar, Role::Separator, Role::Ruler, Role::RedundantObject]) {
            return Ok(Tree::default());
        }
        let is_beside_menus = matches!(
            kind.aria(states, place.parent),
            "document" | "toolbar" | "table" | "tree" | "treegrid" | "listbox" | "combobox"
        );
        if self.options.menu_path.is_some() && is_beside_menus {
            return Ok(Tree::default());
        }
        if kind.is(&[Role::Filler, Role::ComboBox])
            && is_showing
            && let Some(parts) = DropDown::in_box(&self.call, &object).await?
        {
            return self.read_drop_down(object, parts, states, place).await;
        }
        let object = match &place.above {
            Some(parent) if kind.is(&[Role::RootPane]) => object.aligned_with(&self.call, parent).await?,
            Some(popup) if object.app.is_java && place.parent == "menu" => {
                object.aligned_in_java_menu(&self.call, popup).await?
            }
            _ if is_gtk4 && kind.is(&[Role::Filler, Role::Menu]) => {
                object.aligned_with_popup(&self.call, &self.popups).await?
            }
            _ if place.parent == "treegrid" && kind.is(&[Role::TableCell]) => {
                object.with_its_whole_cell(&self.call).await?
            }
            _ => object,
        };
        self.read(object, kind, states, is_showing, place).await
    }

    async fn read(
        self: &Arc<Self>,
        object: Object,
        kind: Kind,
        states: States,
        is_showing: bool,
        place: Place,
    ) -> Result<Tree<Native>> {
        let call = &self.call;
        let mut role = kind.aria(states, place.parent);
        let is_scroller = kind.is(&[
            Role::ScrollPane,
            Role::DirectoryPane,
            Role::DocumentWeb,
            Role::DocumentText,
            Role::Table,
            Role::TreeTable,
            Role::Tree,
            Role::List,
        ]);
        // Qt's scroll area has no role, but unlike other boxes it takes the focus.
        let is_scroller = is_scroller || (kind.is(&[Role::Filler]) && states.has(NativeState::Focusable));
        let is_anonymous = role.is_empty() && !is_scroller && is_showing;
        let is_leaf = matches!(
            role,
            "textbox" | "spinbutton" | "slider" | "img" | "progressbar" | "meter" | "terminal" | "switch"
        ) || (kind.is(&[Role::Static, Role::CheckBox, Role::RadioButton])
            && !states.has(NativeState::Focusable));
        let is_big = states.has(NativeState::ManagesDescendants)
            || matches!(role, "table" | "treegrid" | "tree" | "listbox" | "list");
        // An expander holds what it has opened, and GTK 4's menu button its menu.
        let is_plain_button = role == "button" && !states.has(NativeState::Expanded);
        let (mut name, Extent { bounds, is_empty }, mut children) = futures::try_join!(
            async { if role.is_empty() { Ok(String::new()) } else { object.name(call).await } },
            async { if is_anonymous { Ok(Extent::default()) } else { object.extent(call).await } },
            async { if is_leaf || is_big || is_plain_button { Ok(Vec::new()) } else { object.children(call).await } },
        )?;

        let is_in_office_toolbar = is_showing && place.parent == "toolbar" && object.app.is_libreoffice();
        if is_in_office_toolbar && kind.is(&[Role::Panel]) && children.is_empty() {
            children.extend(self.accessibles.toolbar_fields.on(call, &object).await?);
        }
        // LibreOffice has a second menu bar, of no height.
        if role == "menubar" && is_showing && bounds.is_none() {
            return Ok(Tree::default());
        }
        if role == "menuitem" && self.options.menu_path.as_ref().is_some_and(|path| !path.contains(&comparable(&name)))
        {
            children.clear();
        }
        // Java has an open menu's items in a pop-up too, where their places can be put right.
        if object.app.is_java
            && role == "menuitem"
            && states.has(NativeState::Selected)
            && self.options.menu_path.is_none()
        {
            children.clear();
        }
        // A tab's page is its child, and shows even where the tab itself doesn't.
        if role == "tab"
            && !bounds.is_some_and(|bounds| place.clip.is_some_and(|clip| clip.overlaps(bounds)))
            && states.has(NativeState::Selected)
        {
            return self.visit_all(children, &Place { nesting: place.nesting + 1, ..place }, false).await;
        }
        let floats = kind.is(&[Role::Menu, Role::PopupMenu, Role::Window, Role::ToolTip]) || role == "combobox";
        // Java adds the place of a dialog's owner to the dialog's own.
        let is_in_view = bounds
            .filter(|_| place.nesting > 0)
            .is_none_or(|bounds| floats && role != "combobox" || place.clip.is_some_and(|clip| clip.overlaps(bounds)));
        // GTK 3 gives no place for what is scrolled away, just as for a tab's page or a menu that is closed.
        let is_closed = place.parent == "tab" || kind.is(&[Role::Menu, Role::PopupMenu]) || place.parent == "combobox";
        let is_placed =
            bounds.is_some() || (!is_closed && (states.has(NativeState::Visible) || place.fraction.is_some()));
        let is_cell = matches!(role, "cell" | "treeitem" | "columnheader" | "rowheader");
        let needs_a_place = is_cell || model::role::is_control(role) || role == "text";
        let presence = place.presence.min(match (is_showing, is_in_view) {
            // Qt gives a hidden column no width, and says that its header is showing.
            _ if is_cell && is_empty && !place.around.is_web_page => Presence::Hidden,
            _ if place.is_in_closed_list && role == "option" => Presence::Hidden,
            (true, true) if bounds.is_some() || !needs_a_place => Presence::InView,
            _ if place.around.scroller.is_some() && is_placed => Presence::OutOfView,
            _ => Presence::Hidden,
        });
        let needed = [(Presence::OutOfView, Reach::Rendered), (Presence::Hidden, Reach::Everything)];
        if needed.iter().any(|(is, reach)| presence == *is && self.options.reach < *reach) {
            return Ok(Tree { unread: 1, ..Tree::default() });
        }

        name.retain(|letter| letter != PADDING);
        if kind.is(&[Role::ToggleButton]) && object.toggles(call).await? {
            // GTK 3 has no role for a switch, and calls an unnamed one "Switch".
            role = "switch";
            name = if name == "Switch" { String::new() } else { name };
        }
        if is_plain_button && name.is_empty() {
            children = object.children(call).await?;
        }
        let value = if role == "combobox" && place.around.is_web_page {
            object.choice_in_web_page(call, states, children.first()).await?
        } else {
            self.value(&object, kind, role, states, &mut name, children.is_empty()).await?
        };
        if name.is_empty() && kind.is(&[Role::TableCell]) && children.is_empty() && object.toggles(call).await? {
            role = "checkbox";
        }

        // A picture or a shape without text, on a slide or a sheet.
        if role == "group" && place.parent == "document" && states.has(NativeState::Selectable) && children.is_empty() {
            role = "img";
        }
        let is_in_firefox_page = object.app.is_gecko && (place.around.is_web_page || role == "document");
        // Such a name is all the text inside, which would be listed again.
        if is_in_firefox_page && ["cell", "listitem"].contains(&role) && !children.is_empty() {
            name.clear();
        }
        let has_words = is_in_firefox_page
            && !is_leaf
            && !is_big
            && !model::role::is_field(role)
            && (name.is_empty() || !(role == "text" || model::role::is_named_by_text(role)));

        let mut around = place.around.clone();
        if is_scroller || floats {
            let scroller = is_scroller.then(|| (object.clone(), around.clone()));
            let is_web_page = around.is_web_page || kind.is(&[Role::DocumentWeb]);
            around = Arc::new(Surroundings {
                window: around.window,
                floats: floats || around.floats,
                is_web_page,
                scroller,
            });
        }
        let clip = match bounds {
            _ if floats => Some(self.whole_screen),
            Some(bounds) if is_scroller => place.clip.and_then(|clip| clip.intersection(bounds)),
            _ => place.clip,
        };
        let parent = match (role, place.parent) {
            ("" | "group", "tab") => "tabpanel",
            ("" | "group", above) => above,
            _ => role,
        };
        let inside = Place {
            around,
            clip,
            parent,
            presence,
            above: Some(object.clone()),
            nesting: place.nesting + 1,
            ..place.clone()
        };
        // Qt says that a closed list's current option is showing.
        let is_closed_list =
            role == "combobox" && states.has(NativeState::Expandable) && !states.has(NativeState::Expanded);
        let inside = Place { is_in_closed_list: is_closed_list || place.is_in_closed_list, ..inside };
        let mut below = if let Some(gap) = gap_in_place_of_rows(role).filter(|_| object.app.is_java) {
            Tree { gaps: Vec::from_iter((presence > Presence::Hidden).then_some(gap)), ..Tree::default() }
        } else if is_big {
            self.read_container(&object, role, inside).await?
        } else if has_words {
            self.visit_with_words(&object, children, &inside).await?
        } else {
            self.visit_all(children, &inside, false).await?
        };
        self.correct_contents(&object, kind, role, bounds, &place, &mut below).await?;

        let is_named_inside = !model::role::is_field(role)
            && below.nodes.iter().any(|(node, _)| node.role == "text" && !node.name.is_empty());
        let is_multiline = role == "textbox" && states.has(NativeState::MultiLine) && !kind.is(&[Role::Paragraph]);
        let mut details = Details { kind: is_multiline.then(|| "multiline".into()), ..Details::default() };
        if name.is_empty() && model::role::is_control(role) && !is_named_inside && !kind.is(&[Role::Paragraph]) {
            let is_tooltip;
            (name, is_tooltip) = object.name_from_elsewhere(call, role).await?;
            details.hint = (is_tooltip && model::role::is_field(role)).then(|| name.clone());
        }
        // GTK 4's menu button is a button around a button, and both get its tooltip.
        if role == "button" && below.nodes.first().is_some_and(|(inner, _)| inner.role == role && inner.name == name) {
            name.clear();
        }
        let position = expander_arrow(role, states, bounds).filter(|_| !place.around.is_web_page);
        let mut states = roles::states(kind, role, states);
        if object.app.is_gtk4 && role == "menuitem" {
            states.extend(gtk4_submenu_state(&place, &below).filter(|state| !states.contains(state)));
        }
        let node = Node { name, value, states, details, ..node(object.key(), role, bounds, presence) };
        let native = Native { position, ..self.handle(object, kind, role, &place) };
        let mut tree = Tree { nodes: vec![(node, native)], ..Tree::default() };
        tree.graft(below, 1);
        Ok(tree)
    }

    /// Puts right what is `below` an object, and says what it lacks.
    async fn correct_contents(
        &self,
        object: &Object,
        kind: Kind,
        role: &str,
        bounds: Option<Rect>,
        place: &Place,
        below: &mut Tree<Native>,
    ) -> Result<()> {
        if role == "toolbar" {
            super::sheet::name_the_name_box(below);
        } else if object.app.is_gtk4 && place.parent == "menu" {
            drop_covered_menu_pages(below);
        }
        let is_blank_panel = kind.is(&[Role::Panel]) && below.nodes.iter().all(|(node, _)| node.role.is_empty());
        let gap = match bounds {
            Some(_) if is_blank_panel && object.embeds_a_window(&self.call).await? => {
                Some(GapKind::Window.because("Another program draws a part of this window, which is not in the tree."))
            }
            _ if self.options.reach == Reach::InView => None,
            Some(area) if kind.is(&[Role::DocumentText]) => {
                writer::gap_beyond_view(&self.call, object, area, below).await?
            }
            Some(area) if kind.is(&[Role::DocumentFrame]) => {
                slides::gap_beyond_view(&self.call, object, area, below).await?
            }
            _ => is_view_without_items(kind, below).then(|| {
                GapKind::ListRows.because("This view of a folder does not offer its files. A list view does.")
            }),
        };
        below.gaps.extend(gap);
        Ok(())
    }

    pub async fn visit_all(
        self: &Arc<Self>,
        objects: Vec<Object>,
        place: &Place,
        are_rows: bool,
    ) -> Result<Tree<Native>> {
        let last = objects.len().saturating_sub(1).max(1) as f64;
        let each = (0..).zip(objects).map(|(index, object)| {
            self.visit(
                object,
                Place {
                    fraction: if are_rows { Some(f64::from(index) / last) } else { place.fraction },
                    ..place.clone()
                },
            )
        });
        let graft = |mut tree: Tree<Native>, branch| async move {
            tree.graft(branch, 0);
            Ok(tree)
        };
        each.collect::<FuturesOrdered<_>>().try_fold(Tree::default(), graft).await
    }

    /// A list or table, which may have a billion children.
    async fn read_container(self: &Arc<Self>, container: &Object, role: &str, place: Place) -> Result<Tree<Native>> {
        let count = container.child_count(&self.call).await?;
        let max_children = if self.options.reach == Reach::InView { MAX_CHILDREN_IN_VIEW } else { MAX_CHILDREN };
        let tree = if (0..=max_children).contains(&count) {
            self.visit_all(container.children(&self.call).await?, &place, true).await?
        } else {
            self.read_grid(container, count, &place).await?
        };
        let columns = match role {
            "table" | "treegrid" | "tree" => container.property::<i32>(&self.call, "Table.NColumns").await?,
            _ => None,
        };
        Ok(super::table_rows::in_rows(tree, columns.unwrap_or_default() as usize))
    }
}
