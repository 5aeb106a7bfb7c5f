//! The page's tree, with each frame's own under its `iframe`.

use chromiumoxide_cdp::cdp::browser_protocol::dom::{BackendNodeId, DescribeNodeParams, ResolveNodeParams};
use chromiumoxide_cdp::cdp::browser_protocol::dom_debugger::GetEventListenersParams;
use chromiumoxide_cdp::cdp::js_protocol::runtime::{self, EvaluateParams};
use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};
use model::driver::PageTreeOptions;
use model::{Call, Error, GapKind, Node, Presence, Rect, Result, State, Tree};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::events::text;
use crate::script::{Frame, SILENT_FRAME};
use crate::{Element, Tab};

const CLICK_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];

/// The id, depth, role, name, value, states, bounds and presence.
type Listed = (u64, usize, String, String, Option<String>, Vec<State>, Rect, Presence);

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
    left: f64,
    top: f64,
    scale: f64,
    /// The part of it that shows, in its own pixels.
    view: Value,
}

pub(crate) async fn tree(tab: &Tab, call: &Call, options: &PageTreeOptions) -> Result<Tree<Element>> {
    tab.on_main_frame(call, |frame| read(call.clone(), frame, options.clone(), Value::Null)).await
}

fn read(call: Call, frame: Frame, options: PageTreeOptions, view: Value) -> BoxFuture<'static, Result<Tree<Element>>> {
    async move {
        frame.open_closed_roots(&call, options.thorough.then_some(options.reach)).await?;
        let wanted: Vec<u64> = options.wanted.iter().filter_map(|key| frame.id_in_key(key)).collect();
        let arguments = json!([{
            "reach": options.reach,
            "listeners": frame.click_listeners(&call).await?,
            "view": view,
            "maxNodes": options.max_nodes,
            "maxValueChars": options.max_value_chars,
            "wanted": wanted,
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
        for (index, (id, depth, role, name, value, states, bounds, presence)) in own.nodes.into_iter().enumerate() {
            let element = Element { frame: frame.clone(), id, description: String::new() };
            tree.nodes.push((Node { key: element.key(), depth, role, name, value, states, bounds, presence }, element));
            match inner.next_if(|(placed, _)| placed.index == index) {
                Some((placed, Some(inside))) => tree.graft(placed.carry_out(inside, presence), depth + 1),
                Some((_, None)) => tree.add_gap(GapKind::Nodes.because(SILENT_FRAME)),
                None => {}
            }
        }
        Ok(tree)
    }
    .boxed()
}

impl Placed {
    fn carry_out(&self, mut tree: Tree<Element>, presence: Presence) -> Tree<Element> {
        let scaled = |length: i32| (f64::from(length) * self.scale).round() as i32;
        for (node, _) in &mut tree.nodes {
            let Rect { x, y, width, height } = node.bounds;
            node.bounds =
                Rect::new(scaled(x), scaled(y), scaled(width), scaled(height)).moved(self.left as i32, self.top as i32);
            node.presence = node.presence.min(presence);
        }
        tree
    }
}

impl Frame {
    /// The id in an element's key, if that element is in this document.
    fn id_in_key(&self, key: &str) -> Option<u64> {
        key.strip_prefix(&self.world.unique_id)?.strip_prefix('/')?.parse().ok()
    }

    /// DevTools' ids of the elements that listen for clicks, which the scripts are taught to recognise.
    async fn click_listeners(&self, call: &Call) -> Result<Vec<i64>> {
        let own =
            EvaluateParams { unique_context_id: Some(self.world.unique_id.clone()), ..EvaluateParams::new("document") };
        let own = runtime::RemoteObjectId::new(text(&self.ask(call, own).await?["result"]["objectId"]));
        let described = self.ask(call, DescribeNodeParams::builder().object_id(own.clone()).depth(0).build()).await;
        self.release(own);
        // It has to be the page's own handle: asked through an isolated world's, Chromium's renderer crashes.
        let node = BackendNodeId::new(described?["node"]["backendNodeId"].as_i64().unwrap_or_default());
        let resolved = self.ask(call, ResolveNodeParams::builder().backend_node_id(node).build()).await?;
        let document = runtime::RemoteObjectId::new(text(&resolved["object"]["objectId"]));
        let listed = self
            .ask(call, GetEventListenersParams { object_id: document.clone(), depth: Some(-1), pierce: Some(true) })
            .await;
        self.release(document);
        let listed = listed?;
        let clicks = listed["listeners"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|listener| CLICK_EVENTS.contains(&text(&listener["type"])));
        let listening: Vec<i64> = clicks.filter_map(|listener| listener["backendNodeId"].as_i64()).collect();
        if !listening.is_empty() {
            let elements = self.describe_each(call, "withoutBackendIds", json!([])).await?;
            if !elements.is_empty() {
                let ids: Vec<_> = elements.iter().map(|element| &element["value"]["backendNodeId"]).collect();
                self.run::<()>(call, "takeBackendIds", json!([ids])).await?;
            }
        }
        Ok(listening)
    }
}
