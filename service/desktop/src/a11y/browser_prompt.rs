//! Chromium's own prompts, which it draws inside its window. Each is a child of that window's node.

use std::sync::Arc;

use atspi::Role;
use model::driver::{Element, WindowTreeOptions};
use model::{Call, Node, Reach, Result, Window};

use super::walk::{Place, Walk};
use crate::Desktop;

const MAX_NODES: usize = 400;
const MAX_TEXT_CHARS: usize = 1000;

impl Desktop {
    /// The nodes of the prompt in a window of Chromium's, or none. Unless one `is_suspected`, the window's name has to
    /// hint at it, as it does for a permission.
    pub async fn browser_prompt(
        self: &Arc<Self>,
        call: &Call,
        window: &Window,
        is_suspected: bool,
    ) -> Result<Vec<(Node, Arc<dyn Element>)>> {
        let levels = self.accessibles.top_levels(call, window, is_suspected).await?;
        let Some(level) = levels.into_iter().max_by_key(|level| level.likeness(window)) else { return Ok(Vec::new()) };
        if !is_suspected {
            let has_bubble = level.name != window.title
                && level.object.property::<i32>(call, "Accessible.ChildCount").await?.is_some_and(|count| count > 1);
            return if has_bubble { Box::pin(self.browser_prompt(call, window, true)).await } else { Ok(Vec::new()) };
        }
        for child in level.object.children(call).await? {
            if !child.role(call).await?.is(&[Role::Dialog, Role::Alert]) {
                continue;
            }
            let screen = self.screen(call).await?;
            let stack = screen.stack(call).await?;
            let options = WindowTreeOptions {
                reach: Reach::InView,
                max_nodes: MAX_NODES,
                max_value_chars: MAX_TEXT_CHARS,
                menu_path: None,
                filter: None,
            };
            let walk = Walk::new(call.clone(), self.accessibles.clone(), screen, &stack, options);
            let place = Place { nesting: 1, ..Place::at_top(window, stack.size.into(), true) };
            let tree = walk.visit(child, place).await?;
            if !tree.nodes.is_empty() {
                return Ok(tree.map(|native| Arc::new(native) as Arc<dyn Element>).nodes);
            }
        }
        Ok(Vec::new())
    }
}
