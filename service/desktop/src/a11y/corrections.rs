//! Where toolkits report a wrong place, role or state.

use atspi::{RelationType, Role};
use model::{Call, Node, Point, Rect, Result, State, Tree};

use super::native::Native;
use super::object::{Object, States};
use super::walk::Place;

const POPOVER_MARGIN: i32 = 16;
/// An expander and its padding, in GTK 3's usual themes.
const EXPANDER_WIDTH: i32 = 20;

impl Object {
    /// LibreOffice denies that a sheet's frozen rows are showing.
    pub async fn is_frozen_pane(&self, call: &Call, states: States) -> Result<bool> {
        Ok(self.app.is_libreoffice()
            && states.has(atspi::State::Editable)
            && self.role(call).await?.is(&[Role::DocumentSpreadsheet, Role::Table])
            && self.bounds(call).await?.is_some())
    }

    /// GTK 3 denies that a viewport is showing once it is scrolled by more than its own size.
    pub async fn is_scrolled_viewport(&self, call: &Call, states: States, place: &Place) -> Result<bool> {
        let scroller = place.around.scroller.as_ref().map(|(scroller, _)| &scroller.path);
        let is_in_scroller = place.above.as_ref().is_some_and(|parent| Some(&parent.path) == scroller);
        let is_row = place.fraction.is_some();
        Ok(is_in_scroller
            && !is_row
            && states.has(atspi::State::Visible)
            && self.role(call).await?.is(&[Role::Viewport]))
    }

    /// Whether it is a GTK socket. Its only child then has no states at all, or counts a child that it does not list.
    pub async fn embeds_a_window(&self, call: &Call) -> Result<bool> {
        let [only] = &self.children(call).await?[..] else { return Ok(false) };
        let (kind, states, count, listed) =
            futures::try_join!(only.role(call), only.states(call), only.child_count(call), only.children(call))?;
        Ok(kind.is(&[Role::Filler]) && listed.is_empty() && (count > 0 || states.is_some_and(States::is_empty)))
    }

    /// LibreOffice's positions leave out its menu bar until the pointer has moved over it. The GTK widget that it fills
    /// knows better.
    pub async fn aligned_with(self, call: &Call, parent: &Self) -> Result<Self> {
        Ok(match futures::try_join!(self.bounds(call), parent.bounds(call))? {
            (Some(own), Some(real)) if own.size() == real.size() => self.shifted(real.x - own.x, real.y - own.y),
            _ => self,
        })
    }

    /// GTK 3 takes an expander's width off the left of a tree's cell, whose area is already without one. It does so in the
    /// column whose cells name their parents.
    pub async fn with_its_whole_cell(self, call: &Call) -> Result<Self> {
        let is_cut = !self.relatives(call, RelationType::NodeChildOf).await?.is_empty();
        Ok(if is_cut { self.extended(EXPANDER_WIDTH) } else { self })
    }

    /// Early GTK 4 places a popover's contents as if it lay on its parent. The X window of that size knows better.
    pub async fn aligned_with_popup(self, call: &Call, popups: &[Rect]) -> Result<Self> {
        let own = if popups.is_empty() { None } else { self.bounds(call).await? };
        let Some(own) = own.filter(|own| !popups.iter().any(|popup| popup.encloses(*own))) else { return Ok(self) };
        let fits = |popup: &&Rect| {
            [popup.width - own.width, popup.height - own.height]
                .iter()
                .all(|spare| (0..=POPOVER_MARGIN).contains(spare))
        };
        let likeliest = popups.iter().filter(fits).min_by_key(|popup| popup.size().area());
        Ok(likeliest.map_or(self.clone(), |popup| {
            self.shifted(popup.centre().x - own.centre().x, popup.centre().y - own.centre().y)
        }))
    }
}

/// Early GTK 4 doesn't say that an item has a submenu. One of the bar has, and one whose label is followed by an arrow.
pub(super) fn gtk4_submenu_state(place: &Place, inside: &Tree<Native>) -> Option<State> {
    let parts = || inside.nodes.iter().filter(|(node, _)| node.depth == 0).map(|(_, native)| native.kind);
    if parts().any(|kind| kind.is(&[Role::Menu])) {
        return Some(State::Expanded);
    }
    let has_arrow = parts().next_back().is_some_and(|kind| kind.is(&[Role::Filler]));
    (place.parent == "menubar" || has_arrow).then_some(State::Collapsed)
}

/// GTK 4 slides a submenu in over its parent, whose items keep their places. The page that shows has the focus.
pub(super) fn drop_covered_menu_pages(stack: &mut Tree<Native>) {
    let pages: Vec<_> = stack.nodes.chunk_by(|_, (next, _)| next.depth > 0).collect();
    let has_focus = |page: &[(Node, Native)]| page.iter().any(|(node, _)| node.states.contains(&State::Focused));
    let are_pages = pages.iter().all(|page| page[0].0.role == "group" && page[0].0.bounds == pages[0][0].0.bounds);
    if are_pages && let [showing] = pages.into_iter().filter(|page| has_focus(page)).collect::<Vec<_>>()[..] {
        stack.nodes = showing.to_vec();
    }
}

/// Where to aim at an expander, whose bounds take in what it has opened.
pub(super) fn expander_arrow(role: &str, states: States, bounds: Option<Rect>) -> Option<Point> {
    let arrow = Point::new(EXPANDER_WIDTH / 2, EXPANDER_WIDTH / 2);
    let has_room = bounds.is_none_or(|bounds| Rect::from(bounds.size()).contains(arrow));
    (role == "button" && states.has(atspi::State::Expandable) && has_room).then_some(arrow)
}
