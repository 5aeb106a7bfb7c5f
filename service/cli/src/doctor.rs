//! `deskhand doctor`.

use std::time::{Duration, Instant};

use clap::Args;
use reqwest::Method;
use serde::Serialize;
use serde_json::{Value, json};

use crate::client::{Client, FindLocal, Refusal};
use crate::connection::Connection;
use crate::exit_code::{FAILED, PASSED};
use crate::output::{as_text, items, print_either, table};

const PROBE_TIMEOUT: Duration = Duration::from_secs(15);
const RETRY_PAUSE: Duration = Duration::from_millis(200);

/// Check that the service can be reached and driven, and say what is wrong.
#[derive(Args)]
#[command(after_help = "It sends no input. Exits 0 if nothing is wrong, warnings aside, and else 1.")]
pub struct Doctor {
    /// Keep trying for this long, as for a service that is still starting.
    #[arg(long, value_name = "SECONDS", default_value_t = 0)]
    wait: u32,
    #[command(flatten)]
    pub(crate) connection: Connection,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Warning,
    Failed,
}

#[derive(Serialize)]
struct Check {
    name: String,
    status: Status,
    detail: String,
}

#[derive(Default)]
struct Findings {
    checks: Vec<Check>,
    /// Whether waiting can't help.
    is_final: bool,
}

impl Doctor {
    pub(crate) async fn run(&self, local: FindLocal) -> anyhow::Result<u8> {
        let deadline = Instant::now() + Duration::from_secs(self.wait.into());
        let findings = loop {
            let mut findings = Findings::default();
            // The local service's token may not have been generated yet.
            match self.connection.open(local) {
                Ok(client) => findings.examine(&client).await,
                Err(error) => findings.add("settings", Status::Failed, format!("{error:#}")),
            }
            if findings.is_ok() || findings.is_final || Instant::now() >= deadline {
                break findings;
            }
            tokio::time::sleep(RETRY_PAUSE).await;
        };
        let row = |check: &Check| vec![as_text(&json!(check.status)), check.name.clone(), check.detail.clone()];
        let text = table(&findings.checks.iter().map(row).collect::<Vec<_>>());
        print_either(self.connection.json, &json!({"ok": findings.is_ok(), "checks": findings.checks}), &text)?;
        Ok(if findings.is_ok() { PASSED } else { FAILED })
    }
}

impl Findings {
    fn is_ok(&self) -> bool {
        self.checks.iter().all(|check| check.status != Status::Failed)
    }

    fn add(&mut self, name: &str, status: Status, detail: impl Into<String>) {
        self.checks.push(Check { name: name.into(), status, detail: detail.into() });
    }

    fn warn_unless(&mut self, is_fine: bool, name: &str, fine: &str, warning: &str) {
        if is_fine { self.add(name, Status::Ok, fine) } else { self.add(name, Status::Warning, warning) }
    }

    async fn examine(&mut self, client: &Client) {
        let health = match client.json(client.request(Method::GET, &["v1", "health"]).timeout(PROBE_TIMEOUT)).await {
            Ok(health) if health["components"].is_object() => health,
            Ok(_) => return self.add("service", Status::Failed, format!("{} is not deskhand", client.address())),
            Err(error) => {
                self.is_final = error.downcast_ref::<Refusal>().is_some_and(|refusal| refusal.code == "unauthorized");
                return self.add(if self.is_final { "token" } else { "service" }, Status::Failed, format!("{error:#}"));
            }
        };
        self.read_health(client, &health);
        if health["ok"] == true && items(&health["targets"]).contains(&json!("desktop")) {
            let picture = json!({"action": "screenshot", "target": "desktop", "scale": 0.1, "keepFrame": true});
            self.try_action(client, picture).await;
            self.try_action(client, json!({"action": "windows"})).await;
        }
    }

    fn read_health(&mut self, client: &Client, health: &Value) {
        let words = |list| items(list).iter().map(as_text).collect::<Vec<_>>().join(", ");
        let version = as_text(&health["version"]);
        let ours = env!("CARGO_PKG_VERSION");
        let token = &health["token"];
        self.add("service", Status::Ok, format!("{} at {}", as_text(&health["name"]), client.address()));
        self.warn_unless(version == ours, "version", ours, &format!("the service is {version}, this command {ours}"));
        self.add("token", Status::Ok, format!("{}: {}", as_text(&token["name"]), words(&token["features"])));
        if health["ok"] == true {
            let screen = &health["screen"];
            let targets = words(&health["targets"]);
            self.add("ready", Status::Ok, format!("{}x{}; {targets}", screen["width"], screen["height"]));
        } else {
            self.add("ready", Status::Failed, "the desktop can't be driven yet; the service's log says why");
        }
        for (name, component) in health["components"].as_object().into_iter().flatten() {
            match (as_text(&component["state"]), component["restarts"].as_u64().unwrap_or_default()) {
                (state, 0) if state != "starting" => self.add(name, Status::Ok, state),
                (state, restarts) => self.add(name, Status::Warning, format!("{state}; restarts: {restarts}")),
            }
        }
        let shared = "the desktop runs as the service's user, so whoever drives can read the tokens and the journal";
        self.warn_unless(health["isolation"] == "separate-user", "isolation", "the desktop has its own user", shared);
        if items(&health["targets"]).contains(&json!("chromium")) {
            let is_on = health["browserSandbox"] == true;
            self.warn_unless(is_on, "sandbox", "Chromium has its sandbox", "Chromium runs without its sandbox");
        }
        self.warn_unless(health["holder"] == "agent", "holder", "agent", "a person has control, so acts are refused");
    }

    async fn try_action(&mut self, client: &Client, mut action: Value) {
        action["label"] = "deskhand doctor".into();
        let name = as_text(&action["action"]);
        match client.json(client.request(Method::POST, &["v1", "actions"]).json(&action).timeout(PROBE_TIMEOUT)).await {
            Ok(reply) => {
                let ms = reply["structuredContent"]["timings"]["totalMs"].as_f64().unwrap_or_default();
                self.add(&name, Status::Ok, format!("{ms:.0} ms"));
            }
            Err(error) => self.add(&name, Status::Failed, format!("{error:#}")),
        }
    }
}
