//! Takes commits off a slot's branch. They stay reachable under `refs/maestro/saved/`.

use maestro_rules::CommitId;

use super::{Saved, Slot, Worktree};
use crate::Result;

impl Slot {
    /// Puts the branch and the files back to `commit`, whatever has been committed or edited since.
    pub fn rewind(&self, commit: &CommitId) -> Result<Saved> {
        let mut worktree = self.require_worktree()?;
        let (branch, head) = worktree.rejoin_branch()?;
        worktree.save(&worktree.status()?, &head)?;
        worktree.replace_head(&branch, &head, commit)?;
        worktree.clean(worktree.status()?, commit)?;
        Ok(worktree.saved)
    }

    /// Replaces the branch's head by one commit with the same files and these parents, and returns it.
    pub fn fold(&self, parents: &[&CommitId], message: &str) -> Result<CommitId> {
        let mut worktree = self.require_worktree()?;
        let (branch, head) = worktree.rejoin_branch()?;
        if parents.contains(&&head) || self.repository.parents(&head)?.iter().eq(parents.iter().copied()) {
            return Ok(head);
        }
        let folded = self.repository.commit_tree(&self.repository.tree_of(&head)?, parents, message)?;
        worktree.replace_head(&branch, &head, &folded)?;
        Ok(folded)
    }
}

impl Worktree<'_> {
    fn replace_head(&mut self, branch: &str, old: &CommitId, new: &CommitId) -> Result<()> {
        if old != new {
            self.keep(self.saved_name(old, &self.repository.tree_of(old)?), old)?;
            self.move_branch(branch, Some(old), new)?;
        }
        self.record(|state| state.head = new.clone())
    }
}
