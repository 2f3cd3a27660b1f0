//! Commits what a run left in a slot.

use std::path::PathBuf;

use maestro_rules::{CommitId, TreeId};

use super::{Saved, Slot, Worktree};
use crate::bytes::text;
use crate::files::read;
use crate::refs::full_name;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Committed {
    pub head: CommitId,
    pub tree: TreeId,
    /// Repositories inside the worktree, which were left out.
    pub nested: Vec<PathBuf>,
    /// Submodules with changes inside, which were left out. The changes are in `saved`.
    pub edited_submodules: Vec<PathBuf>,
    pub saved: Saved,
}

impl Slot {
    /// Commits every change that is not ignored or sheltered to the slot's branch, and concludes a merge in
    /// progress. With nothing to commit it returns the head as it is.
    pub fn commit_all(&self, message: &str) -> Result<Committed> {
        self.require_worktree()?.commit_all(message)
    }
}

impl Worktree<'_> {
    pub(super) fn commit_all(&mut self, message: &str) -> Result<Committed> {
        let (branch, mut head) = self.rejoin_branch()?;
        let (status, before) = (self.status()?, self.repository.tree_of(&head)?);
        let mut merged = Vec::new();
        for other in
            text(&read(&self.slot.admin.join("MERGE_HEAD"))?.unwrap_or_default()).lines().map(CommitId::new)
        {
            if !self.repository.is_ancestor(&other, &head)? {
                merged.push(other);
            }
        }
        let tree = if status.has_work() { status.stage(&self.place)? } else { before.clone() };
        if tree != before || !merged.is_empty() {
            let parents: Vec<_> = [&head].into_iter().chain(&merged).collect();
            let commit = self.repository.commit_tree(&tree, &parents, message)?;
            self.move_branch(&branch, Some(&head), &commit)?;
            head = commit;
        }
        self.end_merge()?;
        self.record(|state| state.head = head.clone())?;
        let mut edited_submodules = self.save_submodules()?;
        edited_submodules.extend(self.filled_by_others(&tree)?);
        Ok(Committed { head, tree, nested: status.nested, edited_submodules, saved: self.saved.clone() })
    }

    /// Puts HEAD back on the slot's branch if an unsandboxed agent took it elsewhere, so that the branch reaches
    /// the commits made on either. No file changes. Returns the branch and its tip.
    pub(super) fn rejoin_branch(&self) -> Result<(String, CommitId)> {
        let branch = self.state.branch.clone().ok_or_else(|| self.slot.not_acquired())?;
        let (repository, head) = (self.repository, self.head()?);
        let tip = repository.tip(&branch)?;
        let joined = match &tip {
            Some(tip) if *tip == head => head,
            Some(tip) if repository.is_ancestor(&head, tip)? => tip.clone(),
            Some(tip) if !repository.is_ancestor(tip, &head)? => {
                let message = format!("Join commits made outside {branch}");
                repository.commit_tree(&repository.tree_of(&head)?, &[tip, &head], &message)?
            }
            _ => head,
        };
        self.move_branch(&branch, tip.as_ref(), &joined)?;
        if repository.head_branch(&self.slot.admin)? != Some(full_name(&branch)?) {
            self.slot.set_head(Some(&branch), &joined)?;
        }
        Ok((branch, joined))
    }

    pub(super) fn move_branch(&self, branch: &str, old: Option<&CommitId>, new: &CommitId) -> Result<()> {
        if old == Some(new) || self.repository.swap_branch(branch, old, Some(new))? {
            return Ok(());
        }
        Err(Error::BranchMoved { name: branch.into() })
    }
}
