//! Pooled worktrees.

mod acquire;
mod admin;
mod clean;
mod commit;
mod remove;
mod rewind;
mod shelter;
mod status;
mod submodules;
mod sync;

use std::path::{Path, PathBuf};

pub use acquire::{Acquired, Position};
pub(crate) use admin::OWNER_FILE;
use admin::State;
pub use clean::Saved;
pub use commit::Committed;
pub use remove::Removed;
pub use sync::{OnConflict, Synced};

use crate::command::Command;
use crate::files::fingerprint;
use crate::{Error, Repository, Result};

/// A place in the pool. It remembers nothing itself, so it is as good after a restart as before.
#[derive(Clone)]
pub struct Slot {
    repository: Repository,
    folder: PathBuf,
    /// Its git directory, under the repository's `worktrees`.
    admin: PathBuf,
    name: String,
}

/// A slot whose worktree is proven to be ours and linked to the repository.
struct Worktree<'a> {
    slot: &'a Slot,
    repository: &'a Repository,
    place: Command,
    state: State,
    saved: Saved,
}

impl Repository {
    /// The slot at an absolute path. Nothing is made until it is acquired.
    pub fn slot(&self, folder: impl Into<PathBuf>) -> Slot {
        let folder = folder.into();
        // The last two names, of pool and slot, stay the same when the home folder moves.
        let mut key = self.0.options.installation.clone().into_bytes();
        for name in folder.iter().rev().take(2) {
            key.push(0);
            key.extend(name.as_encoded_bytes());
        }
        let name = format!("maestro-{}", fingerprint(key));
        Slot { repository: self.clone(), admin: self.git_dir().join("worktrees").join(&name), folder, name }
    }
}

impl Slot {
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn require_worktree(&self) -> Result<Worktree<'_>> {
        self.attach()?.ok_or_else(|| self.not_acquired())
    }

    fn not_acquired(&self) -> Error {
        Error::NotAcquired { folder: self.folder.clone() }
    }
}
