//! What a full disk must not do: be blamed on a task, or keep a person from clearing it.

use std::fs::{self, File};
use std::path::Path;

use maestro_api::Home;
use maestro_rules::message;

use crate::{Error, Result};

const ROOM_WANTED: u64 = 256 << 20;
/// On a small disk, this share of it is enough.
const SMALLEST_SHARE: u64 = 20;
/// Enough to start the daemon, cancel a task and remove worktrees.
const RESERVE_BYTES: u64 = 2 << 20;

/// Holds new work back while the disk is nearly full, so that what is running can still finish.
pub(crate) fn require_room(path: &Path) -> Result<()> {
    let disk = rustix::fs::statvfs(path).map_err(|errno| Error::at(path)(errno.into()))?;
    let (free, size) =
        (disk.f_bavail.saturating_mul(disk.f_frsize), disk.f_blocks.saturating_mul(disk.f_frsize));
    if free < ROOM_WANTED.min(size / SMALLEST_SHARE) {
        return Err(Error::transient(message!("daemon.low_disk", path = path.display(), free = free >> 20)));
    }
    Ok(())
}

/// Sets some space aside while there is plenty, and gives it back when there is none.
pub(crate) fn tend_reserve(home: &Home) {
    let reserve = home.state().join("reserve");
    if require_room(home.path()).is_err() {
        let _ = fs::remove_file(reserve);
    } else if let Ok(file) = File::create_new(reserve) {
        let _ = rustix::fs::fallocate(file, rustix::fs::FallocateFlags::empty(), 0, RESERVE_BYTES);
    }
}
