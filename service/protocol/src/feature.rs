//! What a token may do.

use std::fmt;

use model::{Code, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Feature {
    #[serde(rename = "machine.read")]
    Read,
    #[serde(rename = "machine.drive")]
    Drive,
    #[serde(rename = "exec.machine")]
    Exec,
    #[serde(rename = "machine.files")]
    Files,
    #[serde(rename = "machine.review")]
    Review,
    #[serde(rename = "machine.supervise")]
    Supervise,
    #[serde(rename = "machine.lease")]
    Lease,
    #[serde(rename = "machine.admin")]
    Admin,
}

impl Feature {
    pub const ALL: [Self; 8] =
        [Self::Read, Self::Drive, Self::Exec, Self::Files, Self::Review, Self::Supervise, Self::Lease, Self::Admin];

    fn includes(self, other: Self) -> bool {
        let includes_reading = matches!(self, Self::Drive | Self::Review | Self::Supervise);
        self == other || self == Self::Admin || (other == Self::Read && includes_reading)
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Whoever presented a valid token.
#[derive(Clone, Debug)]
pub struct Caller {
    /// What owns the token's sessions and jobs. A name may pass to a later token, and this never does.
    pub id: String,
    pub name: String,
    pub features: Vec<Feature>,
    pub lease: Option<LeaseRole>,
}

/// What ties a token to the lease that it was made for.
#[derive(Clone, Debug)]
pub struct LeaseRole {
    /// The lease's, which is also that of its main token.
    pub id: String,
    /// The id of the token that took the lease.
    pub maker: String,
    pub is_agent: bool,
}

impl Caller {
    /// A token whose id is its name.
    pub fn named(name: &str, features: Vec<Feature>) -> Self {
        Self { id: name.into(), name: name.into(), features, lease: None }
    }

    /// The id of the lease whose `agentToken` this is.
    pub fn agent_of(&self) -> Option<&str> {
        self.lease.as_ref().filter(|lease| lease.is_agent).map(|lease| lease.id.as_str())
    }

    /// Its id, or that of its lease. A lease's two tokens share their sessions, and the passwords that are masked.
    pub fn account(&self) -> &str {
        self.lease.as_ref().map_or(&self.id, |lease| &lease.id)
    }

    pub fn has(&self, needed: Feature) -> bool {
        self.features.iter().any(|feature| feature.includes(needed))
    }

    /// With those that others include.
    pub fn all_features(&self) -> Vec<Feature> {
        Feature::ALL.into_iter().filter(|feature| self.has(*feature)).collect()
    }

    /// It sees only the sessions of this id and of the leases that this id took, unless it may see everyone's.
    pub fn confined_to(&self) -> Option<&str> {
        (!self.has(Feature::Review)).then_some(&self.id)
    }

    pub fn require(&self, needed: Feature) -> Result<()> {
        if self.has(needed) {
            return Ok(());
        }
        let message = format!("This needs the feature {needed}, which the token \"{}\" lacks.", self.name);
        Err(Code::FeatureRequired.error(message).detail("feature", needed.to_string()))
    }
}
