//! Failing, retrying and parking. Every way round a loop passes here and is counted.

use std::time::Duration;

use crate::{Message, Setback, Status, TaskId, Turn, backoff, message};

/// Far above what limits and restarts cause in real use.
pub(super) const MAX_INTERRUPTIONS: u32 = 20;

impl Turn<'_> {
    /// The work was judged and found wanting. Its author goes on at once.
    pub(crate) fn send_back(&mut self, id: TaskId, setback: Setback, reason: Message) {
        let detail = &mut *self.task_mut(id).detail;
        (detail.setback, detail.error, detail.answered) = (Some(setback), None, false);
        self.fail(id, reason, Duration::ZERO);
    }

    /// The agent failed, and may do better after a while.
    pub(super) fn fail_with_backoff(&mut self, id: TaskId, reason: Message) {
        let wait = backoff(self.settings_for(id).retry_backoff.0, self.task(id).failures);
        self.fail(id, reason, wait);
    }

    pub(crate) fn fail(&mut self, id: TaskId, reason: Message, wait: Duration) {
        let (max_retries, retry_at) = (self.failures_allowed(id), self.now + wait);
        let task = self.task_mut(id);
        task.failures += 1;
        let (failures, status) = (task.failures, task.status);
        task.returns_to = Some(if status.is_planning() { status } else { Status::Queued });
        if status == Status::Landing && failures <= max_retries {
            return self.transition(id, Status::Ready, Some(reason));
        }
        if status != Status::Landing {
            self.transition(id, Status::Failed, Some(reason.clone()));
        }
        if failures > max_retries {
            let attempt = self.task(id).detail.attempt.as_ref();
            let red = attempt.and_then(|attempt| attempt.red_gates().next());
            let reason = match red.is_some_and(|red| !red.gate.is_command()) {
                _ if status.is_planning() => {
                    message!("parked.out_of_plans", id = id, count = failures, cause = reason)
                }
                true => message!("parked.out_of_retries_waivable", id = id, count = failures, cause = reason),
                false => message!("parked.out_of_retries", id = id, count = failures, cause = reason),
            };
            return self.park(id, reason);
        }
        self.task_mut(id).retry_at = Some(retry_at);
        if wait.is_zero() {
            self.requeue(id);
        }
        self.rest(id);
    }

    /// Puts a failed or parked task back in line for the same step.
    pub(super) fn requeue(&mut self, id: TaskId) {
        let task = self.task_mut(id);
        task.retry_at = None;
        let (status, reason) = (task.returns_to.take().unwrap_or(Status::Queued), task.reason.clone());
        self.transition(id, status, reason);
        self.skip_planning_if_easy(id);
    }

    /// Parks the task once nothing runs for it, for a cause that is nobody's failure.
    pub(crate) fn park_soon(&mut self, id: TaskId, cause: Message) {
        self.task_mut(id).detail.halt = Some(message!("parked.because", id = id, cause = cause));
    }

    /// Stops the task until a person looks at it. Its work is kept.
    pub(crate) fn park(&mut self, id: TaskId, reason: Message) {
        let task = self.task_mut(id);
        let status = task.status;
        match status {
            Status::Failed => {}
            Status::Executing | Status::Landing => task.returns_to = Some(Status::Queued),
            _ => task.returns_to = Some(status),
        }
        if status.is_planning() {
            self.transition(id, Status::Failed, Some(reason.clone()));
        }
        self.transition(id, Status::NeedsAttention, Some(reason));
        self.rest(id);
        self.tell_family(id);
    }

    /// A person's fresh start: the counts begin again.
    pub(super) fn try_again(&mut self, id: TaskId) {
        self.forgive(id);
        self.task_mut(id).reason = None;
        self.requeue(id);
        self.tell_family(id);
    }

    pub(super) fn forgive(&mut self, id: TaskId) {
        let task = self.task_mut(id);
        (task.failures, task.detail.interruptions, task.detail.halt) = (0, 0, None);
        task.detail.small_reviews = 0;
        task.detail.accepts_drift |= std::mem::take(&mut task.detail.drifted);
        self.update_attempt(id, |attempt| attempt.no_verdicts.clear());
    }
}
