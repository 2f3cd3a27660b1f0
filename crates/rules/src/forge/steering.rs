//! A person's answer to a pause.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::pause::round_cap;
use super::{
    Debt, Forge, ForgePause, ItemFinding, ItemStatus, ModuleStage, PauseKind, Phase, Position, Reviewed,
    Revisions, Rounds,
};
use crate::task::validate_words;
use crate::{Gate, ProjectId, Refusal, Status, Step, TaskId, Turn, message};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ForgeDecision)]
pub enum Decision {
    /// Confirm, or try again. With feedback, have the work revised.
    #[default]
    Continue,
    /// At the round cap: go back to the architecture, with the open findings.
    Redesign,
    /// At the round cap: record the open findings, and go on.
    AcceptDebt,
}

impl Forge {
    /// What was built stays built. What did not converge is the designer's to rethink, and is then built again.
    fn redesign(&mut self, findings: Vec<ItemFinding>, feedback: Option<String>) {
        for at in 0..self.modules.len() {
            if self.modules[at].review.is_held && !self.modules[at].review.open.is_empty() {
                self.reopen_module(at, None);
            }
            let module = &mut self.modules[at];
            module.restate(ItemStatus::InProgress, ItemStatus::Pending);
            (module.review.verdicts, module.review.is_held, module.first_base) = (0, false, None);
            if module.has_pending() {
                module.stage = ModuleStage::Waiting;
            }
        }
        self.architecture_review = Rounds { open: findings, ..Rounds::default() };
        (self.task_review, self.system_review) = Default::default();
        self.revise(Position::Design, Step::Design, feedback);
    }
}

