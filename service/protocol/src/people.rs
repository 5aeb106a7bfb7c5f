//! Approvals, control and abort.

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::resources::shapes;

shapes! { (Serialize, Deserialize)
    #[derive(Copy, PartialEq, Eq, ValueEnum)]
    enum AccessType {
        /// Never asks.
        Full,
        /// Asks before the first read, and the first act, in each application.
        Asks,
        /// Like asks, but the application in front at a token's first call is free.
        Permissive,
    }

    #[derive(Copy, Default, PartialEq, Eq)]
    enum Holder {
        #[default]
        Agent,
        Human,
    }

    #[derive(Copy, PartialEq, Eq)]
    enum Answer {
        /// This application, for the session.
        Session,
        Deny,
        /// Every application, for the session and for an hour.
        #[serde(rename = "1h")]
        Hour,
        #[serde(rename = "24h")]
        Day,
        /// Switches the machine to full access.
        Always,
    }
}

shapes! { (Deserialize)
    #[serde(deny_unknown_fields)]
    struct GiveControl {
        pub holder: Holder,
        /// When it goes back to the agent by itself. Without it, never.
        #[schemars(range(min = 1, max = 31_536_000))]
        pub ttl_seconds: Option<u32>,
    }

    #[serde(deny_unknown_fields)]
    struct GiveAnswer {
        pub answer: Answer,
        /// Told to the agent with a denial.
        #[schemars(length(max = 1000))]
        pub message: Option<String>,
    }
}

shapes! { (Serialize)
    #[derive(Default, Deserialize)]
    struct Control {
        pub holder: Holder,
        /// The name of the token that took it, unless that was done at the desktop's own keyboard.
        pub by: Option<String>,
        pub until: Option<String>,
    }

    struct ControlGiven {
        #[serde(flatten)]
        pub control: Control,
        #[serde(flatten)]
        pub stopped: Stopped,
    }

    #[derive(Default)]
    struct Stopped {
        /// The calls that were running or queued, oldest first.
        pub aborted: Vec<Aborted>,
        /// The keys and buttons that earlier calls had left down.
        pub released: Vec<String>,
    }

    #[derive(Default)]
    struct Aborted {
        pub action: &'static str,
        /// Only for those who may see that session.
        pub session: Option<String>,
        /// Whether any input had gone out. Absent if the call had not ended by the time of this answer.
        pub sent: Option<bool>,
        /// How many characters had been sent.
        pub typed: Option<usize>,
        /// How many of a batch's steps had been done.
        pub completed: Option<usize>,
    }

    #[derive(Copy, PartialEq, Eq)]
    enum ApprovalKind {
        /// An application's tree or text.
        Read,
        Act,
        Clipboard,
        /// Commands, logins and CDP.
        Shell,
        /// Writing and deleting files.
        Files,
        /// A call for a person, such as for a captcha.
        Help,
    }

    #[derive(Copy, PartialEq, Eq)]
    enum ApprovalState {
        Pending,
        Allowed,
        Denied,
        /// It needs no answer any more.
        Done,
    }

    struct Approval {
        pub id: String,
        pub kind: ApprovalKind,
        /// The window class.
        pub app: Option<String>,
        /// The window's title.
        pub window: Option<String>,
        pub action: String,
        /// What the agent wants to do, without the text that it would type.
        pub summary: String,
        pub token: String,
        pub session: String,
        pub asked_at: String,
        pub state: ApprovalState,
        pub answer: Option<Answer>,
        pub message: Option<String>,
        pub has_picture: bool,
    }

    struct ApprovalList {
        /// The pending ones, oldest first.
        pub approvals: Vec<Approval>,
    }
}
