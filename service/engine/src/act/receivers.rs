//! Finding out what kind of field typed text went to. The journal stores it only if all of it went to ordinary ones.

use std::sync::Arc;
use std::time::Duration;

use model::driver::{Focus, FocusMark, KeystrokeLog, Screen, Tab};
use model::secrets::words_around;
use model::{Call, Field, FieldKind, Receiver, Result, Window};

use crate::read::ReadContext;
use crate::surface::AnySurface;

/// For an application to say what has the focus. Text for one that doesn't is still typed.
const ANSWER_LIMIT: Duration = Duration::from_secs(2);
/// For a browser's or Java's field to show the text.
const SHOW_LIMIT: Duration = Duration::from_millis(500);
/// For one that has just answered to read the keys that followed.
const READ_LIMIT: Duration = Duration::from_secs(5);
const RECHECK: Duration = Duration::from_millis(10);
/// Roles that show what is typed into them. A terminal may be asking for a password.
const OPEN_FIELDS: [&str; 8] =
    ["textbox", "searchbox", "combobox", "spinbutton", "gridcell", "cell", "document", "text"];

/// Where keys go at the moment.
enum KeyboardFocus {
    Page(Arc<dyn Tab>),
    Control(Arc<dyn Screen>, Box<Window>, Box<dyn Focus>),
    /// An application that is frozen, or too busy to answer.
    Silent,
    Unknown,
}

fn receiver_of(focus: &dyn Focus) -> Receiver {
    Receiver::of(focus.is_password(), OPEN_FIELDS.contains(&focus.role()))
}

