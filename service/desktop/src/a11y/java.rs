//! What Java's bridge to AT-SPI gets wrong.

use atspi::Role;
use model::{Call, Gap, GapKind, Point, Result};

use super::object::Object;
use super::roles::Kind;

impl Object {
    /// The bridge has a layered pane around all that is in a window, and no roles for a menu's toggles.
    pub async fn role_in_java(&self, call: &Call, kind: Kind, parent: &Self) -> Result<Kind> {
        let (meant, parents) = match kind {
            Kind::Known(Role::LayeredPane) => (Role::Panel, &[Role::RootPane][..]),
            Kind::Known(Role::CheckBox) => (Role::CheckMenuItem, &[Role::Menu, Role::PopupMenu][..]),
            Kind::Known(Role::RadioButton) => (Role::RadioMenuItem, &[Role::Menu, Role::PopupMenu][..]),
            _ => return Ok(kind),
        };
        Ok(if parent.role(call).await?.is(parents) { Kind::Known(meant) } else { kind })
    }

    /// Items' positions count from the item that has opened their menu. In truth they fill the `popup` that they are in.
    pub async fn aligned_in_java_menu(self, call: &Call, popup: &Self) -> Result<Self> {
        let items = popup.children(call).await?;
        let (Some(first), Some(last)) = (items.first(), items.last()) else { return Ok(self) };
        Ok(match futures::try_join!(popup.bounds(call), first.bounds(call), last.bounds(call))? {
            (Some(popup), Some(first), Some(last)) => {
                let middle = Point::new(first.centre().x, first.y.midpoint(last.bottom()));
                self.shifted(popup.centre().x - middle.x, popup.centre().y - middle.y)
            }
            _ => self,
        })
    }
}

/// A table's cells are the few widgets that draw them, made anew at each call, which soon stalls the application. A
/// tree's rows have no places.
pub(super) fn gap_in_place_of_rows(role: &str) -> Option<Gap> {
    let reason = "Java does not offer the rows of a table or tree. Use read_scene, or element: {text, ocr: true}.";
    ["table", "tree"].contains(&role).then(|| GapKind::Window.because(reason))
}
