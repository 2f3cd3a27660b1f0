//! Where a module's task differs from any other: its gates, its retries and its approval.

use super::{Forge, ItemStatus, Lane, MAX_ROUNDS, Mark, Module, ModuleStage};
use crate::{
    Approver, Argument, Attempt, Gate, GateOutcome, GateResult, Kind, Message, Scope, Setback, State, Status,
    Step, Subject, Task, TaskId, Timestamp, Turn, message,
};

impl Gate {
    fn is_part_of_small_review(&self) -> bool {
        matches!(self, Self::SmallReview | Self::Scope | Self::Secrets)
    }
}

impl Task {
    /// Whether the small review, and nothing else, sent the module back.
    fn failed_small_review(&self) -> bool {
        matches!(self.kind, Kind::Module { .. })
            && self.detail.error.is_none()
            && matches!(&self.detail.setback, Some(Setback::Gates(red))
                if red.iter().all(|result| result.gate.is_part_of_small_review()))
    }

    pub(super) fn is_at_small_review_cap(&self) -> bool {
        self.status == Status::NeedsAttention
            && self.detail.small_reviews >= MAX_ROUNDS
            && self.failed_small_review()
    }

    pub(super) fn red_problems(&self) -> Vec<Message> {
        let red = self.detail.attempt.iter().flat_map(Attempt::red_gates);
        red.flat_map(|result| result.problems.iter().cloned()).collect()
    }
}

impl State {
    /// Whether the task builds a module, or resolves a module's conflict.
    pub fn builds_module(&self, task: &Task) -> bool {
        matches!(task.remediates().map_or(task, |original| self.task(original)).kind, Kind::Module { .. })
    }

    /// Whether it would be the first module to land. Until one has, the target may have no tests to pass, and nothing
    /// but that module will mend it.
    pub(crate) fn founds_product(&self, task: &Task) -> bool {
        let is_unbuilt = |forge: &Forge| forge.modules.iter().all(|module| module.landings.is_empty());
        self.builds_module(task) && self.forge(task.project).is_some_and(|forge| is_unbuilt(forge))
    }

    /// What the scope gate allows the task.
    pub fn allowed_scope(&self, task: &Task) -> Scope {
        if !self.builds_module(task) || task.scope.is_empty() {
            return task.scope.clone();
        }
        Scope::parse(&[task.scope.patterns(), &[".gitignore".to_owned()]].concat())
            .unwrap_or(task.scope.clone())
    }
}

impl Forge {
    /// The implementer is about to run.
    pub(super) fn dispatch(&mut self, at: usize, task: &Task) {
        if task.detail.answered {
            return;
        }
        self.files.checkpoint = Some(self.snapshot());
        let module = &mut self.modules[at];
        let is_due = |item: &&super::Item| {
            item.status == ItemStatus::Pending || module.assigned.contains(&item.plan.id)
        };
        module.assigned = module.items.iter().filter(is_due).map(|item| item.plan.id.clone()).collect();
        module.restate(ItemStatus::Pending, ItemStatus::InProgress);
    }

    /// Narrows the next run to the items at fault, where the gates name them.
    pub(super) fn assign_faults(&mut self, at: usize, task: &Task) {
        if task.detail.error.is_some() || task.detail.setback.is_none() {
            return;
        }
        let module = &mut self.modules[at];
        let faults: Vec<Vec<String>> =
            task.red_problems().iter().map(|problem| module.at_fault(problem)).collect();
        let are_named = !faults.is_empty() && faults.iter().all(|ids| !ids.is_empty());
        module.assigned = if are_named { faults.concat() } else { module.ids(ItemStatus::InProgress) };
    }

    pub(super) fn landed(&mut self, at: usize, task: &Task, now: Timestamp) {
        let module = &mut self.modules[at];
        let merged = module.ids(ItemStatus::InProgress);
        module.assigned.clone_from(&merged);
        module.restate(ItemStatus::InProgress, ItemStatus::Done);
        module.landings.extend(task.landed.clone());
        module.caveats = task.detail.attempt.iter().flat_map(caveats).collect();
        let summary = message!("forge_event.landed", action = self.action(Some(at), Step::Implement));
        self.close_action(Some(at), now, Mark::End, summary);
        merged.iter().for_each(|id| self.complete(format!("task:{id}:merged")));
        let module = &mut self.modules[at];
        (module.lane, module.assigned) = (Lane::default(), Vec::new());
        module.stage = if module.has_pending() { ModuleStage::Waiting } else { ModuleStage::Reviewing };
    }
}

fn caveats(attempt: &Attempt) -> impl Iterator<Item = Message> {
    let waived = attempt.gates.iter().filter(|result| result.outcome == GateOutcome::Waived);
    waived.flat_map(|result| &result.problems).chain(attempt.flags.iter().map(|flag| &flag.message)).cloned()
}

impl Module {
    /// A gate's problem names an `item` or a `file` among its arguments.
    fn at_fault(&self, problem: &Message) -> Vec<String> {
        let argument = |name| match problem.args.get(name) {
            Some(Argument::Text(text)) => Some(text.as_str()),
            _ => None,
        };
        self.owners(argument("item"), argument("file"))
    }
}

impl Turn<'_> {
    /// A module is as large as it has to be. Its reviewer is told.
    pub(crate) fn excuse_size(&self, id: TaskId, gates: &mut [GateResult]) {
        let oversize = gates.iter_mut().find(|result| result.gate == Gate::Size && result.is_red());
        if let Some(result) = oversize.filter(|_| self.state.builds_module(self.task(id))) {
            result.outcome = GateOutcome::Waived;
        }
    }

    /// Counts a failure that is about to be recorded, and returns how many the task may have in all. The small
    /// review has five rounds of its own.
    pub(crate) fn failures_allowed(&mut self, id: TaskId) -> u32 {
        let (task, max_retries) = (self.task(id), self.settings_for(id).max_retries);
        if !task.failed_small_review() {
            return max_retries.saturating_add(task.detail.small_reviews);
        }
        let rounds = &mut self.task_mut(id).detail.small_reviews;
        *rounds += 1;
        if *rounds < MAX_ROUNDS { u32::MAX } else { 0 }
    }

    /// An implementer that was given only suggestions may decline them all.
    pub(crate) fn may_change_nothing(&self, id: TaskId) -> bool {
        let Some(Some(at)) = self.forge_lane(id) else { return false };
        let review = &self.forge(self.task(id).project).modules[at].review;
        !review.open.is_empty() && review.must_fix().next().is_none()
    }

    /// The module review, which follows the landing, stands in for reviews and approval, but never for `verify`.
    pub(crate) fn approve_module(&mut self, id: TaskId) {
        let attempt = self.task(id).detail.attempt.as_ref();
        let was_approved = attempt.is_some_and(|attempt| attempt.approved_by.is_some());
        let is_verified = attempt.is_some_and(Attempt::is_verified);
        self.transition(id, Status::ExecReview, (!is_verified).then(|| message!("attempt.not_verified")));
        if was_approved {
            self.join_queue(id);
        } else if is_verified {
            self.grant(id, Subject::Exec, Approver::Forge);
        }
    }
}
