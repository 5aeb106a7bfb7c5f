//! What a caller adds to a session from its own side.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::history::StepKind;
use crate::resources::shapes;

shapes! { (Deserialize)
    #[serde(deny_unknown_fields)]
    struct NewNote {
        pub kind: NoteKind,
        pub text: String,
        pub traceback: Option<String>,
        pub source: Option<SourceLine>,
        pub attachment: Option<NewAttachment>,
    }

    #[derive(Copy)]
    enum NoteKind {
        /// A model's reasoning for the acts that follow.
        Thought,
        /// A check that failed. It counts among the session's failures.
        Failure,
        Info,
    }

    /// It has either `text` or `data`.
    #[serde(deny_unknown_fields)]
    struct NewAttachment {
        #[schemars(length(min = 1, max = 255))]
        pub name: String,
        pub text: Option<String>,
        /// Base64.
        pub data: Option<String>,
    }

    #[serde(deny_unknown_fields)]
    struct NewScore {
        pub score: f64,
        /// Replaces the outcome of a session that has ended, for a grader that comes later.
        #[schemars(length(max = 1000))]
        pub outcome: Option<String>,
    }
}

shapes! { (Serialize, Deserialize)
    /// The statement of a test that failed.
    #[serde(deny_unknown_fields)]
    struct SourceLine {
        #[schemars(length(max = 4096))]
        pub file: String,
        pub line: u32,
        pub code: Option<String>,
    }
}

impl From<NoteKind> for StepKind {
    fn from(kind: NoteKind) -> Self {
        match kind {
            NoteKind::Thought => Self::Thought,
            NoteKind::Failure => Self::Failure,
            NoteKind::Info => Self::Info,
        }
    }
}
