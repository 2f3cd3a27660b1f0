//! Saves what is uncommitted in a slot, and then takes it away.

use std::fs;
use std::path::{Path, PathBuf};

use maestro_rules::{CommitId, TreeId};
use rustix::fs::{CWD, renameat};

use super::status::Status;
use super::{Slot, Worktree};
use crate::commit::private_commit;
use crate::error::At;
use crate::files::{Beneath, delete, unlock_folders};
use crate::{Error, Result};

pub(super) const SAVED_MESSAGE: &str = "Save uncommitted work";
/// Putting an ignore file back can bring more files to light, so cleaning goes on until nothing shows.
const MOST_ROUNDS: usize = 6;

/// Where uncommitted work was put before a slot was reset.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Saved {
    /// Full names, under `refs/maestro/saved/`.
    pub refs: Vec<String>,
    /// Nested repositories, which no commit can hold. They are moved to `saved` beside the slot.
    pub folders: Vec<PathBuf>,
}

impl Saved {
    pub fn is_empty(&self) -> bool {
        self.refs.is_empty() && self.folders.is_empty()
    }
}

impl Slot {
    /// Puts tracked files back to HEAD, and abandons a merge in progress. Edits on a branch are saved first.
    pub fn restore(&self) -> Result<Saved> {
        let mut worktree = self.require_worktree()?;
        let (mut status, head) = (worktree.status()?, worktree.head()?);
        status.untracked.clear();
        if worktree.state.branch.is_some() {
            worktree.save(&status, &head)?;
        }
        if status.has_edits {
            worktree.reset_files(&head)?;
        }
        worktree.end_merge()?;
        Ok(worktree.saved)
    }

    /// As [`Slot::restore`], and also removes the untracked files that are neither ignored nor sheltered.
    pub fn tidy(&self) -> Result<Saved> {
        let mut worktree = self.require_worktree()?;
        let (status, head) = (worktree.status()?, worktree.head()?);
        if worktree.state.branch.is_some() {
            worktree.save(&status, &head)?;
        }
        worktree.clean(status, &head)?;
        worktree.populate_submodules(&worktree.repository.tree_of(&head)?)?;
        Ok(worktree.saved)
    }
}

impl Worktree<'_> {
    /// Puts the changes in a commit on top of `head`, under a ref of its own. The files stay.
    pub(super) fn save(&mut self, status: &Status, head: &CommitId) -> Result<()> {
        if status.has_work() {
            let tree = status.stage(&self.place)?;
            if tree != self.repository.tree_of(head)? {
                let commit = private_commit(&self.repository.0.command, &tree, &[head], SAVED_MESSAGE)?;
                self.keep(self.saved_name(head, &tree), &commit)?;
            }
        }
        Ok(())
    }

    /// The same work gets the same name, so saving it twice leaves one ref.
    pub(super) fn saved_name(&self, head: &CommitId, tree: &TreeId) -> String {
        let label = self.state.branch.as_deref().unwrap_or("detached");
        format!("refs/maestro/saved/{label}/{}-{}", head.short(), tree.short())
    }

    pub(super) fn keep(&mut self, name: String, commit: &CommitId) -> Result<()> {
        self.repository.git("update-ref").args([&name, commit.as_str()]).run()?;
        self.saved.refs.push(name);
        Ok(())
    }

    /// Moves a folder out of the worktree, whole.
    pub(super) fn set_aside(&mut self, relative: &Path) -> Result<()> {
        let shelf = self.slot.folder.with_file_name("saved");
        fs::create_dir_all(&shelf).at(&shelf)?;
        let from = Beneath::reach(&self.slot.folder, relative)?;
        let to =
            tempfile::Builder::new().prefix("nested-").tempdir_in(&shelf).at(&shelf)?.keep().join(&from.name);
        renameat(&from.folder, &from.name, CWD, &to).at(&from.path)?;
        self.saved.folders.push(to);
        Ok(())
    }

    /// Brings the files to `head`, which HEAD must name. Only ignored and sheltered files stay beside them.
    pub(super) fn clean(&mut self, mut status: Status, head: &CommitId) -> Result<()> {
        self.clean_submodules(head)?;
        for round in 0..MOST_ROUNDS {
            if !status.has_work() && status.nested.is_empty() {
                return self.end_merge();
            }
            if round == 1 {
                unlock_folders(&self.slot.folder);
            }
            for nested in &status.nested {
                self.set_aside(nested)?;
            }
            for file in &status.untracked {
                // One that cannot be deleted shows again in the next round.
                if Beneath::reach(&self.slot.folder, file).and_then(|file| file.unlink()).is_ok() {
                    let folders = file.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
                    folders.map(|folder| self.slot.folder.join(folder)).try_for_each(fs::remove_dir).ok();
                }
            }
            self.reset_files(head)?;
            status = self.status()?;
        }
        let files = [status.untracked, status.edited, status.deleted, status.nested].concat();
        Err(Error::Undeletable { folder: self.slot.folder.clone(), files })
    }

    pub(super) fn reset_files(&self, head: &CommitId) -> Result<()> {
        self.write_files(&[head.as_str()])
    }

    /// Brings the index and the files to the last of `trees`, also in folders that a run has made read-only.
    pub(super) fn write_files(&self, trees: &[&str]) -> Result<()> {
        let write = self.place.git("read-tree --reset -u").args(trees);
        let Ok(written) = write.output(&[0]) else {
            unlock_folders(&self.slot.folder);
            return write.run().map(drop);
        };
        // Git only warns of a file that it cannot remove, and the next commit would take it in again.
        if let ([old, new], true) = (trees, written.stderr.contains("unable to unlink")) {
            unlock_folders(&self.slot.folder);
            self.place.git("read-tree").arg(old).run()?;
            self.place.git("read-tree --reset -u").arg(new).run()?;
        }
        Ok(())
    }

    pub(super) fn is_merging(&self) -> bool {
        ["MERGE_HEAD", "REVERT_HEAD"].iter().any(|file| self.slot.admin.join(file).exists())
    }

    /// Forgets any unfinished merge, and whatever else an unsandboxed agent left unfinished.
    pub(super) fn end_merge(&self) -> Result<()> {
        for file in
            ["MERGE_MSG", "MERGE_MODE", "CHERRY_PICK_HEAD", "BISECT_START", "REVERT_HEAD", "MERGE_HEAD"]
        {
            delete(&self.slot.admin.join(file))?;
        }
        for folder in ["rebase-merge", "rebase-apply", "sequencer"].map(|name| self.slot.admin.join(name)) {
            fs::remove_dir_all(&folder).found_at(&folder)?;
        }
        Ok(())
    }
}
