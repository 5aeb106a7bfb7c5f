//! What a person would notice after an act.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// An alert or an error message.
    Alert(String),
    /// A status, or a little text that has appeared.
    Text(String),
    /// The browser's message about a field, for which it did not send a form.
    Validation { field: String, message: String },
    /// A dialog, a menu or a list that has opened, by its node's key.
    Panel(String),
    /// An exception that a page's script did not catch.
    Exception(String),
    /// `outcome` is an HTTP status or a network error.
    FailedRequest { method: String, url: String, outcome: String },
}
