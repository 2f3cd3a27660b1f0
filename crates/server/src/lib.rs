//! HTTP routes and authentication.

use maestro_api::{DaemonInfo, Home};
use maestro_rules::Message;

#[derive(Debug)]
pub enum ServeError {
    /// Another daemon holds the lock.
    AlreadyRunning,
    Failed(Message),
}

/// Runs the daemon until it is stopped.
pub fn serve(_home: Home, _build: String, _on_ready: impl FnOnce(&DaemonInfo)) -> Result<(), ServeError> {
    Err(ServeError::AlreadyRunning)
}
