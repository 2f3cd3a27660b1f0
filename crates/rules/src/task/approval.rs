//! A person's decisions: approving, rejecting and waiving.

use crate::{
    Approval, Approver, CommitId, Decision, Feedback, Gate, GateOutcome, Refusal, State, Status, Subject,
    Task, TaskId, Turn, What, message,
};

const MAX_REASON_BYTES: usize = 256 << 10;
/// Git's own shortest abbreviation.
const SHORTEST_COMMIT: usize = 4;

pub(crate) fn validate_words(words: &str) -> Result<String, Refusal> {
    if words.len() > MAX_REASON_BYTES {
        return Err(Refusal::invalid(message!("invalid.long_reason", most = MAX_REASON_BYTES >> 10)));
    }
    Ok(words.trim().to_owned())
}

impl Task {
    /// Refuses a decision that was made looking at another commit.
    fn require_head(&self, seen: Option<&str>) -> Result<(), Refusal> {
        let Some(seen) = seen else { return Ok(()) };
        let head = self.head.as_ref().map_or("", CommitId::as_str);
        if seen.len() >= SHORTEST_COMMIT && head.starts_with(&seen.to_lowercase()) {
            return Ok(());
        }
        Err(Refusal::conflict(message!("refused.stale", id = self.id, commit = seen)))
    }
}

impl State {
    fn require_decidable(&self, id: TaskId) -> Result<Subject, Refusal> {
        match self.find_task(id)?.status {
            Status::PlanReview => Ok(Subject::Plan),
            Status::SpecReview => Ok(Subject::Spec),
            Status::ExecReview => Ok(Subject::Exec),
            status => Err(Refusal::conflict(message!("refused.nothing_to_decide", id = id, status = status))),
        }
    }
}

impl Turn<'_> {
    /// Approves all or none. `commit` is the one the person looked at.
    pub fn approve(&mut self, ids: &[TaskId], commit: Option<&str>) -> Result<(), Refusal> {
        for &id in ids {
            self.state.require_decidable(id)?;
            self.task(id).require_head(commit)?;
        }
        for &id in ids {
            // An id given twice has moved on by its second turn.
            if let Ok(subject) = self.state.require_decidable(id) {
                self.grant(id, subject, Approver::Person);
            }
        }
        Ok(())
    }

    pub(crate) fn grant(&mut self, id: TaskId, subject: Subject, by: Approver) {
        self.record_decision(id, subject, Decision::Approve, by, None);
        match subject {
            Subject::Plan => self.adopt_plan(id),
            Subject::Spec => self.adopt_spec(id),
            Subject::Exec => {
                self.update_attempt(id, |attempt| attempt.approved_by = Some(by));
                self.join_queue(id);
            }
        }
    }

    pub fn reject(&mut self, id: TaskId, reason: &str) -> Result<(), Refusal> {
        let subject = self.state.require_decidable(id)?;
        let reason = validate_words(reason)?;
        if reason.is_empty() {
            return Err(Refusal::invalid(message!("invalid.empty_reason", id = id)));
        }
        self.record_decision(id, subject, Decision::Reject, Approver::Person, Some(reason.clone()));
        let task = self.task_mut(id);
        task.failures = 0;
        task.detail.setback = None;
        task.detail.hear(Feedback::Rejection(reason));
        let again = match subject {
            Subject::Plan => Status::Analyzing,
            Subject::Spec => Status::Speccing,
            Subject::Exec => Status::Ready,
        };
        self.transition(id, again, Some(message!("attempt.rejected_by_person")));
        Ok(())
    }

    /// Accepts red gates for the current commit, and lets the task go on with the rest.
    pub fn waive(&mut self, id: TaskId, gates: &[Gate], commit: Option<&str>) -> Result<(), Refusal> {
        let task = self.state.require_idle(id)?;
        task.require_head(commit)?;
        let red: Vec<Gate> =
            task.detail.attempt.iter().flat_map(|a| a.red_gates()).map(|r| r.gate.clone()).collect();
        let gates = if gates.is_empty() { &red } else { gates };
        if let Some(command) = gates.iter().find(|gate| gate.is_command()) {
            return Err(Refusal::invalid(message!("refused.waive_command", gate = command, id = id)));
        }
        if gates.is_empty() || !gates.iter().all(|gate| red.contains(gate)) {
            return Err(Refusal::conflict(message!("refused.nothing_to_waive", id = id)));
        }
        for gate in gates {
            self.record_decision(
                id,
                Subject::Exec,
                Decision::Waive,
                Approver::Person,
                Some(gate.to_string()),
            );
        }
        self.update_attempt(id, |attempt| {
            let waived = attempt.gates.iter_mut().filter(|result| gates.contains(&result.gate));
            waived.for_each(|result| result.outcome = GateOutcome::Waived);
        });
        if red.iter().all(|gate| gates.contains(gate)) {
            let task = self.task_mut(id);
            (task.detail.answered, task.detail.setback, task.detail.history_is_suspect) = (true, None, false);
            if matches!(task.status, Status::NeedsAttention | Status::Failed) {
                self.try_again(id);
            }
        }
        Ok(())
    }

    /// Takes the branch's real tip. If someone has committed to it, what was found for the old head lapses.
    pub fn see_branch(&mut self, id: TaskId, tip: CommitId) -> Result<(), Refusal> {
        let task = self.state.find_task(id)?;
        if task.status != Status::ExecReview || task.head.as_ref() == Some(&tip) {
            return Ok(());
        }
        let moved = message!("refused.branch_moved", id = id, commit = tip.short());
        let task = self.task_mut(id);
        (task.head, task.detail.attempt) = (Some(tip), None);
        self.transition(id, Status::Ready, Some(moved.clone()));
        Err(Refusal::conflict(moved))
    }

    fn record_decision(
        &mut self,
        id: TaskId,
        subject: Subject,
        decision: Decision,
        by: Approver,
        reason: Option<String>,
    ) {
        let commit = self.task(id).head.clone().filter(|_| subject == Subject::Exec);
        let approval = Approval { at: self.now, subject, decision, by, commit, reason };
        self.emit_for(id, What::Decided { approval });
    }
}
