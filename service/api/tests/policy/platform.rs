//! The platform of a fake world. It has no processes, so commands, files and snapshots are refused.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use async_trait::async_trait;
use chromium::Chromium;
use fake::World;
use host::Host;
use machine::{ComponentStatus, Description, OpenSnapshot, Platform, Video, VideoOptions};
use model::driver::{Authorized, Desktop};
use model::{AllowedHosts, Call, Code, Error, Input, Result, Size};

use crate::video::EmptyVideo;

pub struct FakePlatform {
    world: World,
    has_separate_user: bool,
    resets: AtomicUsize,
    /// No reset ends while a test holds it.
    pub reset_lock: tokio::sync::Mutex<()>,
    hosts_of_lease: parking_lot::Mutex<Option<AllowedHosts>>,
}

fn no_processes() -> Error {
    Code::Unsupported.error("The fake platform has no processes.")
}

impl FakePlatform {
    pub fn new(world: World, has_separate_user: bool) -> Self {
        Self {
            world,
            has_separate_user,
            resets: AtomicUsize::new(0),
            reset_lock: ().into(),
            hosts_of_lease: None.into(),
        }
    }

    /// How many there have been.
    pub fn resets(&self) -> usize {
        self.resets.load(SeqCst)
    }
}

#[async_trait]
impl Platform for FakePlatform {
    async fn start(&self) {
        self.world.allow_hosts(self.hosts_of_lease.lock().clone());
    }

    async fn await_desktop(&self) -> Result<()> {
        Ok(())
    }

    async fn check_desktop(&self) -> Result<()> {
        Ok(())
    }

    fn check_resettable(&self) -> Result<()> {
        Ok(())
    }

    fn has_separate_user(&self) -> bool {
        self.has_separate_user
    }

    fn check_hosts_of_lease(&self, hosts: &[String]) -> Result<AllowedHosts> {
        AllowedHosts::parse("allowHosts", hosts, None)
    }

    fn set_hosts_of_lease(&self, hosts: Option<AllowedHosts>) {
        *self.hosts_of_lease.lock() = hosts;
    }

    fn max_screen(&self) -> Size {
        Size::new(3840, 2160)
    }

    fn set_screen_of_lease(&self, _: Option<Size>) {}

    async fn restore_screen(&self) -> Result<()> {
        Ok(())
    }

    fn schedule_reset(&self) -> Result<()> {
        Ok(())
    }

    async fn warm_up_browser(&self) -> Result<()> {
        Ok(())
    }

    async fn reset(&self, _: Option<OpenSnapshot>) -> Result<()> {
        let _turn = self.reset_lock.lock().await;
        self.world.reset();
        self.start().await;
        self.resets.fetch_add(1, SeqCst);
        Ok(())
    }

    async fn clean(&self, _: &Call, _: bool) -> Result<protocol::cluster::Cleaned> {
        self.world.reset();
        Ok(Default::default())
    }

    async fn shut_down(&self) {}

    fn components(&self) -> Vec<ComponentStatus> {
        Vec::new()
    }

    fn browser_starts(&self) -> u32 {
        0
    }

    fn describe(&self) -> Description {
        Description::default()
    }

    async fn relay_input(&self, call: &Call, inputs: &[Input]) -> Result<()> {
        let screen = Arc::new(self.world.clone()).screen(call).await?;
        screen.send(&Authorized::assume(call.clone()), inputs).await
    }

    async fn start_video(&self, options: VideoOptions) -> Result<Arc<dyn Video>> {
        Ok(Arc::new(EmptyVideo::start(options)?))
    }

    fn host(&self) -> Result<&Host> {
        Err(no_processes())
    }

    fn chromium(&self) -> Result<&Chromium> {
        Err(no_processes())
    }
}
