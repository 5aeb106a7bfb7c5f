//! Secrets that agents enter by name.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::resources::shapes;

/// It has no `Debug` and no `Serialize`, so that it can't be logged or stored.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(description = "Give one of `value`, `totp` and `file`, and at least one origin or application.")]
pub struct NewSecret {
    /// A password, or any other text.
    #[schemars(length(max = 4096))]
    pub value: Option<String>,
    /// The seed of one-time codes: in base32, or as an `otpauth://totp/` address.
    #[schemars(length(max = 4096))]
    pub totp: Option<String>,
    /// For an admin: a file in the secrets folder that holds the value.
    #[schemars(length(min = 1, max = 4096))]
    pub file: Option<String>,
    /// With it, the value also answers HTTP Basic for its origins.
    #[schemars(length(max = 1000))]
    pub username: Option<String>,
    /// Where pages may get it, such as `https://shop.example.com` or `https://*.example.com`.
    #[schemars(length(max = 100))]
    pub origins: Option<Vec<String>>,
    /// The applications that may get it, by window class.
    #[schemars(length(max = 100))]
    pub apps: Option<Vec<String>>,
}

shapes! { (Serialize)
    /// A secret, without its value.
    struct SecretInfo {
        pub name: String,
        pub kind: SecretKind,
        pub username: Option<String>,
        pub origins: Vec<String>,
        pub apps: Vec<String>,
        pub source: SecretSource,
    }

    #[derive(Copy, PartialEq, Eq)]
    enum SecretKind {
        Value,
        Totp,
    }

    /// Who set it. A lease's ends with the lease, and a file's can't be changed through the API.
    #[derive(Copy, PartialEq, Eq)]
    enum SecretSource {
        Admin,
        Lease,
        File,
    }

    struct SecretList {
        /// By name.
        pub secrets: Vec<SecretInfo>,
    }
}
