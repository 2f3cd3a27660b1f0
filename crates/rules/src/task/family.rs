//! Tasks that finish through others: a parent through its children, a conflicted task through its remediation.

use std::time::Duration;

use super::derived_title;
use crate::{Argument, CommitId, GateOutcome, Kind, NewTask, Priority, Status, TaskId, Turn, message};

impl Turn<'_> {
    /// Lets whoever waits for this task see its new status.
    pub(crate) fn tell_family(&mut self, id: TaskId) {
        let task = self.task(id);
        let (parent, original, status) = (task.parent, task.remediates(), task.status);
        if let Some(parent) = parent {
            if status == Status::Cancelled && !self.task(parent).status.is_finished() {
                let reason = message!("parked.child_cancelled", id = parent, child = id);
                self.task_mut(parent).detail.halt.get_or_insert(reason);
            }
            self.follow_children(parent);
        }
        if let Some(original) = original {
            self.follow_remediation(original);
        }
    }

    pub(super) fn follow_children(&mut self, id: TaskId) {
        let task = self.task(id);
        if task.status != Status::Decomposed {
            return;
        }
        let are_finished = task.children.iter().all(|&child| self.task(child).status.is_finished());
        if let Some(reason) = self.task_mut(id).detail.halt.take() {
            self.park(id, reason);
        } else if are_finished {
            self.complete(id, None);
        }
    }

    pub(super) fn follow_remediation(&mut self, id: TaskId) {
        let task = self.task(id);
        let Some(remediation) = task.remediation.map(|remediation| self.task(remediation)) else { return };
        let (other, landed) = (remediation.id, remediation.landed.clone());
        match (task.status, remediation.status) {
            (Status::Done | Status::Cancelled, _) => {}
            (status, Status::Done) => {
                if status != Status::Landing {
                    self.task_mut(id).paused_from = None;
                    self.transition(id, Status::Landing, None);
                }
                self.complete(id, landed);
            }
            (Status::Landing, Status::NeedsAttention) => {
                self.park(id, message!("parked.remediation_parked", remediation = other));
            }
            (Status::Landing, Status::Cancelled) => {
                self.park(id, message!("parked.remediation_cancelled", id = id, remediation = other));
            }
            (Status::NeedsAttention, Status::Cancelled) => {
                let reason = message!("parked.remediation_cancelled", id = id, remediation = other);
                self.task_mut(id).reason = Some(reason);
            }
            (Status::NeedsAttention, status) if status != Status::NeedsAttention => {
                self.transition(id, Status::Landing, None);
            }
            _ => {}
        }
    }

    pub(crate) fn complete(&mut self, id: TaskId, landed: Option<CommitId>) {
        self.task_mut(id).landed = landed;
        self.transition(id, Status::Done, None);
        self.rest(id);
        self.tell_family(id);
    }

    /// The task cannot be merged. It gets one remediation, however often that happens.
    pub(crate) fn conflicted(&mut self, id: TaskId, files: Vec<String>) {
        let target = self.settings_for(id).target.clone();
        let reason = message!("landing.conflict", target = &target, files = Argument::list(&files));
        let task = self.task(id);
        if task.remediates().is_some() {
            let detail = &mut *self.task_mut(id).detail;
            (detail.answered, detail.setback, detail.contested) = (false, None, files);
            return self.fail(id, reason, Duration::ZERO);
        }
        let gates = task.detail.attempt.iter().flat_map(|attempt| &attempt.gates);
        let waived = gates
            .filter(|result| result.outcome == GateOutcome::Waived)
            .map(|result| result.gate.clone())
            .collect();
        let new = NewTask {
            body: format!(
                "Task {id} was approved, but conflicts with `{target}`. Keep what both sides meant to do."
            ),
            complexity: task.complexity,
            priority: Priority::URGENT,
            scope: task.scope.patterns().to_vec(),
            ..NewTask::titled(derived_title("Resolve the conflict of", &task.title))
        };
        self.notify(task.project, Some(id), reason);
        self.leave_queue(id);
        match self.add_derived(id, Kind::Remediation { original: id }, new) {
            Ok(remediation) => {
                self.task_mut(id).remediation = Some(remediation);
                let detail = &mut *self.task_mut(remediation).detail;
                (detail.contested, detail.inherited_gates) = (files, waived);
            }
            Err(refusal) => self.park(id, message!("parked.because", id = id, cause = refusal.message)),
        }
    }

    /// The task, then every unfinished task that it finishes through.
    pub(super) fn with_descendants(&self, id: TaskId) -> Vec<TaskId> {
        let mut all = vec![id];
        let mut at = 0;
        while let Some(task) = all.get(at).map(|&id| self.task(id)) {
            let below = task.children.iter().chain(&task.remediation);
            all.extend(below.filter(|&&id| !self.task(id).status.is_finished()));
            at += 1;
        }
        all
    }
}
