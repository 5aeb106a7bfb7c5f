//! An engine on an empty world, with one session.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use async_trait::async_trait;
use clap::{Args, Command, FromArgMatches};
use deskhand_engine::{Clip, Config, Context, Drivers, Engine, Recorder, Reply, Rules, Services, Session};
use fake::World;
use model::{Call, Code, Error, KeyDenylist, Result, Target};
use protocol::args::VideoFormat;
use protocol::history::{Door, SessionInfo};
use protocol::people::AccessType;
use protocol::resources::Defaults;
use protocol::{Caller, Feature, Limits};
use serde_json::Value;
use tree::refs::Refs;

use crate::journal::MemoryJournal;

static DEFAULT_LIMITS: LazyLock<Limits> = LazyLock::new(|| {
    let no_options = Limits::augment_args(Command::new("test")).get_matches_from(["test"]);
    Limits::from_arg_matches(&no_options).expect("each limit has a default")
});
static DENYLIST: LazyLock<Arc<KeyDenylist>> = LazyLock::new(|| Arc::new(KeyDenylist::with(&[])));

pub struct Rig {
    pub world: World,
    pub journal: Arc<MemoryJournal>,
    pub services: Arc<Services>,
    engine: Arc<Engine>,
    session: Arc<Session>,
}

pub fn full_access() -> Rules {
    Rules { access: AccessType::Full, allow: Vec::new(), ask: Vec::new(), deny: Vec::new() }
}

impl Rig {
    pub fn new() -> Self {
        Self::with(full_access(), Defaults::default())
    }

    pub fn with(rules: Rules, defaults: Defaults) -> Self {
        let world = World::new(DENYLIST.clone());
        let shared = Arc::new(world.clone());
        let drivers = Drivers { desktop: shared.clone(), browser: shared.clone(), system: shared };
        let config = Config {
            name: "test".into(),
            targets: vec![Target::Desktop, Target::Chromium],
            limits: DEFAULT_LIMITS.clone(),
            denylist: DENYLIST.clone(),
            hold_keys_across_calls: false,
            rules,
            blocks_captchas: true,
            tokens: Vec::new(),
            ocr_languages: Vec::new(),
        };
        let journal = Arc::new(MemoryJournal::new(&world));
        let refs = Refs::new(1, config.limits.max_refs as usize, Box::new(|_| Ok(())));
        let services = Services::new(config, drivers, journal.clone(), Arc::new(NoRecorder), refs);
        services.lifecycle.set_open(true);
        let info = SessionInfo { id: "session".into(), token: "agent".into(), defaults, ..SessionInfo::default() };
        let session = Session::new("agent".into(), false, info, true);
        Self { world, journal, engine: Engine::start(services.clone()), services, session }
    }

    fn context(&self, name: &str, feature: Feature) -> Context {
        let caller = Caller::named(name, vec![Feature::Read, feature]);
        self.services.context(self.session.clone(), caller, Door::Rest)
    }

    pub fn person(&self) -> Context {
        self.context("person", Feature::Supervise)
    }

    pub async fn act(&self, body: Value) -> Reply {
        self.engine.act(&self.context("agent", Feature::Drive), body).await
    }

    /// An action that has to succeed.
    pub async fn ok(&self, body: Value) -> Reply {
        let reply = self.act(body.clone()).await;
        assert!(reply.error.is_none(), "{body} failed: {:?}", reply.error);
        reply
    }

    /// An action that has to fail.
    pub async fn fails(&self, body: Value) -> Error {
        let reply = self.act(body.clone()).await;
        let account = reply.account();
        reply.error.unwrap_or_else(|| panic!("{body} succeeded: {account:?}"))
    }
}

struct NoRecorder;

#[async_trait]
impl Recorder for NoRecorder {
    async fn record_clip(&self, _: &Call, _: &Session, _: VideoFormat, _: Option<u32>, _: Duration) -> Result<Clip> {
        Err(Code::Disabled.error("These tests film nothing."))
    }
}
