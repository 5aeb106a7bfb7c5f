//! The bodies and queries of routes other than `/v1/actions`.

use std::collections::BTreeMap;

use model::{Error, Size, Target};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::args::{InTab, Shot};
use crate::people::{AccessType, Holder};
use crate::{Feature, Limits};

macro_rules! shapes {
    ($direction:tt $($(#[$meta:meta])* $keyword:ident $name:ident { $($body:tt)* })*) => {
        $(
            #[derive $direction]
            #[derive(Clone, Debug, JsonSchema)]
            #[serde(rename_all = "camelCase")]
            $(#[$meta])*
            pub $keyword $name { $($body)* }
        )*
    };
}
pub(crate) use shapes;

shapes! { (Deserialize)
    #[serde(deny_unknown_fields)]
    struct Exec {
        /// Run by bash, as the desktop's user.
        #[schemars(length(min = 1, max = 30_000))]
        pub command: String,
        /// A granted folder; by default the home.
        pub cwd: Option<String>,
        /// Added to the filtered environment.
        pub env: Option<BTreeMap<String, String>>,
        pub stdin: Option<String>,
        /// When the command's process group is ended (60,000), in the background too.
        #[schemars(range(min = 1))]
        pub timeout_ms: Option<u64>,
        /// Answers at once with an `id`.
        pub background: Option<bool>,
        /// The machine, as `NAME://`.
        pub uri: Option<String>,
        /// Free text about this call.
        #[schemars(length(max = 1000))]
        pub label: Option<String>,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    struct NewSession {
        #[schemars(length(max = 1000))]
        pub label: Option<String>,
        /// Groups the sessions of one test run or evaluation.
        #[schemars(length(max = 1000))]
        pub run: Option<String>,
        /// What it sets out to do. Runs are compared task by task.
        #[schemars(length(max = 1000))]
        pub task: Option<String>,
        /// Films it, and keeps a picture of each act with what the act hit.
        pub record: Option<bool>,
        /// Anything, up to 64 kB.
        pub metadata: Option<Map<String, Value>>,
        pub defaults: Option<Defaults>,
    }

    #[serde(deny_unknown_fields)]
    struct EndSession {
        /// Free text, such as `passed` or `failed`.
        #[schemars(length(max = 1000))]
        pub outcome: Option<String>,
        pub score: Option<f64>,
    }

    struct FileQuery {
        /// Inside a granted folder. A relative path starts at the home.
        #[schemars(length(max = 4096))]
        pub path: String,
        /// Deleting: also what a folder holds.
        pub recursive: Option<bool>,
        /// Listing: how many entries to skip.
        pub offset: Option<u64>,
    }

    struct ScreenshotQuery {
        #[serde(flatten)]
        pub shot: Shot,
        #[serde(flatten)]
        pub tab: InTab,
        /// By default what the other parameters imply, else `desktop`.
        pub target: Option<Target>,
        #[schemars(range(min = 1))]
        pub timeout_ms: Option<u64>,
    }
}

shapes! { (Serialize, Deserialize)
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    struct Defaults {
        pub target: Option<Target>,
        pub wait_ms: Option<u64>,
    }
}

shapes! { (Serialize)
    /// A refusal by a route that doesn't answer in the envelope.
    struct Failure {
        pub error: Error,
    }

    struct Alive {
        pub ok: bool,
    }

    struct Health {
        /// Whether everything is ready, as `/readyz` judges it.
        pub ok: bool,
        pub version: &'static str,
        pub name: String,
        pub components: BTreeMap<&'static str, Component>,
        /// Absent while the X server is down.
        pub screen: Option<Size>,
        pub display: Option<String>,
        /// Whether the service attached to a running desktop.
        pub attached: bool,
        pub targets: Vec<Target>,
        pub limits: Limits,
        /// Absent if the kernel doesn't say.
        pub memory: Option<Memory>,
        pub isolation: Isolation,
        pub network: Network,
        /// Whether Chromium runs, or would run, with its sandbox.
        pub browser_sandbox: bool,
        pub access: AccessType,
        pub holder: Holder,
        /// The folders that paths must lie in; the first is the home.
        pub granted_folders: Vec<String>,
        /// The token that asked.
        pub token: Bearer,
        /// Absent without the setting `archive`.
        pub archive: Option<ArchiveState>,
    }

    struct ArchiveState {
        /// How many sessions and snapshots are still to be stored.
        pub pending: u64,
        /// Why the last upload failed.
        pub problem: Option<String>,
    }

    /// The container's, or the whole computer's if the container has no limit.
    struct Memory {
        /// Without cached files that are not in use.
        pub used_bytes: u64,
        pub limit_bytes: u64,
    }

    struct Network {
        /// The hosts that the desktop may reach besides loopback. Absent if it may reach any.
        pub allow_hosts: Option<Vec<String>>,
        pub enforcement: Enforcement,
    }

    /// How a list of hosts is kept to.
    #[derive(Copy, Default)]
    enum Enforcement {
        /// Only by a proxy, which a program can go around.
        #[default]
        Guard,
        /// Also by a packet filter, which the desktop's user can't go around.
        Boundary,
    }

    struct Bearer {
        pub name: String,
        /// With those that others include.
        pub features: Vec<Feature>,
    }

    struct Component {
        pub state: ComponentState,
        pub pid: Option<u32>,
        pub restarts: u32,
    }

    #[derive(Copy, PartialEq, Eq)]
    enum ComponentState {
        Running,
        Starting,
        /// Starts when it is needed.
        Idle,
    }

    enum Isolation {
        #[serde(rename = "separate-user")]
        SeparateUser,
        #[serde(rename = "shared-user")]
        SharedUser,
    }

    struct Job {
        pub id: String,
        pub running: bool,
        /// Whether it has ended with exit code 0.
        pub ok: bool,
        /// 128 plus the number, if a signal ended the command.
        pub exit_code: Option<i32>,
        pub stdout: String,
        pub stderr: String,
        pub truncated: bool,
        pub timed_out: bool,
        pub cancelled: bool,
    }

    struct Listing {
        pub path: String,
        /// By name.
        pub entries: Vec<FileEntry>,
        /// Whether there are more, which `offset` reads.
        pub truncated: bool,
    }

    struct FileEntry {
        pub name: String,
        /// `file`, `folder`, `link` or `other`.
        #[serde(rename = "type")]
        pub kind: &'static str,
        pub size: u64,
        /// RFC 3339, in UTC.
        pub modified_at: String,
    }

    struct Stored {
        pub path: String,
        pub size: u64,
    }

    struct Deleted {
        pub path: String,
        pub deleted: bool,
    }

    struct Imported {
        pub cookies: usize,
        pub origins: usize,
        /// Of IndexedDB.
        pub databases: usize,
        /// How many passkeys were left out.
        pub skipped_credentials: usize,
    }
}
