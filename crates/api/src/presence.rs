//! Whether a daemon runs. Its lock says so, and a pid or an address alone never does.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};

use crate::{DaemonInfo, Home};

#[derive(Clone, Debug, PartialEq)]
pub enum Presence {
    Listening(DaemonInfo),
    /// It holds the lock, and is starting or stopping.
    Changing,
    Stopped,
    /// It ended without clearing its address away.
    Died,
}

impl Home {
    pub fn presence(&self) -> io::Result<Presence> {
        let lock = match File::open(self.daemon_lock()) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Presence::Stopped),
            lock => lock?,
        };
        // Shared, so that two probes never take each other for a daemon.
        match lock.try_lock_shared() {
            Ok(()) if self.daemon_file().exists() => Ok(Presence::Died),
            Ok(()) => Ok(Presence::Stopped),
            Err(TryLockError::Error(error)) => Err(error),
            Err(TryLockError::WouldBlock) => match fs::read(self.daemon_file()) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(Presence::Changing),
                bytes => Ok(serde_json::from_slice(&bytes?).map_or(Presence::Changing, Presence::Listening)),
            },
        }
    }

    /// Removes a dead daemon's address, which would pass for the next one's once that has the lock.
    pub fn forget_dead_daemon(&self) {
        if let Ok(lock) = File::open(self.daemon_lock())
            && lock.try_lock_shared().is_ok()
        {
            let _ = fs::remove_file(self.daemon_file());
        }
    }
}
