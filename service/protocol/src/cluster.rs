//! Reset, snapshots, leases and machines.

use std::collections::BTreeMap;

use model::{Code, Error};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Feature;
use crate::resources::shapes;

pub type Labels = BTreeMap<String, String>;

shapes! { (Deserialize)
    #[serde(deny_unknown_fields)]
    struct Reset {
        /// The home to restore; by default the template.
        pub snapshot: Option<String>,
    }

    #[serde(deny_unknown_fields)]
    struct NewSnapshot {
        /// Letters, digits, dots, dashes and underscores. A snapshot of that name is replaced.
        pub name: String,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    struct NewLease {
        /// How long it lasts unless it is renewed (600).
        #[schemars(range(min = 1, max = 604_800))]
        pub ttl_seconds: Option<u32>,
        /// The home to start with; by default the template.
        pub snapshot: Option<String>,
        /// The only hosts that the desktop may reach besides loopback, such as `example.com` or `*.example.com`.
        #[schemars(length(max = 1000))]
        pub allow_hosts: Option<Vec<String>>,
        /// How long to wait for a free machine (0). Those who wait are served in order of arrival.
        #[schemars(range(max = 3_600_000))]
        pub wait_ms: Option<u64>,
        /// The screen's size, such as `1366x768`; by default the machine's.
        #[schemars(length(max = 20))]
        pub screen: Option<String>,
        /// Only a machine that has all of these in its setting `labels`.
        pub labels: Option<Labels>,
        /// What `agentToken` may do besides driving: `exec.machine`, `machine.files` or both.
        #[schemars(length(max = 20))]
        pub agent_features: Option<Vec<Feature>>,
    }

    #[serde(deny_unknown_fields)]
    struct Renewal {
        /// How long it lasts from now (600).
        #[schemars(range(min = 1, max = 604_800))]
        pub ttl_seconds: Option<u32>,
    }
}

shapes! { (Serialize, Deserialize)
    struct WasReset {
        pub ok: bool,
        pub snapshot: Option<String>,
        pub duration_ms: u64,
    }

    #[derive(Default)]
    struct Cleaned {
        pub duration_ms: u64,
        /// Their titles.
        pub closed_windows: Vec<String>,
        /// What was left alone, and why.
        pub notes: Vec<String>,
    }

    struct Snapshot {
        pub name: String,
        /// Of the archive.
        pub bytes: u64,
        pub saved_at: String,
        /// `sha256:` and the archive's hash.
        pub digest: String,
    }

    struct SnapshotList {
        /// By name.
        pub snapshots: Vec<Snapshot>,
    }

    struct Lease {
        pub id: String,
        pub machine: String,
        pub expires_at: String,
        /// The `digest` of the snapshot that its home was made from.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub snapshot_digest: Option<String>,
        /// Its own list, if it has one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub allow_hosts: Option<Vec<String>>,
        /// Given only when the lease is made. It can drive, run commands and move files, on that machine only.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub token: Option<String>,
        /// Given only when the lease is made. It can drive, in the lease's newest open session, and can't read or judge that.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub agent_token: Option<String>,
    }

    struct LeaseList {
        pub leases: Vec<Lease>,
    }

    #[derive(Default)]
    struct Machine {
        pub name: String,
        /// Whether it can be driven, if need be after its cleaning.
        pub ok: bool,
        /// Also while a lease is being made.
        pub leased: bool,
        pub leased_until: Option<String>,
        /// Whether a person or a session is at work, so that it gives no lease to another token.
        #[serde(default)]
        pub in_use: bool,
        /// False with a shared user, on an attached display, and with a home that reset may not touch.
        pub can_be_leased: bool,
        /// Whether it is resetting itself after a lease. Calls wait for that.
        #[serde(default)]
        pub cleaning: bool,
        /// Whether it was told to stop, and so gives no further lease.
        #[serde(default)]
        pub draining: bool,
        #[serde(default)]
        pub labels: Labels,
        pub version: String,
    }

    struct MachineList {
        pub machines: Vec<Machine>,
    }

    /// The token that asked.
    struct OwnToken {
        pub name: String,
        /// With those that others include.
        pub features: Vec<Feature>,
        pub machine: String,
    }
}

/// The id and the name of a lease's `agentToken`.
pub fn agent_name(lease: &str) -> String {
    format!("{lease}-agent")
}

impl NewLease {
    /// Whether a machine with `labels` will do.
    pub fn accepts(&self, labels: &Labels) -> bool {
        self.labels.iter().flatten().all(|(name, value)| labels.get(name) == Some(value))
    }

    /// The refusal if no machine will do. `known` has the machines' labels.
    pub fn no_such_labels<'a>(&self, known: impl IntoIterator<Item = &'a Labels>) -> Error {
        let known = Vec::from_iter(known);
        Code::NotFound
            .error(format!("No machine has the labels {}.", serde_json::json!(self.labels)))
            .remedy("Use labels that /v1/machines lists, or start a machine with them in its setting labels.")
            .detail("field", "labels")
            .detail("labels", known)
    }
}

impl Snapshot {
    /// Of those with one name, the greatest is the newest. Times are all in one format, so their texts sort.
    pub fn order(&self) -> (&str, &str) {
        (&self.saved_at, &self.digest)
    }
}
