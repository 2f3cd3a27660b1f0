//! Merges commits without touching any checkout.

use std::path::PathBuf;

use maestro_rules::{CommitId, TreeId};

use crate::bytes::{fields, nul_separated, path, records, text};
use crate::commit::private_commit;
use crate::{Error, Repository, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Merge {
    Merged {
        commit: CommitId,
        tree: TreeId,
    },
    /// The tree holds the files with their conflict markers.
    Conflict {
        files: Vec<PathBuf>,
        tree: TreeId,
    },
}

pub(crate) struct MergedTree {
    pub tree: TreeId,
    pub conflict: Option<Conflict>,
}

pub(crate) struct Conflict {
    /// Empty for the few conflicts that belong to no file, such as a folder renamed two ways.
    pub files: Vec<PathBuf>,
    /// Each side of each file, for `update-index -z --index-info`.
    pub stages: Vec<u8>,
}

impl Repository {
    /// A merge commit with the parents `base` and `head`, even where a fast-forward would do. No branch moves.
    pub fn merge(&self, base: &CommitId, head: &CommitId, message: &str) -> Result<Merge> {
        let MergedTree { tree, conflict } = self.merge_trees(base, head)?;
        Ok(match conflict {
            Some(Conflict { files, .. }) => Merge::Conflict { files, tree },
            None => Merge::Merged { commit: self.commit_tree(&tree, &[base, head], message)?, tree },
        })
    }

    pub(crate) fn merge_trees(&self, ours: &CommitId, theirs: &CommitId) -> Result<MergedTree> {
        if self.is_close_behind(ours, theirs)? {
            return Ok(MergedTree { tree: self.tree_of(theirs)?, conflict: None });
        }
        let place = self.following(&self.attributes()?)?;
        let merge = place
            .git("merge-tree --write-tree -z --no-messages --end-of-options")
            .args([ours.as_str(), theirs.as_str()]);
        let output = merge.output(&[0, 1])?;
        let mut records = records(&output.stdout);
        let tree = TreeId::new(text(records.next().ok_or_else(|| merge.failure(&output.stderr))?));
        let stages: Vec<_> = records.collect();
        let mut files: Vec<_> = stages.iter().map(|stage| path(fields::<3>(stage).1)).collect();
        files.dedup();
        let stages = nul_separated(stages.into_iter().map(path));
        Ok(MergedTree { tree, conflict: (output.code == 1).then_some(Conflict { files, stages }) })
    }

    /// Undoes in `head` what `commit` changed from its first parent.
    pub(crate) fn revert_tree(&self, head: &CommitId, commit: &CommitId) -> Result<MergedTree> {
        let parent = self.parents(commit)?.into_iter().next();
        let parent = parent.ok_or_else(|| Error::NoSuchObject { id: format!("{commit}^") })?;
        self.merge_from(commit, head, &parent)
    }

    /// One commit on `onto` that makes the change from `base` to `head`, and has neither in its history.
    pub fn transplant(
        &self,
        base: &CommitId,
        head: &CommitId,
        onto: &CommitId,
        message: &str,
    ) -> Result<Merge> {
        let MergedTree { tree, conflict } = self.merge_from(base, onto, head)?;
        Ok(match conflict {
            Some(Conflict { files, .. }) => Merge::Conflict { files, tree },
            None => Merge::Merged { commit: self.commit_tree(&tree, &[onto], message)?, tree },
        })
    }

    fn merge_from(&self, base: &CommitId, ours: &CommitId, theirs: &CommitId) -> Result<MergedTree> {
        // Two children of `base` have it as their merge base, which git 2.38 has no option to name.
        let child_like = |other| private_commit(&self.0.command, &self.tree_of(other)?, &[base], "Merge");
        self.merge_trees(&child_like(ours)?, &child_like(theirs)?)
    }
}
