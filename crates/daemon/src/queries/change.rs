//! A task's diff.

use std::collections::HashSet;
use std::path::PathBuf;

use maestro_api::{DiffQuery, DiffResponse, PatchResponse};
use maestro_git::{Diff, Patch};
use maestro_rules::{CommitId, DiffStat, Refusal, TaskId, message};

use crate::{Daemon, Result};

const MOST_PATCH_BYTES: u64 = 8 << 20;
const CONTEXT_LINES: u32 = 3;

impl Daemon {
    fn open_diff(&self, id: TaskId, query: &DiffQuery) -> Result<(Diff, CommitId)> {
        let task = self.state().find_task(id)?.clone();
        let attempts = self.reader().attempts(id)?;
        // Only the task's own commits, so that this is no way to read the rest of the repository.
        let attempt = |wanted: &String| {
            let found = attempts
                .iter()
                .rev()
                .find(|attempt| !wanted.is_empty() && attempt.commit.as_str().starts_with(wanted));
            found.ok_or_else(|| {
                Refusal::not_found(message!("daemon.unknown_commit", commit = wanted, id = id))
            })
        };
        let (base, head) = match query.to.as_ref().map(attempt).transpose()? {
            Some(attempt) => (attempt.base.clone(), attempt.commit.clone()),
            None => (task.base.zip(task.head)).ok_or_else(|| {
                Refusal::conflict(message!("daemon.no_change_yet", id = id, status = task.status))
            })?,
        };
        let from =
            query.from.as_ref().map(attempt).transpose()?.map_or(base, |attempt| attempt.commit.clone());
        Ok((self.repository(task.project)?.diff(&from, &head)?, head))
    }

    pub fn diff(&self, id: TaskId, query: &DiffQuery) -> Result<DiffResponse> {
        let (diff, to) = self.open_diff(id, query)?;
        let mut files = diff.summary()?.files;
        if query.from.is_some() {
            // Between two attempts the target may have been merged in, and its files are not the task's change.
            let mut own = HashSet::new();
            for to in [query.from.clone(), query.to.clone()] {
                let whole = self.open_diff(id, &DiffQuery { to, ..DiffQuery::default() })?.0.summary()?;
                own.extend(
                    whole.files.into_iter().flat_map(|file| file.old_path.into_iter().chain([file.path])),
                );
            }
            files.retain(|file| own.contains(&file.path));
        }
        Ok(DiffResponse { from: diff.base().clone(), to, stat: DiffStat::of(&files), files })
    }

    pub fn patch(&self, id: TaskId, query: &DiffQuery) -> Result<PatchResponse> {
        let (diff, to) = self.open_diff(id, query)?;
        let files: Vec<PathBuf> = query.file.iter().chain(&query.old_file).map(PathBuf::from).collect();
        let mut bytes = Vec::new();
        let truncated = diff.patch(
            Patch { files: &files, context: CONTEXT_LINES, most_bytes: MOST_PATCH_BYTES },
            &mut bytes,
        )?;
        Ok(PatchResponse {
            from: diff.base().clone(),
            to,
            patch: String::from_utf8_lossy(&bytes).into_owned(),
            truncated,
        })
    }
}
