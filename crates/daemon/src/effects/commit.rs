//! Committing what a run left, and reading the change.

use maestro_gates::{Change, ChangedFile, FileStatus, MergedFile};
use maestro_git::{FileChange, Repository};
use maestro_rules::{CommitId, Committed, Conflict, Flag, Gate, GateOutcome, Outcome, SlotId, message};

use super::{Doing, text, texts};
use crate::Result;

impl Doing<'_> {
    pub(super) fn commit(&self, slot: SlotId, fold_history: bool) -> Result<Outcome> {
        let (task, repository, slot) = (self.task()?, self.repository()?, self.slot(slot)?);
        let message = task.commit_message(&self.settings);
        let committed = slot.commit_all(&message)?;
        self.tell_saved(&committed.saved);
        let (tip, mut head) = (repository.target_tip()?, committed.head);
        if fold_history {
            // A secret that was added and taken out again would otherwise land in the history.
            let base = repository.merge_base(&tip, &head)?;
            let parents = match &task.detail.clean_head {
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
        let mut inspection = diff.inspect(0, |summary, patch| {
            let change = Change {
                files: &summary.files.iter().map(changed_file).collect::<Vec<_>>(),
                nested_repositories: &texts(&committed.nested),
                scope: &scope,
                max_diff_lines: self.settings.max_diff_lines,
                gate_commands: &gate_commands,
            };
            maestro_gates::inspect(&change, patch)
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

fn changed_file(file: &FileChange) -> ChangedFile {
    ChangedFile {
        path: text(&file.path),
        old_path: file.old_path.as_deref().map(text),
        status: match file.change {
            maestro_git::Change::Added => FileStatus::Added,
            maestro_git::Change::Deleted => FileStatus::Deleted,
            maestro_git::Change::Renamed => FileStatus::Renamed,
            maestro_git::Change::Modified | maestro_git::Change::Retyped => FileStatus::Modified,
        },
        added: file.added,
        removed: file.removed,
        binary: file.binary,
        generated: file.generated,
    }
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
