//! Starting agent runs, and what each way of ending means for the task.

use super::failure::MAX_INTERRUPTIONS;
use crate::{
    AgentFailure, Answer, Argument, Effect, FailureKind, Flag, FlagKind, Outcome, Report, Resolution,
    ReviewResult, Run, RunEnd, RunOrder, RunStatus, Step, TaskId, Turn, Usage, What, Work, message,
};

impl Turn<'_> {
    /// Starts the steps side by side, if budgets and their agent allow.
    pub(super) fn run_steps(&mut self, id: TaskId, steps: &[Step]) {
        let settings = self.settings_for(id);
        if let Some(reason) = self.task(id).over_budget(&settings) {
            return self.park(id, reason);
        }
        for &step in steps {
            let agent = settings.agent_for(step.role()).to_owned();
            let conversation = self.task(id).detail.conversation.clone();
            let resume =
                conversation.filter(|(owner, _)| step == Step::Execute && *owner == agent).map(|(_, c)| c);
            let slot = self.slot_for(id);
            let order = RunOrder {
                slot,
                step,
                agent,
                fallback_model: None,
                resume,
                correction: None,
                budget_usd: None,
            };
            if !self.start_run(id, order, steps.len()) {
                return self.leave_place(id);
            }
        }
    }

    /// `sharers` is how many runs start together, and so split what is left to spend.
    fn start_run(&mut self, id: TaskId, mut order: RunOrder, sharers: usize) -> bool {
        let task = self.task(id);
        order.budget_usd = self.state.run_budget(task, self.now).map(|left| left / sharers as f64);
        let is_broke = order.budget_usd.is_some_and(|left| left <= 0.0);
        if task.stage.is_none() || is_broke || self.state.pauses.contains_key(&order.agent) {
            return false;
        }
        if order.step.writes() {
            self.task_mut(id).detail.attempt = None;
        }
        let effect = self.start_for(id, Work::Run(order.clone()));
        let run = started_run(&self.state.effects[&effect], id, &order);
        self.emit_for(id, What::RunStarted { run });
        true
    }

    pub(super) fn run_ended(&mut self, id: TaskId, effect: &Effect, order: &RunOrder, outcome: Outcome) {
        let end = match outcome {
            Outcome::Ran(end) => *end,
            Outcome::Failed(fault) => {
                if !effect.stopping {
                    self.park_soon(id, fault);
                }
                RunEnd::failed(AgentFailure::new(FailureKind::Stopped, ""))
            }
            _ => RunEnd::failed(AgentFailure::new(FailureKind::Stopped, "")),
        };
        self.record_run(id, effect, order, &end);
        if self.task(id).status.is_finished() {
            return;
        }
        let detail = &mut *self.task_mut(id).detail;
        if !end.moved_refs.is_empty() {
            let message = message!("attempt.refs_moved", refs = Argument::list(&end.moved_refs));
            let flag = Flag { kind: FlagKind::RefMoved, file: None, line: None, message: message.clone() };
            detail.flags.push(flag.clone());
            self.update_attempt(id, |attempt| attempt.flags.push(flag));
            self.notify(effect.project, Some(id), message);
        }
        let detail = &mut *self.task_mut(id).detail;
        if order.step.writes() {
            detail.denials.clone_from(&end.denials);
        }
        if let Some(conversation) = end.conversation.clone().filter(|_| order.step == Step::Execute) {
            detail.conversation = Some((order.agent.clone(), conversation));
        }
        match end.answer.clone() {
            Ok(answer) => self.take_answer(id, effect, order.step, answer),
            Err(_) if effect.stopping => self.leave_place(id),
            Err(failure) => self.run_failed(id, order, failure, end),
        }
    }

    fn record_run(&mut self, id: TaskId, effect: &Effect, order: &RunOrder, end: &RunEnd) {
        self.task_mut(id).spent += end.usage;
        self.charge(effect.project, end.usage);
        let is_uncounted = order.budget_usd.is_some() && end.usage.cost_usd.is_none() && end.answer.is_ok();
        if is_uncounted && !std::mem::replace(&mut self.task_mut(id).detail.escapes_budget, true) {
            self.notify(effect.project, Some(id), message!("attempt.cost_uncounted", agent = &order.agent));
        }
        let failure = end.answer.as_ref().err().cloned();
        let status = match &failure {
            None => RunStatus::Succeeded,
            Some(failure) if failure.kind == FailureKind::Stopped => RunStatus::Cancelled,
            Some(_) => RunStatus::Failed,
        };
        let (model, usage, denials) = (end.model.clone(), end.usage, end.denials.clone());
        let ended_at = Some(self.now);
        let run = Run { model, status, ended_at, usage, failure, denials, ..started_run(effect, id, order) };
        self.emit_for(id, What::RunEnded { run });
    }

    fn take_answer(&mut self, id: TaskId, effect: &Effect, step: Step, answer: Answer) {
        let task = self.task_mut(id);
        let detail = &mut *task.detail;
        detail.interruptions = 0;
        if !step.reviews_attempt() {
            (detail.error, detail.answered) = (None, true);
        }
        match answer {
            Answer::Triage(triage) => self.triaged(id, triage.complexity),
            Answer::Spec(spec) => detail.spec = Some(spec),
            Answer::Forge(answer) => {
                if let Some(review) = detail.forge_answer.insert(answer).review() {
                    self.emit_for(
                        id,
                        What::ReviewEnded { result: ReviewResult { step, run: effect.id, review } },
                    );
                }
            }
            Answer::Plan(plan) => detail.plan = Some(plan),
            Answer::Report(Report::Blocked(question)) => {
                detail.halt = Some(message!("parked.question", id = id, question = &question));
                (detail.question, detail.answered) = (Some(question), false);
            }
            Answer::Report(Report::Written(report)) => {
                detail.report = report;
                if let Some(conflict) =
                    detail.conflict.as_mut().filter(|conflict| conflict.progress == Resolution::Open)
                {
                    conflict.progress = Resolution::Resolved;
                    // An ordinary task met the conflict on its way to its author, who is still to run.
                    detail.answered = !task.kind.is_authored();
                }
            }
            Answer::Review(review) => {
                let result = ReviewResult { step, run: effect.id, review };
                self.update_attempt(id, |attempt| attempt.reviews.push(result.clone()));
                self.emit_for(id, What::ReviewEnded { result });
            }
        }
    }

    fn run_failed(&mut self, id: TaskId, order: &RunOrder, failure: AgentFailure, end: RunEnd) {
        let (project, reason) = (self.task(id).project, failure.message(&order.agent));
        match failure.kind {
            kind if kind.pauses_agent() => {
                self.pause_agent(project, order.step.role(), &order.agent, failure);
                self.count_interruption(id, reason);
            }
            FailureKind::ConversationLost | FailureKind::PromptTooLong if order.resume.is_some() => {
                if order.step == Step::Execute {
                    self.task_mut(id).detail.conversation = None;
                }
                self.start_run(id, RunOrder { resume: None, ..order.clone() }, 1);
            }
            FailureKind::Budget | FailureKind::Stopped | FailureKind::WorkerLost => {
                self.count_interruption(id, reason)
            }
            FailureKind::InvalidAnswer if order.correction.is_none() => {
                let again =
                    RunOrder { correction: Some(failure.detail), resume: end.conversation, ..order.clone() };
                self.start_run(id, again, 1);
            }
            FailureKind::UnknownModel if order.fallback_model.is_none() && end.fallback_model.is_some() => {
                let (from, to) =
                    (end.model.unwrap_or_default(), end.fallback_model.clone().unwrap_or_default());
                self.notify(project, Some(id), message!("attempt.model_fallback", from = from, to = to));
                self.start_run(id, RunOrder { fallback_model: end.fallback_model, ..order.clone() }, 1);
            }
            // Trying again cannot help until a person changes something.
            FailureKind::UnknownModel | FailureKind::CannotStart => self.park_soon(id, reason),
            _ => {
                self.task_mut(id).detail.error = Some(failure);
                if order.step.reviews_attempt() {
                    self.update_attempt(id, |attempt| attempt.no_verdicts.push(order.step));
                } else if self.task(id).stage.is_some() {
                    self.fail_with_backoff(id, reason);
                }
            }
        }
    }

    fn count_interruption(&mut self, id: TaskId, cause: crate::Message) {
        let detail = &mut *self.task_mut(id).detail;
        detail.interruptions += 1;
        if detail.interruptions > MAX_INTERRUPTIONS {
            let count = detail.interruptions;
            detail.halt.get_or_insert(message!("parked.interrupted", id = id, count = count, cause = cause));
        }
    }
}

fn started_run(effect: &Effect, task: TaskId, order: &RunOrder) -> Run {
    Run {
        id: effect.id,
        task,
        step: order.step,
        kind: order.step.role(),
        agent: order.agent.clone(),
        model: order.fallback_model.clone(),
        status: RunStatus::Running,
        started_at: effect.started_at,
        ended_at: None,
        usage: Usage::default(),
        failure: None,
        denials: Vec::new(),
    }
}

impl RunEnd {
    pub fn failed(failure: AgentFailure) -> Self {
        Self::of(Err(failure))
    }

    /// An end about which nothing is known but its answer.
    pub fn of(answer: Result<Answer, AgentFailure>) -> Self {
        Self {
            answer,
            usage: Usage::default(),
            model: None,
            fallback_model: None,
            conversation: None,
            denials: Vec::new(),
            moved_refs: Vec::new(),
        }
    }
}
