//! Reading the tree of a window or a tab into rows.

use std::time::Duration;

use desktop::Stack;
use model::{Code, Presence, Reach, Rect, Result, Tree, Window, role};
use protocol::args::Locator;
use protocol::report::NodeInfo;

use crate::actions::windows::window_named;
use crate::handle::Handle;
use crate::step::{Stage, Step};
use crate::tree::refs::Source;
use crate::tree::{Row, descendants, outline, prune};

/// How much of a field's or a text's contents a search sees.
const USUAL_LONGEST_VALUE: usize = 100_000;
/// Chromium and Qt build their trees only once someone asks, and a new program joins the bus after its window shows.
const TREE_COMING: Duration = Duration::from_millis(2000);

#[derive(Clone)]
pub(crate) struct Look {
    pub reach: Reach,
    /// A ref's window, or the one that an element was first found in. By default the request's, or the one in front.
    pub window: Option<u32>,
    pub whole_app: bool,
    pub thorough: bool,
    pub longest_value: usize,
    pub menu_path: Option<Vec<String>>,
    /// A selector's matches, which are listed even if they are mere layout.
    pub wanted: Vec<chromium::Element>,
    /// What is sought, if that takes pixels.
    pub by_sight: Option<Locator>,
}

impl Look {
    pub fn reaching(reach: Reach) -> Self {
        Self {
            reach,
            window: None,
            whole_app: false,
            thorough: false,
            longest_value: USUAL_LONGEST_VALUE,
            menu_path: None,
            wanted: Vec::new(),
            by_sight: None,
        }
    }
}

pub(crate) struct View {
    pub rows: Vec<Row>,
    handles: Vec<Handle>,
    pub source: Source,
    pub unread: usize,
    pub gap: Option<String>,
    is_coming: bool,
    /// Why the application has no tree at all.
    pub absence: Option<String>,
    pub is_by_sight: bool,
}

impl View {
    pub fn of(tree: Tree<Handle>, source: Source, absence: Option<String>) -> Self {
        let rows = prune(tree.nodes.iter().map(|(node, _)| node));
        Self {
            rows,
            handles: tree.nodes.into_iter().map(|(_, handle)| handle).collect(),
            source,
            unread: tree.unread,
            gap: tree.gap,
            is_coming: tree.is_coming,
            absence,
            is_by_sight: false,
        }
    }

    pub fn add(&mut self, row: Row, handle: Handle) {
        self.rows.push(Row { source: self.handles.len(), ..row });
        self.handles.push(handle);
    }

    pub fn handle(&self, index: usize) -> Handle {
        self.handles[self.rows[index].source].clone().called(self.rows[index].label())
    }

    pub fn position_of(&self, handle: &Handle) -> Option<usize> {
        let key = handle.key();
        self.rows.iter().position(|row| row.node.key == key)
    }

    /// Whether there is nothing in the window, or in a document in it.
    pub fn seems_unfinished(&self) -> bool {
        let is_bare_document =
            |index: usize| self.rows[index].node.role == "document" && descendants(&self.rows, index).is_empty();
        !self.is_by_sight && (self.is_coming || self.is_empty() || (0..self.rows.len()).any(is_bare_document))
    }

    pub fn is_empty(&self) -> bool {
        !self
            .rows
            .iter()
            .any(|row| role::is_control(&row.node.role) || (row.node.depth > 0 && !row.node.name.is_empty()))
    }
}

