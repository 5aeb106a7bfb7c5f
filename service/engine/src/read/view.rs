//! Reading the tree of a window or a tab into rows.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use model::driver::{Element, PageTreeOptions, WindowTreeOptions};
use model::{Code, Gap, GapKind, Reach, Result, RowFilter, Stack, Target, Tree, role};
use protocol::args::Locator;
use protocol::report::NodeInfo;
use tree::refs::Source;
use tree::{Row, descendants, outline, prune_keeping, reading_order};

use super::context::ReadContext;
use super::layers::{layers, start_ocr};
use super::ocr_search::{chain, is_pixels, ocr_parts};
use super::windows::window_to_read;
use crate::pixels::{Patch, Seen, rows_of};

/// How much of a field's or a text's contents a search sees.
const DEFAULT_MAX_VALUE_CHARS: usize = 100_000;
/// How much of them an outline needs.
pub(crate) const OUTLINE_VALUE_CHARS: usize = 4000;
/// Chromium and Qt build their trees only once someone asks, and a new program joins the bus after its window shows.
const TREE_BUILDING_LIMIT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(crate) struct ViewOptions {
    pub reach: Reach,
    /// A ref's window, or the one that an element was first found in. By default the request's, or the one in front.
    pub window: Option<u32>,
    pub whole_app: bool,
    pub thorough: bool,
    pub max_value_chars: usize,
    /// Lowers the machine's limit.
    pub max_nodes: usize,
    pub menu_path: Option<Vec<String>>,
    /// The keys of a selector's matches, which are listed even if they are mere layout.
    pub wanted: Vec<String>,
    /// What is sought, if that takes pixels.
    pub in_pixels: Option<Locator>,
    pub filter: Option<RowFilter>,
}

impl ViewOptions {
    pub fn reaching(reach: Reach) -> Self {
        Self {
            reach,
            window: None,
            whole_app: false,
            thorough: false,
            max_value_chars: DEFAULT_MAX_VALUE_CHARS,
            max_nodes: usize::MAX,
            menu_path: None,
            wanted: Vec::new(),
            in_pixels: None,
            filter: None,
        }
    }

    /// The same, for only finding `wanted`: rows of a long list that can't match may be left out.
    pub fn seeking(self, read: &ReadContext, wanted: &Locator) -> Self {
        let anchor = wanted.anchor().and_then(|reference| read.services.refs.anchor(reference));
        Self { filter: Some(tree::clues::filter_for(wanted, anchor)), ..self }
    }

    /// For all that a person could read. `offset` may page far past the cap on one reply.
    pub fn for_text(read: &ReadContext) -> Self {
        Self { max_value_chars: read.limits().max_text_chars as usize * 10, ..Self::reaching(Reach::Rendered) }
    }
}

pub(crate) struct View {
    /// Those of the tree, then those from pixels.
    pub rows: Vec<Row>,
    pub source: Source,
    pub unread: usize,
    pub gaps: Vec<Gap>,
    /// Why the application has no tree at all.
    pub absence: Option<String>,
    pub has_pixels: bool,
    /// By a row's `source`.
    elements: Vec<Arc<dyn Element>>,
    /// By a row's index.
    seen: HashMap<usize, Seen>,
    is_coming: bool,
}

impl View {
    fn of(tree: Tree<Arc<dyn Element>>, source: Source, absence: Option<String>, kept: &[String]) -> Self {
        let nodes: Vec<_> = tree.nodes.iter().map(|(node, _)| node).collect();
        let mut rows = prune_keeping(nodes.iter().copied(), &kept.iter().collect());
        if matches!(source, Source::Window(_)) {
            let places = reading_order(&nodes);
            rows.iter_mut().for_each(|row| row.order = places[row.source]);
        }
        Self {
            rows,
            source,
            unread: tree.unread,
            gaps: tree.gaps,
            absence,
            has_pixels: false,
            elements: tree.nodes.into_iter().map(|(_, element)| element).collect(),
            seen: HashMap::new(),
            is_coming: tree.is_coming,
        }
    }

    fn add(&mut self, patch: Patch) {
        self.seen.insert(self.rows.len(), patch.seen.clone());
        self.rows.push(Row { source: self.elements.len(), ..patch.seen.row() });
        self.elements.push(Arc::new(patch));
    }

    pub fn element(&self, index: usize) -> Arc<dyn Element> {
        self.elements[self.rows[index].source].described_as(self.rows[index].description())
    }

    /// Only a row from pixels has this.
    pub fn seen(&self, index: usize) -> Option<&Seen> {
        self.seen.get(&index)
    }

    pub fn position_of(&self, key: &str) -> Option<usize> {
        self.rows.iter().position(|row| row.node.key == key)
    }

    /// Whether there is nothing in the window, or in a document in it.
    pub fn seems_unfinished(&self) -> bool {
        let is_bare_document =
            |index: usize| self.rows[index].node.role == "document" && descendants(&self.rows, index).is_empty();
        !self.has_pixels && (self.is_coming || self.is_empty() || (0..self.rows.len()).any(is_bare_document))
    }

    pub fn is_empty(&self) -> bool {
        let is_content =
            |row: &Row| role::is_control(&row.node.role) || (row.node.depth > 0 && !row.node.name.is_empty());
        !self.rows.iter().any(is_content)
    }

    /// Why `wanted` may be there though no row matches it. `None` if the view can show that it is absent.
    pub fn gap_for(&self, wanted: &Locator) -> Option<String> {
        let gap = tree::gaps::hiding_a_match(&self.gaps, wanted).map(|gap| gap.reason.clone());
        let is_coming = || self.is_coming.then(|| "The application is still building its tree.".into());
        gap.or_else(|| self.absence.clone()).or_else(is_coming)
    }

