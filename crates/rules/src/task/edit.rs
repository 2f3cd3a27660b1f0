//! Changing a task that nothing is running for.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::validate_body;
use crate::plan::validate_title;
use crate::{
    Complexity, MAX_DEPTH, Message, Plan, Priority, Refusal, Scope, Spec, State, Status, Task, TaskId, Turn,
    What, Work, message,
};

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Edit {
    pub title: Option<String>,
    pub body: Option<String>,
    pub complexity: Option<Complexity>,
    pub priority: Option<Priority>,
    pub deps: Option<Vec<TaskId>>,
    pub scope: Option<Vec<String>>,
    /// Only while the plan awaits approval.
    pub plan: Option<Plan>,
    /// Only while the spec awaits approval.
    pub spec: Option<Spec>,
}

impl State {
    /// The in-flight lock.
    pub(crate) fn require_idle(&self, id: TaskId) -> Result<&Task, Refusal> {
        let task = self.require_unfinished(id)?;
        let in_flight = self.effects_of(id).any(|effect| !matches!(effect.work, Work::Release { .. }));
        if in_flight || task.stage.is_some() || self.is_swapping(id) {
            return Err(Refusal::conflict(message!("refused.in_flight", id = id)));
        }
        Ok(task)
    }

    pub(crate) fn require_unfinished(&self, id: TaskId) -> Result<&Task, Refusal> {
        let task = self.find_task(id)?;
        if task.status.is_finished() {
            return Err(Refusal::conflict(message!("refused.finished", id = id, status = task.status)));
        }
        Ok(task)
    }

    /// Whether `from` cannot finish until `goal` has, through dependencies, subtasks or a remediation.
    fn waits_for(&self, from: TaskId, goal: TaskId) -> bool {
        let (mut seen, mut next) = (BTreeSet::new(), vec![from]);
        while let Some(id) = next.pop() {
            if id == goal {
                return true;
            }
            let task = self.task(id);
            if seen.insert(id) && !task.status.is_finished() {
                next.extend(task.deps.iter().chain(&task.children).chain(&task.remediation));
            }
        }
        false
    }
}

impl Task {
    /// Dependencies are checked when a task asks for a place, so it must still have to ask for one. A remediation
    /// never waits, as its original holds the scope that a dependency may need.
    fn can_wait(&self) -> bool {
        let finishes_through_others = !self.children.is_empty() || self.remediation.is_some();
        !self.has_passed_its_gates() && !finishes_through_others && self.remediates().is_none()
    }
}

impl Edit {
    fn validate(&self, task: &Task) -> Result<(), Message> {
        self.body.as_deref().map(validate_body).transpose()?;
        self.plan.as_ref().map(|plan| plan.validate(task.depth)).transpose()?;
        self.spec.as_ref().map(Spec::validate).transpose()?;
        let status = task.paused_from.unwrap_or(task.status);
        if self.plan.is_some() && status != Status::PlanReview
            || self.spec.is_some() && status != Status::SpecReview
        {
            return Err(message!("refused.not_at_its_approval", id = task.id, status = task.status));
        }
        match self.complexity.filter(|complexity| Some(*complexity) != task.complexity) {
            Some(_) if !task.children.is_empty() => Err(message!("refused.already_split", id = task.id)),
            Some(Complexity::Hard) if task.branch.is_some() => {
                Err(message!("refused.already_written", id = task.id))
            }
            Some(Complexity::Hard) if task.depth >= MAX_DEPTH => {
                Err(message!("invalid.hard_at_last_depth", depth = MAX_DEPTH))
            }
            _ => Ok(()),
        }
    }
}

impl Turn<'_> {
    pub fn edit(&mut self, id: TaskId, edit: Edit) -> Result<(), Refusal> {
        let task = self.state.require_idle(id)?;
        if task.status == Status::Landing {
            return Err(Refusal::conflict(message!("refused.in_flight", id = id)));
        }
        edit.validate(task).map_err(Refusal::invalid)?;
        let title = edit.title.as_deref().map(validate_title).transpose().map_err(Refusal::invalid)?;
        let scope = edit.scope.as_deref().map(Scope::parse).transpose().map_err(Refusal::invalid)?;
        for &dep in edit.deps.iter().flatten() {
            if self.state.waits_for(self.state.dependency(task.project, dep)?, id) {
                return Err(Refusal::invalid(message!("refused.cycle", id = id, dep = dep)));
            }
            if !task.can_wait() && !task.deps.contains(&dep) && self.task(dep).status != Status::Done {
                return Err(Refusal::conflict(message!("refused.too_late_to_wait", id = id, dep = dep)));
            }
        }

        let task = self.task_mut(id);
        if title.is_some() || edit.body.is_some() || scope.is_some() {
            // A resumed conversation would go on from the old wording.
            task.detail.conversation = None;
        }
        task.title = title.unwrap_or_else(|| task.title.clone());
        task.scope = scope.unwrap_or_else(|| task.scope.clone());
        task.priority = edit.priority.unwrap_or(task.priority);
        if let Some(deps) = edit.deps {
            task.deps = BTreeSet::from_iter(deps).into_iter().collect();
        }
        task.detail.plan = edit.plan.or(task.detail.plan.take());
        task.detail.spec = edit.spec.or(task.detail.spec.take());
        let new_complexity = edit.complexity.filter(|complexity| Some(*complexity) != task.complexity);
        self.changes.bodies.extend(edit.body.map(|body| (id, body)));
        self.emit_for(id, What::TaskEdited);
        self.yield_scope_if_in_the_way(id);
        if let Some(complexity) = new_complexity {
            self.resize(id, complexity);
        }
        Ok(())
    }

    /// It asks for its scope again if that is now another's, or may be what its new dependency needs.
    fn yield_scope_if_in_the_way(&mut self, id: TaskId) {
        let task = self.task(id);
        let is_rival = |other: &Task| {
            let ignore_scopes = task.remediates().is_some() || other.remediates().is_some();
            other.id != id && other.holds_scope && !ignore_scopes && other.scope.overlaps(&task.scope)
        };
        if self.state.unmet_deps(task).next().is_some() || self.state.unfinished(task.project).any(is_rival) {
            self.task_mut(id).holds_scope = false;
        }
    }

    /// A task with no code yet is planned afresh. For any other, only the choice of model changes.
    fn resize(&mut self, id: TaskId, complexity: Complexity) {
        let task = self.task_mut(id);
        task.complexity = Some(complexity);
        if task.branch.is_some() || task.kind != crate::Kind::Change {
            return;
        }
        (task.detail.plan, task.detail.spec, task.detail.answered) = (None, None, false);
        (task.failures, task.retry_at) = (0, None);
        match task.status {
            Status::Paused => task.paused_from = Some(Status::Init),
            Status::Init => {}
            _ => self.transition(id, Status::Init, None),
        }
        self.skip_planning_if_easy(id);
    }
}
