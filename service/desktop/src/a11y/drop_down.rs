//! LibreOffice's drop-downs. Each is a box with an entry, a combo box that never shows, and a button.

use std::sync::Arc;

use atspi::{Role, State};
use model::{Call, Details, Node, Presence, Result, Tree};

use super::native::Native;
use super::object::{Object, States};
use super::roles::{self, Kind};
use super::walk::{Place, Walk, node};

pub(super) struct DropDown {
    /// It shows only if any text may be typed.
    entry: Object,
    /// It has the label.
    hidden: Object,
}

impl DropDown {
    pub async fn in_box(call: &Call, object: &Object) -> Result<Option<Self>> {
        if !object.app.is_libreoffice() || object.property::<i32>(call, "Accessible.ChildCount").await? != Some(3) {
            return Ok(None);
        }
        let Ok([entry, hidden, _button]) = <[Object; 3]>::try_from(object.children(call).await?) else {
            return Ok(None);
        };
        let is_hidden_combo = hidden.role(call).await?.is(&[Role::ComboBox])
            && hidden.states(call).await?.is_some_and(|states| !states.has(State::Visible));
        Ok(is_hidden_combo.then_some(Self { entry, hidden }))
    }
}

impl Walk {
    /// As one combo box, which has to be showing.
    pub(super) async fn read_drop_down(
        self: &Arc<Self>,
        object: Object,
        parts: DropDown,
        states: States,
        place: Place,
    ) -> Result<Tree<Native>> {
        let (kind, role) = (Kind::Known(Role::ComboBox), "combobox");
        let ((label, is_tooltip), bounds) =
            futures::try_join!(parts.hidden.name_from_elsewhere(&self.call, role), object.bounds(&self.call))?;
        let mut inside = self.visit(parts.entry, Place { nesting: place.nesting + 1, ..place.clone() }).await?;
        inside.nodes.retain(|(node, _)| node.presence == Presence::InView);
        let (name, hint) = match inside.nodes.first().filter(|(entry, _)| !entry.name.is_empty()) {
            Some((entry, _)) if entry.details.hint.is_none() || label.is_empty() => {
                (entry.name.clone(), entry.details.hint.clone())
            }
            _ => (label.clone(), is_tooltip.then_some(label)),
        };
        let is_in_view = bounds.zip(place.clip).is_some_and(|(bounds, clip)| clip.overlaps(bounds));
        let presence = place.presence.min(if is_in_view { Presence::InView } else { Presence::OutOfView });
        let node = Node {
            name,
            value: inside.nodes.first().and_then(|(entry, _)| entry.value.clone()),
            details: Details { hint, ..Details::default() },
            states: roles::states(kind, role, states),
            ..node(object.key(), role, bounds, presence)
        };
        let mut tree = Tree { nodes: vec![(node, self.handle(object, kind, role, &place))], ..Tree::default() };
        tree.graft(inside, 1);
        Ok(tree)
    }
}
