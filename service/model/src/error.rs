//! The one error that every failure ends up as.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::text::quote;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The remedy when the machine is short of memory.
pub const LACK_OF_MEMORY: &str = "Close tabs or applications before you try again, or give the machine more memory.";

/// What went wrong, for programs. Later releases add codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidRequest,
    FrameRequired,
    OutOfBounds,
    Unsupported,
    Unauthorized,
    FeatureRequired,
    KeyDenied,
    CommandDenied,
    PathDenied,
    AppDenied,
    HostDenied,
    SecretDenied,
    ApprovalRequired,
    Disabled,
    NotFound,
    UnknownMachine,
    LeaseExpired,
    TooLarge,
    Busy,
    NoPage,
    DialogOpen,
    HumanActive,
    Captcha,
    Aborted,
    Interrupted,
    Restarted,
    Conflict,
    NoMatch,
    Ambiguous,
    StaleRef,
    StaleFrame,
    NotActionable,
    TreeIncomplete,
    FocusChanged,
    Missed,
    Timeout,
    NavigationFailed,
    ScriptError,
    Internal,
    Unavailable,
}

impl Code {
    pub fn http_status(self) -> u16 {
        use Code::*;
        match self {
            InvalidRequest | FrameRequired | OutOfBounds | Unsupported => 400,
            Unauthorized => 401,
            FeatureRequired | KeyDenied | CommandDenied | PathDenied | AppDenied | HostDenied | SecretDenied
            | ApprovalRequired | Disabled => 403,
            NotFound | UnknownMachine => 404,
            NoPage | DialogOpen | HumanActive | Captcha | Aborted | Interrupted | Restarted | Conflict => 409,
            LeaseExpired => 410,
            TooLarge => 413,
            NoMatch | Ambiguous | StaleRef | StaleFrame | NotActionable | TreeIncomplete | FocusChanged | Timeout
            | Missed | NavigationFailed | ScriptError => 422,
            Busy => 429,
            Internal => 500,
            Unavailable => 503,
        }
    }

    /// Whether it turns a call away, rather than telling of a try that failed.
    pub fn is_refusal(self) -> bool {
        ![422, 500].contains(&self.http_status()) && !matches!(self, Self::Aborted | Self::Interrupted)
    }

    pub fn default_remedy(self) -> &'static str {
        use Code::*;
        match self {
            InvalidRequest => "Correct the request. /openapi.yaml lists every route, action and field.",
            FrameRequired => "Take a screenshot of this target first, or send frame: \"screen\" for unscaled pixels.",
            OutOfBounds => "Use a point inside the picture or the screen.",
            Unsupported => "This action can't do that here. Use another action, such as click, key or type.",
            Unauthorized => "Send a token as \"Authorization: Bearer TOKEN\". `deskhand token` prints it.",
            FeatureRequired | KeyDenied | CommandDenied | PathDenied | AppDenied | HostDenied => {
                "Tell the user that this was refused. Do not look for another way to do it."
            }
            Disabled => "Tell the user that this machine's setup rules this out. Do not look for another way to do it.",
            SecretDenied => {
                "Check that this is the right site or application. If it seems to be, tell the user: it may be a fake."
            }
            ApprovalRequired => "Tell the user, wait with until: {approval: ID}, and then send it again.",
            HumanActive => "Wait for the person to finish, with wait and until: {holder: \"agent\"}. Then look again.",
            Captcha => {
                "Do not try to solve it. Tell the user. Then leave the page, or wait with until: {holder: \"agent\"} for a person."
            }
            Interrupted => "Check the current state before you repeat the call: some or all of it may have been done.",
            Restarted => "Take a screenshot, and reopen the windows or pages that you need.",
            NotFound => "Check the path or id for a typo. If it is right, the item was deleted or never existed.",
            UnknownMachine => "Leave out the machine's name, or use the one from /v1/health.",
            LeaseExpired => "Take a new lease and start over. Renew it in time, or give it a larger ttlSeconds.",
            TooLarge => "Send or request less data in one call.",
            Busy => "Wait a few seconds for other calls to finish, then try again.",
            NoPage => "Open a page with navigate, or send target: \"desktop\" to work on the desktop.",
            DialogOpen => "Answer it with the dialog action.",
            Aborted => "Tell the user that the action was stopped. Do not repeat it unless they ask.",
            Conflict => "Read the current state, and change the request to fit it.",
            NoMatch => "Read the page or window again, and use a name or ref from that result.",
            Ambiguous => "Change the request so that only one of the listed candidates matches.",
            StaleRef => "Read the page or window again, and use the new ref.",
            StaleFrame => "Take a new screenshot, and use its pixels.",
            NotActionable => "Take a screenshot to see what blocks the action, and deal with that first.",
            TreeIncomplete => "Try again if it is still loading. Otherwise point with x and y from a screenshot.",
            FocusChanged => "Look at the window that is now in front. Deal with it or switch back, then try again.",
            Missed => "Take a screenshot to see whether the input had an effect, before you repeat it.",
            Timeout => "Check how far it got before you repeat it. If it was only slow, use a larger timeoutMs.",
            NavigationFailed => "Check the address, and that the machine can reach it.",
            ScriptError => "Correct the expression.",
            Internal => {
                "This is a fault in deskhand, not in the request. Tell the user; the service's log has details."
            }
            Unavailable => "Try again when /readyz answers 200.",
        }
    }

    /// As clients see it, such as `no_match`.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }

    pub fn error(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), remedy: self.default_remedy().into(), details: Box::default() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Error {
    pub code: Code,
    /// The cause, and what was already done.
    pub message: String,
    /// What to do next.
    pub remedy: String,
    /// Facts for programs, such as `field`, `candidates` or `nearest`.
    pub details: Box<Map<String, Value>>,
}

impl Error {
    /// A request whose `field` is wrong; `problem` completes the sentence.
    pub fn invalid(field: &str, problem: impl fmt::Display) -> Self {
        Code::InvalidRequest.error(format!("{field}: {problem}")).detail("field", field)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Code::Internal.error(cause.to_string())
    }

    pub fn unavailable(component: &str) -> Self {
        Code::Unavailable.error(format!("{component} is starting or restarting.")).detail("component", component)
    }

    pub fn no_such_tab(id: &str, open: &[&str]) -> Self {
        Code::NoMatch
            .error(format!("tab: there is no tab {}. The open tabs are: {}.", quote(id), open.join(", ")))
            .remedy("Use one of those ids, or leave out tab for the tab in front.")
            .detail("field", "tab")
            .detail("nearest", open)
    }

    pub fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = remedy.into();
        self
    }

    pub fn detail(mut self, name: &str, value: impl Serialize) -> Self {
        self.details.insert(name.into(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// Whether something had been done before it failed.
    pub fn has_sent(&self) -> bool {
        self.details.get("sent").is_some_and(|sent| sent == true)
    }

    /// Whether an application left a question unanswered, which it may answer later.
    pub fn is_of_a_busy_app(&self) -> bool {
        self.code == Code::Timeout && self.details.contains_key("app")
    }

    /// Adds a sentence to the message.
    pub fn also(mut self, sentence: impl fmt::Display) -> Self {
        let gap = match self.message.chars().last() {
            Some('\n') => "",
            Some('.' | '?') => " ",
            _ => ". ",
        };
        self.message = format!("{}{gap}{sentence}", self.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
