//! Finding out what kind of field typed text went to. The journal stores it only if all of it went to ordinary ones.

use std::time::Duration;

use chromium::{KeystrokeLog, Tab};
use desktop::{Focus, FocusMark, Screen};
use model::secrets::words_around;
use model::{Actionable, Call, FieldKind, Receiver, Surface, Window};

use crate::step::{Stage, Step};

/// For an application to say what has the focus. Text for one that doesn't is still typed.
const ANSWER_LIMIT: Duration = Duration::from_secs(2);
/// For a browser's field to show the text.
const SHOW_LIMIT: Duration = Duration::from_millis(500);
/// For one that has just answered to read the keys that followed.
const READ_LIMIT: Duration = Duration::from_secs(5);
const RECHECK: Duration = Duration::from_millis(10);
/// Roles that show what is typed into them. A terminal may be asking for a password.
const OPEN_FIELDS: [&str; 8] =
    ["textbox", "searchbox", "combobox", "spinbutton", "gridcell", "cell", "document", "text"];

/// Where keys go at the moment.
enum Destination {
    Page(Tab),
    /// `None` inside if the application doesn't say.
    Application(Screen, Window, Option<Focus>),
    /// An application that is frozen, or too busy to answer.
    Silent,
    Unknown,
}

/// Follows one `type`, from before its first key to after its last.
pub(crate) struct Receipt {
    /// The page that has the keyboard, which reports on each character itself.
    page: Option<Tab>,
    log: Option<KeystrokeLog>,
    /// Otherwise, the most secret receiver of the parts so far.
    receiver: Receiver,
    /// Whether the application has left a question unanswered, so that asking again would only cost time.
    is_silent: bool,
}

/// The focus in an application just before a part of the text.
pub(crate) struct PartStart {
    screen: Screen,
    window: Window,
    mark: FocusMark,
    activations: u64,
}

fn receiver_of(focus: &Focus) -> Receiver {
    Receiver::of(focus.is_password, OPEN_FIELDS.contains(&focus.role.as_str()))
}

fn printable(text: &[char]) -> usize {
    text.iter().filter(|character| !character.is_control()).count()
}

/// `text` with a line break in place of each character that didn't go to a password field.
fn passwords_in(text: &[char], receivers: &[Receiver]) -> String {
    let mut receivers = receivers.iter();
    let each = text.iter().map(|character| {
        if !character.is_control() && receivers.next() == Some(&Receiver::Password) { *character } else { '\n' }
    });
    each.collect()
}

