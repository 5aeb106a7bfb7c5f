//! How much memory the machine uses and may use, from its control group.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use procfs::{FromRead, ProcessCGroups};

/// For how long a process that the kernel killed may be why something fails.
const RECENT: Duration = Duration::from_secs(5);
/// From this share of the limit on, the kernel drops and reloads the programs' own code, and everything crawls.
const SHORT_PERCENT: u64 = 90;

/// What one version of control groups calls things.
struct Layout {
    mount: &'static str,
    /// Its middle column in `/proc/self/cgroup`.
    controllers: &'static [&'static str],
    usage: &'static str,
    limit: &'static str,
    /// The line of `memory.stat` for cached files that the kernel can drop at no cost.
    idle_cache: &'static str,
    /// The file with the line `oom_kill`.
    events: &'static str,
}

const LAYOUTS: [Layout; 2] = [
    Layout {
        mount: "sys/fs/cgroup",
        controllers: &[],
        usage: "memory.current",
        limit: "memory.max",
        idle_cache: "inactive_file",
        events: "memory.events",
    },
    Layout {
        mount: "sys/fs/cgroup/memory",
        controllers: &["memory"],
        usage: "memory.usage_in_bytes",
        limit: "memory.limit_in_bytes",
        idle_cache: "total_inactive_file",
        events: "memory.oom_control",
    },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryUse {
    pub used_bytes: u64,
    pub limit_bytes: u64,
}

impl MemoryUse {
    pub fn is_short(self) -> bool {
        self.used_bytes >= self.limit_bytes / 100 * SHORT_PERCENT
    }
}

pub struct Memory {
    root: PathBuf,
    /// Our control group's folder and those above it, nearest first.
    groups: Vec<Group>,
    kills: Mutex<Kills>,
}

struct Group {
    folder: PathBuf,
    layout: &'static Layout,
}

impl Group {
    fn number(&self, file: &str, name: &str) -> Option<u64> {
        number(&self.folder.join(file), name)
    }
}

/// The kernel's count of kills when it was last read, and when it was last seen to have grown.
#[derive(Default)]
struct Kills {
    count: u64,
    grew_at: Option<Instant>,
}

/// The number on the line that starts with `name`, or with no name the file's only number.
fn number(file: &Path, name: &str) -> Option<u64> {
    fs::read_to_string(file).ok()?.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        (name.is_empty() || words.next()? == name).then(|| words.next()?.parse().ok())?
    })
}

impl Memory {
    pub(crate) fn under(root: &Path) -> Self {
        let memberships = ProcessCGroups::from_file(root.join("proc/self/cgroup")).map(|it| it.0).unwrap_or_default();
        let mut groups = Vec::new();
        for membership in memberships {
            let path = Path::new(membership.pathname.trim_start_matches('/'));
            for layout in LAYOUTS.iter().filter(|layout| membership.controllers == layout.controllers) {
                // A container sees its own group at the top of the mount, whatever the path says.
                let folders = path.ancestors().map(|path| root.join(layout.mount).join(path));
                let existing = folders.filter(|folder| folder.join(layout.usage).exists());
                groups.extend(existing.map(|folder| Group { folder, layout }));
            }
        }
        let memory = Self { root: root.into(), groups, kills: Mutex::default() };
        memory.kills.lock().count = memory.count_kills();
        memory
    }

    /// Of the control group with the tightest limit, or of the whole computer if none has one.
    pub fn usage(&self) -> Option<MemoryUse> {
        let of_computer = |name| number(&self.root.join("proc/meminfo"), name).map(|kilobytes| kilobytes * 1024);
        let total = of_computer("MemTotal:")?;
        let limits = self.groups.iter().filter_map(|group| Some((group.number(group.layout.limit, "")?, group)));
        let tightest = limits.filter(|(limit, _)| *limit < total).min_by_key(|(limit, _)| *limit);
        let Some((limit_bytes, group)) = tightest else {
            let used_bytes = total.saturating_sub(of_computer("MemAvailable:")?);
            return Some(MemoryUse { used_bytes, limit_bytes: total });
        };
        let idle = group.number("memory.stat", group.layout.idle_cache).unwrap_or_default();
        Some(MemoryUse { used_bytes: group.number(group.layout.usage, "")?.saturating_sub(idle), limit_bytes })
    }

    fn count_kills(&self) -> u64 {
        self.groups.first().and_then(|group| group.number(group.layout.events, "oom_kill")).unwrap_or(0)
    }

    /// Whether the kernel has killed one of our processes for lack of memory since the last look, or just before.
    pub fn has_just_killed(&self) -> bool {
        let count = self.count_kills();
        let mut kills = self.kills.lock();
        if count > kills.count {
            *kills = Kills { count, grew_at: Some(Instant::now()) };
        }
        kills.grew_at.is_some_and(|seen| seen.elapsed() < RECENT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(root: &Path, files: &[(&str, &str)]) {
        for (name, text) in files {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), text).unwrap();
        }
    }

    fn machine(files: &[(&str, &str)]) -> (tempfile::TempDir, Memory) {
        let root = tempfile::tempdir().unwrap();
        write(root.path(), &[("proc/meminfo", "MemTotal:  100 kB\nMemAvailable:  60 kB\n")]);
        write(root.path(), files);
        let memory = Memory::under(root.path());
        (root, memory)
    }

    #[test]
    fn the_tightest_group_of_the_second_version_counts() {
        let (root, memory) = machine(&[
            ("proc/self/cgroup", "0::/pod/own\n"),
            ("sys/fs/cgroup/pod/own/memory.current", "500\n"),
            ("sys/fs/cgroup/pod/own/memory.max", "max\n"),
            ("sys/fs/cgroup/pod/own/memory.events", "oom 4\noom_kill 2\n"),
            ("sys/fs/cgroup/pod/memory.current", "990\n"),
            ("sys/fs/cgroup/pod/memory.max", "1000\n"),
            ("sys/fs/cgroup/pod/memory.stat", "active_file 7\ninactive_file 40\n"),
        ]);
        assert_eq!(memory.usage(), Some(MemoryUse { used_bytes: 950, limit_bytes: 1000 }));
        assert!(memory.usage().unwrap().is_short() && !memory.has_just_killed());
        write(root.path(), &[("sys/fs/cgroup/pod/own/memory.events", "oom 5\noom_kill 3\n")]);
        assert!(memory.has_just_killed() && memory.has_just_killed());
    }

    #[test]
    fn a_container_finds_its_group_of_the_first_version_at_the_top() {
        let (root, memory) = machine(&[
            ("proc/self/cgroup", "5:cpu,cpuacct:/docker/1f\n4:memory:/docker/1f\n0::/docker/1f\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "300\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n"),
        ]);
        assert_eq!(memory.usage(), Some(MemoryUse { used_bytes: 300, limit_bytes: 1000 }));
        write(root.path(), &[("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n")]);
        assert_eq!(memory.usage(), Some(MemoryUse { used_bytes: 40 * 1024, limit_bytes: 100 * 1024 }));
    }
}
