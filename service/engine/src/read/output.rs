//! How what an action returns gets into its reply.

use model::{TabInfo, Window};
use protocol::report::Via;

use crate::reply::Reply;

/// Something that an action has found or done, which knows its place in the reply.
pub(crate) trait Output {
    fn write(self, reply: &mut Reply);
}

/// A line of the reply's text.
impl Output for String {
    fn write(self, reply: &mut Reply) {
        reply.say(self);
    }
}

impl Output for Via {
    fn write(self, reply: &mut Reply) {
        reply.report.via = Some(self);
    }
}

/// The window that was launched or changed, or that got the keys.
impl Output for Window {
    fn write(self, reply: &mut Reply) {
        reply.report.window = Some(self);
    }
}

/// The tab that was opened or switched to, or that got the keys.
impl Output for TabInfo {
    fn write(self, reply: &mut Reply) {
        reply.report.tab = Some(self);
    }
}

impl<T: Output> Output for Option<T> {
    fn write(self, reply: &mut Reply) {
        if let Some(output) = self {
            output.write(reply);
        }
    }
}

impl<A: Output, B: Output> Output for (A, B) {
    fn write(self, reply: &mut Reply) {
        self.0.write(reply);
        self.1.write(reply);
    }
}

/// Says that text, output or a list was cut. A reply that has said so once stays cut.
pub(crate) struct Truncated(pub bool);

impl Output for Truncated {
    fn write(self, reply: &mut Reply) {
        *reply.report.truncated.get_or_insert(false) |= self.0;
    }
}
