//! Telling a process that is frozen from one that is slow, by what the kernel says of it.

use rustix::process::{Pid, Signal, kill_process_group};

use crate::proc_files::{all_processes, read_stat, read_status, threads_of};
use crate::process::Process;

/// Samples are counted, not timed, so that no process is killed because the whole machine was paused.
const MAX_IDLE_SAMPLES: u32 = 4;
/// Thirty seconds on a core, in hundredths, however long a loaded machine takes to grant them.
const MAX_UNRESPONSIVE_TICKS: u64 = 3000;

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
        let status = read_status(pid)?;
        let group = all_processes().filter(|each| each.pgrp == pid);
        let threads: Vec<_> = group.flat_map(|each| threads_of(each.pid)).collect();
        let main_thread = threads.iter().find(|thread| thread.pid == pid)?;
        Some(Self {
            switches: status.voluntary_ctxt_switches.unwrap_or(0) + status.nonvoluntary_ctxt_switches.unwrap_or(0),
            ticks: main_thread.utime + main_thread.stime,
            is_stopped: threads.iter().any(|thread| thread.state == 'T'),
            is_working: threads.iter().any(|thread| matches!(thread.state, 'R' | 'D')),
        })
    }
}

#[derive(Default)]
struct History {
    first_ticks: Option<u64>,
    last_switches: Option<u64>,
    idle_samples: u32,
}

impl History {
    fn judge(&mut self, now: Vitals) -> Diagnosis {
        if self.last_switches.replace(now.switches) != Some(now.switches) {
            self.idle_samples = 0;
        } else if !now.is_working {
            self.idle_samples += 1;
        }
        if self.idle_samples >= MAX_IDLE_SAMPLES {
            Diagnosis::Deadlocked
        } else if now.ticks.saturating_sub(*self.first_ticks.get_or_insert(now.ticks)) >= MAX_UNRESPONSIVE_TICKS {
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

    /// Takes a sample for one more unanswered question. Continues a stopped process, and kills a deadlocked or
    /// spinning one.
    pub fn check(&mut self) -> Diagnosis {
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
    let is_stopped = all_processes().any(|each| each.pgrp == leader as i32 && each.state == 'T');
    if is_stopped {
        continue_group(leader);
    }
    is_stopped
}

/// Continues the group of `leader` if a signal has stopped the leader itself, and returns whether it had.
pub(crate) fn continue_if_stopped(leader: u32) -> bool {
    let is_stopped = read_stat(leader as i32).is_some_and(|stat| stat.state == 'T');
    if is_stopped {
        continue_group(leader);
    }
    is_stopped
}

#[cfg(test)]
mod tests {
    use super::*;

    const STILL: Vitals = Vitals { switches: 7, ticks: 90_000, is_stopped: false, is_working: false };

    fn diagnoses(samples: impl IntoIterator<Item = Vitals>) -> Vec<Diagnosis> {
        let mut history = History::default();
        samples.into_iter().map(|sample| history.judge(sample)).collect()
    }

    #[test]
    fn a_process_that_wakes_or_waits_for_a_core_is_only_slow() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut now = STILL;
        let samples = (0..1000).map(|_| {
            now.is_working = rng.bool();
            now.switches += u64::from(!now.is_working || rng.bool());
            now.ticks += rng.u64(..3);
            now
        });
        assert_eq!(diagnoses(samples), [Diagnosis::Slow; 1000]);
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
