//! An agent, a person who supervises it, and the applications that both use.

use fake::{AppWindow, Contents, EventKind, Widget};
use machine::HumanInput;
use model::{Key, Point, random_id};
use protocol::history::Door;
use protocol::{Caller, Feature};
use serde_json::{Value, json};

use crate::client::{Client, Response, list, text};
use crate::rig::Rig;
use crate::waiting::eventually;

/// What a command or a file gets from the fake platform, once it has passed the gates.
pub const PAST_THE_GATES: &str = "unsupported";

/// A token of its own that can't supervise, in a session on the desktop.
pub fn new_agent(rig: &Rig) -> Client {
    let wanted = json!({"name": random_id("agent-"), "features": ["machine.drive", "exec.machine", "machine.files"]});
    on_the_desktop(&rig.client(text(&rig.admin().post("/v1/tokens", wanted)["token"])))
}

/// The same token in a new session.
pub fn on_the_desktop(client: &Client) -> Client {
    client.in_new_session(json!({"defaults": {"target": "desktop"}}))
}

pub fn end_session(agent: &Client) {
    agent.post(&format!("/v1/sessions/{}/end", agent.session()), json!({}));
}

pub fn exec(agent: &Client) -> Response {
    agent.request("POST", "/v1/exec", json!({"command": "true"}))
}

/// Waits until that many of its steps have begun and are not over.
#[track_caller]
pub fn await_running(agent: &Client, count: usize) {
    eventually(|| agent.steps().iter().filter(|step| step["status"] == "running").count() >= count);
}

/// Its editor has the focus.
pub fn open_app(rig: &Rig, name: &str) -> AppWindow {
    rig.world.open_window(name, [Widget::text("editor"), Widget::button("button"), Widget::label("pad")])
}

/// A request's fields for a widget's centre.
pub fn at(contents: &Contents, widget: &str) -> Value {
    let point = contents.point(widget);
    json!({"x": point.x, "y": point.y, "frame": "screen"})
}

pub fn merged(mut fields: Value, more: &Value) -> Value {
    fields.as_object_mut().expect("an object").extend(more.as_object().expect("an object").clone());
    fields
}

pub fn typing(text: &str) -> Value {
    json!({"action": "type", "text": text})
}

pub fn typing_in(window: &str, text: &str) -> Value {
    json!({"action": "type", "text": text, "window": window})
}

pub fn clicking(contents: &Contents, widget: &str) -> Value {
    merged(json!({"action": "click"}), &at(contents, widget))
}

/// One field of each item.
pub fn column(items: &[Value], field: &str) -> Vec<Value> {
    items.iter().map(|item| item[field].clone()).collect()
}

/// The keys and the pointer's input that have arrived, written as for a failure's message.
pub fn inputs(contents: &Contents) -> Vec<String> {
    let kinds = contents.events().into_iter().map(|event| event.kind);
    kinds.filter(|kind| matches!(kind, EventKind::Input(_) | EventKind::Typed(_))).map(|it| format!("{it:?}")).collect()
}

#[track_caller]
pub fn assert_untouched(contents: &Contents) {
    assert!(contents.events().is_empty(), "{:?}", contents.events());
}

/// Has the admin token.
pub struct Person(Client);

impl Person {
    pub fn at(rig: &Rig) -> Self {
        Self(rig.admin())
    }

    pub fn pending(&self, agent: &Client) -> Vec<Value> {
        let all = self.0.get("/v1/approvals");
        list(&all["approvals"]).iter().filter(|approval| approval["session"] == agent.session()).cloned().collect()
    }

    /// Answers the approval that a refusal names.
    #[track_caller]
    pub fn answer(&self, refusal: &Response, answer: &str) -> Value {
        self.0.post(&approval_path(refusal), json!({"answer": answer}))
    }

    pub fn holder(&self) -> Value {
        self.0.get("/v1/control")["holder"].take()
    }

    pub fn take_control(&self) -> Value {
        self.0.post("/v1/control", json!({"holder": "human"}))
    }

    pub fn take_control_for(&self, seconds: u32) -> Value {
        self.0.post("/v1/control", json!({"holder": "human", "ttlSeconds": seconds}))
    }

    pub fn hand_back(&self) {
        self.0.post("/v1/control", json!({"holder": "agent"}));
    }
}

#[track_caller]
pub fn approval_path(refusal: &Response) -> String {
    format!("/v1/approvals/{}", text(&refusal.details()["approvalId"]))
}

/// A person's keyboard and pointer, as the live view passes them on.
pub struct Hands<'a> {
    rig: &'a Rig,
    input: Option<HumanInput>,
}

impl<'a> Hands<'a> {
    pub fn at(rig: &'a Rig) -> Self {
        let caller = Caller::named("admin", vec![Feature::Admin]);
        let context = rig.machine().sessions.default_context(caller, Door::Rest);
        Self { rig, input: Some(rig.machine().viewers.input_of(context)) }
    }

    fn input(&mut self) -> &mut HumanInput {
        self.input.as_mut().expect("it is taken only on drop")
    }

    pub fn key(&mut self, name: &str, is_down: bool) {
        let key: Key = name.parse().expect("a key's name");
        let rig = self.rig;
        rig.block_on(self.input().key(key.0.raw(), is_down)).expect("the key is taken");
    }

    pub fn press(&mut self, name: &str) {
        self.key(name, true);
        self.key(name, false);
    }

    /// `buttons` is VNC's mask, in which 1 is the left button.
    pub fn point(&mut self, to: Point, buttons: u8) {
        let rig = self.rig;
        rig.block_on(self.input().pointer(to, buttons)).expect("the pointer is taken");
    }

    pub fn click(&mut self, point: Point) {
        for buttons in [0, 1, 0] {
            self.point(point, buttons);
        }
    }
}

impl Drop for Hands<'_> {
    /// Letting go spawns a task, so it needs the runtime.
    fn drop(&mut self) {
        let input = self.input.take();
        self.rig.block_on(async { drop(input) });
    }
}
