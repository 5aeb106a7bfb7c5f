//! Pictures: a block of colour for each window and widget. A widget's colour changes with its value.

use model::{Pixels, Rect};

use crate::form::Form;
use crate::state::State;

const PAPER: u32 = 0xff_ffff;
const TITLE_BAR: u32 = 0x40_4040;

struct Canvas {
    area: Rect,
    data: Vec<u8>,
}

impl Canvas {
    fn new(area: Rect) -> Self {
        Self { area, data: vec![0; area.size().area() as usize * 4] }
    }

    fn fill(&mut self, block: Rect, colour: u32) {
        let Some(block) = block.intersection(self.area) else { return };
        let row = colour.to_le_bytes().repeat(block.width as usize);
        for y in block.y..block.bottom() {
            let start = ((y - self.area.y) * self.area.width + block.x - self.area.x) as usize * 4;
            self.data[start..start + row.len()].copy_from_slice(&row);
        }
    }

    fn draw(&mut self, form: &Form, view: Rect) {
        self.fill(view, PAPER);
        for widget in &form.widgets {
            let value = widget.text.len() as u32 + u32::from(widget.is_checked);
            let colour = (widget.id + 1000 * value).wrapping_mul(0x9e37_79b9) & 0x7f_7f7f;
            if let Some(shown) = form.bounds(widget, view).intersection(view) {
                self.fill(shown, colour);
            }
        }
    }

    fn finish(self) -> Pixels {
        Pixels { size: self.area.size(), data: self.data.into() }
    }
}

pub(super) fn of_screen(state: &State, area: Rect) -> Pixels {
    let mut canvas = Canvas::new(area);
    for window in state.windows.showing().rev() {
        canvas.fill(window.bounds(), TITLE_BAR);
        canvas.draw(&state.forms[&state.form_in(window.xid)], window.client());
    }
    canvas.finish()
}

/// `area` of a page whose viewport is `view`.
pub(super) fn of_page(form: &Form, view: Rect, area: Rect) -> Pixels {
    let mut canvas = Canvas::new(area);
    canvas.fill(area, PAPER);
    canvas.draw(form, view);
    canvas.finish()
}
