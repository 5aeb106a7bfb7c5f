//! Encoding an act's picture of the screen while the act still settles. It is used only if the pixels stay the same.

use std::time::Duration;

use model::{Pixels, Result, Target};
use tokio::task::JoinHandle;
use tokio::time::Instant;

use super::screenshot::{Encoding, whole_screen};
use crate::act::ActContext;
use crate::image::Image;
use crate::read::ReadContext;

/// A little over one frame, so that an application's answers to a press and to its release are both drawn.
const QUIET: Duration = Duration::from_millis(18);
const RECHECK: Duration = Duration::from_millis(2);
/// Each takes the processor from the application.
const MAX_ATTEMPTS: usize = 3;

pub(crate) struct EarlyPicture {
    source: Pixels,
    encoding: Encoding,
    job: JoinHandle<Result<Image>>,
}

impl EarlyPicture {
    /// Its job, if that gives what encoding `pixels` would.
    pub(super) fn job_for(self, pixels: &Pixels, encoding: Encoding) -> Option<JoinHandle<Result<Image>>> {
        let is_same = self.encoding == encoding && self.source.size == pixels.size && self.source.data == pixels.data;
        is_same.then_some(self.job)
    }
}

/// Settles an act that asks for a picture of the screen. Any other act is left as it is.
pub(crate) async fn settle_with_early_picture(act: &mut ActContext<'_>) -> Option<EarlyPicture> {
    // A background act has yet to put the windows back.
    if act.target() != Target::Desktop || act.request.in_background || act.request.effect.shot().is_none() {
        return None;
    }
    let mut aside = act.aside();
    let mut latest = None;
    let encode = async {
        encode_when_quiet(&mut aside, &mut latest).await.ok();
        std::future::pending().await
    };
    tokio::select! {
        biased;
        () = act.settle() => {}
        () = encode => {}
    }
    latest
}

async fn encode_when_quiet(read: &mut ReadContext<'_>, latest: &mut Option<EarlyPicture>) -> Result<()> {
    let Some((area, encoding)) = whole_screen(read).await? else { return Ok(()) };
    let screen = read.screen().await?;
    let mut taken = None;
    for _ in 0..MAX_ATTEMPTS {
        read.call.pause(QUIET).await?;
        while screen.has_drawn_since(Instant::now() - QUIET, area)
            || taken.is_some_and(|taken| !screen.has_drawn_since(taken, area))
        {
            read.call.pause(RECHECK).await?;
        }
        let permit =
            read.services.pictures.permit(&read.call, encoding.size.area().max(area.size().area()) as u64).await?;
        taken = Some(Instant::now());
        let source = screen.capture(&read.call, area, false).await?;
        *latest = Some(EarlyPicture { job: encoding.start(source.clone(), Vec::new(), permit), source, encoding });
    }
    Ok(())
}
