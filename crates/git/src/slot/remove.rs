//! Gives a slot's disk space back.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::admin::State;
use super::{Saved, Slot};
use crate::Result;
use crate::error::At;
use crate::files::{children, inspect};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Removed {
    pub freed_bytes: u64,
    /// What could not be deleted. The slot stays ours, and removing it again tries again.
    pub leftovers: Vec<PathBuf>,
    pub saved: Saved,
}

impl Slot {
    /// Saves what is uncommitted, then deletes the worktree, ignored files and all. Its branch stays.
    pub fn remove(&self) -> Result<Removed> {
        let mut saved = Saved::default();
        if let Some(mut worktree) = self.attach()? {
            let (status, head) = worktree.vacate()?;
            worktree.clean_submodules(&head)?;
            for nested in status.nested {
                worktree.set_aside(&nested)?;
            }
            saved = worktree.saved;
        }
        let Some(state) = self.read_state()? else { return Ok(Removed::default()) };
        self.set_head(None, &state.head)?;
        self.write_state(&State { filled: false, branch: None, ..state })?;
        let (before, mut leftovers) = (self.disk_usage(), Vec::new());
        delete_all(&self.folder, &mut leftovers)?;
        if leftovers.is_empty() {
            // Renamed away first, so that no git ever sees half of it.
            let bin = self.repository.scratch()?;
            fs::rename(&self.admin, bin.path().join("removed")).at(&self.admin)?;
        }
        Ok(Removed { freed_bytes: before.saturating_sub(self.disk_usage()), leftovers, saved })
    }

    /// Bytes on disk, in the worktree and its git directory. What cannot be read is not counted.
    pub fn disk_usage(&self) -> u64 {
        let (mut bytes, mut unread) = (0, vec![self.folder.clone(), self.admin.clone()]);
        while let Some(path) = unread.pop() {
            let Ok(found) = fs::symlink_metadata(&path) else { continue };
            bytes += found.blocks() * 512;
            if found.is_dir() {
                unread.extend(children(&path).unwrap_or_default());
            }
        }
        bytes
    }
}

/// Deletes all that can be, following no link. Folders are made writable, since some tools' caches are not.
fn delete_all(path: &Path, leftovers: &mut Vec<PathBuf>) -> Result<()> {
    let Some(found) = inspect(path)? else { return Ok(()) };
    let remove = || if found.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    if remove().is_ok() {
        return Ok(());
    }
    let known = leftovers.len();
    if found.is_dir() {
        fs::set_permissions(path, fs::Permissions::from_mode(0o700)).ok();
        for child in children(path).unwrap_or_default() {
            delete_all(&child, leftovers).unwrap_or_else(|_| leftovers.push(child));
        }
    }
    if leftovers.len() == known && remove().is_err() {
        leftovers.push(path.into());
    }
    Ok(())
}
