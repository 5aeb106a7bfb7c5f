//! Pixels as something to act on.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use model::driver::{Authorized, Element};
use model::{Call, Caret, Code, Error, Field, Need, Obstacle, Point, Rect, Result};
use scene::{Imprint, Likeness};

use super::Seen;
use crate::surface::AnySurface;

const FRAME: Duration = Duration::from_millis(16);

#[derive(Clone)]
pub(crate) struct Patch {
    pub surface: AnySurface,
    pub seen: Seen,
    pub description: String,
}

impl Patch {
    fn has_no_value(&self) -> Error {
        Code::NotActionable
            .error(format!("{self} was found in pixels, so it has no value to set or read back."))
            .remedy("Use click, key and type, then read_scene.")
    }
}

#[async_trait]
impl Element for Patch {
    fn key(&self) -> String {
        self.seen.node.key.clone()
    }

    fn described_as(&self, description: String) -> Arc<dyn Element> {
        Arc::new(Self { description, ..self.clone() })
    }

    /// OCR takes time, in which the screen may have moved on.
    async fn inspect(&self, call: &Call, need: Need) -> Result<Result<Point, Obstacle>> {
        let layer = &self.seen.layer;
        let centre = self.seen.node.bounds.centre();
        if !need.pointer && !need.enabled {
            return Ok(Ok(centre));
        }
        if let (AnySurface::Desktop(screen), Some(window)) = (&self.surface, &layer.window) {
            let stack = screen.stack(call).await?;
            let cover = match (stack.dialog_in_the_way(window.xid), stack.covering(window.xid, Rect::around(centre, 1)))
            {
                (Some(dialog), None) if !dialog.is_modal => Some(format!(
                    "the {dialog}, which may be modal (if it is not, aim at {centre} with frame: \"screen\")"
                )),
                (dialog, over) => dialog.or(over).map(|cover| format!("the {cover}")),
            };
            if cover.is_some() {
                return Ok(Err(Obstacle::Covered(cover)));
            }
        }
        let Some(&patch) = self.seen.patches.first() else { return Ok(Ok(centre)) };
        let likeness = Imprint::of(&layer.cut(patch)).compare(&Imprint::of(&self.surface.pixels(call, patch).await?));
        Ok(if likeness == Likeness::Different { Err(Obstacle::Moving) } else { Ok(centre) })
    }

    async fn scroll_into_view(&self, _: &Authorized, _: usize, _: bool) -> Result<()> {
        Ok(())
    }

    async fn let_it_move(&self, call: &Call) -> Result<()> {
        call.pause(FRAME).await
    }

    async fn focus(&self, _: &Authorized, _: Caret) -> Result<bool> {
        Ok(false)
    }

    async fn field(&self, _: &Call) -> Result<Field> {
        Ok(Field::default())
    }

    async fn set_text(&self, _: &Authorized, _: &str) -> Result<()> {
        Err(self.has_no_value())
    }

    async fn set_value(&self, _: &Authorized, _: &str) -> Result<bool> {
        Err(self.has_no_value())
    }

    async fn choose(&self, _: &Authorized, _: &[usize]) -> Result<()> {
        Err(self.has_no_value())
    }
}

impl fmt::Display for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}
