//! The live view, and the tickets that stand in for a token in a link.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::people::Holder;
use crate::resources::shapes;

shapes! { (Serialize, Deserialize)
    #[derive(Copy, Default, PartialEq, Eq)]
    enum LiveMode {
        #[default]
        View,
        /// Needs `machine.supervise`.
        Control,
    }
}

shapes! { (Deserialize)
    #[serde(deny_unknown_fields)]
    struct NewLiveTicket {
        pub mode: Option<LiveMode>,
        /// For how long it can be used to connect (60).
        #[schemars(range(min = 1, max = 3600))]
        pub ttl_seconds: Option<u64>,
    }

    #[serde(deny_unknown_fields)]
    struct NewRecordingTicket {
        /// For how long it opens the recording (600).
        #[schemars(range(min = 1, max = 3600))]
        pub ttl_seconds: Option<u64>,
    }

    struct TicketQuery {
        /// In place of a token.
        pub ticket: Option<String>,
    }

    struct LiveQuery {
        /// In place of a token. It decides the mode.
        pub ticket: Option<String>,
        pub mode: Option<LiveMode>,
        /// Also sends text messages that say what the agent does.
        pub notes: Option<bool>,
    }
}

impl NewRecordingTicket {
    pub fn seconds(&self) -> u64 {
        self.ttl_seconds.unwrap_or(600)
    }
}

shapes! { (Serialize)
    struct Ticket {
        pub ticket: String,
        /// The link, relative to the service's root.
        pub path: String,
        /// The whole link, by the setting `public_url` or else the request's `Host`.
        pub url: String,
        pub expires_at: String,
    }
}

/// What a viewer is told beside the picture. It never holds what was typed.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Note {
    Hello { mode: LiveMode },
    Holder { holder: Holder },
    Act { action: &'static str, reads: bool },
    Point { x: i32, y: i32, click: bool, name: Option<String> },
    Done { action: &'static str, ok: bool, code: Option<model::Code> },
}

/// A text message from a viewer that has control.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum FromViewer {
    Text { text: String },
}
