//! What a person can do to a forge: start it, answer its pauses, and give it up.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::answers::cover;
use super::modules::{validate_modules, validate_name};
use super::pause::round_cap;
use super::{
    Clarification, Debt, Depth, Design, Document, Fingerprints, Forge, ForgePause, ForgeWork, ItemFinding,
    ItemStatus, Lane, Mark, ModuleStage, PauseKind, Phase, PlannedModule, Position, Reviewed, Rounds,
};
use crate::task::validate_words;
use crate::{Gate, Message, ProjectId, Refusal, Scope, Settings, Status, Step, TaskId, Turn, Work, message};

const MAX_IDEA_BYTES: usize = 256 << 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewForge {
    pub idea: String,
    #[serde(default)]
    pub depth: Depth,
    /// How large a solution is wanted, in the person's own words.
    #[serde(default)]
    pub scale: Option<String>,
    /// Whether to search for similar products.
    #[serde(default = "yes")]
    pub research: bool,
    /// The caller's `SENTINEL_PATH`.
    #[serde(default)]
    pub sentinel: Option<String>,
}

impl NewForge {
    pub fn validate(&self) -> Result<(), Refusal> {
        if self.idea.trim().is_empty()
            || self.idea.len() + self.scale.as_ref().map_or(0, String::len) > MAX_IDEA_BYTES
        {
            return Err(Refusal::invalid(message!("forge_refused.idea", most = MAX_IDEA_BYTES >> 10)));
        }
        Ok(())
    }
}

fn yes() -> bool {
    true
}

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

/// What a person changed in the documents.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Revisions {
    pub clarification: Option<Clarification>,
    pub design: Option<Design>,
    pub modules: Option<Vec<PlannedModule>>,
    /// The Markdown that the first two were read from.
    pub texts: BTreeMap<Document, String>,
    /// What was on disk, for those that were read from there.
    pub on_disk: Fingerprints,
}

impl Revisions {
    pub fn validate(&self, design: Option<&Design>) -> Result<(), Message> {
        let within = |document: Document| {
            move |cause| message!("forge_refused.edit", file = document.path(), cause = cause)
        };
        let mut names = self.design.iter().flat_map(|design| &design.modules);
        names.try_for_each(|name| validate_name(name)).map_err(within(Document::Architecture))?;
        let Some(modules) = &self.modules else { return Ok(()) };
        validate_modules(modules)
            .and(cover(self.design.as_ref().or(design), modules))
            .map_err(within(Document::Tasks))
    }

    fn has(&self, step: Step) -> bool {
        match step {
            Step::Clarify => self.clarification.is_some(),
            Step::Design => self.design.is_some(),
            Step::Breakdown => self.modules.is_some(),
            _ => false,
        }
    }

    fn is_empty(&self) -> bool {
        self.clarification.is_none() && self.design.is_none() && self.modules.is_none()
    }
}

impl Forge {
    pub(super) fn take_revisions(&mut self, revisions: Revisions) {
        self.clarification = revisions.clarification.or(self.clarification.take());
        self.design = revisions.design.or(self.design.take());
        revisions.modules.into_iter().for_each(|modules| self.replan(modules));
        self.edited.extend(revisions.texts);
        self.files.written.extend(revisions.on_disk);
    }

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
    pub fn start_forge(&mut self, id: ProjectId, wish: NewForge) -> Result<(), Refusal> {
        self.state.find_project(id)?;
        wish.validate()?;
        let mut forge = Forge::new(id, wish, self.now);
        if let Some(earlier) = self.state.forge(id) {
            earlier.phase().require_free()?;
            self.stop_forge(id)?;
            let earlier = self.forge(id);
            (forge.events, forge.first_event) = (earlier.events.clone(), earlier.events.len());
            (forge.files, forge.applied) = (earlier.files.clone(), earlier.applied.clone());
            forge.files.found.clear();
        }
        self.install_forge(forge);
        Ok(())
    }

    pub(super) fn install_forge(&mut self, forge: Forge) {
        let id = forge.project;
        self.state.forges.insert(id, Arc::new(forge));
        self.forge_mut(id);
    }

