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
}

impl Caller {
    pub fn has(&self, needed: Feature) -> bool {
        self.features.iter().any(|feature| feature.includes(needed))
    }

    /// With those that others include.
    pub fn all_features(&self) -> Vec<Feature> {
        Feature::ALL.into_iter().filter(|feature| self.has(*feature)).collect()
    }

    /// The owner whose sessions it is kept to, unless it may see everyone's.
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
