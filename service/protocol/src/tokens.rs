//! Tokens that are made through the API.

use model::Size;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::resources::shapes;
use crate::{Caller, Feature, LeaseRole};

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
    #[derive(Default)]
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
        /// If it is a lease's, the size that the lease gave the screen.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub screen: Option<Size>,
        /// If it is a lease's `agentToken`, the id of that lease, with which it ends.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub agent_of: Option<String>,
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

impl TokenInfo {
    /// Whether it is a lease's main token, which stands for the lease.
    pub fn is_lease(&self) -> bool {
        self.leased_by.is_some() && self.agent_of.is_none()
    }

    pub fn caller(&self) -> Caller {
        let id = self.agent_of.as_ref().unwrap_or(&self.id).clone();
        let lease = self.leased_by.clone().map(|maker| LeaseRole { id, maker, is_agent: self.agent_of.is_some() });
        Caller { id: self.id.clone(), name: self.name.clone(), features: self.features.clone(), lease }
    }
}
