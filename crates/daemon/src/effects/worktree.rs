//! Readying a worktree for a task, and taking it back.

use maestro_git::{OnConflict, Position, Saved, Slot, Synced};
use maestro_rules::{
    Approver, Argument, CommitId, Conflict, Outcome, Prepared, Resolution, SlotId, Syncing, message,
};

use super::{Doing, text, texts};
use crate::Result;

impl Doing<'_> {
    /// Puts the slot at that position, with its submodules and the files that `copy` names.
    pub(super) fn acquire(&self, slot: SlotId, position: Position<'_>) -> Result<(Slot, CommitId)> {
        self.require_room()?;
        let slot = self.slot(slot)?;
        let acquired = slot.acquire(position, self.settings.submodules)?;
        self.tell_saved(&acquired.saved);
        slot.copy(&self.settings.copy)?;
        Ok((slot, acquired.head))
    }

    pub(super) fn prepare(
        &self,
        slot: SlotId,
        branch: Option<&str>,
        start: Option<&CommitId>,
        sync: &Syncing,
    ) -> Result<Outcome> {
        let repository = self.daemon.ready_repository(self.effect.project)?;
        let tip = repository.target_tip()?;
        let position = match branch {
            Some(name) => Position::Branch { name, start: start.unwrap_or(&tip) },
            None => Position::Detached(&tip),
        };
        let (slot, mut before) = self.acquire(slot, position)?;
        let task = self.task()?;
        if matches!(sync, Syncing::Always | Syncing::UnlessDrifted) {
            before = self.leave_dropped_commits(&task, &slot, before, &tip)?;
        }
        let message = self.commit_message(&task);
        let is_behind = *sync != Syncing::Skip && !repository.is_ancestor(&tip, &before)?;
        if *sync == Syncing::UnlessDrifted && is_behind && !task.scope.is_empty() {
            let is_in_scope = task.scope.matcher();
            let mut files = texts(&repository.drift(&tip, &before)?);
            files.retain(|file| is_in_scope(file));
            if !files.is_empty() {
                return Ok(Outcome::Drifted { files, conflicts: false });
            }
        }
        let synced = match sync {
            Syncing::Revert(commit) => slot.revert(commit, &message, OnConflict::Leave)?,
            Syncing::Always => slot.sync(&tip, &message, OnConflict::Leave)?,
            Syncing::UnlessDrifted if is_behind => slot.sync(&tip, &message, OnConflict::Report)?,
            _ => Synced::Clean { head: before.clone() },
        };
        let (head, conflict) = match synced {
            Synced::Clean { head } => (head, None),
            Synced::Conflict { files } if *sync == Syncing::UnlessDrifted => {
                return Ok(Outcome::Drifted { files: texts(&files), conflicts: true });
            }
            Synced::Conflict { files } => {
                let ours = repository.tip(branch.unwrap_or_default())?.unwrap_or_else(|| before.clone());
                let theirs = (*sync == Syncing::Always).then(|| tip.clone());
                (
                    ours.clone(),
                    Some(Conflict { ours, theirs, files: texts(&files), progress: Resolution::Open }),
                )
            }
        };
        let is_just_the_merge =
            conflict.is_none() && (head == tip || repository.parents(&head)?.contains(&before));
        let committed_leftovers = head != before && !is_just_the_merge;
        let base = if head == tip { tip } else { repository.merge_base(&tip, &head)? };
        Ok(Outcome::Prepared(Prepared { head, base, conflict, committed_leftovers }))
    }

    pub(super) fn release(&self, slot: SlotId, drop_empty_branch: bool) -> Result<Outcome> {
        let (task, repository, slot) = (self.task()?, self.repository()?, self.slot(slot)?);
        // The gates have just left it clean, and no person has had a turn. Its next user looks again in any case.
        if task.detail.attempt.as_ref().is_some_and(|attempt| attempt.approved_by == Some(Approver::Settings))
        {
            return Ok(slot.detach().map(|()| Outcome::Done)?);
        }
        self.tell_saved(&slot.release()?);
        if let Some(branch) = task.branch.filter(|_| drop_empty_branch)
            && let Some(tip) = repository.tip(&branch)?
            && repository.is_ancestor(&tip, &repository.target_tip()?)?
        {
            repository.delete_branch(&branch, &tip)?;
        }
        Ok(Outcome::Done)
    }

    pub(super) fn remove(&self, slot: SlotId) -> Result<Outcome> {
        let removed = self.slot(slot)?.remove()?;
        self.tell_saved(&removed.saved);
        if removed.leftovers.is_empty() {
            return Ok(Outcome::Done);
        }
        let (path, files) = (text(&self.worktree(slot)), Argument::list(texts(&removed.leftovers)));
        Ok(Outcome::Failed(message!("daemon.leftovers", path = path, files = files)))
    }

    pub(super) fn tell_saved(&self, saved: &Saved) {
        if saved.is_empty() {
            return;
        }
        let places = Argument::list(saved.refs.iter().cloned().chain(texts(&saved.folders)));
        self.tell(message!("daemon.saved", places = places));
    }
}
