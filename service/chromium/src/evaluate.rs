//! Running a client's JavaScript in the page's own world.

use chromiumoxide_cdp::cdp::js_protocol::runtime::{self, CallFunctionOnParams, EvaluateParams};
use model::text::shorten;
use model::{Call, Code, Evaluated, Result};
use serde_json::Value;

use crate::Tab;
use crate::console::show;
use crate::events::text;

const HANDLES: &str = "deskhand-evaluate";
const MAX_MESSAGE_CHARS: usize = 2000;

pub(crate) async fn evaluate(tab: &Tab, call: &Call, expression: &str) -> Result<Evaluated> {
    tab.main_frame(call).await?;
    call.note_sent();
    let evaluated = evaluate_to_json(tab, call, expression).await;
    tab.touch();
    tab.tell(runtime::ReleaseObjectGroupParams::new(HANDLES));
    match evaluated {
        Err(error) if matches!(error.code, Code::Timeout | Code::Aborted) => {
            // Harmless if the script is only waiting: it then ends nothing.
            tab.tell(runtime::TerminateExecutionParams {});
            let stopped =
                Code::Timeout.error("Timed out waiting for the script. It was stopped, if it was still running.");
            Err(if error.code == Code::Timeout { stopped } else { error })
        }
        evaluated => evaluated,
    }
}

async fn evaluate_to_json(tab: &Tab, call: &Call, expression: &str) -> Result<Evaluated> {
    let evaluation = EvaluateParams {
        object_group: Some(HANDLES.into()),
        user_gesture: Some(true),
        // As in the console: `await` works, and `const` may be declared again.
        repl_mode: Some(true),
        ..EvaluateParams::new(expression)
    };
    let Ok(reply) = tab.try_in(call, &tab.session, evaluation).await? else { return Ok(Evaluated::Interrupted) };
    let result = result_of(reply)?;
    let Some(object) = result["objectId"].as_str() else {
        let special = result["unserializableValue"].as_str().map(|special| Value::from(special.trim_end_matches('n')));
        return Ok(result
            .get("value")
            .or(special.as_ref())
            .map_or(Evaluated::Undefined, |value| Evaluated::Json(value.to_string())));
    };
    let conversion = CallFunctionOnParams {
        object_id: Some(runtime::RemoteObjectId::new(object)),
        await_promise: Some(true),
        user_gesture: Some(true),
        ..CallFunctionOnParams::new(include_str!("../page/to-json.js"))
    };
    let Ok(reply) = tab.try_in(call, &tab.session, conversion).await? else { return Ok(Evaluated::Interrupted) };
    Ok(result_of(reply)?["value"].as_str().map_or(Evaluated::Undefined, |json| Evaluated::Json(json.into())))
}

fn result_of(mut reply: Value) -> Result<Value> {
    let details = &reply["exceptionDetails"];
    if details.is_null() {
        return Ok(reply["result"].take());
    }
    let thrown =
        if details["exception"].is_null() { text(&details["text"]).into() } else { show(&details["exception"]) };
    Err(Code::ScriptError.error(format!("The script threw: {}", shorten(&thrown, MAX_MESSAGE_CHARS))))
}
