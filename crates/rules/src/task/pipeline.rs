//! Takes a task that has a place from one step to the next.
//!
//! Outcomes only record facts, and the next step follows from what is still missing. So a task can be paused or
//! requeued between any two steps without repeating one that finished.

use crate::{
    Argument, Effect, Gate, GateResult, Kind, Outcome, Prepared, Resolution, Stage, Status, Syncing, TaskId,
    Turn, What, Work, message,
};

impl Turn<'_> {
    pub(crate) fn advance(&mut self, id: TaskId) {
        if self.state.is_busy(id) {
            return;
        }
        let task = self.task(id);
        let Some(stage) = task.stage else { return self.rest(id) };
        if task.detail.halt.is_some() {
            let reason = self.task_mut(id).detail.halt.take();
            return reason.into_iter().for_each(|reason| self.park(id, reason));
        }
        let (project, answered) = (task.project, task.detail.answered);
        match stage {
            _ if answered && task.status.is_planning() => self.submit_planning(id),
            Stage::Prepare => self.prepare(id),
            Stage::Setup if !answered && self.needs_setup(id) => {
                let slot = self.slot_for(id);
                self.start_command(project, Some(id), self.command_order(project, slot, Gate::Setup));
            }
            Stage::Setup | Stage::Agent if !answered => {
                self.task_mut(id).stage = Some(Stage::Agent);
                self.run_steps(id, &[self.task(id).next_step()]);
            }
            Stage::Setup | Stage::Agent | Stage::Commit => {
                let task = self.task_mut(id);
                task.stage = Some(Stage::Commit);
                let fold_history = task.detail.history_is_suspect;
                let slot = self.slot_for(id);
                self.start_for(id, Work::Commit { slot, fold_history });
            }
            Stage::Check => self.check(id),
            Stage::Baseline => {}
        }
    }

    fn needs_setup(&self, id: TaskId) -> bool {
        !self.task(id).status.is_planning() && self.settings_for(id).command(&Gate::Setup).is_some()
    }

    /// For a task with no place and nothing in flight. It keeps a worktree only while that may hold work.
    pub(crate) fn rest(&mut self, id: TaskId) {
        let task = self.task(id);
        let status = task.paused_from.unwrap_or(task.status);
        if task.detail.taken_over && !task.status.is_finished() {
            self.prepare_takeover(id);
        } else if task.branch.is_none() || task.status.is_finished() || status == Status::Landing {
            self.release_slot(id);
        }
    }

    /// Gives up the task's place, with no failure counted. It goes on from the same step later.
    pub(crate) fn leave_place(&mut self, id: TaskId) {
        match self.task(id).status {
            Status::Executing => self.transition(id, Status::Queued, None),
            _ => self.task_mut(id).stage = None,
        }
        self.rest(id);
    }

    fn prepare(&mut self, id: TaskId) {
        let task = self.task(id);
        if task.status.is_planning() {
            let slot = self.slot_for(id);
            self.start_for(id, Work::Prepare { slot, branch: None, start: None, sync: Syncing::Skip });
            return;
        }
        let open = task.detail.conflict.as_ref().filter(|conflict| conflict.progress == Resolution::Open);
        let sync = match &task.kind {
            _ if task.detail.answered => Syncing::Skip,
            // A conflict that is still there is left alone. One whose worktree was lost is made again.
            _ if open.is_some_and(|conflict| conflict.theirs.is_some()) => Syncing::Always,
            Kind::Revert { commit, .. } if open.is_some() => Syncing::Revert(commit.clone()),
            _ if task.detail.is_mid_merge() => Syncing::Skip,
            Kind::Revert { commit, .. } if task.head.is_none() => Syncing::Revert(commit.clone()),
            Kind::Remediation { .. } => Syncing::Always,
            _ if task.head.is_none() => Syncing::Skip,
            Kind::Module { .. } => Syncing::Always,
            _ if task.detail.accepts_drift => Syncing::Always,
            _ => Syncing::UnlessDrifted,
        };
        self.prepare_branch(id, sync);
    }

    /// From here on the task counts as having code.
    pub(super) fn name_branch(&mut self, id: TaskId) -> String {
        let task = self.task(id);
        let branch = task.branch.clone().unwrap_or_else(|| {
            format!("{}{id}{}", self.project(task.project).branch_prefix(), slug(&task.title))
        });
        self.task_mut(id).branch.insert(branch).clone()
    }

    pub(super) fn prepare_branch(&mut self, id: TaskId, sync: Syncing) {
        let branch = self.name_branch(id);
        let task = self.task(id);
        let start = task.head.clone().or_else(|| self.task(task.remediates()?).head.clone());
        let slot = self.slot_for(id);
        self.start_for(id, Work::Prepare { slot, branch: Some(branch), start, sync });
    }

    pub(crate) fn step_ended(&mut self, id: TaskId, effect: &Effect, outcome: Outcome) {
        match (&effect.work, outcome) {
            (Work::Run(order), outcome) => self.run_ended(id, effect, order, outcome),
            (Work::Prepare { branch, sync, .. }, Outcome::Prepared(prepared)) => {
                self.prepared(id, branch.is_some(), sync, prepared);
            }
            (_, Outcome::Committed(committed)) => self.committed(id, committed),
            (_, Outcome::Drifted { files, conflicts }) => {
                let (files, target) = (Argument::list(files), self.settings_for(id).target.clone());
                let detail = &mut *self.task_mut(id).detail;
                detail.drifted = true;
                detail.halt = Some(match conflicts {
                    true => message!("parked.drift_conflicts", id = id, target = target, files = files),
                    false => message!("parked.drift_in_scope", id = id, target = target, files = files),
                });
            }
            (_, Outcome::Failed(fault)) if !effect.stopping => self.park_soon(id, fault),
            _ => self.leave_place(id),
        }
    }

    fn prepared(&mut self, id: TaskId, on_branch: bool, sync: &Syncing, prepared: Prepared) {
        let task = self.task_mut(id);
        task.stage = task.stage.map(|_| Stage::Setup);
        if !on_branch {
            return;
        }
        let detail = &mut *task.detail;
        if task.head.is_none() && matches!(task.kind, Kind::Remediation { .. }) {
            detail.clean_head = prepared.conflict.as_ref().map(|conflict| conflict.ours.clone());
        }
        (task.head, task.base) = (Some(prepared.head), Some(prepared.base));
        detail.accepts_drift = false;
        detail.history_is_suspect |= prepared.committed_leftovers;
        // Where git could do all there is to do, no agent is needed.
        let is_mechanical =
            !task.kind.is_authored() && detail.setback.is_none() && detail.feedback.is_empty();
        match prepared.conflict {
            Some(_) if detail.is_mid_merge() => {}
            Some(conflict) => {
                detail.flags.append(&mut detail.dropped);
                detail.conflict = Some(conflict);
            }
            None if *sync == Syncing::Skip => {}
            None => {
                detail.conflict.iter_mut().for_each(|conflict| conflict.progress = Resolution::Committed);
                detail.answered |= is_mechanical;
            }
        }
    }

    pub(crate) fn task_command_ended(&mut self, id: TaskId, mut result: GateResult) {
        if self.task(id).detail.answered {
            self.update_attempt(id, |attempt| {
                result = crate::attempt::record_try(&mut attempt.gates, result.clone())
            });
        } else {
            self.setup_ended(id, &result);
        }
        self.emit_for(id, What::GateEnded { result });
    }

    /// A red `setup` starts no agent, unless the task's own work may be the cause: then its author must mend it.
    fn setup_ended(&mut self, id: TaskId, result: &GateResult) {
        let task = self.task_mut(id);
        task.stage = task.stage.map(|_| Stage::Agent);
        // A module may be the one that writes what `setup` needs.
        let is_module = matches!(task.kind, Kind::Module { .. });
        if result.is_red() && task.head == task.base && !task.detail.is_mid_merge() && !is_module {
            task.detail.halt = Some(message!("parked.setup", id = id, cause = result.summary()));
        }
    }
}

/// A few words of the title for a branch name, with a dash before each.
fn slug(title: &str) -> String {
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug: String = words.take(5).map(|word| format!("-{word}")).collect();
    slug[..slug.len().min(40)].trim_end_matches('-').to_ascii_lowercase()
}
