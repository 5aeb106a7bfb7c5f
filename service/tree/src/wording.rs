//! How well a row has the name and the text that are wanted.

use model::text::{comparable, fold, squeeze};
use model::{Node, Presence, State, role};
use protocol::args::Locator;

use crate::{Row, descendants};

/// Better ones are greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    Hint,
    Part,
    Whole,
}

/// A label without the star that marks its field as required.
pub(crate) fn without_required_mark(name: &str) -> &str {
    let bare = name.trim_matches([' ', '*', '＊', '∗']);
    if bare.is_empty() { name } else { bare }
}

/// A name without the arrows and triangles around it, which style sheets add to menus and links.
fn without_ornaments(name: &str) -> &str {
    name.trim_matches(|letter| matches!(letter, ' ' | '‹' | '›' | '«' | '»' | '←'..='⇿' | '■'..='◿'))
}

fn names_of(node: &Node) -> impl Iterator<Item = &str> {
    [Some(node.name.as_str()), node.details.marked.as_deref()].into_iter().flatten()
}

fn texts_of(node: &Node) -> impl Iterator<Item = &str> {
    names_of(node).chain(node.value.as_deref().filter(|_| !node.states.contains(&State::Password)))
}

/// The words of a locator, ready to be compared with many rows.
pub(crate) struct Wording<'a> {
    wanted: &'a Locator,
    name: Option<String>,
    /// Folded, and comparable.
    text: Option<(String, String)>,
}

impl<'a> Wording<'a> {
    pub fn of(wanted: &'a Locator) -> Self {
        let text = wanted.text.as_deref().map(|text| (fold(text), comparable(text)));
        Self { wanted, name: wanted.name.as_deref().map(comparable), text }
    }

    /// `None` if the row at `index` lacks the name or the text.
    pub fn fit(&self, rows: &[Row], index: usize) -> Option<Fit> {
        let node = &rows[index].node;
        let by_name = self.name.as_ref().map_or(Some(Fit::Whole), |name| Self::fit_of_name(node, name))?;
        // A recorded step counted its matches by their own texts, and a part like a whole.
        if self.wanted.as_recorded == Some(true) {
            let has_text = self.text.is_none() || self.fit_of_text(node) >= Some(Fit::Part);
            return has_text.then_some(Fit::Whole);
        }
        let by_text = if self.text.is_none() {
            Fit::Whole
        } else {
            self.fit_of_text(node).max(self.fit_of_contents(rows, index))?
        };
        Some(by_name.min(by_text))
    }

    fn fit_of_name(node: &Node, wanted: &str) -> Option<Fit> {
        let unstarred = |name: &str| comparable(without_required_mark(name));
        if names_of(node).any(|own| comparable(own) == wanted)
            || (role::is_field(&node.role) && unstarred(&comparable(&node.name)) == unstarred(wanted))
        {
            return Some(Fit::Whole);
        }
        let bare = without_ornaments(&node.name);
        (bare.len() < node.name.len() && !wanted.is_empty() && comparable(bare) == wanted).then_some(Fit::Part)
    }

    fn fit_of_text(&self, node: &Node) -> Option<Fit> {
        let (folded, whole) = self.text.as_ref()?;
        let holding = texts_of(node).filter(|own| fold(own).contains(folded));
        let by_hint = || node.details.hint.as_ref().filter(|hint| fold(hint).contains(folded)).map(|_| Fit::Hint);
        holding.map(|own| if comparable(own) == *whole { Fit::Whole } else { Fit::Part }).max().or_else(by_hint)
    }

    /// With a role, the text may be anywhere inside, and may run from one cell into the next.
    fn fit_of_contents(&self, rows: &[Row], index: usize) -> Option<Fit> {
        let ((folded, _), _) = self.text.as_ref().zip(self.wanted.role.as_ref())?;
        let inside = || Self::shown_inside(rows, index);
        let across = || {
            let texts: Vec<_> = inside().map(|node| node.value.as_deref().unwrap_or(&node.name)).collect();
            fold(&texts.join(" ")).contains(folded).then_some(Fit::Part)
        };
        inside().filter_map(|node| self.fit_of_text(node)).max().or_else(across)
    }

    fn shown_inside(rows: &[Row], index: usize) -> impl Iterator<Item = &Node> {
        let is_hidden = rows[index].node.presence == Presence::Hidden;
        let inside = rows[descendants(rows, index)].iter().map(|row| &row.node);
        inside.filter(move |node| is_hidden || node.presence != Presence::Hidden)
    }

    /// Whether the row at `index` has the words in the case in which they were given.
    pub fn has_its_case(&self, rows: &[Row], index: usize) -> bool {
        let Some(words) = self.wanted.name.as_deref().or(self.wanted.text.as_deref()).map(squeeze) else {
            return false;
        };
        let inside = Self::shown_inside(rows, index).filter(|_| self.name.is_none());
        [&rows[index].node].into_iter().chain(inside).flat_map(texts_of).any(|own| own.contains(&words))
    }
}
