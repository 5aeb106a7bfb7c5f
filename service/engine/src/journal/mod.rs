//! Each call's step in the journal: opened before anything is done, and closed before the reply.

mod entry;
mod masking;
mod pictures;
mod store;
mod writer;

pub use self::entry::Entry;
pub(crate) use self::entry::Journalled;
pub use self::store::JournalStore;
pub(crate) use self::writer::Arrival;
pub use self::writer::JournalWriter;
