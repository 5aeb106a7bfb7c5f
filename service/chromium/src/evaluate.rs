//! Running a client's JavaScript in the page's own world.

use model::text::shorten;
use model::{Call, Code, Evaluated, Result};
use serde_json::{Value, json};

use crate::command::{Command, ObjectId};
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
    element: Option<ObjectId>,
}

pub(crate) async fn evaluate(tab: &Tab, call: &Call, expression: &str) -> Result<Evaluated> {
    tab.main_frame(call).await?;
    let script = Command::new("Runtime.evaluate")
        .with("expression", expression)
        .with("objectGroup", HANDLES)
        .with("userGesture", true)
        // As in the console: `await` works, and `const` may be declared again.
        .with("replMode", true);
    Evaluation { tab, session: &tab.session, element: None }.run(call, script).await
}

pub(crate) async fn evaluate_on(element: &Element, call: &Call, expression: &str) -> Result<Evaluated> {
    let frame = &element.frame;
    let object = element.in_main_world(call).await?;
    let expression = expression.trim_end().trim_end_matches(';');
    let script = object
        .call(&format!("async function () {{ return (\n{expression}\n); }}"))
        .with("objectGroup", HANDLES)
        .with("userGesture", true)
        .with("awaitPromise", true);
    let evaluation = Evaluation { tab: &frame.tab, session: &frame.world.session, element: Some(object.clone()) };
    let evaluated = evaluation.run(call, script).await;
    frame.release(object);
    evaluated
}

impl Evaluation<'_> {
    fn tell(&self, command: Command) {
        self.tab.browser.0.connection.tell(Some(self.session), command);
    }

    async fn run(&self, call: &Call, script: Command) -> Result<Evaluated> {
        call.note_sent();
        let evaluated = self.to_json(call, script).await;
        self.tab.touch();
        self.tell(Command::new("Runtime.releaseObjectGroup").with("objectGroup", HANDLES));
        match evaluated {
            Err(error) if matches!(error.code, Code::Timeout | Code::Aborted) => {
                // Harmless if the script is only waiting: it then ends nothing.
                self.tell(Command::new("Runtime.terminateExecution"));
                let stopped = Code::Timeout
                    .error("Timed out waiting for the script. It was stopped, if it was still running.")
                    .remedy("Check that the script ends and its promise settles, or use a larger timeoutMs.");
                Err(if error.code == Code::Timeout { stopped } else { error })
            }
            evaluated => evaluated,
        }
    }

    async fn to_json(&self, call: &Call, script: Command) -> Result<Evaluated> {
        let Ok(reply) = self.tab.try_in(call, self.session, script).await? else { return Ok(Evaluated::Interrupted) };
        let result = result_of(reply)?;
        if result["objectId"].is_null() {
            let special =
                result["unserializableValue"].as_str().map(|special| Value::from(special.trim_end_matches('n')));
            return Ok(result
                .get("value")
                .or(special.as_ref())
                .map_or(Evaluated::Undefined, |value| Evaluated::Json(value.to_string())));
        }
        let conversion = ObjectId::of(&result)
            .call(include_str!("../page/to-json.js"))
            .with("arguments", self.element.as_ref().map(|element| json!([{"objectId": element}])))
            .with("awaitPromise", true)
            .with("userGesture", true);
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
