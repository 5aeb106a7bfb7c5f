//! The page's tree, with each frame's own under its `iframe`.

use futures::FutureExt;
use futures::future::{BoxFuture, try_join, try_join_all};
use model::driver::PageTreeOptions;
use model::{Call, Clue, Details, Error, GapKind, Node, Presence, Reach, Rect, Result, State, Tree};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::listeners::listeners_of_document;
use crate::script::{Frame, SILENT_FRAME};
use crate::{Element, Tab};

/// The id, depth, role, name, value, states, bounds, presence, whether it is behind a modal dialog, and the details.
type Listed = (u64, usize, String, String, Option<String>, Vec<State>, Rect, Presence, bool, Option<Details>);

/// How much of a large page the scripts visit.
#[derive(Serialize)]
pub(crate) struct Extent {
    reach: Reach,
    filter: Option<Filter>,
}

/// A `RowFilter` for one frame.
#[derive(Serialize)]
struct Filter {
    clues: Vec<Clue>,
    ids: Vec<u64>,
}

impl Extent {
    pub const IN_VIEW: Self = Self { reach: Reach::InView, filter: None };
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Read {
    nodes: Vec<Listed>,
    frames: Vec<Placed>,
    unread: usize,
    is_cut: bool,
}

/// Where a frame's viewport is in its parent's.
#[derive(Serialize, Deserialize)]
struct Placed {
    index: usize,
    /// As CSS's `matrix()`.
    matrix: [f64; 6],
    /// The part of it that shows, in its own pixels.
    view: Value,
}

pub(crate) async fn tree(tab: &Tab, call: &Call, options: &PageTreeOptions) -> Result<Tree<Element>> {
    tab.on_main_frame(call, |frame| read(call.clone(), frame, options.clone(), Value::Null)).await
}

fn read(call: Call, frame: Frame, options: PageTreeOptions, view: Value) -> BoxFuture<'static, Result<Tree<Element>>> {
    async move {
        let ids_of = |keys: &[String]| keys.iter().filter_map(|key| frame.id_in_key(key)).collect::<Vec<_>>();
        let filter = options.filter.as_ref().map(|it| Filter { clues: it.clues.clone(), ids: ids_of(&it.keys) });
        let extent = Extent { reach: options.reach, filter };
        let roots = frame.open_closed_roots(&call, options.thorough.then_some(options.reach), Some(&extent));
        let ((), listeners) = try_join(roots, frame.click_listeners(&call)).await?;
        frame.learn_backend_ids(&call, &listeners, &extent).await?;
        let arguments = json!([{
            "extent": extent,
            "listeners": listeners,
            "view": view,
            "maxNodes": options.max_nodes,
            "maxValueChars": options.max_value_chars,
            "maxOptions": Details::MAX_OPTIONS,
            "wanted": ids_of(&options.wanted),
        }]);
        let own: Read =
            serde_json::from_str(&frame.run::<String>(&call, "tree", arguments).await?).map_err(Error::internal)?;
        let inner = own.frames.iter().map(|placed| {
            let (id, ..) = own.nodes[placed.index];
            frame.read_child(&call, id, |call, child| read(call, child, options.clone(), placed.view.clone()))
        });
        let mut inner = own.frames.iter().zip(try_join_all(inner).await?).peekable();

        let mut tree = Tree { nodes: Vec::with_capacity(own.nodes.len()), unread: own.unread, ..Tree::default() };
        if own.is_cut {
            let reason = format!("The page has more than {} nodes, or nests too deeply.", options.max_nodes);
            tree.add_gap(GapKind::Nodes.because(reason));
        }
        for (index, listed) in own.nodes.into_iter().enumerate() {
            let (id, depth, role, name, value, states, bounds, presence, is_behind_modal, details) = listed;
            let element = Element::new(frame.clone(), id, "");
            let mut details = details.unwrap_or_default();
            details.href = details.href.map(|href| model::address::without_password(&href));
            let key = element.key();
            let node = Node { key, depth, role, name, value, states, bounds, presence, is_behind_modal, details };
            tree.nodes.push((node, element));
            match inner.next_if(|(placed, _)| placed.index == index) {
                Some((placed, Some(inside))) => {
                    tree.graft(placed.carry_out(inside, presence, is_behind_modal), depth + 1)
                }
                Some((_, None)) => tree.add_gap(GapKind::Nodes.because(SILENT_FRAME)),
                None => {}
            }
        }
        Ok(tree)
    }
    .boxed()
}

impl Placed {
    fn carry_out(&self, mut tree: Tree<Element>, presence: Presence, is_behind_modal: bool) -> Tree<Element> {
        let [a, b, c, d, e, f] = self.matrix;
        for (node, _) in &mut tree.nodes {
            let width = f64::from(node.bounds.width);
            let height = f64::from(node.bounds.height);
            let x = f64::from(node.bounds.x) + width / 2.0;
            let y = f64::from(node.bounds.y) + height / 2.0;
            let across = a.abs() * width + c.abs() * height;
            let down = b.abs() * width + d.abs() * height;
            let [x, y, width, height] =
                [a * x + c * y + e - across / 2.0, b * x + d * y + f - down / 2.0, across, down]
                    .map(|it| it.round() as i32);
            node.bounds = Rect::new(x, y, width, height);
            node.presence = node.presence.min(presence);
            node.is_behind_modal |= is_behind_modal;
        }
        tree
    }
}

impl Frame {
    /// The id in an element's key, if that element is in this document.
    fn id_in_key(&self, key: &str) -> Option<u64> {
        key.strip_prefix(&self.world.unique_id)?.strip_prefix('/')?.parse().ok()
    }

    /// DevTools' ids of the elements that listen for clicks.
    pub async fn click_listeners(&self, call: &Call) -> Result<Vec<i64>> {
        let listeners = listeners_of_document(self, call).await?;
        Ok(listeners.iter().map(|listener| listener.node).collect())
    }

    /// Teaches the scripts DevTools' ids of the elements, so that they can recognise the `listeners` among them.
    pub async fn learn_backend_ids(&self, call: &Call, listeners: &[i64], extent: &Extent) -> Result<()> {
        if listeners.is_empty() {
            return Ok(());
        }
        let elements = self.describe_each(call, "withoutBackendIds", json!([extent])).await?;
        let ids: Vec<_> = elements.iter().map(|element| &element["value"]["backendNodeId"]).collect();
        if ids.is_empty() { Ok(()) } else { self.run(call, "takeBackendIds", json!([ids])).await }
    }
}
