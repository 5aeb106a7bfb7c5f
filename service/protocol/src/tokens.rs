//! Tokens that are made through the API.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Feature;
use crate::resources::shapes;

shapes! { (Deserialize)
    #[serde(deny_unknown_fields)]
    struct NewToken {
        /// What the journal calls it. No other token may have it.
        #[schemars(length(min = 1, max = 100))]
        pub name: String,
        #[schemars(length(min = 1, max = 20))]
        pub features: Vec<Feature>,
        /// Without it, the token lasts until it is revoked.
        #[schemars(range(min = 1, max = 315_360_000))]
        pub ttl_seconds: Option<u32>,
    }
}

shapes! { (Serialize, Deserialize)
    struct TokenInfo {
        pub id: String,
        pub name: String,
        pub features: Vec<Feature>,
        pub created_at: String,
        pub expires_at: Option<String>,
        /// If it is a lease's, the id of the token that took the lease.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub leased_by: Option<String>,
        /// If it is a lease's, the `digest` of the snapshot that the lease began with.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub snapshot_digest: Option<String>,
        /// If it is a lease's, the hosts that the lease is kept to.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub allow_hosts: Option<Vec<String>>,
    }
}

shapes! { (Serialize)
    struct MadeToken {
        #[serde(flatten)]
        pub info: TokenInfo,
        /// Given only this once.
        pub token: String,
    }

    struct TokenList {
        /// Oldest first, without those of the settings.
        pub tokens: Vec<TokenInfo>,
    }
}
