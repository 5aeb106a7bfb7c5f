//! Impress: the pane of slides, which has only those in view, and the text on a slide.

use atspi::{Role, State};
use futures::future::try_join_all;
use model::driver::{Authorized, Surface};
use model::{Button, Call, Control, Gap, GapKind, Input, Point, Rect, Result, Tree};

use super::native::Native;
use super::object::Object;
use super::office_bar::Bar;

/// Between two slides. If the last one ends further from the pane's edge, none follows.
const MAX_SLIDE_GAP: i32 = 24;
/// How far below its slide a paragraph is, in a table or a group of shapes.
const MAX_TEXT_DEPTH: usize = 8;

/// `in_view` is the tree below `pane`, which lies at `area`.
pub(super) async fn gap_beyond_view(
    call: &Call,
    pane: &Object,
    area: Rect,
    in_view: &Tree<Native>,
) -> Result<Option<Gap>> {
    let Some((last, _)) = in_view.nodes.last().filter(|(node, _)| node.role == "option") else { return Ok(None) };
    let has_more = last.bounds.bottom() + MAX_SLIDE_GAP > area.bottom()
        || Bar::vertical_beside(call, pane).await?.is_some_and(|bar| bar.start > 0);
    let reason = "Impress offers only the slides in view. Scroll their pane, or choose View > Slide Sorter.";
    Ok(has_more.then(|| GapKind::Slides.because(reason)))
}

impl Native {
    fn is_slide(&self) -> bool {
        self.role == "option" && self.kind.is(&[Role::Panel]) && self.object.app.is_libreoffice()
    }

    /// Unless its pane has the focus, a drag from a slide may select others and move none.
    pub async fn is_slide_without_the_focus(&self, call: &Call) -> Result<bool> {
        if !self.is_slide() {
            return Ok(false);
        }
        let Some(pane) = self.object.parent(call).await? else { return Ok(false) };
        let slides = pane.children(call).await?;
        let each = slides.iter().map(|slide| slide.has(call, State::Focused));
        Ok(!try_join_all(each).await?.contains(&true))
    }

    /// For a slide that the edge of its pane cuts off: that pane, and whether the rest is below. Its bounds are cut too,
    /// so a drop on their middle would come on the wrong side of it.
    pub(super) async fn cut_off_in(&self, call: &Call) -> Result<Option<(Object, bool)>> {
        if !self.is_slide() {
            return Ok(None);
        }
        let Some(pane) = self.object.parent(call).await? else { return Ok(None) };
        let (Some(own), Some(area)) = futures::try_join!(self.object.bounds(call), pane.bounds(call))? else {
            return Ok(None);
        };
        let is_cut_below = own.bottom() >= area.bottom();
        Ok(((own.y <= area.y) != is_cut_below).then_some((pane, is_cut_below)))
    }

    /// For a paragraph on a slide, the place of its middle letter. Its own bounds ignore that it may be centred.
    pub(super) async fn letter_on_a_slide(&self, call: &Call) -> Result<Option<Rect>> {
        if !self.kind.is(&[Role::Paragraph]) || !self.object.is_text_on_a_slide(call).await? {
            return Ok(None);
        }
        let words = match &self.words {
            Some(words) => words.clone(),
            None => self.object.line(call).await?.unwrap_or_default(),
        };
        Ok(self.object.bounds_of_words(call, &words).await?.filter(|letter| letter.width > 0))
    }

    /// Returns whether it is a slide that was cut off.
    pub(super) async fn reveal_slide(&self, call: &Authorized) -> Result<bool> {
        let Some((pane, is_below)) = self.cut_off_in(call).await? else { return Ok(false) };
        if let Some(bar) = Bar::vertical_beside(call, &pane).await? {
            if self.screen.held().is_down(Control::Button(Button::Left)) {
                self.drag_onto(call, &bar).await?;
            }
            bar.step_by_line(call, is_below).await?;
        }
        Ok(true)
    }

    /// A scroll brings up the tooltip of the slide under the pointer, even during a drag. It then follows the pointer
    /// from slide to slide, and swallows the drop. Over the bar there is no slide.
    async fn drag_onto(&self, call: &Authorized, bar: &Bar) -> Result<()> {
        // The drag has to begin on its slide.
        self.screen.catch_up(call).await?;
        let beside = Point::new(bar.area.centre().x, self.screen.pointer(call).await?.y);
        self.screen.send(call, &[Input::Move(beside)]).await?;
        self.screen.catch_up(call).await
    }
}

impl Object {
    /// Such text says that it has taken the focus, while the keys still go to the pane of slides. Only a click moves them.
    pub async fn is_text_on_a_slide(&self, call: &Call) -> Result<bool> {
        let mut above = self.clone();
        for _ in (0..MAX_TEXT_DEPTH).filter(|_| self.app.is_libreoffice()) {
            let Some(parent) = above.parent(call).await? else { break };
            if parent.role(call).await?.is(&[Role::DocumentPresentation, Role::DocumentFrame]) {
                return Ok(true);
            }
            above = parent;
        }
        Ok(false)
    }
}
