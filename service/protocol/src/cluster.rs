//! Reset, snapshots, leases and machines.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Feature;
use crate::resources::shapes;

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
    }

    struct LeaseList {
        pub leases: Vec<Lease>,
    }

    struct Machine {
        pub name: String,
        /// Whether it can be driven.
        pub ok: bool,
        /// Also while a lease is being made or ended.
        pub leased: bool,
        pub leased_until: Option<String>,
        /// Whether a person or a session is at work, so that it gives no lease to another token.
        #[serde(default)]
        pub in_use: bool,
        /// False with a shared user, on an attached display, and with a home that reset may not touch.
        pub can_be_leased: bool,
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
