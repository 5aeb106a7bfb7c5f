//! Adding to a failure the causes that lie outside its call: a shutdown, or a lack of memory.

use model::{Code, Error};

use crate::Engine;

impl Engine {
    pub(crate) fn with_cause(&self, error: Error) -> Error {
        match error.code {
            Code::Aborted if self.stopping.is_cancelled() => {
                let message =
                    error.message.replace(model::CANCELLED, "The call was cut, because the service is stopping.");
                Error { details: error.details, ..Code::Interrupted.error(message) }
            }
            Code::Timeout | Code::Unavailable | Code::NoPage if !error.details.contains_key("cause") => {
                match self.memory_shortage() {
                    Some(shortage) => error.also(shortage).remedy(model::LACK_OF_MEMORY).detail("cause", "memory"),
                    None => error,
                }
            }
            _ => error,
        }
    }

    /// A sentence about it, if there is one.
    pub(crate) fn memory_shortage(&self) -> Option<String> {
        let usage = self.host.memory.usage()?;
        let (used, limit) = (usage.used_bytes >> 20, usage.limit_bytes >> 20);
        if self.host.memory.has_just_killed() {
            return Some(format!(
                "The machine ran out of memory, of which it has {limit} MiB, and a process was killed."
            ));
        }
        usage
            .is_short()
            .then(|| format!("The machine is short of memory, which slows it: {used} of {limit} MiB are in use."))
    }
}
