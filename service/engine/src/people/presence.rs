//! Giving way to a person who types or moves the pointer without having taken control.

use std::sync::Arc;
use std::time::{Duration, Instant};

use desktop::PersonDid;
use model::{Call, Code, Error, Point, Result};
use protocol::people::{GiveControl, Holder};

use crate::Engine;
use crate::step::Step;

const QUIET: Duration = Duration::from_millis(1400);
const PATIENCE: Duration = Duration::from_secs(3);
const POINTER_MEMORY: Duration = Duration::from_secs(45);
const POINTER_PIXELS: f64 = 30.0;

#[derive(Default)]
pub(crate) struct Presence {
    typed: Option<Instant>,
    moved: Option<Instant>,
    /// Where the person's movement began, and where it has got to.
    stroke: Option<(Point, Point)>,
}

impl Presence {
    pub fn note_typing(&mut self, now: Instant) {
        self.typed = Some(now);
    }

    pub fn note_move(&mut self, from: Point, to: Point, now: Instant) {
        // If the pointer is not where they left it, the agent has moved it since.
        let start = self.stroke.filter(|(_, end)| *end == from).map_or(from, |(start, _)| start);
        let is_far = start.distance(to) > POINTER_PIXELS;
        self.moved = if is_far { Some(now) } else { self.moved };
        self.stroke = Some((if is_far { to } else { start }, to));
    }

    fn time_to_quiet(&self, now: Instant) -> Duration {
        self.typed.map_or(Duration::ZERO, |typed| (typed + QUIET).saturating_duration_since(now))
    }

    /// True once for each movement.
    fn take_move(&mut self, now: Instant) -> bool {
        self.moved.take().is_some_and(|moved| now.duration_since(moved) < POINTER_MEMORY)
    }
}

fn is_typing() -> Error {
    Code::HumanActive
        .error("A person is typing or clicking.")
        .remedy("Wait a few seconds, look again, then repeat it.")
        .detail("cause", "typing")
}

impl Step<'_> {
    pub(super) async fn await_the_person(&self) -> Result<()> {
        let until = self.give_up_at(PATIENCE).into_std();
        loop {
            self.engine.check_holder()?;
            let now = Instant::now();
            let left = self.engine.people.presence.lock().time_to_quiet(now);
            match left {
                Duration::ZERO => return self.check_for_a_person(),
                _ if now + left > until => return Err(is_typing()),
                _ => self.call.pause(left).await?,
            }
        }
    }

    /// The last look before input.
    pub(crate) fn check_for_a_person(&self) -> Result<()> {
        self.engine.check_holder()?;
        let (mut presence, now) = (self.engine.people.presence.lock(), Instant::now());
        if !presence.time_to_quiet(now).is_zero() {
            Err(is_typing())
        } else if presence.take_move(now) {
            let error = Code::HumanActive.error("A person has moved the pointer.").detail("cause", "pointer");
            Err(error.remedy(
                "Look again, and tell the user if they seem to be at work. Repeating the act takes the machine back.",
            ))
        } else {
            Ok(())
        }
    }
}

impl Engine {
    /// Follows the keyboard and pointer of an attached display.
    pub(crate) async fn watch_the_desk(self: Arc<Self>) {
        loop {
            let call = Call::detached(Duration::from_secs(5));
            match async { self.desktop.screen(&call).await?.person(&call).await }.await {
                Ok(mut doings) => {
                    while let Some(did) = doings.recv().await {
                        match did {
                            PersonDid::Press => self.people.presence.lock().note_typing(Instant::now()),
                            PersonDid::Move { from, to } => {
                                self.people.presence.lock().note_move(from, to, Instant::now())
                            }
                            PersonDid::Stop => {
                                let take = GiveControl { holder: Holder::Human, ttl_seconds: None };
                                self.give_control(&self.person_at_the_desk(), take).await.ok();
                            }
                        }
                    }
                }
                Err(error) => tracing::warn!(%error, "can't see a person's input"),
            }
            tokio::time::sleep(Duration::from_secs(2)).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_moves_add_up_and_the_agents_own_do_not() {
        let (mut presence, now, at) = (Presence::default(), Instant::now(), |x| Point::new(x, 0));
        for (from, to) in [(0, 20), (500, 520), (520, 495)] {
            presence.note_move(at(from), at(to), now);
        }
        assert!(!presence.take_move(now));
        presence.note_move(at(495), at(469), now);
        assert!(presence.take_move(now) && !presence.take_move(now));
        presence.note_move(at(0), at(31), now);
        assert!(!presence.take_move(now + POINTER_MEMORY));
    }
}
