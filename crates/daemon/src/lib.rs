//! The one writer: a loop that runs the rules and stores what they decide, and the effects that they ask for.
//!
//! Every method blocks. Slow work happens on an effect's own thread, never on the loop.

mod commands;
mod crash;
mod daemon;
mod effects;
mod engine;
mod error;
mod forge;
mod housekeeping;
mod language;
mod live;
mod notifications;
mod ports;
mod projects;
mod queries;
mod repositories;
mod room;
mod secrets;

pub use daemon::Daemon;
pub use error::{Error, ErrorKind, Result};
pub use secrets::{random_hex, secret, write_private};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// These mutexes guard caches and displays, which a panic elsewhere cannot leave wrong.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
