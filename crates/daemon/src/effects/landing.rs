//! Building merges away from any checkout, and moving the target to one.

use std::time::Duration;

use maestro_git::{Advance, Merge, Obstacle, Repository};
use maestro_rules::{Built, CommitId, Entry, Hold, Link, Outcome, Settings, Task, TaskId};
use maestro_text::inert_line;

use super::{Doing, texts};
use crate::Result;

/// Nothing announces that a person has saved a file or made a commit, so the queue has to look.
const FIRST_LOOK: Duration = Duration::from_millis(100);
const LONGEST_BETWEEN_LOOKS: Duration = Duration::from_secs(2);

impl Doing<'_> {
    pub(super) fn build(&self, entries: &[Entry]) -> Result<Outcome> {
        let repository = self.repository()?;
        let base = repository.target_tip()?;
        let mut built = Built {
            base_tree: repository.tree_of(&base)?,
            base,
            links: Vec::new(),
            conflicts: Vec::new(),
            contained: Vec::new(),
            held: Vec::new(),
        };
        for entry in entries {
            if entry.hold.as_ref().map(|hold| still_holds(&repository, hold)).transpose()? == Some(true) {
                built.held.push(entry.task);
                continue;
            }
            let task = self.daemon.state().task(entry.task).clone();
            let change = match self.transplant(&task, &entry.head, &built.base)? {
                None => entry.head.clone(),
                Some(Merge::Merged { commit, .. }) => commit,
                Some(Merge::Conflict { files, .. }) => {
                    built.conflicts.push((entry.task, texts(&files)));
                    continue;
                }
            };
            let message = merge_message(&task, &self.settings);
            let (onto, onto_tree) =
                built.links.last().map_or((&built.base, &built.base_tree), |link| (&link.commit, &link.tree));
            match repository.merge(onto, &change, &message)? {
                Merge::Merged { tree, .. } if tree == *onto_tree && self.is_contained(entry, &built)? => {
                    built.contained.push(entry.task);
                }
                Merge::Merged { commit, tree } => {
                    built.links.push(Link { task: entry.task, head: entry.head.clone(), commit, tree });
                }
                Merge::Conflict { files, .. } if built.links.is_empty() => {
                    built.conflicts.push((entry.task, texts(&files)))
                }
                Merge::Conflict { .. } => {}
            }
        }
        Ok(Outcome::Built(built))
    }

    /// For a task whose merge changes nothing: whether it came to the target by hand, or as a code host squashes an
    /// exported branch. An empty merge would then fork the target from the host's.
    fn is_contained(&self, entry: &Entry, built: &Built) -> Result<bool> {
        if self.repository()?.is_ancestor(&entry.head, &built.base)? {
            return Ok(true);
        }
        let state = self.daemon.state();
        let is_ours =
            state.tasks_of(self.effect.project).any(|task| task.landed.as_ref() == Some(&built.base));
        Ok(built.links.is_empty() && !is_ours && state.task(entry.task).remediates().is_none())
    }

    pub(super) fn swap(&self, base: &CommitId, links: &[Link]) -> Result<Outcome> {
        let repository = self.repository()?;
        let new = links.last().map_or(base, |link| &link.commit);
        let spent_branches: Vec<(String, CommitId)> = {
            let state = self.daemon.state();
            let landing = links.iter().map(|link| state.task(link.task));
            let with_originals =
                landing.flat_map(|task| [Some(task), task.remediates().map(|id| state.task(id))]);
            with_originals.flatten().filter_map(|task| task.branch.clone().zip(task.head.clone())).collect()
        };
        Ok(match repository.advance(base, new, &spent_branches)? {
            Advance::Done { .. } => Outcome::Done,
            Advance::Moved { .. } => Outcome::TargetMoved,
            Advance::Blocked(obstacle) => Outcome::Obstructed {
                tasks: obstructed(&repository, base, links, &obstacle)?,
                hold: Hold::Checkout { from: base.clone(), to: new.clone(), message: obstacle.message() },
            },
        })
    }

    pub(super) fn watch(&self, holds: &[Hold]) -> Result<Outcome> {
        self.look_until(|repository| {
            for hold in holds {
                if !still_holds(repository, hold)? {
                    return Ok(Some(Outcome::Done));
                }
            }
            Ok(None)
        })
    }

    pub(super) fn watch_target(&self, base: &CommitId) -> Result<Outcome> {
        self.look_until(|repository| Ok((repository.target_tip()? != *base).then_some(Outcome::TargetMoved)))
    }

    fn look_until(&self, look: impl Fn(&Repository) -> Result<Option<Outcome>>) -> Result<Outcome> {
        let mut gap = FIRST_LOOK;
        while self.running.pause(gap) {
            if let Some(outcome) = look(&self.repository()?)? {
                return Ok(outcome);
            }
            self.daemon.live.note_stall(self.running, None);
            gap = (gap + gap / 4).min(LONGEST_BETWEEN_LOOKS);
        }
        Ok(Outcome::Interrupted)
    }
}

fn still_holds(repository: &Repository, hold: &Hold) -> Result<bool> {
    let tip = repository.target_tip()?;
    Ok(match hold {
        Hold::TargetRed { tree, .. } => repository.tree_of(&tip)? == *tree,
        Hold::Checkout { from, to, message } => {
            *from == tip
                && repository.obstacle(from, to)?.is_some_and(|obstacle| obstacle.message() == *message)
        }
    })
}

/// The tasks that touch the files in the way, so that the others can land without them.
fn obstructed(
    repository: &Repository,
    base: &CommitId,
    links: &[Link],
    obstacle: &Obstacle,
) -> Result<Vec<TaskId>> {
    let (mut tasks, mut before) = (Vec::new(), base);
    for link in links {
        let changed = repository.changed_files(before, &link.commit)?;
        let touches = |file: &std::path::PathBuf| {
            changed.iter().any(|ours| ours.starts_with(file) || file.starts_with(ours))
        };
        if obstacle.files.iter().any(touches) {
            tasks.push(link.task);
        }
        before = &link.commit;
    }
    Ok(if tasks.is_empty() { links.iter().map(|link| link.task).collect() } else { tasks })
}

/// Records the task, its gates, the verdicts and the approver, as trailers that `git log` can select.
fn merge_message(task: &Task, settings: &Settings) -> String {
    let mut message =
        format!("Merge task {}: {}\n\nMaestro-Task: {}\n", task.id, inert_line(&task.title), task.id);
    if let Some(original) = task.remediates() {
        message += &format!("Maestro-Completes: {original}\n");
    }
    let Some(attempt) = &task.detail.attempt else { return message };
    let gates: Vec<String> =
        attempt.gates.iter().map(|result| format!("{} {}", result.gate, result.outcome)).collect();
    let unverified =
        if settings.command(&maestro_rules::Gate::Verify).is_none() { ", not verified" } else { "" };
    message += &format!("Gates: {}{unverified}\n", gates.join(", "));
    let mut verdicts: Vec<String> =
        attempt.reviews.iter().map(|result| format!("{} approved", result.step)).collect();
    verdicts.sort();
    if !verdicts.is_empty() {
        message += &format!("Reviews: {}\n", verdicts.join(", "));
    }
    let approver = match attempt.approved_by {
        Some(maestro_rules::Approver::Settings) => "auto_approve_exec",
        Some(maestro_rules::Approver::Forge) => "forge, with a module review to follow",
        _ => "a person",
    };
    message + &format!("Approved-by: {approver}\nApproved-commit: {}\n", attempt.commit)
}
