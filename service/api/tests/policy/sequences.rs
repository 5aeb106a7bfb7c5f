//! Seeded random sequences of acts, answers and takeovers, against a model of the policy.

use std::collections::{BTreeMap, BTreeSet};

use fake::AppWindow;
use fastrand::Rng;
use protocol::people::AccessType;
use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::people::{Person, approval_path, at, clicking, inputs, merged, new_agent, open_app, typing, typing_in};
use crate::rig::Rig;

const SEEDS: u64 = 4;
const MOVES: usize = 60;
const APPS: [&str; 4] = ["Vault", "Mail", "Notes", "Free"];

struct Step {
    action: Value,
    /// `None` for whichever has the focus.
    app: Option<&'static str>,
}

#[derive(Default)]
struct Expected {
    /// Of the first refusal.
    code: Option<&'static str>,
    /// How many steps come before that.
    completed: usize,
    /// The applications that get input.
    reached: BTreeSet<&'static str>,
}

struct Model {
    front: &'static str,
    answers: BTreeMap<String, &'static str>,
    is_taken_over: bool,
}

impl Model {
    fn refusal(&self, app: &str) -> Option<&'static str> {
        if app == "Vault" || self.answers.get(app) == Some(&"deny") {
            return Some("app_denied");
        }
        let is_free = app == "Free" || self.answers.contains_key(app) || self.answers.values().any(|it| *it == "1h");
        (!is_free).then_some("approval_required")
    }

    fn run(&mut self, steps: &[Step]) -> Expected {
        if self.is_taken_over {
            return Expected { code: Some("human_active"), ..Expected::default() };
        }
        let mut expected = Expected::default();
        for step in steps {
            let app = step.app.unwrap_or(self.front);
            let has_modifiers = step.action["modifiers"][0].is_string();
            let receivers = [app, if has_modifiers { self.front } else { app }];
            expected.code = receivers.iter().find_map(|receiver| self.refusal(receiver));
            if expected.code.is_some() {
                break;
            }
            expected.reached.extend(receivers);
            expected.completed += 1;
            self.front = app;
        }
        expected
    }
}

struct Sequence {
    rng: Rng,
    model: Model,
    agent: Client,
    apps: BTreeMap<&'static str, AppWindow>,
    /// The path of each application's latest approval.
    asked: BTreeMap<String, String>,
    /// The action and the error's code of each step that the journal must have.
    journalled: Vec<Value>,
    rig: Rig,
}

impl Sequence {
    fn new(seed: u64) -> Self {
        let rig = Rig::with(|settings| {
            settings.rules.access = AccessType::Asks;
            settings.rules.allow = vec!["Free".into()];
            settings.rules.deny = vec!["Vault".into()];
        });
        Self {
            rng: Rng::with_seed(seed),
            model: Model { front: "Free", answers: BTreeMap::new(), is_taken_over: false },
            agent: new_agent(&rig),
            apps: APPS.map(|name| (name, open_app(&rig, name))).into(),
            asked: BTreeMap::new(),
            journalled: Vec::new(),
            rig,
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn make_a_move(&mut self) {
        let luck = self.rng.f64();
        let is_taken_over = self.model.is_taken_over;
        if is_taken_over && luck < 0.5 {
            Person::at(&self.rig).hand_back();
            self.model.is_taken_over = false;
        } else if luck < 0.05 {
            Person::at(&self.rig).take_control();
            self.model.is_taken_over = true;
        } else if luck < 0.12 {
            self.model.front = self.pick(&APPS);
            self.apps[self.model.front].raise();
        } else if luck < 0.25 && !self.asked.is_empty() {
            self.answer();
        } else {
            self.act();
        }
    }

    fn answer(&mut self) {
        let answer = self.pick(&["session", "session", "deny", "deny", "1h"]);
        let (app, path) = self.rng.choice(&self.asked).expect("something was asked");
        let answered = self.rig.admin().request("POST", path, json!({"answer": answer}));
        // A grant for every application closes the other questions.
        if answered.code() != "conflict" {
            answered.succeeded();
            self.model.answers.insert(app.clone(), answer);
        }
    }

    fn random_step(&mut self, in_batch: bool) -> Step {
        let name = self.pick(&APPS);
        let app = self.apps[name].clone();
        let (action, app) = match self.rng.usize(..if in_batch { 6 } else { 5 }) {
            0 => {
                let modifiers = self.pick::<&[&str]>(&[&[], &["shift"], &["ctrl"]]);
                (merged(clicking(&app, "pad"), &json!({"modifiers": modifiers})), Some(name))
            }
            1 => {
                let drag = json!({"action": "drag", "from": at(&app, "pad"), "to": at(&app, "editor"), "holdMs": 0});
                (drag, Some(name))
            }
            2 => (typing_in(name, "Ab"), Some(name)),
            3 => (typing("c\nD"), None),
            4 => (json!({"action": "key", "key": "shift+Left"}), None),
            _ => (json!({"action": "key_down", "key": self.pick(&["shift", "ctrl"])}), None),
        };
        Step { action, app }
    }

    fn act(&mut self) {
        let count = self.pick(&[1, 1, 2, 4]);
        let is_batch = count > 1;
        let steps: Vec<_> = (0..count).map(|_| self.random_step(is_batch)).collect();
        let actions: Vec<_> = steps.iter().map(|step| &step.action).collect();
        let request = if is_batch { json!({"action": "batch", "steps": actions}) } else { actions[0].clone() };
        let expected = self.model.run(&steps);

        self.rig.world.take_events();
        let answer = self.agent.send(request.clone());
        assert_eq!(answer.code(), expected.code.unwrap_or_default(), "{request}: {}", answer.text());
        if expected.code == Some("approval_required") {
            self.asked.insert(text(&answer.details()["application"]).into(), approval_path(&answer));
        }
        let reached: BTreeSet<_> = APPS.into_iter().filter(|name| !inputs(&self.apps[name]).is_empty()).collect();
        assert!(reached.is_subset(&expected.reached), "{request} reached {reached:?}");
        assert_eq!(reached.is_empty(), expected.reached.is_empty(), "{request}");
        assert_eq!(self.rig.world.held(), [], "{request}");

        self.journalled.push(json!([request["action"], expected.code]));
        if is_batch && !self.model.is_taken_over {
            for (index, action) in actions.iter().enumerate().take(expected.completed + 1) {
                self.journalled.push(json!([action["action"], expected.code.filter(|_| index == expected.completed)]));
            }
        }
    }
}

#[test]
fn a_refused_step_sends_nothing_no_key_stays_down_and_each_is_journalled_once() {
    for seed in 0..SEEDS {
        println!("seed {seed}");
        let mut sequence = Sequence::new(seed);
        for _ in 0..MOVES {
            sequence.make_a_move();
        }
        let steps = sequence.agent.steps().into_iter().filter(|step| step["kind"] == "action");
        let journalled: Vec<_> = steps.map(|step| json!([step["action"], step["error"]["code"]])).collect();
        assert_eq!(journalled, sequence.journalled);
    }
}
