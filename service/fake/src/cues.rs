//! Things that a test has arranged to happen when some input arrives.

use model::Key;

use crate::events::{Event, EventKind};

/// Each counts from when it is set, and fires once.
#[derive(Clone, Debug)]
pub enum Cue {
    /// After so many moves, presses, releases, turns of the wheel and typed characters.
    Inputs(usize),
    /// After so many typed characters.
    Characters(usize),
    /// When a key has gone down so many times.
    Key(Key, usize),
    /// When the widget of this name is clicked.
    Click(String),
}

impl Cue {
    #[track_caller]
    pub fn key(name: &str) -> Self {
        Self::nth_key(name, 1)
    }

    #[track_caller]
    pub fn nth_key(name: &str, count: usize) -> Self {
        Self::Key(name.parse().expect("a key's name"), count)
    }

    pub fn click(widget: &str) -> Self {
        Self::Click(widget.into())
    }

    /// Counts `event`, and returns whether the time has come.
    fn count(&mut self, event: &Event) -> bool {
        let left = match (self, &event.kind) {
            (Self::Click(name), EventKind::Clicked) => return event.widget.as_ref() == Some(name),
            (Self::Inputs(left), EventKind::Input(_) | EventKind::Typed(_)) => left,
            (Self::Characters(left), EventKind::Typed(_)) => left,
            (Self::Key(key, left), _) if event.key() == Some(*key) => left,
            _ => return false,
        };
        *left = left.saturating_sub(1);
        *left == 0
    }
}

pub(crate) type Effect = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub(crate) struct Cues {
    /// Each with the form whose events it counts, if it doesn't count all.
    waiting: Vec<(Cue, Option<u32>, Effect)>,
    due: Vec<Effect>,
}

impl Cues {
    pub fn add(&mut self, cue: Cue, form: Option<u32>, effect: Effect) {
        self.waiting.push((cue, form, effect));
    }

    pub fn count(&mut self, event: &Event) {
        let due =
            self.waiting.extract_if(.., |(cue, form, _)| (form.is_none() || *form == event.form) && cue.count(event));
        self.due.extend(due.map(|(.., effect)| effect));
    }

    /// An effect changes the world, so it has to run after the world's lock is released.
    pub fn take_due(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.due)
    }
}
