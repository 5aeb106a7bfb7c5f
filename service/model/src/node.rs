//! The one node model, which AT-SPI and pages are both read into.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Gap, Presence, Rect};

/// What stands for a password, whatever its length.
pub const MASK: &str = "••••••••";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Focused,
    Checked,
    Mixed,
    Pressed,
    Selected,
    Expanded,
    Collapsed,
    Disabled,
    Readonly,
    Required,
    Invalid,
    Modal,
    Password,
    /// Its name is a text next to it, which the application does not give as its label.
    Guessed,
    /// Scrolled away.
    Offscreen,
    Hidden,
}

impl State {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// The same in every read of this element, and never another element's.
    pub key: String,
    pub depth: usize,
    /// ARIA's word, `text` for static text, or empty for mere layout.
    pub role: String,
    pub name: String,
    pub value: Option<String>,
    pub states: Vec<State>,
    /// In unscaled pixels of the screen or viewport.
    pub bounds: Rect,
    pub presence: Presence,
    /// Whether a modal dialog, or its backdrop, lies over it.
    pub is_behind_modal: bool,
    pub details: Details,
}

/// What a person can tell of an element besides its role, name, value and states.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    /// What a control without a name seems to be, going by its icon, id, tooltip or colour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// What a field takes, if that is not one line of any text: `date`, `email`, `multiline` and so on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// A slider's least and greatest value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    /// The options of a closed list that has few.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options: Option<Vec<String>>,
    /// Its name with `~~struck~~`, `^{raised}` and `_{lowered}` text marked, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marked: Option<String>,
    /// The part of its text that is selected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<String>,
    /// A link's address. Only `find` gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub href: Option<String>,
    /// What tells it from equal matches, such as `beside text "Bob"`. Only `find` and `ambiguous` give it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
}

impl Details {
    /// Each that quotes the application.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let Self { hint, kind: _, range: _, options, marked, selection, href, context } = self;
        [hint, marked, selection, href, context].into_iter().flatten().chain(options.iter_mut().flatten())
    }

    /// A longer list's options are left out.
    pub const MAX_OPTIONS: usize = 8;
}

/// What a search looks for, so that a driver need not read all of a long list.
///
/// A driver may leave out a row that is out of view if it holds none of the `clues` and none of the `keys`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct RowFilter {
    pub clues: Vec<Clue>,
    /// Keys of nodes.
    pub keys: Vec<String>,
}

/// A row holds it if it has all that is given.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Clue {
    /// The row, or something in it, has one of these roles. Empty if any will do.
    pub roles: Vec<String>,
    /// Each occurs in one of the row's names, values or hints. They are in lower case, and only letters and digits.
    pub words: Vec<String>,
    /// Whether the words are a search's `text`, and not its `name`.
    #[serde(skip)]
    pub is_text: bool,
}

impl Clue {
    /// The runs of letters and digits in `text`.
    pub fn words_in(text: &str) -> Vec<&str> {
        text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
    }
}

/// How much of a tree to read. Each includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Reach {
    InView,
    /// Also what is scrolled away.
    Rendered,
    /// Also what is hidden, such as closed menus.
    Everything,
}

/// A tree as the application has it, parents first, with a way to act on each node.
pub struct Tree<Handle> {
    pub nodes: Vec<(Node, Handle)>,
    /// How many nodes were passed over because they are beyond the reach.
    pub unread: usize,
    /// What it lacks that is within the reach. No two are of one kind.
    pub gaps: Vec<Gap>,
    /// Whether the application is known to be still building it.
    pub is_coming: bool,
}

impl<Handle> Default for Tree<Handle> {
    fn default() -> Self {
        Self { nodes: Vec::new(), unread: 0, gaps: Vec::new(), is_coming: false }
    }
}

impl<Handle> Tree<Handle> {
    /// Puts `other` under the node that is `depth - 1` deep and last so far.
    pub fn graft(&mut self, other: Self, depth: usize) {
        self.nodes
            .extend(other.nodes.into_iter().map(|(node, handle)| (Node { depth: node.depth + depth, ..node }, handle)));
        self.unread += other.unread;
        other.gaps.into_iter().for_each(|gap| self.add_gap(gap));
    }

    pub fn add_gap(&mut self, gap: Gap) {
        if self.gaps.iter().all(|known| known.kind != gap.kind) {
            self.gaps.push(gap);
        }
    }

    pub fn map<Other>(self, convert: impl Fn(Handle) -> Other) -> Tree<Other> {
        let nodes = self.nodes.into_iter().map(|(node, handle)| (node, convert(handle))).collect();
        Tree { nodes, unread: self.unread, gaps: self.gaps, is_coming: self.is_coming }
    }
}
