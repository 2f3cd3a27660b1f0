//! One SQLite file: its schema, its migrations, the one writer and any number of readers.
//!
//! **Invariant:** a turn's state and events are stored together or not at all, and a file that cannot be used is
//! refused as it is, never reset.

mod column;
mod error;
mod file;
mod reader;
mod stats;
mod store;
mod transaction;

pub use error::StoreError;
pub use reader::{EventFilter, Reader};
pub use store::Store;
pub use transaction::Transaction;
