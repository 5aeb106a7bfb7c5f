//! A machine on an empty world, with a journal in a temporary folder.
//!
//! Tests are not async. Each run of the machine has a runtime of its own, so a restart ends all of its tasks, as the
//! end of a process would. The clock is the real one: a paused one would jump while SQLite works on its own thread.

use std::sync::{Arc, LazyLock};

use axum::Router;
use clap::{Args, Command, FromArgMatches};
use engine::{Drivers, Rules};
use fake::World;
use http::tokens::Tokens;
use machine::{Machine, Storage};
use model::{KeyDenylist, Target};
use parking_lot::Mutex;
use protocol::people::AccessType;
use protocol::{Feature, Limits};
use tempfile::TempDir;
use tokio::runtime::{Builder, Handle, Runtime};

use crate::client::Client;
use crate::platform::FakePlatform;

pub const ADMIN_TOKEN: &str = "admin-secret-4f1c";
pub const DRIVE_TOKEN: &str = "drive-secret-9b2e";
pub const READ_TOKEN: &str = "read-secret-77d0";
pub const LEASE_TOKEN: &str = "lease-secret-c35a";
const TOKENS: [(&str, &str, Feature); 4] = [
    ("admin", ADMIN_TOKEN, Feature::Admin),
    ("drive", DRIVE_TOKEN, Feature::Drive),
    ("read", READ_TOKEN, Feature::Read),
    ("lease", LEASE_TOKEN, Feature::Lease),
];
/// As the service's threads have.
const STACK_BYTES: usize = 64 << 20;

static DEFAULT_LIMITS: LazyLock<Limits> = LazyLock::new(|| {
    let no_options = Limits::augment_args(Command::new("test")).get_matches_from(["test"]);
    Limits::from_arg_matches(&no_options).expect("each limit has a default")
});

pub struct Settings {
    pub targets: Vec<Target>,
    pub limits: Limits,
    pub rules: Rules,
    pub deny_keys: Vec<&'static str>,
    pub hold_keys_across_calls: bool,
    pub blocks_captchas: bool,
    pub has_separate_user: bool,
    pub secrets_folder: std::path::PathBuf,
    pub archive: Option<Arc<archive::Archive>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            targets: vec![Target::Desktop, Target::Chromium],
            limits: DEFAULT_LIMITS.clone(),
            rules: Rules { access: AccessType::Full, allow: Vec::new(), ask: Vec::new(), deny: Vec::new() },
            deny_keys: Vec::new(),
            hold_keys_across_calls: false,
            blocks_captchas: true,
            has_separate_user: true,
            secrets_folder: "/nonexistent".into(),
            archive: None,
        }
    }
}

impl Settings {
    fn denylist(&self) -> Arc<KeyDenylist> {
        let chords: Vec<_> = self.deny_keys.iter().map(|chord| chord.parse().expect("a chord")).collect();
        Arc::new(KeyDenylist::with(&chords))
    }

    fn config(&self) -> machine::Config {
        let mut tokens = Tokens::default();
        for (name, secret, feature) in TOKENS {
            tokens.add(name, secret, feature);
        }
        let engine = engine::Config {
            name: "test".into(),
            targets: self.targets.clone(),
            limits: self.limits.clone(),
            denylist: self.denylist(),
            hold_keys_across_calls: self.hold_keys_across_calls,
            rules: self.rules.clone(),
            blocks_captchas: self.blocks_captchas,
            tokens: TOKENS.map(|(_, secret, _)| secret.into()).into(),
            ocr_languages: Vec::new(),
        };
        machine::Config {
            engine,
            tokens,
            labels: [("apps".into(), "office".into())].into(),
            archive: self.archive.clone(),
            relay_cdp: false,
            secrets_folder: self.secrets_folder.clone(),
            replaces_a_machine: false,
        }
    }
}

/// Where clients find the run that is current, so that they outlast a restart.
pub type Address = Arc<Mutex<Option<(Handle, Router)>>>;

pub struct Rig {
    pub world: World,
    pub platform: Arc<FakePlatform>,
    /// A change holds from the next restart.
    pub settings: Settings,
    address: Address,
    runtime: Option<Runtime>,
    /// One for each run. A journal that is dropped closes in the background, and would lock the next one out meanwhile.
    machines: Vec<Arc<Machine>>,
    pub data: TempDir,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = Settings::default();
        change(&mut settings);
        let world = World::new(settings.denylist());
        let platform = Arc::new(FakePlatform::new(world.clone(), settings.has_separate_user));
        let data = tempfile::tempdir().expect("a temporary folder");
        let address = Address::default();
        let mut rig = Self { world, platform, settings, address, runtime: None, machines: Vec::new(), data };
        rig.start();
        rig
    }

    fn start(&mut self) {
        let mut builder = Builder::new_multi_thread();
        // With one worker, a call that is seen to be queued is ahead of the next one.
        let runtime = builder.worker_threads(1).thread_stack_size(STACK_BYTES).enable_all().build().expect("a runtime");
        let world = Arc::new(self.world.clone());
        let drivers = Drivers { desktop: world.clone(), browser: world.clone(), system: world };
        let pages = http::pages::Config { public_url: None, embed_origins: Vec::new(), novnc: "novnc".into() };
        let (machine, router) = runtime.block_on(async {
            let storage = Storage::open(self.data.path()).await.expect("the storage opens");
            let machine = Machine::start(self.settings.config(), storage, drivers, self.platform.clone()).await;
            let machine = machine.expect("the machine starts");
            machine.bring_up().await.expect("the desktop comes up");
            (machine.clone(), deskhand_api::router(machine, pages))
        });
        *self.address.lock() = Some((runtime.handle().clone(), router));
        self.machines.push(machine);
        self.runtime = Some(runtime);
    }

    /// Shuts down in order, and starts on the same data with a new desktop.
    pub fn restart(&mut self) {
        self.block_on(self.machine().shut_down());
        self.crash_and_restart();
    }

    /// Calls that are running get no answer.
    pub fn crash_and_restart(&mut self) {
        self.runtime = None;
        self.world.restart_desktop();
        machine::Platform::set_hosts_of_lease(&*self.platform, None);
        self.start();
    }

    pub fn machine(&self) -> &Arc<Machine> {
        self.machines.last().expect("it has started")
    }

    /// For calling one of the machine's services.
    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.runtime.as_ref().expect("it has started").block_on(future)
    }

    /// With the token that has every feature.
    pub fn admin(&self) -> Client {
        self.client(ADMIN_TOKEN)
    }

    pub fn client(&self, token: &str) -> Client {
        Client::new(self.address.clone()).with_token(token)
    }
}
