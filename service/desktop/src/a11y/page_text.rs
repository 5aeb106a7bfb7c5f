//! Firefox's text. It has no object of its own: a box has its words, with a mark in the place of each child.

use std::sync::Arc;

use futures::future::try_join_all;
use model::{Node, Presence, Reach, Result, Tree};

use super::native::Native;
use super::object::Object;
use super::roles::Kind;
use super::walk::{Place, Walk, node};
use super::words::{EMBEDDED, PADDING};

impl Walk {
    /// The children of a box, with a node for each stretch of words between them.
    pub async fn visit_with_words(
        self: &Arc<Self>,
        object: &Object,
        children: Vec<Object>,
        place: &Place,
    ) -> Result<Tree<Native>> {
        let text = object.text(&self.call, self.options.max_value_chars, false).await?.unwrap_or_default();
        let mut stretches = Vec::new();
        let mut start = 0;
        for words in text.split(EMBEDDED) {
            stretches.push((start, words));
            start += words.chars().count() as i32 + 1;
        }
        let words =
            stretches.iter().enumerate().map(|(index, (start, words))| self.words(object, index, *start, words, place));
        let children = children.into_iter().map(|child| self.visit(child, place.clone()));
        let (words, children) = futures::try_join!(try_join_all(words), try_join_all(children))?;
        let mut tree = Tree::default();
        let mut children = children.into_iter();
        for stretch in words {
            tree.graft(stretch, 0);
            tree.graft(children.next().unwrap_or_default(), 0);
        }
        children.for_each(|child| tree.graft(child, 0));
        Ok(tree)
    }

    async fn words(
        &self,
        object: &Object,
        index: usize,
        start: i32,
        words: &str,
        place: &Place,
    ) -> Result<Tree<Native>> {
        if words.trim().is_empty() {
            return Ok(Tree::default());
        }
        let bounds = object.bounds_of_range(&self.call, start, start + words.chars().count() as i32).await?;
        // Firefox starts to measure its text only when it is first asked.
        let bounds = match bounds.filter(|bounds| bounds.width > 0) {
            None => object.bounds(&self.call).await?,
            measured => measured,
        };
        let is_in_view = bounds.zip(place.clip).is_some_and(|(bounds, clip)| clip.overlaps(bounds));
        let presence = place.presence.min(if is_in_view { Presence::InView } else { Presence::OutOfView });
        if presence < Presence::InView && self.options.reach == Reach::InView {
            return Ok(Tree { unread: 1, ..Tree::default() });
        }
        let node = Node {
            name: words.replace(PADDING, ""),
            ..node(format!("{}/{index}", object.key()), "text", bounds, presence)
        };
        let native = self.handle(object.clone(), Kind::Known(atspi::Role::Static), "text", place);
        Ok(Tree { nodes: vec![(node, Native { words: Some(words.into()), ..native })], ..Tree::default() })
    }
}
