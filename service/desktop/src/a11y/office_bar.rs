//! LibreOffice's own scroll bars, which take no value, only steps of a line or a page.

use atspi::{Role, State};
use model::driver::Authorized;
use model::{Call, Rect, Result};

use super::object::Object;

pub(super) const MAX_STEPS: usize = 200;
/// The indexes of a bar's actions, backward and forward.
const BY_LINE: [i32; 2] = [0, 1];
const BY_PAGE: [i32; 2] = [2, 3];

pub(super) struct Bar {
    object: Object,
    pub is_vertical: bool,
    pub area: Rect,
    /// Its value when it was found.
    pub start: i64,
}

impl Bar {
    pub async fn all_in(call: &Call, pane: &Object) -> Result<Vec<Self>> {
        let mut bars = Vec::new();
        for object in pane.children(call).await? {
            // A frozen pane's bar has no length.
            if object.role(call).await?.is(&[Role::ScrollBar])
                && object.has(call, State::Showing).await?
                && let Some(area) = object.bounds(call).await?
            {
                let bar = Self { is_vertical: object.has(call, State::Vertical).await?, area, object, start: 0 };
                bars.push(Self { start: bar.value(call).await?, ..bar });
            }
        }
        Ok(bars)
    }

    /// The one that scrolls `view`, whose sibling it is.
    pub async fn vertical_beside(call: &Call, view: &Object) -> Result<Option<Self>> {
        let Some(pane) = view.parent(call).await? else { return Ok(None) };
        Ok(Self::all_in(call, &pane).await?.into_iter().find(|bar| bar.is_vertical))
    }

    /// A split view has a bar for each half.
    pub fn runs_along(&self, pane: Rect) -> bool {
        if self.is_vertical {
            (self.area.y..self.area.bottom()).contains(&pane.centre().y)
        } else {
            (self.area.x..self.area.right()).contains(&pane.centre().x)
        }
    }

    pub async fn value(&self, call: &Call) -> Result<i64> {
        Ok(self.object.property::<f64>(call, "Value.CurrentValue").await?.unwrap_or_default() as i64)
    }

    /// Returns its value afterwards.
    async fn step(&self, call: &Authorized, action: i32) -> Result<i64> {
        self.object.ask::<bool>(call, "Action.DoAction", &action).await?;
        self.value(call).await
    }

    pub async fn step_by_line(&self, call: &Authorized, is_forward: bool) -> Result<()> {
        self.step(call, BY_LINE[usize::from(is_forward)]).await.map(drop)
    }

    /// False at the end.
    pub async fn next_page(&self, call: &Authorized) -> Result<bool> {
        Ok(self.value(call).await? < self.step(call, BY_PAGE[1]).await?)
    }

    /// Goes by pages while a whole one fits, and then by lines. Returns whether it has come to `wanted`.
    pub async fn move_to(&self, call: &Authorized, wanted: i64) -> Result<bool> {
        let mut now = self.value(call).await?;
        for actions in [BY_PAGE, BY_LINE] {
            let direction = (wanted - now).signum();
            let mut step = 1;
            for _ in 0..MAX_STEPS {
                if (wanted - now) * direction < step {
                    break;
                }
                let before = now;
                now = self.step(call, actions[usize::from(direction > 0)]).await?;
                step = (now - before).abs();
                if step == 0 || (wanted - now).abs() > step * MAX_STEPS as i64 {
                    return Ok(false);
                }
            }
        }
        Ok(now == wanted)
    }
}