pub(crate) fn receiver_of_field(field: &Field) -> Receiver {
    Receiver::of(field.takes_secrets, field.kind != FieldKind::Other)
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

async fn keyboard_focus(read: &ReadContext<'_>, surface: &AnySurface) -> KeyboardFocus {
    let screen = match surface {
        AnySurface::Page(tab) => return KeyboardFocus::Page(tab.clone()),
        AnySurface::Desktop(screen) => screen,
    };
    let drivers = &read.services.drivers;
    let call = read.call.within(ANSWER_LIMIT.min(read.call.remaining() / 4));
    let on_the_desktop = async {
        // An application that has yet to read a click or a Tab would name the field before.
        screen.let_clicks_arrive(&call).await.ok()?;
        let front = screen.stack(&call).await.ok()?.front()?.clone();
        screen.ping(&call, &front).await.ok()?;
        if let Some(browser) = drivers.browser_of(&front) {
            let tab = browser.tab(None).ok()?;
            return tab.has_focus(&call).await.ok()?.then_some(KeyboardFocus::Page(tab));
        }
        let focus = drivers.desktop.focused_by_now(&call, &front).await.ok()??;
        Some(KeyboardFocus::Control(screen.clone(), front.into(), focus))
    };
    let found = on_the_desktop.await;
    found.unwrap_or(if call.remaining().is_zero() { KeyboardFocus::Silent } else { KeyboardFocus::Unknown })
}

async fn focused_field(read: &ReadContext<'_>, tab: &dyn Tab) -> Result<Option<Field>> {
    let call = read.call.within(ANSWER_LIMIT);
    let Some(element) = tab.focused(&call).await? else { return Ok(None) };
    element.field(&call).await.map(Some)
}

/// Whether a key that is pressed now goes to a password field, or to a page or an application that doesn't answer.
pub(crate) async fn may_reach_a_password(read: &ReadContext<'_>, surface: &AnySurface) -> bool {
    match keyboard_focus(read, surface).await {
        KeyboardFocus::Page(tab) => {
            focused_field(read, &*tab).await.map_or(true, |field| field.is_some_and(|field| field.takes_secrets))
        }
        KeyboardFocus::Control(.., focus) => focus.is_password(),
        KeyboardFocus::Silent => true,
        KeyboardFocus::Unknown => false,
    }
}

/// A secret is masked only as a whole word. If it was typed next to other letters, that word is a secret too.
pub(crate) async fn keep_word_around_secret(read: &mut ReadContext<'_>, surface: &AnySurface, secret: &[char]) {
    let shown = match keyboard_focus(read, surface).await {
        KeyboardFocus::Page(tab) => {
            focused_field(read, &*tab).await.ok().flatten().and_then(|field| field.value.as_str().map(Into::into))
        }
        KeyboardFocus::Control(.., focus) => focus.text(&read.call.within(ANSWER_LIMIT)).await,
        KeyboardFocus::Silent | KeyboardFocus::Unknown => None,
    };
    read.keep_secret(&words_around(&String::from_iter(secret), &shown.unwrap_or_default()).join("\n"));
}

/// Follows one `type`, from before its first key to after its last.
pub(crate) struct ReceiverTracker {
    surface: AnySurface,
    /// The page that has the keyboard, which reports on each character itself.
    page: Option<Arc<dyn Tab>>,
    log: Option<Box<dyn KeystrokeLog>>,
    /// Otherwise, the most secret receiver of the parts so far.
    receiver: Receiver,
    /// Whether the application has left a question unanswered, so that asking again would only cost time.
    is_silent: bool,
    /// For the part that is being typed, if there is more to learn about it afterwards.
    part_start: Option<PartStart>,
    /// The part began with no field known to have the focus. An application may be late to name its password field.
    should_ask_again: bool,
}

/// The focus in an application just before a part of the text.
struct PartStart {
    screen: Arc<dyn Screen>,
    window: Box<Window>,
    mark: FocusMark,
    activations: u64,
}

impl ReceiverTracker {
    /// `front` is the window that has the focus, on the desktop.
    pub async fn start(read: &ReadContext<'_>, surface: &AnySurface, front: Option<&Window>, text: &[char]) -> Self {
        let drivers = &read.services.drivers;
        let is_in_browser =
            matches!(surface, AnySurface::Page(_)) || front.is_some_and(|front| drivers.browser_of(front).is_some());
        let focus = if is_in_browser { keyboard_focus(read, surface).await } else { KeyboardFocus::Unknown };
        Self {
            surface: surface.clone(),
            page: if let KeyboardFocus::Page(tab) = focus { Some(tab) } else { None },
            log: drivers.browser.running().ok().map(|browser| browser.log_keystrokes(printable(text))),
            receiver: Receiver::Plain,
            is_silent: false,
            part_start: None,
            should_ask_again: false,
        }
    }

    pub async fn before_part(&mut self, read: &mut ReadContext<'_>, part: &[char]) {
        if self.page.is_some() {
            return;
        }
        let focus = if self.is_silent { KeyboardFocus::Silent } else { keyboard_focus(read, &self.surface).await };
        let KeyboardFocus::Control(screen, window, focus) = focus else {
            self.should_ask_again = !self.is_silent;
            self.is_silent = matches!(focus, KeyboardFocus::Silent);
            return self.count_part(read, Receiver::Unknown, part);
        };
        let receiver = receiver_of(&*focus);
        self.count_part(read, receiver, part);
        // Without a Tab or an Enter in it, there is nothing more to learn about a password.
        if receiver != Receiver::Password || printable(part) < part.len() {
            let mark = read.services.drivers.desktop.focus_mark();
            self.part_start = Some(PartStart { activations: screen.activations(), screen, window, mark });
        }
    }

    pub async fn after_part(&mut self, read: &mut ReadContext<'_>, part: &[char]) {
        if let Some(start) = self.part_start.take() {
            let receiver = start.receiver_since(read, &read.call.within(READ_LIMIT), part).await;
            self.count_part(read, receiver.unwrap_or(Receiver::Unknown), part);
        } else if std::mem::take(&mut self.should_ask_again)
            && let KeyboardFocus::Control(.., focus) = keyboard_focus(read, &self.surface).await
        {
            self.count_part(read, receiver_of(&*focus), part);
        }
    }

    fn count_part(&mut self, read: &mut ReadContext, receiver: Receiver, part: &[char]) {
        self.receiver = self.receiver.max(receiver);
        if receiver == Receiver::Password {
            read.keep_secret(&String::from_iter(part));
        }
    }

    /// Remembers what went to password fields, and lets the journal store `text` if all of it went to ordinary ones.
    pub async fn finish(self, read: &mut ReadContext<'_>, text: &[char]) {
        let sent = &text[..read.call.typed().min(text.len())];
        let count = printable(sent);
        if let (Some(log), Some(tab)) = (&self.log, &self.page) {
            if let AnySurface::Desktop(screen) = &self.surface {
                screen.catch_up(&read.call.within(READ_LIMIT)).await.ok();
            }
            log.catch_up(&read.call, tab.id(), count, matches!(self.surface, AnySurface::Page(_))).await;
        }
        let in_pages = self.log.map(|log| log.receivers()).unwrap_or_default();
        let is_accounted_for = in_pages.len() == count;
        if in_pages.contains(&Receiver::Password) {
            read.keep_secret(&if is_accounted_for { passwords_in(sent, &in_pages) } else { String::from_iter(text) });
        }
        let is_all_plain = self.receiver == Receiver::Plain
            && in_pages.iter().all(|receiver| *receiver == Receiver::Plain)
            && count == printable(text)
            && (self.page.is_none() || is_accounted_for);
        // Never `Password`: only the passwords among the text are remembered, and not the whole.
        read.evidence().receiver = if is_all_plain { Receiver::Plain } else { Receiver::Unknown };
    }
}

impl PartStart {
    /// The most secret of the controls that have had the focus, which an application may move at any time.
    async fn receiver_since(&self, read: &ReadContext<'_>, call: &Call, part: &[char]) -> Option<Receiver> {
        let Self { screen, window, mark, activations } = self;
        screen.catch_up(call).await.ok()?;
        let last_line = String::from_iter(part.rsplit(|character| character.is_control()).next()?);
        let patience = call.within(SHOW_LIMIT);
        let receiver = loop {
            let holders = read.services.drivers.desktop.focused_since(call, window, *mark).await.ok()??;
            let receiver = holders.iter().map(|focus| receiver_of(&**focus)).max()?;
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
