//! A target that has been reset, amended or rebased under a task. A plain merge would bring back what was dropped.

use maestro_git::{Merge, Repository, Slot};
use maestro_rules::{CommitId, Task};

use super::Doing;
use crate::Result;

impl Doing<'_> {
    /// The task's own change as one commit on `tip`, if `head` stands on commits that the target no longer has.
    pub(super) fn transplant(&self, task: &Task, head: &CommitId, tip: &CommitId) -> Result<Option<Merge>> {
        let repository = self.repository()?;
        let transplant = |base| repository.transplant(base, head, tip, &self.commit_message(task));
        Ok(dropped_base(&repository, task, head, tip)?.map(transplant).transpose()?)
    }

    /// Moves the task's branch off such commits, and returns its head. A change that needs them stays on them, and
    /// they are then gated and reviewed as part of it.
    pub(super) fn leave_dropped_commits(
        &self,
        task: &Task,
        slot: &Slot,
        head: CommitId,
        tip: &CommitId,
    ) -> Result<CommitId> {
        if task.detail.is_mid_merge() || dropped_base(&self.repository()?, task, &head, tip)?.is_none() {
            return Ok(head);
        }
        let head = slot.commit_all(&self.commit_message(task))?.head;
        let Some(Merge::Merged { commit, .. }) = self.transplant(task, &head, tip)? else { return Ok(head) };
        slot.rewind(&commit)?;
        slot.tidy()?;
        Ok(commit)
    }
}

fn dropped_base<'a>(
    repository: &Repository,
    task: &'a Task,
    head: &CommitId,
    tip: &CommitId,
) -> Result<Option<&'a CommitId>> {
    let Some(base) = &task.base else { return Ok(None) };
    Ok((!repository.is_ancestor(base, tip)? && repository.is_ancestor(base, head)?).then_some(base))
}