impl Step<'_> {
    /// The request's window, or else the front one. A dialog stands for the window that it belongs to.
    pub(crate) fn window_to_read(&self, stack: &Stack, pinned: Option<u32>) -> Result<Window> {
        if let Some(xid) = pinned {
            let window = stack.all().find(|window| window.xid == xid);
            return window.cloned().ok_or_else(|| Code::StaleRef.error("The element's window has closed."));
        }
        if let Some(name) = &self.request.window {
            return window_named(stack, name);
        }
        let front = stack.focused().or_else(|| stack.windows().find(|window| !window.minimized));
        let none = || {
            Code::NoMatch.error("No window is in front.").remedy("Open one with launch_app, or name a minimized one.")
        };
        Ok(stack.owner_of(front.ok_or_else(none)?).clone())
    }

    pub(crate) async fn view(&mut self, look: &Look) -> Result<View> {
        match &look.by_sight {
            Some(wanted) => Box::pin(self.sight_view(wanted, look)).await,
            None => self.tree_view(look).await,
        }
    }

    pub(crate) async fn tree_view(&mut self, look: &Look) -> Result<View> {
        let Stage::Desktop(_) = self.stage().await? else { return self.read_view(look).await };
        // A window that opens or closes meanwhile leaves half a tree.
        let ids = |stack: Stack| stack.windows().map(|window| window.xid).collect::<Vec<_>>();
        let read = async {
            let (before, view) = (ids(self.managed_stack().await?), self.read_view(look).await?);
            if before == ids(self.managed_stack().await?) { Ok(view) } else { self.read_view(look).await }
        };
        let read = read.await.map_err(|error| match &self.silence {
            // The call's time ran out while the application still said nothing.
            Some(silence) if error.code == Code::Timeout => silence.clone(),
            _ => error,
        });
        self.silence = read.as_ref().err().filter(|error| error.is_of_a_busy_app()).cloned();
        read
    }

    async fn read_view(&mut self, look: &Look) -> Result<View> {
        let (most_nodes, longest_value, reach) =
            (self.limits().max_tree_nodes as usize, look.longest_value, look.reach);
        match self.stage().await? {
            Stage::Page(tab) => {
                let options = chromium::TreeOptions {
                    reach,
                    most_nodes,
                    longest_value,
                    thorough: look.thorough,
                    wanted: look.wanted.clone(),
                };
                Ok(View::of(tab.tree(&self.call, &options).await?.map(Handle::Page), Source::Tab(tab.id), None))
            }
            Stage::Desktop(screen) => {
                let stack = self.managed_stack().await?;
                let window = self.window_to_read(&stack, look.window)?;
                let family = stack.family(&window, look.whole_app);
                self.gate_window(&stack, &window).await?;
                for other in family.iter().filter(|other| other.app != window.app) {
                    self.gate_window(&stack, other).await?;
                }
                let options = desktop::TreeOptions {
                    desktop: screen,
                    screen: Rect::from(stack.size),
                    popups: stack.popups.clone(),
                    reach,
                    most_nodes,
                    longest_value,
                    menu_path: look.menu_path.clone(),
                };
                let tree = self.engine.desktop.accessibles.tree(&self.call, &stack, &family, &options).await?;
                let (absence, source) = (tree.as_ref().err().cloned(), Source::Window(window.xid));
                Ok(View::of(tree.unwrap_or_default().map(Handle::Native), source, absence))
            }
        }
    }

    /// Like `view`, but gives an application a moment to build a tree that it doesn't have yet.
    pub(crate) async fn patient_view(&mut self, look: &Look) -> Result<View> {
        let (stage, until) = (self.stage().await?, self.give_up_at(TREE_COMING));
        loop {
            let view = self.view(look).await?;
            if matches!(stage, Stage::Page(_)) || !view.seems_unfinished() || tokio::time::Instant::now() >= until {
                return Ok(view);
            }
            self.await_change(stage.next_change(), until).await?;
        }
    }

    /// These rows as clients see them, each with its ref. Depths count from `top`.
    pub(crate) fn numbered(
        &self,
        view: &View,
        indexes: impl IntoIterator<Item = usize>,
        top: usize,
    ) -> Result<Vec<NodeInfo>> {
        let mut refs = self.engine.refs.lock();
        let info =
            |row: &Row| Ok(outline::info(row, refs.number(row, &view.source)?, row.node.depth.saturating_sub(top)));
        indexes.into_iter().map(|index| &view.rows[index]).map(info).collect()
    }
}

/// Whether a default read lists it.
pub(crate) fn is_noticed(row: &Row) -> bool {
    row.node.presence == Presence::InView && !outline::is_blank(row)
}
