//! Each call's step in the journal: opened before anything is done, and closed before the reply.

mod entry;
mod logs;
mod masking;
mod pictures;
mod secret_times;
mod store;
mod thoughts;
mod writer;

pub use self::entry::Entry;
pub(crate) use self::entry::Journalled;
pub(crate) use self::logs::MayRead;
pub(crate) use self::pictures::picture_name;
pub use self::store::JournalStore;
pub(crate) use self::writer::Arrival;
pub use self::writer::JournalWriter;
