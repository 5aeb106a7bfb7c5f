//! Looking for a human check, in every frame that shows.

use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};
use model::{Call, Result};
use serde_json::json;

use crate::Tab;
use crate::script::{Frame, in_subframe};

impl Tab {
    /// Its name, such as "A reCAPTCHA", if one is in view and not yet solved.
    pub async fn captcha(&self, call: &Call) -> Result<Option<String>> {
        self.on_main_frame(call, |frame| look_in(call.clone(), frame)).await
    }
}

fn look_in(call: Call, frame: Frame) -> BoxFuture<'static, Result<Option<String>>> {
    async move {
        let (found, frames): (Option<String>, Vec<u64>) = frame.run(&call, "captcha", json!([])).await?;
        if found.is_some() {
            return Ok(found);
        }
        let frame = &frame;
        let inside = frames.into_iter().map(|id| {
            in_subframe(&call, move |call| async move {
                let Some(child) = frame.child(&call, id).await? else { return Ok(None) };
                look_in(call, child).await
            })
        });
        Ok(try_join_all(inside).await?.into_iter().flatten().next())
    }
    .boxed()
}
