//! Reading what an act points at by OCR before it takes the input lock, so that no other act waits for Tesseract.

use std::time::{Duration, Instant};

use model::{Call, Code, Reach, Result};
use protocol::Request;

use super::find::ocr_parts;
use crate::step::Step;
use crate::view::Look;
use crate::{Context, Engine};

impl Engine {
    /// Returns how long it took. The act reads again in its turn, and then finds each unchanged line remembered.
    pub(crate) async fn read_ahead(&self, context: &Context, request: &Request, whole: &Call) -> Result<Duration> {
        // What a batch's later steps will see is not there yet.
        let (first, started) = (request.steps.first().unwrap_or(request), Instant::now());
        let mut aims = first.aims().into_iter().filter_map(|(_, aim)| aim.element.locator());
        let Some(wanted) = aims.find(|wanted| !ocr_parts(wanted).is_empty()) else { return Ok(Duration::ZERO) };
        let call = Step::new(self, context, request, whole).call;
        let mut step = Step { only_looks: true, ..Step::new(self, context, first, &call) };
        let read = async {
            let window = step.look_for(Some(&wanted), Look::reaching(Reach::InView))?.window;
            step.start_reading(window, None).await?.1.await
        };
        match read.await {
            Err(error) if error.code == Code::Timeout && call.remaining().is_zero() && !request.is_batch() => {
                Err(error)
            }
            // The act meets any other obstacle itself, and may have it out of the way by then.
            _ => Ok(started.elapsed()),
        }
    }
}
