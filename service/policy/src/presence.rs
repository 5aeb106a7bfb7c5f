//! Whether a person has lately typed or moved the pointer, without having taken control.

use std::time::Duration;

use model::Point;
use tokio::time::Instant;

const QUIET: Duration = Duration::from_millis(1400);
const POINTER_MEMORY: Duration = Duration::from_secs(45);
const POINTER_PIXELS: f64 = 30.0;

#[derive(Default)]
pub struct Presence {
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

    pub fn time_to_quiet(&self, now: Instant) -> Duration {
        self.typed.map_or(Duration::ZERO, |typed| (typed + QUIET).saturating_duration_since(now))
    }

    /// True once for each movement.
    pub fn take_move(&mut self, now: Instant) -> bool {
        self.moved.take().is_some_and(|moved| now.duration_since(moved) < POINTER_MEMORY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_moves_add_up_and_the_agents_own_do_not() {
        let mut presence = Presence::default();
        let now = Instant::now();
        let at = |x| Point::new(x, 0);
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
