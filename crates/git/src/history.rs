//! How commits relate.

use std::path::PathBuf;

use maestro_rules::CommitId;

use crate::bytes::text;
use crate::{Error, Repository, Result};

/// Reading this many commits, most of them remembered, still costs less than starting a process.
const NEARBY: usize = 24;

impl Repository {
    /// A commit is its own ancestor.
    pub fn is_ancestor(&self, ancestor: &CommitId, of: &CommitId) -> Result<bool> {
        if self.is_close_behind(ancestor, of)? {
            return Ok(true);
        }
        let asked =
            self.git("merge-base --is-ancestor --end-of-options").args([ancestor.as_str(), of.as_str()]);
        Ok(asked.answer()?.is_some())
    }

    pub fn merge_base(&self, target: &CommitId, head: &CommitId) -> Result<CommitId> {
        if self.is_close_behind(target, head)? {
            return Ok(target.clone());
        }
        let base = self.git("merge-base --end-of-options").args([target.as_str(), head.as_str()]).answer()?;
        let unrelated = || Error::Unrelated { one: target.short().into(), other: head.short().into() };
        base.map(|base| CommitId::new(text(&base))).ok_or_else(unrelated)
    }

    /// The files that `target` has changed since `head` branched from it. A rename counts under both names.
    pub fn drift(&self, target: &CommitId, head: &CommitId) -> Result<Vec<PathBuf>> {
        Ok(self.changes(&self.merge_base(target, head)?, target)?.into_keys().collect())
    }

    /// The newest commits of `head` that none of `known` has.
    pub fn commits_beyond<'a>(
        &self,
        known: impl Iterator<Item = &'a CommitId>,
        head: &CommitId,
        most: usize,
    ) -> Result<Vec<CommitId>> {
        let listing = self
            .git("rev-list")
            .args([&format!("--max-count={most}"), "--end-of-options", head.as_str()])
            .args(known.map(|commit| format!("^{commit}")))
            .arg("--")
            .run()?;
        Ok(text(&listing).lines().map(CommitId::new).collect())
    }

    /// Whether `ancestor` is found within a few first parents of `head`. False proves nothing.
    pub(crate) fn is_close_behind(&self, ancestor: &CommitId, head: &CommitId) -> Result<bool> {
        let mut parents = self.parents(head)?;
        for _ in 0..NEARBY {
            if head == ancestor || parents.contains(ancestor) {
                return Ok(true);
            }
            // A shallow clone lacks the parents of its oldest commits.
            let Some(Ok(next)) = parents.first().map(|first| self.parents(first)) else { break };
            parents = next;
        }
        Ok(false)
    }
}
