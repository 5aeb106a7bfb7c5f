//! Looking for a human check, in every frame that shows.

use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};
use model::{Call, Result};
use serde_json::json;

use crate::Tab;
use crate::script::Frame;

/// Its name, such as "A reCAPTCHA", if one is in view and not yet solved.
pub(crate) async fn captcha(tab: &Tab, call: &Call) -> Result<Option<String>> {
    tab.on_main_frame(call, |frame| look_in(call.clone(), frame)).await
}

fn look_in(call: Call, frame: Frame) -> BoxFuture<'static, Result<Option<String>>> {
    async move {
        let (found, frames): (Option<String>, Vec<u64>) = frame.run(&call, "captcha", json!([])).await?;
        if found.is_some() {
            return Ok(found);
        }
        let inside = frames.into_iter().map(|id| frame.read_child(&call, id, look_in));
        Ok(try_join_all(inside).await?.into_iter().find_map(Option::flatten))
    }
    .boxed()
}
