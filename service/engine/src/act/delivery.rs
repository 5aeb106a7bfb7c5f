//! How much of an act went out, and the one place that decides from that whether it is `ok`.

use model::text::counted;
use model::{Call, Code, Error, Result};

use crate::read::Output;
use crate::reply::Reply;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Delivery {
    None,
    Part,
    All,
}

/// What an act returns: its output, and the grounds on which it claims success.
pub(crate) struct Done<T> {
    is_confirmed: bool,
    output: T,
}

impl<T> Done<T> {
    /// It has only sent its input. This is a success only if all of that went out.
    pub fn sent(output: T) -> Self {
        Self { is_confirmed: false, output }
    }

    /// It has seen the state that it reports, whether or not that took any input.
    pub fn confirmed(output: T) -> Self {
        Self { is_confirmed: true, output }
    }

    /// It has sent its input, and may have seen that arrive.
    pub fn arrived(is_confirmed: bool, output: T) -> Self {
        Self { is_confirmed, output }
    }

    pub(super) fn is_confirmed(&self) -> bool {
        self.is_confirmed
    }
}

/// The output of a success, if there is one. A page that has had all of the input may answer it with a dialog, which
/// keeps the act from looking any further.
pub(super) fn decide<T>(outcome: Result<Done<T>>, delivery: Delivery) -> Result<Option<T>> {
    match outcome {
        Ok(done) if done.is_confirmed || delivery == Delivery::All => Ok(Some(done.output)),
        Ok(_) => Err(Code::NotActionable
            .error("Not all of the input was sent.")
            .remedy("Check what the input has changed, then send only what is missing.")),
        Err(error) if error.code == Code::DialogOpen && delivery == Delivery::All => Ok(None),
        Err(error) => Err(error),
    }
}

pub(super) struct Confirmed(pub bool);

impl Output for Confirmed {
    fn write(self, reply: &mut Reply) {
        reply.report.confirmed = Some(self.0);
    }
}

/// How many characters were sent.
pub(crate) struct Typed(pub usize);

impl Output for Typed {
    fn write(self, reply: &mut Reply) {
        reply.report.typed = Some(self.0);
    }
}

/// The moment before an act's last input.
pub(crate) struct LastInput {
    sends_before: usize,
}

#[derive(Default)]
pub(super) struct Progress {
    /// How many characters the act has to type, if it is `type`.
    characters: Option<usize>,
    is_complete: bool,
}

impl Progress {
    pub fn delivery(&self, call: &Call) -> Delivery {
        if self.is_complete {
            Delivery::All
        } else if call.has_sent() {
            Delivery::Part
        } else {
            Delivery::None
        }
    }

    pub fn begin_last(&mut self, call: &Call, characters: Option<usize>) -> LastInput {
        *self = Self { characters, is_complete: false };
        LastInput { sends_before: call.sends() }
    }

    /// `None` if the input went out and opened a dialog, so that the page gave no answer.
    pub fn end_last<T>(&mut self, call: &Call, last: LastInput, outcome: Result<T>) -> Result<Option<T>> {
        let went_out = match self.characters {
            Some(count) => call.typed() >= count,
            None => call.sends() > last.sends_before,
        };
        let answer = match outcome {
            Err(error) if error.code == Code::DialogOpen && went_out => None,
            outcome => Some(outcome?),
        };
        self.is_complete = went_out;
        Ok(answer)
    }

    /// Adds to a failure what had been sent, and gives the count of characters if there were any.
    pub fn explain(&self, call: &Call, error: Error) -> (Error, Option<Typed>) {
        let typed = call.typed();
        let (error, typed) = match self.characters {
            Some(count) if typed > 0 => {
                let sentence = format!("{typed} of {} had been sent.", counted(count, "character"));
                (error.also(sentence).detail("typed", typed), Some(Typed(typed)))
            }
            _ if call.has_sent() => (error.also("Some or all of the input had been sent."), None),
            _ => (error.also("No input was sent."), None),
        };
        (error.detail("sent", call.has_sent()), typed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn part_of_an_act_is_never_ok() {
        for delivery in [Delivery::None, Delivery::Part, Delivery::All] {
            let is_all = delivery == Delivery::All;
            assert_eq!(decide(Ok(Done::sent(())), delivery).is_ok(), is_all);
            assert_eq!(decide::<()>(Err(Code::DialogOpen.error("")), delivery).is_ok(), is_all);
            assert!(decide::<()>(Err(Code::Timeout.error("")), delivery).is_err());
        }
    }
}
