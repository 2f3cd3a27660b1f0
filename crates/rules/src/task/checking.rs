//! From a commit to its approval: the gates, cheapest first, then both reviews.

use crate::attempt::next_command;
use crate::{
    Approver, Argument, Attempt, CommandOrder, Committed, FlagKind, Gate, GateResult, Resolution, Setback,
    Severity, Stage, Status, Step, Subject, TaskId, Turn, What, message,
};

impl Turn<'_> {
    pub(super) fn committed(&mut self, id: TaskId, committed: Committed) {
        let Committed { head, base, base_tree, mut inspection } = committed;
        self.excuse_size(id, &mut inspection.gates);
        let (now, settings) = (self.now, self.settings_for(id));
        let task = self.task_mut(id);
        task.stage = task.stage.map(|_| Stage::Check);
        (task.head, task.base) = (Some(head.clone()), Some(base.clone()));
        let detail = &mut *task.detail;
        detail.conflict.iter_mut().for_each(|conflict| conflict.progress = Resolution::Committed);
        if let Some(attempt) = detail.attempt.as_ref().filter(|attempt| attempt.commit == head) {
            // A later command may need what an earlier one built, and that may be gone. And for a commit that
            // comes back from landing, the commands may have changed since.
            if attempt.approved_by.is_some() || next_command(&settings, &attempt.gates).is_some() {
                self.update_attempt(id, |attempt| {
                    attempt.gates.retain(|result| result.is_red() || !result.gate.is_command());
                });
            }
            return;
        }
        detail.history_is_suspect =
            inspection.gates.iter().any(|result| result.gate == Gate::Secrets && result.is_red());
        if !detail.history_is_suspect {
            detail.clean_head = Some(head.clone());
        }
        detail.dropped =
            inspection.flags.iter().filter(|flag| flag.kind == FlagKind::ChangeDropped).cloned().collect();
        task.attempts += 1;
        detail.attempt = Some(Attempt {
            number: task.attempts,
            at: now,
            commit: head.clone(),
            base,
            base_tree,
            stat: inspection.stat,
            report: detail.report.clone(),
            gates: inspection.gates.clone(),
            flags: inspection.flags.into_iter().chain(detail.flags.iter().cloned()).collect(),
            reviews: Vec::new(),
            no_verdicts: Vec::new(),
            approved_by: None,
        });
        self.update_attempt(id, |_| {});
        self.emit_for(id, What::Committed { commit: head, stat: inspection.stat });
        inspection.gates.into_iter().for_each(|result| self.emit_for(id, What::GateEnded { result }));
    }

    pub(super) fn check(&mut self, id: TaskId) {
        let settings = self.settings_for(id);
        let task = self.task(id);
        let Some(attempt) = &task.detail.attempt else { return self.leave_place(id) };
        let tries_left =
            |result: &GateResult| result.gate.is_command() && result.tries <= settings.gate_retries;
        let is_current =
            |result: &&GateResult| !result.gate.is_command() || settings.command(&result.gate).is_some();
        let red = attempt.red_gates().find(is_current);
        match red {
            Some(red) if !red.gate.is_command() => return self.fail_gates(id),
            Some(red) if !tries_left(red) => return self.task_mut(id).stage = Some(Stage::Baseline),
            // A resolution that keeps the target's side whole is empty, and is still an answer.
            None if attempt.stat.files == 0
                && task.remediates().is_none()
                && !self.may_change_nothing(id) =>
            {
                return self.fail_unchanged(id);
            }
            _ => {}
        }
        if let Some(gate) = next_command(&settings, &attempt.gates) {
            let (project, last_if_red) =
                (task.project, red.map_or(0, |red| red.tries) >= settings.gate_retries);
            let slot = self.slot_for(id);
            let order = CommandOrder { last_if_red, ..self.command_order(project, slot, gate) };
            return self.start_command(project, Some(id), order);
        }
        if attempt.red_gates().next().is_some() {
            // The project no longer has that command.
            self.update_attempt(id, |attempt| attempt.gates.retain(|result| !result.is_red()));
        }
        if self.state.builds_module(self.task(id)) { self.approve_module(id) } else { self.review(id) }
    }

    fn review(&mut self, id: TaskId) {
        let settings = self.settings_for(id);
        let Some(attempt) = &self.task(id).detail.attempt else { return };
        let rejections: Vec<_> = attempt.rejections().cloned().collect();
        if let Some(first) = rejections.first() {
            let must_fix = first.review.findings.iter().find(|finding| finding.severity == Severity::MustFix);
            let problem: String =
                must_fix.map_or(&first.review.summary, |f| &f.problem).chars().take(300).collect();
            let reason = message!("attempt.rejected_by_review", step = first.step, problem = problem);
            return self.send_back(id, Setback::Reviews(rejections), reason);
        }
        let is_missing = |step: &Step| attempt.reviews.iter().all(|result| result.step != *step);
        let missing: Vec<Step> = Step::REVIEWS.into_iter().filter(is_missing).collect();
        let misses = |step: Step| attempt.no_verdicts.iter().filter(|missed| **missed == step).count() as u32;
        if let Some(&step) = missing.iter().find(|step| misses(**step) > settings.max_retries) {
            let agent = settings.agent_for(step.role());
            let cause = self.task(id).detail.error.as_ref().map(|error| error.message(agent));
            let cause = cause.unwrap_or_else(|| message!("attempt.red"));
            return self.park(
                id,
                message!("parked.no_verdict", id = id, step = step, count = misses(step), cause = cause),
            );
        }
        if !missing.is_empty() {
            return self.run_steps(id, &missing);
        }
        let (was_approved, caveat) = (attempt.approved_by.is_some(), attempt.needs_a_person());
        self.transition(id, Status::ExecReview, caveat.clone());
        if was_approved {
            self.join_queue(id);
        } else if settings.approves_changes() && caveat.is_none() {
            self.grant(id, Subject::Exec, Approver::Settings);
        }
    }

    pub(crate) fn fail_gates(&mut self, id: TaskId) {
        let red: Vec<_> = self.task(id).detail.attempt.iter().flat_map(Attempt::red_gates).cloned().collect();
        let reason = red.first().map_or_else(|| message!("attempt.red"), GateResult::summary);
        let inherited = &self.task(id).detail.inherited_gates;
        if !red.is_empty() && red.iter().all(|result| inherited.contains(&result.gate)) {
            let detail = &mut *self.task_mut(id).detail;
            (detail.setback, detail.answered) = (Some(Setback::Gates(red)), false);
            return self.park(id, message!("parked.inherited_gate", id = id, cause = reason));
        }
        self.send_back(id, Setback::Gates(red), reason);
    }

    fn fail_unchanged(&mut self, id: TaskId) {
        let reason = match &self.task(id).detail.denials[..] {
            [] => message!("attempt.no_change"),
            denials => message!("attempt.no_change_after_denials", denials = Argument::list(denials)),
        };
        self.send_back(id, Setback::NoChange, reason);
    }
}
