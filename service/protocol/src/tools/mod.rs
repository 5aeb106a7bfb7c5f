//! MCP's tools.

mod arguments;
mod catalog;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::arguments::{Arguments, read_arguments};
pub use self::catalog::list;
use crate::resources::shapes;

pub const MACHINE_USE: &str = "machine_use";
pub const EXECUTE: &str = "execute";
pub const READ_FILE: &str = "read_file";
pub const WRITE_FILE: &str = "write_file";

/// `fill`'s `value` as a list. A flat schema gives each field one type, and some clients hold the model to it.
const VALUES: &str = "values";

shapes! { (Deserialize)
    #[serde(deny_unknown_fields)]
    struct ReadFile {
        /// A relative path starts at the home.
        #[schemars(length(max = 4096))]
        pub path: String,
        /// Bytes or entries to skip.
        pub offset: Option<u64>,
        pub uri: Option<String>,
    }

    #[serde(deny_unknown_fields)]
    struct WriteFile {
        #[schemars(length(max = 4096))]
        pub path: String,
        pub content: String,
        /// Whether content is base64.
        pub base64: Option<bool>,
        pub uri: Option<String>,
    }

    /// What `execute` takes in place of a command.
    #[serde(deny_unknown_fields)]
    struct AskAboutJob {
        /// A background command's id, in place of `command`.
        #[schemars(length(max = 100))]
        pub id: String,
        /// With `id`, ends that command.
        pub cancel: Option<bool>,
        /// With `id`, how long to wait for that command to end.
        pub wait_ms: Option<u64>,
        pub uri: Option<String>,
        #[schemars(length(max = 1000))]
        pub label: Option<String>,
    }
}
