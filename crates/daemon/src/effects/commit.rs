//! Committing what a run left, and reading the change.

use std::io::Read;

use maestro_gates::{Change, MergedFile};
use maestro_git::Repository;
use maestro_rules::{CommitId, Committed, Conflict, Flag, Gate, GateOutcome, Outcome, SlotId, Task, message};
use maestro_text::inert;

use super::excerpts::{CONTEXT_LINES, Excerpt};
use super::{Doing, text, texts};
use crate::Result;

/// More commits than this from one run are folded unread.
const MOST_COMMITS_READ: usize = 100;

impl Doing<'_> {
    /// `git log` prints a message as it is, control characters and all.
    pub(super) fn commit_message(&self, task: &Task) -> String {
        inert(&task.commit_message(&self.settings)).into_owned()
    }

    pub(super) fn commit(&self, slot: SlotId, fold_history: bool) -> Result<Outcome> {
        let (task, repository, slot) = (self.task()?, self.repository()?, self.slot(slot)?);
        let message = self.commit_message(&task);
        let committed = slot.commit_all(&message)?;
        self.tell_saved(&committed.saved);
        let tip = repository.target_tip()?;
        let mut head = self.leave_dropped_commits(&task, &slot, committed.head, &tip)?;
        if fold_history || hides_a_secret(&repository, &task, &head)? {
            // A secret that was added and taken out again would otherwise land in the history.
            let base = repository.merge_base(&tip, &head)?;
            let parents = match &task.detail.clean_head {
                Some(clean) if !repository.is_ancestor(clean, &head)? => vec![&base],
                Some(clean) if repository.is_ancestor(&base, clean)? => vec![clean],
                Some(clean) if !repository.is_ancestor(clean, &base)? => vec![clean, &base],
                _ => vec![&base],
            };
            head = slot.fold(&parents, &message)?;
        }

        let diff = repository.diff(&tip, &head)?;
        let tests = self.settings.commands().filter(|(gate, _)| *gate != Gate::Setup);
        let gate_commands: Vec<String> = tests.map(|(_, command)| command.to_owned()).collect();
        let scope = self.daemon.state().allowed_scope(&task);
        let mut inspection = diff.inspect(CONTEXT_LINES, |summary, patch| {
            let excerpt = Excerpt::read(&summary, patch)?;
            let change = Change {
                files: &summary.files,
                nested_repositories: &texts(&committed.nested),
                scope: &scope,
                max_diff_lines: self.settings.max_diff_lines,
                gate_commands: &gate_commands,
            };
            let inspection = maestro_gates::inspect(&change, excerpt.start.as_slice().chain(patch))?;
            self.daemon.excerpts.keep(diff.base(), &head, excerpt);
            Ok(inspection)
        })?;
        inspection.gates.extend(self.module_gates(&task, &diff, &head)?);
        for submodule in &committed.edited_submodules {
            for result in inspection.gates.iter_mut().filter(|result| result.gate == Gate::NestedRepositories)
            {
                result.outcome = GateOutcome::Failed;
                result.problems.push(message!("daemon.submodule_edited", path = submodule.display()));
            }
        }
        if let Some(conflict) = &task.detail.conflict {
            inspection.flags.extend(dropped_changes(&repository, conflict, &head)?);
        }
        let base = diff.base().clone();
        Ok(Outcome::Committed(Committed { head, base_tree: repository.tree_of(&base)?, base, inspection }))
    }
}

/// Whether a commit on the way to `head` adds a secret. A person or an unsandboxed agent makes commits of their
/// own, and the gates read only their sum.
fn hides_a_secret(repository: &Repository, task: &Task, head: &CommitId) -> Result<bool> {
    let seen = task.detail.clean_head.as_ref();
    let is_known = |commit: &CommitId| [seen, task.base.as_ref()].contains(&Some(commit));
    if is_known(head) || repository.parents(head)?.iter().all(is_known) {
        return Ok(false);
    }
    let tip = repository.target_tip()?;
    let commits = repository.commits_beyond(seen.into_iter().chain([&tip]), head, MOST_COMMITS_READ + 1)?;
    if commits.len() > MOST_COMMITS_READ {
        return Ok(true);
    }
    for commit in commits.iter().filter(|commit| *commit != head) {
        let Some(parent) = repository.parents(commit)?.into_iter().next() else { return Ok(true) };
        if repository.diff(&parent, commit)?.inspect(0, |_, patch| maestro_gates::adds_a_secret(patch))? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn dropped_changes(repository: &Repository, conflict: &Conflict, head: &CommitId) -> Result<Vec<Flag>> {
    let Some(target) = &conflict.theirs else { return Ok(Vec::new()) };
    let merged = repository.corners(&conflict.ours, target, head)?.into_iter().map(|file| MergedFile {
        conflicted: conflict.files.contains(&text(&file.path)),
        path: text(&file.path),
        base: file.base,
        target: file.theirs,
        task: file.ours,
        result: file.result,
    });
    Ok(maestro_gates::dropped_changes(&merged.collect::<Vec<_>>()))
}
