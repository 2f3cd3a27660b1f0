//! What two commits, and a merge of them, did to each file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use maestro_rules::CommitId;

use crate::{Repository, Result};

/// A file's blob id in each commit, or `None` where it does not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Corners {
    pub path: PathBuf,
    pub base: Option<String>,
    pub ours: Option<String>,
    pub theirs: Option<String>,
    pub result: Option<String>,
}

impl Repository {
    /// Every file that either side changed since they parted.
    pub fn corners(&self, ours: &CommitId, theirs: &CommitId, result: &CommitId) -> Result<Vec<Corners>> {
        let base = self.merge_base(theirs, ours)?;
        let [ours, theirs, result] = [ours, theirs, result].map(|commit| self.changes(&base, commit));
        let sides = [ours?, theirs?, result?];
        let paths: BTreeSet<&PathBuf> = sides[0].keys().chain(sides[1].keys()).collect();
        let corners = |path: &PathBuf| {
            let before = sides.iter().find_map(|side| side.get(path)).and_then(|[before, _]| before.as_ref());
            let [ours, theirs, result] = sides.each_ref().map(|side| {
                side.get(path).map_or(before, |[_, after]| after.as_ref()).map(|content| content.id.clone())
            });
            Corners {
                path: path.clone(),
                base: before.map(|content| content.id.clone()),
                ours,
                theirs,
                result,
            }
        };
        Ok(paths.into_iter().map(corners).collect())
    }

    /// The files that differ between two commits. A rename counts under both names.
    pub fn changed_files(&self, old: &CommitId, new: &CommitId) -> Result<Vec<PathBuf>> {
        Ok(self.changes(old, new)?.into_keys().collect())
    }
}