impl Step<'_> {
    async fn destination(&self, stage: &Stage) -> Destination {
        let screen = match stage {
            Stage::Page(tab) => return Destination::Page(tab.clone()),
            Stage::Desktop(screen) => screen,
        };
        let call = self.call.within(ANSWER_LIMIT.min(self.call.remaining() / 4));
        let on_the_desktop = async {
            // An application that has yet to read a click or a Tab would name the field before.
            screen.let_clicks_arrive(&call).await.ok()?;
            let front = screen.stack(&call).await.ok()?.front()?.clone();
            screen.ping(&call, &front).await.ok()?;
            if let Some(browser) = self.engine.chromium.running().ok().filter(|it| front.pid == Some(it.pid())) {
                let tab = browser.tab(None).ok()?;
                return tab.has_focus(&call).await.ok()?.then_some(Destination::Page(tab));
            }
            let focus = self.engine.desktop.accessibles.focused_by_now(&call, &front).await.ok()?;
            Some(Destination::Application(screen.clone(), front, focus))
        };
        on_the_desktop
            .await
            .unwrap_or_else(|| if call.remaining().is_zero() { Destination::Silent } else { Destination::Unknown })
    }

    /// What would get a key that is pressed now.
    pub(crate) async fn receiver(&self, stage: &Stage) -> Receiver {
        match self.destination(stage).await {
            Destination::Page(tab) => self
                .focused_field(&tab)
                .await
                .map_or(Receiver::Unknown, |field| Receiver::of(field.takes_secrets, field.kind != FieldKind::Other)),
            Destination::Application(.., Some(focus)) => receiver_of(&focus),
            _ => Receiver::Unknown,
        }
    }

    async fn focused_field(&self, tab: &Tab) -> Option<model::Field> {
        let call = self.call.within(ANSWER_LIMIT);
        tab.focused(&call).await.ok()??.field(&call).await.ok()
    }

    /// A secret is masked only as a whole word. If it was typed next to other letters, that word is a secret too.
    pub(crate) async fn keep_word_around_secret(&mut self, stage: &Stage, secret: &[char]) {
        let shown = match self.destination(stage).await {
            Destination::Page(tab) => self.focused_field(&tab).await.and_then(|it| it.value.as_str().map(Into::into)),
            Destination::Application(.., Some(focus)) => focus.text(&self.call.within(ANSWER_LIMIT)).await,
            _ => None,
        };
        self.keep_secret(&words_around(&String::from_iter(secret), &shown.unwrap_or_default()).join("\n"));
    }

    pub(crate) async fn start_receipt(&self, stage: &Stage, text: &[char]) -> Receipt {
        let browser = self.engine.chromium.running().ok();
        let is_in_browser = match (stage, &browser, &self.reply.report.window) {
            (Stage::Desktop(_), Some(browser), Some(front)) => front.pid == Some(browser.pid()),
            _ => matches!(stage, Stage::Page(_)),
        };
        let destination = if is_in_browser { self.destination(stage).await } else { Destination::Unknown };
        let page = if let Destination::Page(tab) = destination { Some(tab) } else { None };
        Receipt {
            page,
            log: browser.map(|browser| browser.log_keystrokes(printable(text))),
            receiver: Receiver::Plain,
            is_silent: false,
        }
    }

    /// Call it before each part of the text. If it returns something, pass that to `end_part` afterwards.
    pub(crate) async fn start_part(
        &mut self,
        receipt: &mut Receipt,
        stage: &Stage,
        part: &[char],
    ) -> Option<PartStart> {
        if receipt.page.is_some() {
            return None;
        }
        let destination = if receipt.is_silent { Destination::Unknown } else { self.destination(stage).await };
        let Destination::Application(screen, window, Some(focus)) = destination else {
            receipt.is_silent |= matches!(destination, Destination::Silent);
            self.count_part(receipt, Receiver::Unknown, part);
            return None;
        };
        self.count_part(receipt, receiver_of(&focus), part);
        let (mark, activations) = (self.engine.desktop.accessibles.focus_mark(), screen.activations());
        // Without a Tab or an Enter in it, there is nothing more to learn about text that is withheld anyway.
        let is_undecided = receiver_of(&focus) == Receiver::Plain || printable(part) < part.len();
        is_undecided.then_some(PartStart { screen, window, mark, activations })
    }

    pub(crate) async fn end_part(&mut self, receipt: &mut Receipt, start: PartStart, part: &[char]) {
        let receiver = self.receiver_since(&self.call.within(READ_LIMIT), &start, part).await;
        self.count_part(receipt, receiver.unwrap_or(Receiver::Unknown), part);
    }

    /// The most secret of the controls that have had the focus, which an application may move at any time.
    async fn receiver_since(&self, call: &Call, start: &PartStart, part: &[char]) -> Option<Receiver> {
        let PartStart { screen, window, mark, activations } = start;
        screen.catch_up(call).await.ok()?;
        let last_line = String::from_iter(part.rsplit(|character| character.is_control()).next()?);
        let patience = call.within(SHOW_LIMIT);
        let receiver = loop {
            let holders = self.engine.desktop.accessibles.focused_since(call, window, *mark).await.ok()??;
            let receiver = holders.iter().map(receiver_of).max()?;
            if receiver != Receiver::Plain || holders.last()?.has_read(call, &last_line).await {
                break receiver;
            }
            patience.pause(RECHECK).await.ok()?;
        };
        // A window that doesn't announce its controls may have come with one Enter, and gone with the next.
        let has_stayed = screen.stack(call).await.ok()?.front().is_some_and(|front| front.xid == window.xid)
            && (printable(part) == part.len() || screen.activations() == *activations);
        Some(if has_stayed { receiver } else { receiver.max(Receiver::Unknown) })
    }

    fn count_part(&mut self, receipt: &mut Receipt, receiver: Receiver, part: &[char]) {
        receipt.receiver = receipt.receiver.max(receiver);
        if receiver == Receiver::Password {
            self.keep_secret(&String::from_iter(part));
        }
    }

    /// Remembers what went to password fields, and lets the journal store `text` if all of it went to ordinary ones.
    pub(crate) async fn end_receipt(&mut self, receipt: Receipt, stage: &Stage, text: &[char]) {
        let sent = &text[..self.call.typed().min(text.len())];
        let count = printable(sent);
        if let (Some(log), Some(tab)) = (&receipt.log, &receipt.page) {
            if let Stage::Desktop(screen) = stage {
                screen.catch_up(&self.call.within(READ_LIMIT)).await.ok();
            }
            log.catch_up(&self.call, tab, count, matches!(stage, Stage::Page(_))).await;
        }
        let in_pages = receipt.log.map(|log| log.receivers()).unwrap_or_default();
        let is_accounted_for = in_pages.len() == count;
        let mut receiver = in_pages.iter().copied().fold(receipt.receiver, Receiver::max);
        if in_pages.contains(&Receiver::Password) {
            self.keep_secret(&if is_accounted_for { passwords_in(sent, &in_pages) } else { String::from_iter(text) });
        }
        if count < printable(text) || (receipt.page.is_some() && !is_accounted_for) {
            receiver = Receiver::Unknown;
        }
        // Only the passwords among it are remembered, and not the whole.
        self.reply.trace.receiver = receiver.min(Receiver::Unknown);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_went_to_password_fields_is_picked() {
        let text: Vec<char> = "ab\tcd\nefg".chars().collect();
        let receivers = [0, 0, 1, 1, 0, 1, 1].map(|is_password| Receiver::of(is_password == 1, true));
        assert_eq!(passwords_in(&text, &receivers).split_whitespace().collect::<Vec<_>>(), ["cd", "fg"]);
    }
}