    /// Cancels its tasks, so that another idea can start. What has landed stays.
    pub fn abandon_forge(&mut self, id: ProjectId) -> Result<(), Refusal> {
        if matches!(self.state.find_forge(id)?.position, Position::Done | Position::Abandoned) {
            return Err(Refusal::conflict(message!("forge_refused.over")));
        }
        self.stop_forge(id)?;
        let now = self.now;
        let forge = self.forge_mut(id);
        forge.reviews().for_each(|reviewed| forge.rounds_mut(reviewed).is_held = false);
        (forge.position, forge.ended_at) = (Position::Abandoned, Some(now));
        (forge.fault, forge.files.must_commit, forge.completed) = (None, false, Vec::new());
        Ok(())
    }

    fn stop_forge(&mut self, id: ProjectId) -> Result<(), Refusal> {
        self.drop_tasks(id, &self.forge(id).live_tasks())?;
        self.stop(|effect| {
            effect.project == id && matches!(effect.work, Work::Forge(ForgeWork::Research { .. }))
        });
        let now = self.now;
        self.forge_mut(id).close_action(None, now, Mark::Fail, message!("forge_event.stopped"));
        Ok(())
    }

    /// Cancels all or none, and frees their lanes.
    fn drop_tasks(&mut self, id: ProjectId, tasks: &[TaskId]) -> Result<(), Refusal> {
        let unfinished: Vec<TaskId> =
            tasks.iter().copied().filter(|&task| !self.task(task).status.is_finished()).collect();
        unfinished.iter().try_for_each(|&task| self.require_stoppable(task).map(drop))?;
        unfinished.into_iter().try_for_each(|task| self.cancel(task))?;
        for lane in tasks.iter().filter_map(|&task| self.forge_lane(task)).collect::<Vec<_>>() {
            let forge = self.forge_mut(id);
            *forge.lane_mut(lane) = Lane::default();
            lane.into_iter()
                .for_each(|at| forge.modules[at].restate(ItemStatus::InProgress, ItemStatus::Pending));
        }
        Ok(())
    }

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

    fn revise_documents(&mut self, id: ProjectId, revisions: Revisions) -> Result<(), Refusal> {
        if let Some(planned) = &revisions.modules {
            let gone = self
                .forge(id)
                .modules
                .iter()
                .filter(|module| planned.iter().all(|new| new.name != module.name));
            self.drop_tasks(id, &gone.filter_map(|module| module.lane.task).collect::<Vec<_>>())?;
        }
        self.forge_mut(id).take_revisions(revisions);
        let building = self.forge(id).modules.iter().filter(|module| module.stage == ModuleStage::Building);
        for (task, globs) in
            building.filter_map(|module| Some((module.lane.task?, module.globs()))).collect::<Vec<_>>()
        {
            self.task_mut(task).scope = Scope::parse(&globs).map_err(Refusal::invalid)?;
        }
        Ok(())
    }

    /// Gives the project the confirmed design's commands, unless a person has set their own.
    pub(super) fn apply_commands(&mut self, id: ProjectId) -> Result<(), Refusal> {
        let forge = self.forge(id);
        let Some(design) = forge.design.as_ref().filter(|_| forge.position != Position::ConfirmArchitecture)
        else {
            return Ok(());
        };
        let (mut settings, mut applied) =
            (Settings::clone(&self.project(id).settings), forge.applied.clone());
        let proposed = [Some(design.verify.clone()), design.setup.clone()];
        for ((setting, applied), proposed) in
            [&mut settings.verify, &mut settings.setup].into_iter().zip(&mut applied).zip(proposed)
        {
            if setting.as_ref().is_none_or(|command| command.trim().is_empty()) || setting == applied {
                *applied = proposed.filter(|command| !command.trim().is_empty());
                setting.clone_from(applied);
            }
        }
        self.forge_unseen(id).applied = applied;
        if settings == *self.project(id).settings { Ok(()) } else { self.configure(id, settings) }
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

impl Phase {
    /// A new idea is refused while a forge is in any phase but the first or the last.
    pub fn require_free(self) -> Result<(), Refusal> {
        match self {
            Self::Clarify | Self::Done => Ok(()),
            phase => Err(Refusal::conflict(message!("forge_refused.running", phase = phase))),
        }
    }
}
