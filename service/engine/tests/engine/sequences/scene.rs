//! The machine on which a sequence runs: two applications and a page, each with the same form.

use deskhand_engine::Rules;
use fake::{AppWindow, Page, Widget};
use fastrand::Rng;
use protocol::people::{AccessType, Answer, ApprovalKind, GiveAnswer};
use protocol::resources::Defaults;

use crate::rig::{Rig, full_access};

pub const NOTES: &str = "Notes";
/// The application that rules may deny.
pub const BANK: &str = "Bank";
pub const FORM_URL: &str = "http://form.test/";
/// What each password field holds at the start.
pub const OLD_PASSWORD: &str = "<old-password>";
/// Short, since a search for what is not there reads the tree again and again.
const WAIT_MS: u64 = 100;

pub struct Scene {
    pub rig: Rig,
    pub notes: AppWindow,
    pub bank: AppWindow,
    pub page: Page,
}

fn form() -> [Widget; 7] {
    [
        Widget::text("Name"),
        Widget::password("Password").with_value(OLD_PASSWORD),
        Widget::text("Stubborn").refusing_accessibility(),
        Widget::checkbox("Agree"),
        Widget::button("Send"),
        Widget::button("Lost").losing_accessibility_calls(),
        Widget::button("Off").disabled(),
    ]
}

pub fn random_rules(rng: &mut Rng) -> Rules {
    match rng.u8(..6) {
        0 | 1 => Rules { deny: vec![BANK.into()], ..full_access() },
        2 => Rules { access: AccessType::Asks, allow: vec![NOTES.into()], ..full_access() },
        _ => full_access(),
    }
}

impl Scene {
    pub fn new(rules: Rules, rng: &mut Rng) -> Self {
        let rig = Rig::with(rules, Defaults { wait_ms: Some(WAIT_MS), ..Defaults::default() });
        rig.world.install("Editor", form());
        let bank = rig.world.open_window(BANK, form());
        let notes = rig.world.open_window(NOTES, form());
        let page = rig.world.open_tab("Form", form());
        page.focus(if rng.bool() { "Name" } else { "Password" });
        bank.focus("Password");
        // Otherwise the desktop's keys go to the page.
        if rng.u8(..4) > 0 {
            notes.raise();
        }
        Self { rig, notes, bank, page }
    }

    pub async fn answer_an_approval(&self, rng: &mut Rng) -> Option<Answer> {
        let access = &self.rig.services.access;
        let approval = access.pending_approvals().into_iter().find(|approval| approval.kind != ApprovalKind::Help)?;
        let answer = rng.choice([Answer::Session, Answer::Hour, Answer::Always, Answer::Deny])?;
        access.answer(&self.rig.person(), &approval.id, GiveAnswer { answer, message: None }).await.ok()?;
        Some(answer)
    }
}
