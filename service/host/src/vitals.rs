//! Telling a process that is frozen from one that is slow, by what the kernel says of it.

use std::fs;

use rustix::process::{Pid, Signal, kill_process_group};

use crate::process::{Listed, all_processes, read_stat, threads_of};
use crate::{Host, Process};

/// Looks are counted, not timed, so that a machine that was paused as a whole condemns nobody.
const MOST_STILL_LOOKS: u32 = 4;
/// Thirty seconds on a core, however long a loaded machine takes to grant them.
const MOST_SILENT_TICKS: u64 = 3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagnosis {
    /// It works, or waits for a core or the disk, or has not been still for long.
    Slow,
    Stopped,
    Deadlocked,
    Spinning,
}

#[derive(Clone, Copy)]
struct Vitals {
    /// How often its main thread has left a core, and for how long it has had one.
    switches: u64,
    ticks: u64,
    /// These two are of its whole group, since it may be waiting for a helper.
    is_stopped: bool,
    is_working: bool,
}

impl Vitals {
    fn of(pid: i32) -> Option<Self> {
        let status = fs::read(format!("/proc/{pid}/status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        let counts = status.lines().filter_map(|line| line.split_once("ctxt_switches:")?.1.trim().parse::<u64>().ok());
        let group = all_processes().filter(|each| each.group == pid);
        let threads: Vec<Listed> = group.flat_map(|each| threads_of(each.pid)).collect();
        Some(Self {
            switches: counts.sum(),
            ticks: threads.iter().find(|thread| thread.pid == pid)?.ticks,
            is_stopped: threads.iter().any(|thread| thread.state == 'T'),
            is_working: threads.iter().any(|thread| matches!(thread.state, 'R' | 'D')),
        })
    }
}

#[derive(Default)]
struct History {
    first_ticks: Option<u64>,
    last_switches: Option<u64>,
    still_looks: u32,
}

impl History {
    fn judge(&mut self, now: Vitals) -> Diagnosis {
        if self.last_switches.replace(now.switches) != Some(now.switches) {
            self.still_looks = 0;
        } else if !now.is_working {
            self.still_looks += 1;
        }
        if self.still_looks >= MOST_STILL_LOOKS {
            Diagnosis::Deadlocked
        } else if now.ticks.saturating_sub(*self.first_ticks.get_or_insert(now.ticks)) >= MOST_SILENT_TICKS {
            Diagnosis::Spinning
        } else if now.is_stopped {
            Diagnosis::Stopped
        } else {
            Diagnosis::Slow
        }
    }
}

/// A child of the service, for as long as it leaves questions unanswered.
pub struct Suspect {
    process: Process,
    history: History,
}

impl Suspect {
    pub fn new(pid: u32) -> Option<Self> {
        Some(Self { process: Process::find(pid)?, history: History::default() })
    }

    pub fn pid(&self) -> u32 {
        self.process.pid()
    }

    /// Call it after each question that went unanswered. It continues a stopped process, and kills one beyond help.
    pub fn treat(&mut self) -> Diagnosis {
        let diagnosis = Vitals::of(self.pid() as i32).map_or(Diagnosis::Slow, |now| self.history.judge(now));
        match diagnosis {
            Diagnosis::Slow => {}
            Diagnosis::Stopped => continue_group(self.pid()),
            Diagnosis::Deadlocked | Diagnosis::Spinning => self.process.kill(),
        }
        diagnosis
    }
}

fn continue_group(leader: u32) {
    Pid::from_raw(leader as i32).map(|group| kill_process_group(group, Signal::CONT));
}

/// Continues the group of `leader` if a signal has stopped any of it, and returns whether it had.
pub fn continue_stopped_group(leader: u32) -> bool {
    let is_stopped = all_processes().any(|each| each.group == leader as i32 && each.state == 'T');
    if is_stopped {
        continue_group(leader);
    }
    is_stopped
}

impl Host {
    /// Returns the names of the components that a signal had stopped.
    pub fn continue_stopped_components(&self) -> Vec<&'static str> {
        let continued = self.components().into_iter().filter_map(|component| {
            let pid = component.pid.filter(|pid| read_stat(*pid as i32).is_some_and(|stat| stat.state == 'T'))?;
            continue_group(pid);
            Some(component.name)
        });
        continued.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STILL: Vitals = Vitals { switches: 7, ticks: 90_000, is_stopped: false, is_working: false };

    fn diagnoses(looks: impl IntoIterator<Item = Vitals>) -> Vec<Diagnosis> {
        let mut history = History::default();
        looks.into_iter().map(|look| history.judge(look)).collect()
    }

    #[test]
    fn a_process_that_wakes_or_waits_for_a_core_is_only_slow() {
        let (mut rng, mut now) = (fastrand::Rng::with_seed(3), STILL);
        let looks = (0..1000).map(|_| {
            now.is_working = rng.bool();
            now.switches += u64::from(!now.is_working || rng.bool());
            now.ticks += rng.u64(..3);
            now
        });
        assert_eq!(diagnoses(looks), [Diagnosis::Slow; 1000]);
    }

    #[test]
    fn a_still_process_is_deadlocked_and_a_stopped_one_is_continued_first() {
        use Diagnosis::*;
        assert_eq!(diagnoses([STILL; 5]), [Slow, Slow, Slow, Slow, Deadlocked]);
        assert_eq!(
            diagnoses([Vitals { is_stopped: true, ..STILL }; 5]),
            [Stopped, Stopped, Stopped, Stopped, Deadlocked]
        );
    }

    #[test]
    fn spinning_is_judged_by_the_time_on_a_core() {
        let after = |ticks| Vitals { ticks: STILL.ticks + ticks, is_working: true, ..STILL };
        assert_eq!(diagnoses([0, 2999, 3000].map(after)), [Diagnosis::Slow, Diagnosis::Slow, Diagnosis::Spinning]);
    }
}
