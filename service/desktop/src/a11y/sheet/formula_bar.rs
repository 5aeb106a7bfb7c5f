//! The Name Box, which has no name, and the formula line, which LibreOffice says is gone.

use atspi::Role;
use model::{Node, Presence, Result, Tree};

use crate::a11y::native::Native;
use crate::a11y::object::Object;
use crate::a11y::roles::Kind;
use crate::a11y::walk::{Place, Walk, node};

const LINE: Kind = Kind::Known(Role::Editbar);

impl Walk {
    /// For a `defunct` object, which is nothing unless it is the formula line. The box around that stands in for it.
    pub async fn formula_line(&self, defunct: Object, place: Place) -> Result<Tree<Native>> {
        let call = &self.call;
        let Some(around) = place.above.clone().filter(|_| defunct.app.is_libreoffice() && place.parent == "toolbar")
        else {
            return Ok(Tree::default());
        };
        let (name, text, bounds) =
            futures::try_join!(defunct.name(call), defunct.whole_text(call), around.bounds(call))?;
        if name.is_empty() || bounds.is_none() || place.presence != Presence::InView {
            return Ok(Tree::default());
        }
        let node = Node { name, value: Some(text), ..node(defunct.key(), "textbox", bounds, Presence::InView) };
        Ok(Tree { nodes: vec![(node, self.handle(around, LINE, "textbox", &place))], ..Tree::default() })
    }
}

pub(in crate::a11y) fn name_the_name_box(toolbar: &mut Tree<Native>) {
    if toolbar.nodes.iter().any(|(_, native)| native.kind == LINE && native.object.app.is_libreoffice())
        && let Some((node, _)) = toolbar.nodes.iter_mut().find(|(node, _)| node.role == "combobox")
        && node.name.is_empty()
    {
        node.name = "Name Box".into();
    }
}
