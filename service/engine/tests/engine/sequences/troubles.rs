//! What can go wrong before or during a call. Most troubles last until `end_all`.

use std::sync::Arc;
use std::time::Duration;

use deskhand_engine::StopReason;
use fake::{Cue, Widget, World};
use fastrand::Rng;
use model::BrowserEnding;
use protocol::people::{Control, Holder};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::scene::Scene;

const DIALOG: &str = "Question";

#[derive(Clone, Copy, Debug)]
pub struct Trouble {
    what: What,
    when: When,
}

#[derive(Clone, Copy, Debug)]
enum What {
    Alert,
    ModalDialog,
    FocusTheft,
    FocusMovesToPassword,
    AppFreezes,
    PageFreezes,
    Captcha,
    PersonTypes,
    Takeover,
    Abort,
    ClientLeaves,
    JournalFails,
    BrowserCrashes,
    DesktopRestarts,
}

#[derive(Clone, Copy, Debug)]
enum When {
    Before,
    AfterInputs(usize),
    AfterMs(u64),
}

/// A trouble that has not come when this is dropped never will.
pub struct Armed {
    world: World,
    _timer: Option<AbortOnDropHandle<()>>,
}

impl Drop for Armed {
    fn drop(&mut self) {
        self.world.clear_cues();
    }
}

impl Trouble {
    pub fn random(rng: &mut Rng) -> Self {
        use What::*;
        let common = [Alert, Alert, FocusTheft, FocusMovesToPassword, Takeover, Abort, ClientLeaves, JournalFails];
        let rare = [ModalDialog, AppFreezes, PageFreezes, Captcha, PersonTypes, BrowserCrashes, DesktopRestarts];
        let what = if rng.u8(..3) > 0 { rng.choice(common) } else { rng.choice(rare) };
        let when = match rng.u8(..4) {
            0 => When::Before,
            1 => When::AfterMs(rng.u64(..60)),
            _ => When::AfterInputs(rng.usize(1..8)),
        };
        Self { what: what.expect("a choice"), when }
    }

    /// The client goes away when `leave` is cancelled.
    pub fn arm(self, scene: &Arc<Scene>, leave: &CancellationToken) -> Armed {
        let world = scene.rig.world.clone();
        let happen = {
            let scene = scene.clone();
            let leave = leave.clone();
            move || happen(self.what, &scene, &leave)
        };
        let mut timer = None;
        match self.when {
            When::Before => happen(),
            When::AfterInputs(count) => world.on(Cue::Inputs(count), happen),
            When::AfterMs(delay) => {
                timer = Some(AbortOnDropHandle::new(tokio::spawn(async move {
                    sleep(Duration::from_millis(delay)).await;
                    happen();
                })));
            }
        }
        Armed { world, _timer: timer }
    }
}

fn happen(what: What, scene: &Scene, leave: &CancellationToken) {
    let world = &scene.rig.world;
    match what {
        What::Alert => scene.page.alert("Sure?"),
        What::ModalDialog => drop(scene.notes.open_dialog(DIALOG, [Widget::password("Passphrase")])),
        What::FocusTheft => scene.bank.raise(),
        What::FocusMovesToPassword => {
            scene.notes.focus("Password");
            // The page may have navigated to one without the form.
            if scene.page.has("Password") {
                scene.page.focus("Password");
            }
        }
        What::AppFreezes => scene.notes.freeze(),
        What::PageFreezes => scene.page.freeze(),
        What::Captcha => scene.page.set_captcha(Some("A reCAPTCHA")),
        What::PersonTypes => scene.rig.services.control.note_typing(),
        What::Takeover => {
            give_control(scene, Holder::Human);
            stop_calls(scene, StopReason::Takeover);
        }
        What::Abort => stop_calls(scene, StopReason::Abort),
        What::ClientLeaves => leave.cancel(),
        What::JournalFails => scene.rig.journal.set_failing(true),
        What::BrowserCrashes => world.end_browser(BrowserEnding::Crashed),
        What::DesktopRestarts => world.restart_desktop(),
    }
}

fn give_control(scene: &Scene, holder: Holder) {
    scene.rig.services.control.replace(Control { holder, ..Control::default() }, |_| ());
}

/// In a task, as another request would. It counts as a call, so that the sequence waits for it.
fn stop_calls(scene: &Scene, reason: StopReason) {
    let services = scene.rig.services.clone();
    let person = scene.rig.person();
    let tracked = services.lifecycle.track_call();
    tokio::spawn(async move {
        services.stop(&person.caller, reason).await;
        drop(tracked);
    });
}

pub fn end_all(scene: &Scene) {
    scene.page.dismiss_alert();
    scene.page.set_captcha(None);
    scene.page.thaw();
    scene.notes.thaw();
    if let Some(dialog) = scene.rig.world.window(DIALOG) {
        dialog.close();
    }
    give_control(scene, Holder::Agent);
    scene.rig.journal.set_failing(false);
}