    /// These rows as clients see them, each with its ref. Depths count from `top`.
    pub fn numbered(
        &self,
        read: &ReadContext,
        indexes: impl IntoIterator<Item = usize>,
        top: usize,
    ) -> Result<Vec<NodeInfo>> {
        let info = |index: usize| {
            let row = &self.rows[index];
            let reference = read.services.refs.number(row, &self.source, self.seen(index))?;
            Ok(outline::info(row, reference, row.node.depth.saturating_sub(top)))
        };
        indexes.into_iter().map(info).collect()
    }
}

pub(crate) async fn view(read: &mut ReadContext<'_>, options: &ViewOptions) -> Result<View> {
    match &options.in_pixels {
        Some(wanted) => Box::pin(view_with_pixels(read, wanted, options)).await,
        None => tree_view(read, options).await,
    }
}

/// Like `view`, but gives an application a moment to build a tree that it doesn't have yet.
pub(crate) async fn patient_view(read: &mut ReadContext<'_>, options: &ViewOptions) -> Result<View> {
    let mut waiter = read.waiter(TREE_BUILDING_LIMIT).await?;
    loop {
        let view = view(read, options).await?;
        if read.target() == Target::Chromium || !view.seems_unfinished() || !waiter.again().await? {
            return Ok(view);
        }
    }
}

async fn tree_view(read: &mut ReadContext<'_>, options: &ViewOptions) -> Result<View> {
    if read.target() == Target::Chromium {
        return page_view(read, options).await;
    }
    read.surface().await?;
    let view = steady_window_view(read, options).await.map_err(|error| match &read.silence {
        // The call's time ran out while the application still said nothing.
        Some(silence) if error.code == Code::Timeout => silence.clone(),
        _ => error,
    });
    read.silence = view.as_ref().err().filter(|error| error.is_of_a_busy_app()).cloned();
    view
}

async fn page_view(read: &mut ReadContext<'_>, options: &ViewOptions) -> Result<View> {
    let tab = read.tab()?;
    let options = PageTreeOptions {
        reach: options.reach,
        max_nodes: options.max_nodes.min(read.limits().max_tree_nodes as usize),
        max_value_chars: options.max_value_chars,
        thorough: options.thorough,
        wanted: options.wanted.clone(),
        filter: options.filter.clone(),
    };
    Ok(View::of(tab.tree(&read.call, &options).await?, Source::Tab(tab.id().into()), None, &options.wanted))
}

/// A window that opens or closes during a read leaves half a tree, so then it is read once more.
async fn steady_window_view(read: &ReadContext<'_>, options: &ViewOptions) -> Result<View> {
    let ids = |stack: &Stack| stack.windows().map(|window| window.xid).collect::<Vec<_>>();
    let before = read.stack().await?;
    let view = window_view(read, &before, options).await?;
    let after = read.stack().await?;
    if ids(&before) == ids(&after) { Ok(view) } else { window_view(read, &after, options).await }
}

async fn window_view(read: &ReadContext<'_>, stack: &Stack, options: &ViewOptions) -> Result<View> {
    let window = window_to_read(read.request, stack, options.window)?;
    let family = stack.family(&window, options.whole_app);
    read.gate().check_window(stack, &window).await?;
    for other in family.iter().filter(|other| other.app != window.app) {
        read.gate().check_window(stack, other).await?;
    }
    let options = WindowTreeOptions {
        reach: options.reach,
        max_nodes: options.max_nodes.min(read.limits().max_tree_nodes as usize),
        max_value_chars: options.max_value_chars,
        menu_path: options.menu_path.clone(),
        filter: options.filter.clone(),
    };
    #[expect(clippy::disallowed_methods, reason = "the gates of these windows have just been checked")]
    let tree = read.services.drivers.desktop.clone().tree(&read.call, stack, &family, &options).await?;
    let absence = tree.as_ref().err().cloned();
    Ok(View::of(tree.unwrap_or_default(), Source::Window(window.xid), absence, &[]))
}

/// The rows that finding `wanted` takes: the tree's, that of its ref, and what OCR reads.
async fn view_with_pixels(read: &mut ReadContext<'_>, wanted: &Locator, options: &ViewOptions) -> Result<View> {
    let parts = ocr_parts(wanted);
    let (layers, mut seen, is_cut) = if parts.is_empty() {
        (layers(read, options.window, None).await?, Vec::new(), false)
    } else {
        let (layers, reading) = start_ocr(read, options.window, None).await?;
        let sights = reading.await?;
        let mut seen = rows_of(&layers, &sights, &parts);
        seen.retain(|seen| seen.appearance.is_text());
        (layers, seen, sights.iter().any(|sight| sight.is_cut))
    };
    if let Some(mark) = wanted.anchor().and_then(|reference| read.services.refs.mark(reference))
        && let Some(marked) = mark.find_in(&layers)?
        && seen.iter().all(|other| other.node.key != marked.node.key)
    {
        seen.push(marked);
    }
    let needs_no_tree = chain(wanted).all(|link| is_pixels(read, link));
    let mut view = if needs_no_tree {
        View::of(Tree::default(), layers.source, None, &[])
    } else {
        tree_view(read, options).await?
    };
    let surface = read.surface().await?;
    for seen in seen {
        view.add(Patch { surface: surface.clone(), seen, description: String::new() });
    }
    view.has_pixels = true;
    view.gaps.extend(is_cut.then(|| GapKind::Pixels.because("The picture has more detail than OCR reads.")));
    Ok(view)
}
