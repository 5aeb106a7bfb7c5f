//! The names of the machines that should be there. Docker takes a container that has died out of DNS, so one that
//! is missing still counts until another takes its place.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

/// After this long, a missing machine is taken to have been removed for good.
const FORGET_AFTER: Duration = Duration::from_secs(3600);
/// A rolling update starts a new machine this long, at most, before it stops the old one.
const MAX_UPDATE_OVERLAP: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Roster {
    /// Each name that has answered, and since when it has been missing.
    names: BTreeMap<String, Option<Instant>>,
    /// When each newcomer came that has replaced none so far.
    spares: Vec<Instant>,
}

/// A machine that is in DNS, and has said its name.
pub(crate) struct Listed {
    pub name: String,
    pub answers: bool,
    /// Whether its address was listed at the gateway's start.
    pub is_original: bool,
}

impl Roster {
    pub fn update(&mut self, listed: &[Listed], now: Instant) {
        let present: BTreeSet<_> = listed.iter().map(|machine| &machine.name).collect();
        let answering: BTreeSet<_> = listed.iter().filter(|it| it.answers).map(|it| &it.name).collect();
        self.spares.retain(|came| now.duration_since(*came) < MAX_UPDATE_OVERLAP);
        for newcomer in listed.iter().filter(|it| it.answers && !self.names.contains_key(&it.name)) {
            // One that was listed from the start is a newcomer only if it has a missing one's address.
            if !newcomer.is_original || self.names.keys().any(|name| !answering.contains(name)) {
                self.spares.push(now);
            }
        }
        self.names.retain(|name, missing| {
            *missing = (!present.contains(name)).then(|| missing.unwrap_or(now));
            missing.is_none_or(|since| now.duration_since(since) < FORGET_AFTER && self.spares.pop().is_none())
        });
        self.names.extend(answering.into_iter().map(|name| (name.clone(), None)));
    }

    pub fn missing(&self) -> usize {
        self.names.values().flatten().count()
    }

    pub fn first(&self) -> Option<String> {
        self.names.keys().min_by_key(|name| name.to_ascii_lowercase()).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each poll is a second and the names that answer. `a` and `b` were there at the start.
    fn first_after(polls: &[(u64, &str)]) -> String {
        let mut roster = Roster::default();
        let start = Instant::now();
        for (second, names) in [(0, "ab")].iter().chain(polls) {
            let each = names.chars().map(|name| Listed { name: name.into(), answers: true, is_original: name < 'c' });
            roster.update(&each.collect::<Vec<_>>(), start + Duration::from_secs(*second));
        }
        roster.first().unwrap()
    }

    #[test]
    fn a_missing_machine_counts_until_it_is_replaced_or_long_gone() {
        assert_eq!(first_after(&[(1, "b"), (3000, "b")]), "a");
        assert_eq!(first_after(&[(1, "b"), (4000, "b")]), "b");
        assert_eq!(first_after(&[(1, "b"), (900, "bc")]), "b");
        assert_eq!(first_after(&[(1, "abc"), (20, "bc")]), "b");
        assert_eq!(first_after(&[(1, "abc"), (900, "bc")]), "a");
    }
}
