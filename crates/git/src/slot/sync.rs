//! Merges or reverts a commit on a slot's branch.
//!
//! The result is worked out away from the slot, under the target's attributes, and then written to it.

use std::path::PathBuf;

use maestro_rules::CommitId;

use super::{Slot, Worktree};
use crate::Result;
use crate::bytes::nul_separated;
use crate::files::replace;
use crate::merge::MergedTree;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnConflict {
    /// Only name the files.
    Report,
    /// Leave the conflict in the slot, with its markers, for [`Slot::commit_all`] to conclude.
    Leave,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Synced {
    /// The branch has the change, and the files match it.
    Clean { head: CommitId },
    /// Also the answer while an earlier conflict is unconcluded, whose edits are left alone.
    Conflict { files: Vec<PathBuf> },
}

#[derive(Clone, Copy)]
enum Direction {
    Merge,
    Revert,
}

impl Slot {
    /// Merges `target` into the slot's branch, by fast-forward if the branch has nothing of its own.
    /// Uncommitted edits are committed first, with the same message.
    pub fn sync(&self, target: &CommitId, message: &str, on_conflict: OnConflict) -> Result<Synced> {
        self.require_worktree()?.apply(Direction::Merge, target, message, on_conflict)
    }

    /// Undoes a commit, or what a merge brought to its first parent, as [`Slot::sync`] merges.
    pub fn revert(&self, commit: &CommitId, message: &str, on_conflict: OnConflict) -> Result<Synced> {
        self.require_worktree()?.apply(Direction::Revert, commit, message, on_conflict)
    }
}

impl Worktree<'_> {
    fn apply(
        &mut self,
        direction: Direction,
        other: &CommitId,
        message: &str,
        on_conflict: OnConflict,
    ) -> Result<Synced> {
        let (repository, (branch, head)) = (self.repository, self.rejoin_branch()?);
        if self.is_merging() {
            return Ok(Synced::Conflict { files: self.status()?.unmerged });
        }
        if matches!(direction, Direction::Merge) && repository.is_ancestor(other, &head)? {
            return Ok(Synced::Clean { head });
        }
        let before = self.commit_all(message)?;
        let (MergedTree { tree, conflict }, marker) = match direction {
            Direction::Merge => (repository.merge_trees(&before.head, other)?, "MERGE_HEAD"),
            Direction::Revert => (repository.revert_tree(&before.head, other)?, "REVERT_HEAD"),
        };
        let head = match (&conflict, direction) {
            (Some(conflict), _) if on_conflict == OnConflict::Report => {
                return Ok(Synced::Conflict { files: conflict.files.clone() });
            }
            (Some(_), _) => before.head.clone(),
            (None, Direction::Merge) if repository.is_ancestor(&before.head, other)? => other.clone(),
            (None, Direction::Merge) => repository.commit_tree(&tree, &[&before.head, other], message)?,
            (None, Direction::Revert) if tree == before.tree => before.head.clone(),
            (None, Direction::Revert) => repository.commit_tree(&tree, &[&before.head], message)?,
        };
        self.record(|state| state.updating = true)?;
        self.switch_files(&before.tree, &tree)?;
        self.populate_submodules(&tree)?;
        if let Some(conflict) = &conflict {
            self.place
                .git("update-index --force-remove -z --stdin")
                .input(nul_separated(&conflict.files))
                .run()?;
            self.place.git("update-index -z --index-info").input(conflict.stages.clone()).run()?;
            replace(&self.slot.admin.join(marker), format!("{other}\n"))?;
        }
        self.move_branch(&branch, Some(&before.head), &head)?;
        self.record(|state| (state.updating, state.head) = (false, head.clone()))?;
        Ok(conflict.map_or(Synced::Clean { head }, |conflict| Synced::Conflict { files: conflict.files }))
    }

    /// After an interrupted update, brings the files to wherever the branch got to.
    pub(super) fn undo_update(&mut self) -> Result<()> {
        let (status, head) = (self.status()?, self.head()?);
        self.save(&status, &head)?;
        self.clean(status, &head)?;
        self.populate_submodules(&self.repository.tree_of(&head)?)?;
        self.record(|state| (state.updating, state.head) = (false, head))
    }
}
