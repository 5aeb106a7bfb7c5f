//! Running a client's JavaScript in the page's own world.

use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    self, CallArgument, CallFunctionOnParams, EvaluateParams, RemoteObjectId,
};
use model::text::shorten;
use model::{Call, Code, Evaluated, Result};
use serde_json::Value;

use crate::console::show;
use crate::events::text;
use crate::{Element, Tab};

const HANDLES: &str = "deskhand-evaluate";
const MAX_MESSAGE_CHARS: usize = 2000;

/// Where a script runs: a frame in another process has a session of its own.
struct Evaluation<'a> {
    tab: &'a Tab,
    session: &'a str,
    /// What a function is called with.
    element: Option<RemoteObjectId>,
}

pub(crate) async fn evaluate(tab: &Tab, call: &Call, expression: &str) -> Result<Evaluated> {
    tab.main_frame(call).await?;
    let script = EvaluateParams {
        object_group: Some(HANDLES.into()),
        user_gesture: Some(true),
        // As in the console: `await` works, and `const` may be declared again.
        repl_mode: Some(true),
        ..EvaluateParams::new(expression)
    };
    Evaluation { tab, session: &tab.session, element: None }.run(call, script).await
}

pub(crate) async fn evaluate_on(element: &Element, call: &Call, expression: &str) -> Result<Evaluated> {
    let frame = &element.frame;
    let object = element.in_main_world(call).await?;
    let expression = expression.trim_end().trim_end_matches(';');
    let script = CallFunctionOnParams {
        object_id: Some(object.clone()),
        object_group: Some(HANDLES.into()),
        user_gesture: Some(true),
        await_promise: Some(true),
        ..CallFunctionOnParams::new(format!("async function () {{ return (\n{expression}\n); }}"))
    };
    let evaluation = Evaluation { tab: &frame.tab, session: &frame.world.session, element: Some(object.clone()) };
    let evaluated = evaluation.run(call, script).await;
    frame.release(object);
    evaluated
}

impl Evaluation<'_> {
    fn tell(&self, command: impl chromiumoxide_types::Command) {
        self.tab.browser.0.connection.tell(Some(self.session), command);
    }

    async fn run(&self, call: &Call, script: impl chromiumoxide_types::Command) -> Result<Evaluated> {
        call.note_sent();
        let evaluated = self.to_json(call, script).await;
        self.tab.touch();
        self.tell(runtime::ReleaseObjectGroupParams::new(HANDLES));
        match evaluated {
            Err(error) if matches!(error.code, Code::Timeout | Code::Aborted) => {
                // Harmless if the script is only waiting: it then ends nothing.
                self.tell(runtime::TerminateExecutionParams {});
                let stopped =
                    Code::Timeout.error("Timed out waiting for the script. It was stopped, if it was still running.");
                Err(if error.code == Code::Timeout { stopped } else { error })
            }
            evaluated => evaluated,
        }
    }

    async fn to_json(&self, call: &Call, script: impl chromiumoxide_types::Command) -> Result<Evaluated> {
        let Ok(reply) = self.tab.try_in(call, self.session, script).await? else { return Ok(Evaluated::Interrupted) };
        let result = result_of(reply)?;
        let Some(object) = result["objectId"].as_str() else {
            let special =
                result["unserializableValue"].as_str().map(|special| Value::from(special.trim_end_matches('n')));
            return Ok(result
                .get("value")
                .or(special.as_ref())
                .map_or(Evaluated::Undefined, |value| Evaluated::Json(value.to_string())));
        };
        let argument = |element| vec![CallArgument::builder().object_id(element).build()];
        let conversion = CallFunctionOnParams {
            object_id: Some(RemoteObjectId::new(object)),
            arguments: self.element.clone().map(argument),
            await_promise: Some(true),
            user_gesture: Some(true),
            ..CallFunctionOnParams::new(include_str!("../page/to-json.js"))
        };
        let Ok(reply) = self.tab.try_in(call, self.session, conversion).await? else {
            return Ok(Evaluated::Interrupted);
        };
        Ok(result_of(reply)?["value"].as_str().map_or(Evaluated::Undefined, |json| Evaluated::Json(json.into())))
    }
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
