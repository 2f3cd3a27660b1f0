//! What a person can do to a task along the way.

use super::approval::validate_words;
use crate::{Feedback, Refusal, Release, Status, Syncing, TaskId, Turn, What, Work, message};

impl Turn<'_> {
    /// Releases a held task, or one that the project's autonomy would not start.
    pub fn start_task(&mut self, id: TaskId) -> Result<(), Refusal> {
        let task = self.state.require_unfinished(id)?;
        match task.status {
            Status::NeedsAttention => {
                return Err(Refusal::conflict(message!("refused.start_parked", id = id)));
            }
            Status::Paused => return Err(Refusal::conflict(message!("refused.start_paused", id = id))),
            _ => {}
        }
        for id in self.with_descendants(id) {
            self.task_mut(id).release = Release::Started;
            self.emit_for(id, What::TaskEdited);
        }
        Ok(())
    }

    /// Gives a parked or failed task a fresh start. The note reaches the agent, and answers its question.
    pub fn retry(&mut self, id: TaskId, note: Option<&str>) -> Result<(), Refusal> {
        let task = self.state.find_task(id)?;
        if !matches!(task.status, Status::NeedsAttention | Status::Failed) {
            return Err(Refusal::conflict(message!(
                "refused.nothing_to_retry",
                id = id,
                status = task.status
            )));
        }
        if let Some(remediation) =
            task.remediation.filter(|&other| self.task(other).status != Status::Cancelled)
        {
            return self.retry(remediation, note);
        }
        let note = note.map(validate_words).transpose()?.filter(|note| !note.is_empty());
        if let Some(over) = task.over_budget(&self.settings_for(id)).filter(|_| task.children.is_empty()) {
            return Err(Refusal::conflict(over));
        }
        let nothing_is_left = task.children.iter().all(|&child| self.task(child).status == Status::Cancelled);

        let task = self.task_mut(id);
        task.release = Release::Started;
        match (task.detail.question.take(), note) {
            (Some(question), Some(answer)) => task.detail.hear(Feedback::Answer { question, answer }),
            (None, Some(note)) => task.detail.hear(Feedback::Note(note)),
            (_, None) => {}
        }
        if task.remediation.take().is_some() {
            // Its remediation was cancelled, so the conflict is resolved on its own branch.
            (task.detail.answered, task.detail.accepts_drift) = (false, true);
        }
        if task.returns_to == Some(Status::Decomposed) && nothing_is_left {
            task.children.clear();
            task.returns_to = Some(Status::Analyzing);
        }
        self.try_again(id);
        self.follow_children(id);
        Ok(())
    }

    /// Also cancels its subtasks and its remediation. Work is kept on the branch, or under `refs/maestro/saved`.
    pub fn cancel(&mut self, id: TaskId) -> Result<(), Refusal> {
        let all = self.require_stoppable(id)?;
        for &id in &all {
            self.task_mut(id).paused_from = None;
            self.halt(id, Status::Cancelled);
        }
        self.tell_family(id);
        Ok(())
    }

    /// Also pauses its subtasks and its remediation. A run in flight is stopped, and its edits are kept.
    pub fn pause(&mut self, id: TaskId) -> Result<(), Refusal> {
        for id in self.require_stoppable(id)? {
            let task = self.task_mut(id);
            if task.status != Status::Paused {
                task.paused_from = Some(task.status);
                task.detail.reason_before_pause = task.reason.clone();
                self.halt(id, Status::Paused);
            }
        }
        Ok(())
    }

    pub(crate) fn require_stoppable(&self, id: TaskId) -> Result<Vec<TaskId>, Refusal> {
        self.state.require_unfinished(id)?;
        let all = self.with_descendants(id);
        match all.iter().find(|&&id| self.state.is_swapping(id)) {
            Some(landing) => Err(Refusal::conflict(message!("refused.swapping", id = landing))),
            None => Ok(all),
        }
    }

    fn halt(&mut self, id: TaskId, status: Status) {
        self.transition(id, status, None);
        self.stop(|effect| effect.task == Some(id) && !matches!(effect.work, Work::Release { .. }));
        self.advance(id);
    }

    pub fn resume(&mut self, id: TaskId) -> Result<(), Refusal> {
        let task = self.state.find_task(id)?;
        if task.status != Status::Paused {
            return Err(Refusal::conflict(message!("refused.not_paused", id = id, status = task.status)));
        }
        // A subtask that a person is working in is not theirs to lose because its parent resumes.
        let is_due = |other: &TaskId| {
            self.task(*other).status == Status::Paused
                && (*other == id || !self.task(*other).detail.taken_over)
        };
        let due: Vec<TaskId> = self.with_descendants(id).into_iter().filter(is_due).collect();
        due.iter().for_each(|&id| self.unpause(id));
        for id in due {
            self.follow_remediation(id);
            self.follow_children(id);
            self.tell_family(id);
        }
        Ok(())
    }

    fn unpause(&mut self, id: TaskId) {
        let task = self.task_mut(id);
        let (from, reason) = (task.paused_from.take(), task.detail.reason_before_pause.take());
        if std::mem::take(&mut task.detail.taken_over) {
            // Whatever the person left is the work now, and takes every gate afresh.
            let detail = &mut *task.detail;
            (detail.answered, detail.attempt, detail.question) = (true, None, None);
            (task.release, task.retry_at, task.returns_to) = (Release::Started, None, None);
            self.forgive(id);
            return self.transition(id, Status::Queued, None);
        }
        match from.unwrap_or(Status::Queued) {
            Status::Executing => self.transition(id, Status::Queued, None),
            Status::Landing if task.remediation.is_none() => self.join_queue(id),
            status => self.transition(id, status, reason),
        }
        self.skip_planning_if_easy(id);
    }

    /// Pauses the task and readies its worktree for a person. `resume` runs the gates on what they leave.
    pub fn take_over(&mut self, id: TaskId) -> Result<(), Refusal> {
        let task = self.state.require_unfinished(id)?;
        if let Some(remediation) = task.remediation {
            return Err(Refusal::conflict(message!(
                "refused.take_remediation",
                id = id,
                remediation = remediation
            )));
        }
        let is_ready =
            task.kind == crate::Kind::Change && task.paused_from.unwrap_or(task.status) == Status::Ready;
        if task.head.is_none()
            && !(is_ready || task.status == Status::Executing && task.kind == crate::Kind::Change)
        {
            return Err(Refusal::conflict(message!(
                "refused.nothing_to_take",
                id = id,
                status = task.status
            )));
        }
        self.require_stoppable(id)?;
        self.name_branch(id);
        let detail = &mut *self.task_mut(id).detail;
        (detail.taken_over, detail.readied_for_person, detail.halt) = (true, false, None);
        self.pause(id)?;
        self.advance(id);
        Ok(())
    }

    pub(super) fn prepare_takeover(&mut self, id: TaskId) {
        if !self.state.is_busy(id) && !self.task(id).detail.readied_for_person {
            self.task_mut(id).detail.readied_for_person = true;
            self.prepare_branch(id, Syncing::Skip);
        }
    }
}
