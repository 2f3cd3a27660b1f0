//! What reviewers are shown of a change. It is read once, with the gates, and not again for each review.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::sync::{Arc, Mutex};

use maestro_git::{Patch, Repository, Summary};
use maestro_prompts::{MAX_DIFF_BYTES, SubmittedFile};
use maestro_rules::{Attempt, CommitId};

use crate::{Result, lock};

pub(super) const CONTEXT_LINES: u32 = 3;
const KEPT: usize = 16;
/// Their names must fit on a command line.
const MOST_FILES_ORDERED: usize = 1000;

pub(super) struct Excerpt {
    pub files: Vec<SubmittedFile>,
    /// One byte more than is shown, so that a cut is noticed.
    pub start: Vec<u8>,
}

impl Excerpt {
    fn room(&self) -> u64 {
        (MAX_DIFF_BYTES + 1 - self.start.len()) as u64
    }

    /// Leaves the rest of the patch unread.
    pub fn read(summary: &Summary, patch: &mut dyn BufRead) -> io::Result<Self> {
        let mut start = Vec::new();
        patch.take(MAX_DIFF_BYTES as u64 + 1).read_to_end(&mut start)?;
        let files = summary.files.iter().map(|file| SubmittedFile {
            path: file.path.clone(),
            added: file.added,
            removed: file.removed,
        });
        Ok(Self { files: files.collect(), start })
    }
}

/// The latest few, each under its base and head.
#[derive(Default)]
pub(crate) struct Excerpts(Mutex<VecDeque<([CommitId; 2], Arc<Excerpt>)>>);

impl Excerpts {
    pub(super) fn keep(&self, base: &CommitId, head: &CommitId, excerpt: Excerpt) {
        if excerpt.room() == 0 {
            // It may have to be put in another order.
            return;
        }
        let mut kept = lock(&self.0);
        kept.push_front(([base.clone(), head.clone()], Arc::new(excerpt)));
        kept.truncate(KEPT);
    }

    pub(super) fn of(&self, repository: &Repository, attempt: &Attempt) -> Result<Arc<Excerpt>> {
        let wanted = [attempt.base.clone(), attempt.commit.clone()];
        if let Some((_, excerpt)) = lock(&self.0).iter().find(|(commits, _)| *commits == wanted) {
            return Ok(excerpt.clone());
        }
        let diff = repository.diff(&attempt.base, &attempt.commit)?;
        let (summary, mut excerpt) = diff.inspect(CONTEXT_LINES, |summary, patch| {
            Excerpt::read(&summary, patch).map(|excerpt| (summary, excerpt))
        })?;
        // Where it does not all fit, lock files and generated files come last.
        let (written, rest) =
            (summary.names(|file| file.is_written()), summary.names(|file| !file.is_written()));
        let is_mixed = !written.is_empty() && !rest.is_empty();
        if excerpt.room() == 0 && is_mixed && summary.files.len() <= MOST_FILES_ORDERED {
            excerpt.start.clear();
            for files in [written, rest] {
                diff.patch(
                    Patch { files: &files, context: CONTEXT_LINES, most_bytes: excerpt.room() },
                    &mut excerpt.start,
                )?;
            }
        }
        Ok(Arc::new(excerpt))
    }
}
