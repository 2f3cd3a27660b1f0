//! Files that make a worktree ready. They are sheltered: never committed, and never cleaned away.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, openat, symlinkat};

use super::admin::{BEFORE_SETUP_FILE, SHELTER_FILE};
use super::{Slot, Worktree};
use crate::Result;
use crate::bytes::{nul_separated, path, records};
use crate::error::At;
use crate::files::{Beneath, delete, inspect, read, replace};

impl Slot {
    /// Copies the ignored files that match these globs from the user's checkout, and returns them.
    pub fn copy(&self, globs: &[String]) -> Result<Vec<PathBuf>> {
        let (repository, root) = (&self.repository, self.repository.root());
        if globs.is_empty() || root == repository.git_dir() {
            return Ok(Vec::new());
        }
        let worktree = self.require_worktree()?;
        let checkout = repository
            .0
            .guarded
            .clone()
            .worktree(repository.git_dir(), root)
            .env("GIT_LITERAL_PATHSPECS", "0");
        let list = checkout.git("ls-files -z --others --ignored --exclude-standard --");
        let ignored = list.args(globs.iter().map(|glob| format!(":(glob){glob}"))).run()?;
        let tracked = worktree.place.git("ls-files -z").run()?;
        let tracked: BTreeSet<_> = records(&tracked).collect();
        let wanted = records(&ignored).filter(|name| !name.ends_with(b"/") && !tracked.contains(name));
        let files: Vec<_> = wanted.map(path).collect();
        worktree.shelter(files.iter().cloned())?;
        for file in &files {
            // An ignored link that a run left on the way would otherwise stop every later task in this slot.
            let on_the_way: Vec<_> = file.ancestors().skip(1).collect();
            let link = on_the_way.into_iter().rev().find(|folder| self.folder.join(folder).is_symlink());
            if let Some(link) = link.filter(|link| !tracked.contains(link.as_os_str().as_encoded_bytes())) {
                Beneath::reach(&self.folder, link)?.unlink()?;
            }
            copy_file(root, file, &Beneath::reach(&self.folder, file)?)?;
        }
        Ok(files)
    }

    /// What [`Slot::finish_setup`] last recorded for the files that are here now.
    pub fn stamp(&self) -> Result<Option<String>> {
        Ok(self.read_state()?.filter(|state| state.filled).and_then(|state| state.stamp))
    }

    /// Call before `setup` runs: clears the stamp, and notes which changes are not its doing.
    pub fn begin_setup(&self) -> Result<()> {
        let mut worktree = self.require_worktree()?;
        worktree.record(|state| state.stamp = None)?;
        let before = self.admin.join(BEFORE_SETUP_FILE);
        // After a crash the first note stands: what came since is setup's.
        if inspect(&before)?.is_none() {
            let (untracked, changed) = worktree.uncommitted()?;
            replace(&before, nul_separated(untracked.iter().chain(&changed)))?;
        }
        Ok(())
    }

    /// Call after `setup`, with no stamp if it failed: shelters the untracked files it made, and undoes its
    /// edits to tracked ones, which would otherwise pass for the author's.
    pub fn finish_setup(&self, stamp: Option<&str>) -> Result<()> {
        let mut worktree = self.require_worktree()?;
        let note = self.admin.join(BEFORE_SETUP_FILE);
        if let Some(before) = read(&note)? {
            let before: BTreeSet<_> = records(&before).map(path).collect();
            let (untracked, mut changed) = worktree.uncommitted()?;
            worktree.shelter(untracked.into_iter().filter(|file| !before.contains(file)))?;
            changed.retain(|file| !before.contains(file));
            if !changed.is_empty() {
                worktree
                    .place
                    .git("checkout-index --force -u -z --stdin")
                    .input(nul_separated(changed))
                    .run()?;
            }
            delete(&note)?;
        }
        worktree.record(|state| state.stamp = stamp.map(String::from))
    }
}

impl Worktree<'_> {
    pub(super) fn sheltered(&self) -> Result<BTreeSet<PathBuf>> {
        Ok(records(&read(&self.slot.admin.join(SHELTER_FILE))?.unwrap_or_default()).map(path).collect())
    }

    /// Also lets go of files that no longer exist, so that a later task may use their names.
    fn shelter(&self, files: impl Iterator<Item = PathBuf>) -> Result<()> {
        let before = self.sheltered()?;
        let remaining = before.iter().filter(|file| self.slot.folder.join(file).symlink_metadata().is_ok());
        let after: BTreeSet<_> = remaining.cloned().chain(files).collect();
        if after == before {
            Ok(())
        } else {
            replace(&self.slot.admin.join(SHELTER_FILE), nul_separated(after))
        }
    }

    /// What is untracked, and the tracked files that differ from the index.
    fn uncommitted(&self) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
        let (status, tree) = (self.status()?, self.repository.tree_of(&self.head()?)?);
        let untracked = [status.untracked, status.nested, self.filled_by_others(&tree)?].concat();
        Ok((untracked, [status.edited, status.deleted].concat()))
    }
}

/// A link is copied as a link. One that leaves the checkout is made absolute, so that it still arrives.
fn copy_file(root: &Path, file: &Path, to: &Beneath) -> Result<()> {
    let from = root.join(file);
    let Some(found) = inspect(&from)? else { return Ok(()) };
    to.unlink()?;
    if found.is_symlink() {
        let outside = fs::canonicalize(&from).ok().filter(|destination| !destination.starts_with(root));
        let destination = outside.map_or_else(|| fs::read_link(&from), Ok).at(&from)?;
        return symlinkat(destination, &to.folder, &to.name).at(&to.path);
    }
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let mut copy = File::from(openat(&to.folder, &to.name, flags, Mode::RUSR | Mode::WUSR).at(&to.path)?);
    io::copy(&mut File::open(&from).at(&from)?, &mut copy).at(&to.path)?;
    copy.set_permissions(fs::Permissions::from_mode(found.permissions().mode() & 0o777)).at(&to.path)
}
