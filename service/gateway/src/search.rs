//! Asking many machines at once.

use std::cmp::Reverse;
use std::sync::Arc;

use axum::body::Body;
use axum::http::Request;
use axum::response::Response;
use futures::stream::{self, BoxStream, StreamExt};
use model::text::counted;
use model::{Code, Error, Result};

use crate::fleet::none_answers;
use crate::machine::{Machine, accepted};

const MAX_CONCURRENT_REQUESTS: usize = 64;

pub(crate) type Answers<'a, T> = BoxStream<'a, (Arc<Machine>, Result<T>)>;

/// Each machine's answer, as they come.
pub(crate) fn ask_each<'a, T: Send + 'a, F: Future<Output = Result<T>> + Send + 'a>(
    machines: Vec<Arc<Machine>>,
    ask: impl Fn(Arc<Machine>) -> F + Send + 'a,
) -> Answers<'a, T> {
    let ask = move |machine: Arc<Machine>| {
        let answer = ask(machine.clone());
        async move { (machine, answer.await) }
    };
    stream::iter(machines).map(ask).buffer_unordered(MAX_CONCURRENT_REQUESTS).boxed()
}

/// The first machine that accepts a request which does nothing on the others.
pub(crate) async fn search(
    mut machines: Vec<Arc<Machine>>,
    request: impl Fn() -> Result<Request<Body>> + Send + Sync,
) -> Result<(Arc<Machine>, Response)> {
    // An unknown id mostly belongs to a lease that another gateway has just made, so machines that were free go first.
    machines.sort_by_cached_key(|machine| Reverse(machine.status(|status| status.unleased_at)));
    let request = &request;
    let mut answers = ask_each(machines, |machine| async move { accepted(machine.send(request()?).await?).await });
    let mut refusals = Refusals::default();
    while let Some((machine, answer)) = answers.next().await {
        match answer {
            Ok(response) => return Ok((machine, response)),
            Err(error) => refusals.add(error),
        }
    }
    Err(refusals.most_informative())
}

#[derive(Default)]
pub(crate) struct Refusals {
    best: Option<Error>,
    unanswered: usize,
}

/// A machine that has the thing knows better than one that lacks it, and that one better than one that didn't look.
fn weight(error: &Error) -> u8 {
    match error.code {
        Code::Unavailable | Code::Interrupted => 0,
        Code::Busy if error.details.contains_key("leased") => 1,
        Code::Unauthorized => 2,
        Code::NotFound => 3,
        _ => 4,
    }
}

impl Refusals {
    pub fn add(&mut self, error: Error) {
        self.unanswered += usize::from(weight(&error) == 0);
        if self.best.as_ref().is_none_or(|best| weight(best) < weight(&error)) {
            self.best = Some(error);
        }
    }

    pub fn most_informative(self) -> Error {
        match self.best {
            Some(error) if self.unanswered > 0 && matches!(error.code, Code::Unauthorized | Code::NotFound) => error
                .also(format!("{} could not be asked.", counted(self.unanswered, "machine")))
                .detail("unreachable", self.unanswered),
            best => best.unwrap_or_else(none_answers),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_owner_s_refusal_wins_in_any_order() {
        let mut rng = fastrand::Rng::with_seed(9);
        for _ in 0..200 {
            let mut errors = vec![Code::Unavailable.error("lost"), Code::Busy.error("leased").detail("leased", true)];
            let better = [Code::Unauthorized, Code::NotFound, Code::Busy];
            let better = &better[..rng.usize(1..=better.len())];
            errors.extend(better.iter().map(|code| code.error("")));
            rng.shuffle(&mut errors);
            let mut refusals = Refusals::default();
            errors.into_iter().for_each(|error| refusals.add(error));
            let chosen = refusals.most_informative();
            assert_eq!((Some(&chosen.code), chosen.details.get("leased")), (better.last(), None));
        }
    }
}
