//! The scroll bars of LibreOffice's views. Version 7.4 has its own, which take only steps of a line or a page. Version
//! 25.2 has GTK's, which take only a value.

use atspi::{Role, State};
use futures::future::try_join_all;
use model::driver::Authorized;
use model::{Call, Rect, Result};

use super::object::Object;

pub(super) const MAX_STEPS: usize = 200;
/// How far below its panel a bar of GTK's is.
const MAX_DEPTH: usize = 8;
/// Sideways, Calc adds up the jumps and moves by an eighth of their sum, which may begin at -8. So this many can do nothing.
const MAX_IDLE_JUMPS: usize = 16;

#[derive(Clone, Copy)]
enum Step {
    Line,
    Page,
}

pub(super) struct Bar {
    object: Object,
    takes_values: bool,
    /// GTK does not tell this: see `measure_page`.
    lines_in_page: i64,
    pub is_vertical: bool,
    pub area: Rect,
    /// Its value when it was found.
    pub start: i64,
}

/// The bar that shows in `panel`, and fills its `area`.
async fn gtk_bar_in(call: &Call, panel: Object, area: Rect) -> Result<Option<Object>> {
    let mut level = vec![panel];
    for _ in 0..MAX_DEPTH {
        let children = try_join_all(level.iter().map(|object| object.children(call))).await?.concat();
        level.clear();
        for child in children {
            let (kind, bounds) = futures::try_join!(child.role(call), child.bounds(call))?;
            if bounds.is_none_or(|bounds| bounds.size() != area.size()) {
                continue;
            } else if kind.is(&[Role::ScrollBar]) {
                return Ok(Some(child));
            } else if kind.is(&[Role::Panel, Role::Filler]) {
                level.push(child);
            }
        }
    }
    Ok(None)
}

impl Bar {
    pub async fn all_in(call: &Call, pane: &Object) -> Result<Vec<Self>> {
        let each = pane.children(call).await?.into_iter().map(|child| Self::of(call, child));
        Ok(try_join_all(each).await?.into_iter().flatten().collect())
    }

    async fn of(call: &Call, part: Object) -> Result<Option<Self>> {
        let kind = part.role(call).await?;
        if !kind.is(&[Role::ScrollBar, Role::Panel]) || !part.has(call, State::Showing).await? {
            return Ok(None);
        }
        // A frozen pane's bar has no length.
        let Some(area) = part.bounds(call).await? else { return Ok(None) };
        let takes_values = kind.is(&[Role::Panel]);
        let object = if takes_values { gtk_bar_in(call, part, area).await? } else { Some(part) };
        let Some(object) = object else { return Ok(None) };
        let bar = Self {
            is_vertical: object.has(call, State::Vertical).await?,
            area,
            object,
            takes_values,
            lines_in_page: 1,
            start: 0,
        };
        Ok(Some(Self { start: bar.value(call).await?, ..bar }))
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
        self.number(call, "Value.CurrentValue").await
    }

    async fn number(&self, call: &Call, property: &str) -> Result<i64> {
        Ok(self.object.property::<f64>(call, property).await?.unwrap_or_default() as i64)
    }

    /// Returns its value afterwards, which is no further than its end.
    async fn set(&self, call: &Authorized, value: i64) -> Result<i64> {
        self.object.set_number(call, value as f64).await.value()?;
        self.value(call).await
    }

    /// Returns its value afterwards.
    async fn step(&self, call: &Authorized, step: Step, is_forward: bool) -> Result<i64> {
        let (lines, first_action) = match step {
            Step::Line => (1, 0),
            Step::Page => (self.lines_in_page, 2),
        };
        if self.takes_values {
            let (now, line) = futures::try_join!(self.value(call), self.number(call, "Value.MinimumIncrement"))?;
            return self.set(call, now + line * if is_forward { lines } else { -lines }).await;
        }
        self.object.ask::<bool>(call, "Action.DoAction", &(first_action + i32::from(is_forward))).await?;
        self.value(call).await
    }

    pub async fn step_by_line(&self, call: &Authorized, is_forward: bool) -> Result<()> {
        self.step(call, Step::Line, is_forward).await.map(drop)
    }

    /// Makes a page three quarters of the view, by how far `landmark` moves with a line. That depends on the zoom.
    pub async fn measure_page(&mut self, call: &Authorized, landmark: &Object) -> Result<()> {
        if !self.takes_values {
            return Ok(());
        }
        let (value, before) = futures::try_join!(self.value(call), landmark.bounds(call))?;
        self.step_by_line(call, true).await?;
        let moved = before.zip(landmark.bounds(call).await?).map(|(before, after)| before.y - after.y);
        // It may have been rounded down.
        if let Some(line) = moved.filter(|pixels| *pixels > 0).map(|pixels| pixels + 1) {
            self.lines_in_page = i64::from(self.area.height * 3 / 4 / line).max(1);
        }
        self.set(call, value).await.map(drop)
    }

    /// False at the end.
    pub async fn next_page(&self, call: &Authorized) -> Result<bool> {
        Ok(self.value(call).await? < self.step(call, Step::Page, true).await?)
    }

    /// Returns whether it has come to `wanted`.
    pub async fn move_to(&self, call: &Authorized, wanted: i64) -> Result<bool> {
        if self.takes_values { self.jump_to(call, wanted).await } else { self.step_to(call, wanted).await }
    }

    /// A sheet's bar ends a page after the view, and grows as that moves on. So it may take many jumps.
    async fn jump_to(&self, call: &Authorized, wanted: i64) -> Result<bool> {
        let mut now = self.value(call).await?;
        let mut idle_jumps = 0;
        for _ in 0..MAX_STEPS {
            if now == wanted || idle_jumps > MAX_IDLE_JUMPS {
                break;
            }
            let before = now;
            now = self.set(call, wanted).await?;
            idle_jumps = if now == before { idle_jumps + 1 } else { 0 };
            if now != before && is_out_of_reach(wanted - now, now - before) {
                break;
            }
        }
        Ok(now == wanted)
    }

    /// Goes by pages while a whole one fits, and then by lines.
    async fn step_to(&self, call: &Authorized, wanted: i64) -> Result<bool> {
        let mut now = self.value(call).await?;
        for step in [Step::Page, Step::Line] {
            let direction = (wanted - now).signum();
            let mut length = 1;
            for _ in 0..MAX_STEPS {
                if (wanted - now) * direction < length {
                    break;
                }
                let before = now;
                now = self.step(call, step, direction > 0).await?;
                length = (now - before).abs();
                if is_out_of_reach(wanted - now, length) {
                    return Ok(false);
                }
            }
        }
        Ok(now == wanted)
    }
}

fn is_out_of_reach(distance: i64, last_step: i64) -> bool {
    distance.abs() > last_step.abs() * MAX_STEPS as i64
}
