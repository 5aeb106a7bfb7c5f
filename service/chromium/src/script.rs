//! Calls into the page scripts, frame by frame.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::future::try_join_all;
use futures::stream::FuturesUnordered;
use model::{Call, Code, Error, Observed, Reach, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::command::{Command, ObjectId};
use crate::connection::Failure;
use crate::events::text;
use crate::state::World;
use crate::tree::Extent;
use crate::{Element, Tab};

pub(crate) const WORLD: &str = "deskhand";
pub(crate) const SHOWN_BINDING: &str = "deskhandShown";
pub(crate) const SOURCE: &str = concat!(
    "(() => { 'use strict';\n",
    include_str!("../page/core.js"),
    include_str!("../page/geometry.js"),
    include_str!("../page/aria.js"),
    include_str!("../page/frames.js"),
    include_str!("../page/aim.js"),
    include_str!("../page/arrival.js"),
    include_str!("../page/query.js"),
    include_str!("../page/links.js"),
    include_str!("../page/scrollers.js"),
    include_str!("../page/read.js"),
    include_str!("../page/controls.js"),
    include_str!("../page/selects.js"),
    include_str!("../page/selection.js"),
    include_str!("../page/editors.js"),
    include_str!("../page/lists.js"),
    include_str!("../page/dates.js"),
    include_str!("../page/keystrokes.js"),
    include_str!("../page/secrets.js"),
    include_str!("../page/notices.js"),
    include_str!("../page/watch.js"),
    include_str!("../page/roles.js"),
    include_str!("../page/typography.js"),
    include_str!("../page/names.js"),
    include_str!("../page/states.js"),
    include_str!("../page/hints.js"),
    include_str!("../page/scope.js"),
    include_str!("../page/closed-roots.js"),
    include_str!("../page/clickables.js"),
    include_str!("../page/tree.js"),
    include_str!("../page/captcha.js"),
    "})()",
);

/// The scripts that stay in the page's own world.
pub(crate) const HOOKS: &str = concat!(
    include_str!("../page/internals-hook.js"),
    include_str!("../page/schedule-hook.js"),
    include_str!("../page/listener-hook.js"),
);

pub(crate) const SILENT_FRAME: &str = "A frame did not answer.";
const MAX_SUBFRAME_WAIT: Duration = Duration::from_secs(2);
const MAX_WATCHED_FRAMES: usize = 16;
const MAX_SHADOW_NESTING: usize = 32;
/// A page that is hidden, or may run no scripts, never calls back.
const MAX_ANIMATION_FRAME_WAIT: Duration = Duration::from_millis(250);

/// One document in one frame.
#[derive(Clone)]
pub(crate) struct Frame {
    pub tab: Tab,
    pub world: World,
    /// The `iframe` element that holds it.
    pub owner: Option<Arc<Element>>,
}

pub(crate) fn gone() -> Error {
    Code::StaleRef.error("The element or its document is no longer there.")
}

impl Tab {
    pub(crate) async fn main_frame(&self, call: &Call) -> Result<Frame> {
        self.check()?;
        let world = self.wait_for(call, "the page to load", |tab| tab.worlds.get(&tab.target).cloned()).await?;
        Ok(Frame { tab: self.clone(), world, owner: None })
    }

    /// Runs `work` on the main frame, and again if a new document came in between. It must send no input.
    pub(crate) async fn on_main_frame<T, Work>(&self, call: &Call, work: impl Fn(Frame) -> Work) -> Result<T>
    where
        Work: Future<Output = Result<T>>,
    {
        loop {
            match work(self.main_frame(call).await?).await {
                Err(error) if error.code == Code::StaleRef => call.pause(Duration::from_millis(5)).await?,
                outcome => return outcome,
            }
        }
    }

    pub(crate) async fn run<T: DeserializeOwned>(&self, call: &Call, name: &str, arguments: Value) -> Result<T> {
        let arguments = &arguments;
        self.on_main_frame(call, |frame| async move { frame.run(call, name, arguments.clone()).await }).await
    }

    /// The frames to watch, the main one first, without the elements that hold them.
    pub(crate) fn frames(&self) -> Vec<Frame> {
        let worlds = self.read(|tab| {
            let others = tab.worlds.iter().filter(|(frame, _)| **frame != tab.target).map(|(_, world)| world);
            tab.worlds.get(&tab.target).into_iter().chain(others).take(MAX_WATCHED_FRAMES).cloned().collect::<Vec<_>>()
        });
        worlds.into_iter().flatten().map(|world| Frame { tab: self.clone(), world, owner: None }).collect()
    }

    /// Starts to listen at once. The future ends when any frame changes, or after `limit`.
    pub(crate) fn next_change(&self, limit: Duration) -> impl Future<Output = ()> + use<> {
        let listen = |frame: Frame| {
            let listening = frame.by_value("nextChange", json!([limit.as_millis() as u64]));
            self.browser.0.connection.ask::<Value>(Some(&frame.world.session), listening)
        };
        let mut changes: FuturesUnordered<_> = self.frames().into_iter().map(listen).collect();
        async move { drop(tokio::time::timeout(limit, changes.next()).await) }
    }

    /// Waits for the page's next animation frame, within reason. Returns whether it came.
    pub(crate) async fn next_frame(&self, call: &Call) -> Result<bool> {
        let soon = call.within(MAX_ANIMATION_FRAME_WAIT);
        let frame = self.main_frame(call).await?;
        let came = tokio::select! {
            came = frame.run::<Value>(&soon, "nextFrame", json!([])) => came.is_ok(),
            _ = self.wait_for(&soon, "", |tab| (!tab.is_visible).then_some(())) => false,
        };
        self.check().and(call.check("the page to paint"))?;
        Ok(came)
    }
}

impl Frame {
    fn invocation(&self, name: &str, arguments: Value) -> Command {
        Command::new("Runtime.callFunctionOn")
            .with("functionDeclaration", format!("(...all) => deskhand.{name}(...all)"))
            .with("arguments", arguments)
            .with("uniqueContextId", &self.world.unique_id)
            .with("awaitPromise", true)
    }

    pub fn by_value(&self, name: &str, arguments: Value) -> Command {
        let Value::Array(arguments) = arguments else { unreachable!("arguments are a list") };
        let arguments = arguments.into_iter().map(|value| json!({"value": value})).collect();
        self.invocation(name, arguments).with("returnByValue", true)
    }

    pub async fn ask(&self, call: &Call, command: Command) -> Result<Value> {
        self.tab.try_in(call, &self.world.session, command).await?.map_err(|failure| match failure {
            Failure::Refused(_) | Failure::Closed => gone(),
            other => other.into(),
        })
    }

    pub async fn invoke(&self, call: &Call, invocation: Command) -> Result<Value> {
        let mut reply = self.ask(call, invocation).await?;
        match &reply["exceptionDetails"]["exception"] {
            Value::Null => Ok(reply["result"].take()),
            thrown if thrown["className"] == "Gone" => Err(gone()),
            thrown => Err(Error::internal(format!("deskhand's page script failed: {}", crate::console::show(thrown)))),
        }
    }

    /// Calls `api.<name>` of the page scripts.
    pub async fn run<T: DeserializeOwned>(&self, call: &Call, name: &str, arguments: Value) -> Result<T> {
        let mut result = self.invoke(call, self.by_value(name, arguments)).await?;
        serde_json::from_value(result["value"].take()).map_err(|error| Failure::Unreadable(error).into())
    }

    /// Runs a DevTools command on the element `id`.
    pub async fn ask_about(&self, call: &Call, id: u64, command: Command) -> Result<Value> {
        let object = self.handle(call, "element", json!([id])).await?;
        let reply = self.ask(call, command.with("objectId", &object)).await;
        self.release(object);
        reply
    }

    /// DevTools' handle of what `api.<name>` returns, which has to be released.
    pub async fn handle(&self, call: &Call, name: &str, arguments: Value) -> Result<ObjectId> {
        let invocation = self.by_value(name, arguments).with("returnByValue", false);
        Ok(ObjectId::of(&self.invoke(call, invocation).await?))
    }

    /// The page's own handle of the node that the scripts' handle `own` stands for. This releases `own`.
    pub async fn in_main_world(&self, call: &Call, own: ObjectId) -> Result<ObjectId> {
        let described = self.ask(call, Command::new("DOM.describeNode").with("objectId", &own).with("depth", 0)).await;
        self.release(own);
        let node = described?["node"]["backendNodeId"].as_i64().unwrap_or_default();
        let resolved = self.ask(call, Command::new("DOM.resolveNode").with("backendNodeId", node)).await?;
        Ok(ObjectId::of(&resolved["object"]))
    }

    /// Calls `api.<name>` without waiting for it.
    pub fn tell(&self, name: &str) {
        self.tab.browser.0.connection.tell(Some(&self.world.session), self.by_value(name, json!([])));
    }

    pub fn release(&self, object: ObjectId) {
        let release = Command::new("Runtime.releaseObject").with("objectId", object);
        self.tab.browser.0.connection.tell(Some(&self.world.session), release);
    }

    /// The document inside the `iframe` element `id`, if it has one yet.
    pub async fn child(&self, call: &Call, id: u64) -> Result<Option<Self>> {
        let described = self.ask_about(call, id, Command::new("DOM.describeNode")).await?;
        let world = self.tab.read(|tab| tab.worlds.get(text(&described["node"]["frameId"])).cloned()).flatten();
        let owner = Some(Arc::new(Element::new(self.clone(), id, "a frame")));
        Ok(world.map(|world| Self { tab: self.tab.clone(), world, owner }))
    }

    /// Runs `read` on the document inside the `iframe` element `id`, for only so long: a frame that is hung must not
    /// fail the whole read. One that has no document, or has been removed, is empty. `None` if it did not answer.
    pub async fn read_child<T: Default, Read>(
        &self,
        call: &Call,
        id: u64,
        read: impl FnOnce(Call, Self) -> Read,
    ) -> Result<Option<T>>
    where
        Read: Future<Output = Result<T>>,
    {
        in_subframe(call, |soon| async move {
            let outcome = match self.child(&soon, id).await {
                Ok(Some(child)) => read(soon.clone(), child).await,
                Ok(None) => Ok(T::default()),
                Err(error) => Err(error),
            };
            match outcome {
                Err(error) if error.code == Code::StaleRef && self.has_lost(&soon, id).await => Ok(T::default()),
                outcome => outcome,
            }
        })
        .await
    }

    async fn has_lost(&self, call: &Call, id: u64) -> bool {
        self.child(call, id).await.is_err_and(|error| error.code == Code::StaleRef)
    }

    /// DevTools' view of each element that `api.<name>` lists, with its id and any shadow root.
    pub async fn describe_each(&self, call: &Call, name: &str, arguments: Value) -> Result<Vec<Value>> {
        let options = json!({
            "serialization": "deep",
            "maxDepth": 1,
            "additionalParameters": {"includeShadowTree": "all", "maxNodeDepth": 0},
        });
        let listing = self.by_value(name, arguments).with("returnByValue", false).with("serializationOptions", options);
        let mut listed = self.invoke(call, listing).await?;
        self.release(ObjectId::of(&listed));
        Ok(listed["deepSerializedValue"]["value"].as_array_mut().map(std::mem::take).unwrap_or_default())
    }

    /// Hands the scripts the closed shadow roots of elements that are new, and of all those within the reach `again`.
    /// With an `extent`, only that part of a large page is looked at.
    pub async fn open_closed_roots(
        &self,
        call: &Call,
        mut again: Option<Reach>,
        extent: Option<&Extent>,
    ) -> Result<()> {
        for _ in 0..MAX_SHADOW_NESTING {
            let hosts = self.describe_each(call, "possibleHosts", json!([std::mem::take(&mut again), extent])).await?;
            let roots: Vec<_> = hosts
                .iter()
                .filter_map(|host| host["value"]["shadowRoot"]["value"]["backendNodeId"].as_i64())
                .collect();
            if try_join_all(roots.into_iter().map(|root| self.adopt_root(call, root))).await?.is_empty() {
                break;
            }
        }
        Ok(())
    }

    async fn adopt_root(&self, call: &Call, node: i64) -> Result<()> {
        let resolve =
            Command::new("DOM.resolveNode").with("backendNodeId", node).with("executionContextId", self.world.id);
        let object = ObjectId::of(&self.ask(call, resolve).await?["object"]);
        let adopted = self.invoke(call, self.invocation("adoptRoot", json!([{"objectId": object}]))).await;
        self.release(object);
        adopted.map(drop)
    }
}

/// Stands for the contents of a frame that did not answer.
pub(crate) fn silent_frame<T>(value: T) -> Observed<T> {
    Observed { value, gap: Some(SILENT_FRAME.into()) }
}

/// Gives a frame inside the page only so long. `None` if it is hung, or if its document went away.
pub(crate) async fn in_subframe<T, Work>(call: &Call, work: impl FnOnce(Call) -> Work) -> Result<Option<T>>
where
    Work: Future<Output = Result<T>>,
{
    match work(call.within(MAX_SUBFRAME_WAIT)).await {
        Err(error) if matches!(error.code, Code::StaleRef | Code::Timeout) => {
            call.check("a frame to answer").map(|()| None)
        }
        outcome => outcome.map(Some),
    }
}
