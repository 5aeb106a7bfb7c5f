//! Scrolling a control into view by its scrollers' bars, for toolkits that have no call for it.

use atspi::{Role, State};
use model::driver::Authorized;
use model::{Call, Direction, Input, Point, Rect, Result};

use super::native::{FRAME, Native};
use super::object::Object;

const MAX_PAGES: u32 = 500;
const MAX_HIDDEN_COLUMNS: i32 = 8;
const MAX_WHEEL_CLICKS: u32 = 4000;

impl Native {
    /// The part of `scroller` in which the control can show.
    pub(super) async fn view_in(&self, call: &Call, scroller: &Object) -> Result<Option<Rect>> {
        let (view, header) = futures::try_join!(scroller.bounds(call), self.header_above(call))?;
        Ok(view.map(|view| {
            let top = header.map_or(view.y, |header| header.bottom().clamp(view.y, view.bottom()));
            Rect::new(view.x, top, view.width, view.bottom() - top)
        }))
    }

    /// A column header of its table. Rows scroll under the headers, and still count as showing there.
    async fn header_above(&self, call: &Call) -> Result<Option<Rect>> {
        let has_own_headers = self.around.is_web_page || self.object.app.is_libreoffice();
        let is_of_a_row = ["cell", "treeitem", "checkbox", "text", "img"].contains(&self.role);
        let Some((table, _)) = self.around.scroller.as_ref().filter(|_| is_of_a_row && !has_own_headers) else {
            return Ok(None);
        };
        if !table.role(call).await?.is(&[Role::Table, Role::TreeTable, Role::Tree]) {
            return Ok(None);
        }
        for column in 0..MAX_HIDDEN_COLUMNS {
            let Some(header) = table.related(call, "Table.GetColumnHeader", &column).await? else { break };
            if let Some(bounds) = header.bounds(call).await? {
                return Ok(Some(bounds));
            }
        }
        Ok(None)
    }

    /// Moves `scroller`'s bars so that the control is in its middle.
    pub(super) async fn move_bars(&self, call: &Authorized, scroller: &Object) -> Result<()> {
        let Some(view) = self.view_in(call, scroller).await? else { return Ok(()) };
        let bars = bars_of(call, scroller).await?;
        if bars.is_empty() {
            return self.turn_wheel_over_rows(call, scroller, view).await;
        }
        for (bar, place) in bars {
            let is_vertical = place.height > place.width;
            if is_vertical && self.object.bounds(call).await?.is_none() {
                self.look_for_it(call, &bar, view).await?;
            }
            let Some(own) = self.aimed_area(call).await? else { continue };
            let (is_in_view, distance) = if is_vertical {
                (own.y >= view.y && own.bottom() <= view.bottom(), own.centre().y - view.centre().y)
            } else {
                ((view.x..view.right()).contains(&own.centre().x), own.centre().x - view.centre().x)
            };
            if is_in_view {
                continue;
            }
            match bar.range(call).await? {
                Some((now, min, max)) => {
                    // A list's bar may count rows and not pixels.
                    let by_rows =
                        self.fraction.filter(|_| is_vertical && max - min < f64::from(distance.abs() - view.height));
                    let wanted = by_rows.map_or(now + f64::from(distance), |fraction| min + (max - min) * fraction);
                    bar.set_number(call, wanted.clamp(min, max.max(min))).await.value()?;
                }
                None => self.turn_wheel(call, place.centre(), is_vertical, own, distance).await?,
            }
        }
        Ok(())
    }

    /// GTK 3 gives no place for what is scrolled away, so this pages through until it has one, from the best guess on.
    async fn look_for_it(&self, call: &Authorized, bar: &Object, view: Rect) -> Result<()> {
        let Some((now, min, max)) = bar.range(call).await? else { return Ok(()) };
        let guess = self.fraction.map(|fraction| min + (max - min) * fraction);
        let pages =
            (0..MAX_PAGES).map(|page| min + f64::from(page) * f64::from(view.height)).take_while(|at| *at < max);
        for position in guess.into_iter().chain(pages).chain([max]) {
            bar.set_number(call, position).await.value()?;
            // It lays the contents out anew in its next frame.
            call.pause(2 * FRAME).await?;
            if self.object.has(call, State::Showing).await? && self.object.bounds(call).await?.is_some() {
                return Ok(());
            }
        }
        bar.set_number(call, now).await.value().map(drop)
    }

    /// Qt's tables, trees and lists don't offer their bars.
    async fn turn_wheel_over_rows(&self, call: &Authorized, scroller: &Object, view: Rect) -> Result<()> {
        if !scroller.role(call).await?.is(&[Role::Table, Role::Tree, Role::List]) {
            return Ok(());
        }
        let Some(own) = self.aimed_area(call).await? else { return Ok(()) };
        let (middle, at) = (view.centre(), own.centre());
        let is_vertical = (at.y - middle.y).abs() > view.height / 4 && (view.x..view.right()).contains(&at.x);
        let distance = if is_vertical { at.y - middle.y } else { at.x - middle.x };
        self.turn_wheel(call, middle, is_vertical, own, distance).await
    }

    /// `place` has to be one where the wheel can change no other control, such as the bar itself.
    async fn turn_wheel(
        &self,
        call: &Authorized,
        place: Point,
        is_vertical: bool,
        own: Rect,
        distance: i32,
    ) -> Result<()> {
        let direction = match (is_vertical, distance > 0) {
            (true, true) => Direction::Down,
            (true, false) => Direction::Up,
            (false, true) => Direction::Right,
            (false, false) => Direction::Left,
        };
        let turn = async |clicks: u32| {
            let wheel = [Input::Wheel(direction)].repeat(clicks.min(MAX_WHEEL_CLICKS) as usize);
            self.screen.send(call, &[vec![Input::Move(place)], wheel].concat()).await?;
            self.screen.catch_up(call).await?;
            call.pause(3 * FRAME).await?;
            self.aimed_area(call).await
        };
        // The first click shows how far one goes.
        let step = turn(1).await?.map_or(0, |now| now.centre().distance(own.centre()) as u32);
        turn(distance.unsigned_abs().checked_div(step).unwrap_or(0).saturating_sub(1)).await.map(drop)
    }
}

/// The bars that show, with their places. Qt wraps each in a box.
async fn bars_of(call: &Call, scroller: &Object) -> Result<Vec<(Object, Rect)>> {
    let mut bars = Vec::new();
    for child in few_children(call, scroller).await? {
        let kind = child.role(call).await?;
        for candidate in if kind.is(&[Role::Filler]) { few_children(call, &child).await? } else { vec![child] } {
            if candidate.role(call).await?.is(&[Role::ScrollBar])
                && let Some(place) = candidate.bounds(call).await?
            {
                bars.push((candidate, place));
            }
        }
    }
    Ok(bars)
}

/// Nothing with many children has a bar among them.
async fn few_children(call: &Call, object: &Object) -> Result<Vec<Object>> {
    match object.property::<i32>(call, "Accessible.ChildCount").await? {
        Some(1..=16) => object.children(call).await,
        _ => Ok(Vec::new()),
    }
}