impl Turn<'_> {
    /// Answers the pause, which must be the one `seen` if that is given. With none, there is nothing to do.
    pub fn continue_forge(
        &mut self,
        id: ProjectId,
        decision: Decision,
        feedback: Option<&str>,
        revisions: Revisions,
        seen: Option<u64>,
    ) -> Result<(), Refusal> {
        let forge = self.state.find_forge(id)?;
        let feedback = feedback.map(validate_words).transpose()?.filter(|text| !text.is_empty());
        let pause = match self.state.forge_pause(forge) {
            _ if forge.position == Position::Abandoned => {
                return Err(Refusal::conflict(message!("forge_refused.over")));
            }
            Some(pause) if seen.is_none_or(|seen| seen == pause.revision) => pause,
            None if decision == Decision::Continue && feedback.is_none() && seen.is_none() => {
                self.recheck(id);
                return Ok(());
            }
            _ => return Err(Refusal::conflict(message!("forge_refused.no_pause"))),
        };
        revisions.validate(forge.design.as_ref()).map_err(Refusal::invalid)?;
        let has_listener = pause.task.is_some_and(|task| self.task(task).status != Status::Cancelled);
        let is_unheard =
            decision == Decision::AcceptDebt || pause.kind == PauseKind::Failure && !has_listener;
        if feedback.is_some() && is_unheard {
            return Err(Refusal::conflict(message!("forge_refused.unheard")));
        }
        let has_news = feedback.is_some() || !revisions.is_empty();
        match (pause.kind == PauseKind::RoundCap, decision) {
            (true, Decision::Continue) if !has_news => return Err(Refusal::conflict(round_cap())),
            (false, Decision::Redesign | Decision::AcceptDebt) => {
                return Err(Refusal::conflict(message!("forge_refused.not_at_cap")));
            }
            _ => {}
        }
        // The steps may be refused half-way, and a refused request changes nothing.
        let before = (self.state.clone(), self.changes.clone());
        let answered = self.answer_pause(id, &pause, decision, feedback, revisions);
        if answered.is_err() {
            (*self.state, self.changes) = before;
        }
        answered
    }

    fn answer_pause(
        &mut self,
        id: ProjectId,
        pause: &ForgePause,
        decision: Decision,
        feedback: Option<String>,
        revisions: Revisions,
    ) -> Result<(), Refusal> {
        let forge = self.forge(id);
        let is_done_by_hand =
            forge.position.step().is_some_and(|step| revisions.has(step)) && feedback.is_none();
        self.revise_documents(id, revisions)?;
        let forge = self.forge_mut(id);
        let held = forge.held_review().filter(|&held| forge.module_under(held) == pause.module.as_deref());
        match (pause.kind, pause.task, decision) {
            (PauseKind::Features, ..) if feedback.is_some() => {
                forge.revise(Position::Clarify, Step::Clarify, feedback)
            }
            (PauseKind::Features, ..) => forge.move_and_commit(Position::Design),
            (PauseKind::Architecture, ..) if feedback.is_some() => {
                forge.revise(Position::Design, Step::Design, feedback)
            }
            (PauseKind::Architecture, ..) => forge.move_and_commit(Position::ArchitectureReview),
            (.., Decision::Redesign) => self.send_to_redesign(id, held, pause.task, feedback)?,
            (_, Some(task), Decision::AcceptDebt) => self.accept_small_review(task)?,
            (_, Some(_), _) if is_done_by_hand => self.take_step_by_hand(id)?,
            (_, Some(task), _) => self.retry_stuck(id, task, feedback)?,
            (PauseKind::Failure, None, _) => forge.fault = None,
            (.., Decision::AcceptDebt) => held.into_iter().for_each(|held| forge.accept_debt(held)),
            _ => held.into_iter().for_each(|held| forge.follow_verdict(held, feedback.clone())),
        }
        self.forge_mut(id).note_pause();
        if !matches!(self.forge(id).phase(), Phase::Clarify | Phase::Design) {
            self.apply_commands(id)?;
        }
        Ok(())
    }

    /// A planning step failed, and a person wrote its document instead.
    fn take_step_by_hand(&mut self, id: ProjectId) -> Result<(), Refusal> {
        self.stop_forge(id)?;
        let forge = self.forge_mut(id);
        match forge.position {
            Position::Clarify => forge.offer(Position::ConfirmFeatures),
            Position::Design => forge.offer(Position::ConfirmArchitecture),
            _ => forge.position = Position::TaskReview,
        }
        Ok(())
    }

    /// The feedback is for the task that was shown. Others that merely failed are tried again with it.
    fn retry_stuck(&mut self, id: ProjectId, shown: TaskId, feedback: Option<String>) -> Result<(), Refusal> {
        let stuck = self.state.stuck_tasks(self.forge(id)).into_iter();
        let due = stuck.filter(|task| {
            task.id == shown || !task.is_at_small_review_cap() && task.detail.question.is_none()
        });
        for (task, status) in due.map(|task| (task.id, task.status)).collect::<Vec<_>>() {
            match status {
                Status::Cancelled => self.drop_tasks(id, &[task])?,
                _ => self.retry(task, feedback.as_deref().filter(|_| task == shown))?,
            }
        }
        Ok(())
    }

    fn send_to_redesign(
        &mut self,
        id: ProjectId,
        held: Option<Reviewed>,
        task: Option<TaskId>,
        feedback: Option<String>,
    ) -> Result<(), Refusal> {
        let forge = self.forge(id);
        let findings = match task.and_then(|task| self.task(task).forge_module()) {
            Some(module) => vec![ItemFinding::must_fix(format!(
                "The module {module} failed the small review five times. Its interfaces or file layout may not be \
                 buildable as designed."
            ))],
            None => held.map(|held| forge.rounds(held).open.clone()).unwrap_or_default(),
        };
        self.stop_forge(id)?;
        self.forge_mut(id).redesign(findings, feedback);
        Ok(())
    }

    /// A secret is no debt: it is refused here, and only an explicit waiver lets it land.
    fn accept_small_review(&mut self, id: TaskId) -> Result<(), Refusal> {
        let task = self.task(id);
        if task
            .detail
            .attempt
            .iter()
            .flat_map(|attempt| attempt.red_gates())
            .any(|red| red.gate == Gate::Secrets)
        {
            return Err(Refusal::conflict(message!("forge_refused.secret_debt", id = id)));
        }
        let module = task.forge_module().map(str::to_owned);
        let debt =
            Debt { step: Step::Implement, module, findings: Vec::new(), problems: task.red_problems() };
        self.forge_mut(task.project).debts.push(debt);
        self.waive(id, &[], None)
    }
}
