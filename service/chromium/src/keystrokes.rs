//! What kind of field each typed character went to, as the pages report it.

use std::time::Duration;

use futures::future::join_all;
use model::{Call, Receiver};
use serde::Deserialize;
use serde_json::json;

use crate::state::State;
use crate::{Browser, Tab};

pub(crate) const KEYSTROKE_BINDING: &str = "deskhandKeystroke";
/// How long a page may report nothing new before the missing keys are taken to have gone elsewhere.
const SILENCE_LIMIT: Duration = Duration::from_millis(500);
const BUSY_LIMIT: Duration = Duration::from_secs(2);

/// A key going down, or text being inserted.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Keystroke {
    receiver: Receiver,
    is_inserting: bool,
}

/// Empty, and with no room, unless an act is typing.
#[derive(Default)]
pub(crate) struct Keystrokes {
    receivers: Vec<Receiver>,
    room: usize,
    /// Whether the last key has gone down and inserted nothing yet.
    is_last_open: bool,
}

impl Keystrokes {
    pub fn record(&mut self, report: &str) {
        let Ok(Keystroke { mut receiver, is_inserting }) = serde_json::from_str(report) else { return };
        // A handler of the key may have moved the focus before the text is inserted.
        if is_inserting && self.is_last_open && self.receivers.pop() == Some(Receiver::Password) {
            receiver = Receiver::Password;
        }
        self.is_last_open = !is_inserting && self.receivers.len() < self.room;
        if self.receivers.len() < self.room {
            self.receivers.push(receiver);
        }
    }
}

/// Collects the keystrokes of all tabs until it is dropped. Acts take turns, so there is one at a time.
pub(crate) struct KeystrokeLog(Browser);

/// It keeps one more than `expected`, so that a surplus shows.
pub(crate) fn log_keystrokes(browser: &Browser, expected: usize) -> KeystrokeLog {
    browser.0.state.send_modify(|state| state.keystrokes = Keystrokes { room: expected + 1, ..Keystrokes::default() });
    KeystrokeLog(browser.clone())
}

impl KeystrokeLog {
    /// One for each printable character so far, or for each insertion that came without a key.
    pub fn receivers(&self) -> Vec<Receiver> {
        self.0.0.state.borrow().keystrokes.receivers.clone()
    }

    fn count(&self) -> usize {
        self.0.0.state.borrow().keystrokes.receivers.len()
    }

    /// Waits for the reports on `expected` keys to a tab, for as long as more keep coming.
    ///
    /// Keys from the desktop are not `acknowledged`, so they may still be on their way to the page.
    pub async fn catch_up(&self, call: &Call, tab_id: &str, expected: usize, acknowledged: bool) {
        loop {
            let count = self.count();
            if count < expected && !acknowledged {
                let has_grown = |state: &State| (state.keystrokes.receivers.len() > count).then_some(());
                if self.0.wait_for(&call.within(SILENCE_LIMIT), "the page to take the keys", has_grown).await.is_ok() {
                    continue;
                }
            }
            // The last key's insertion may not have been reported yet.
            if count >= expected && self.receivers().last() != Some(&Receiver::Unknown) {
                return;
            }
            // A page that is busy answers only after the keys that it has queued.
            let soon = call.within(BUSY_LIMIT);
            let frames = self.0.tab(Some(tab_id)).as_ref().map(Tab::frames).unwrap_or_default();
            join_all(frames.iter().map(|frame| frame.run::<()>(&soon, "ping", json!([])))).await;
            if self.count() == count {
                return;
            }
        }
    }
}

impl Drop for KeystrokeLog {
    fn drop(&mut self) {
        self.0.0.state.send_modify(|state| state.keystrokes = Keystrokes::default());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_insertion_says_where_its_key_went_unless_that_was_a_password_field() {
        let mut keystrokes = Keystrokes { room: 4, ..Keystrokes::default() };
        let reports = "unknown +plain unknown +password password +plain unknown unknown +plain";
        for report in reports.split(' ') {
            let receiver = report.trim_start_matches('+');
            keystrokes.record(&json!({"receiver": receiver, "isInserting": receiver != report}).to_string());
        }
        assert_eq!(keystrokes.receivers, [Receiver::Plain, Receiver::Password, Receiver::Password, Receiver::Unknown]);
    }
}
