//! Triage, specs and plans: what happens once a planner has answered, and once that is approved.

use crate::{
    Approver, Complexity, Dependency, MAX_DEPTH, NewTask, Plan, Release, Scope, Status, Subject, Task,
    TaskId, Turn, What, message,
};

const MAX_UNSEEN_SUBTASKS: usize = 5;

impl Plan {
    /// Whether it is small, and reaches no further than the scope that its task was given.
    fn is_modest(&self, scope: &Scope) -> bool {
        let is_inside = |files| scope.is_empty() || Scope::parse(files).is_ok_and(|own| scope.contains(&own));
        self.subtasks.len() <= MAX_UNSEEN_SUBTASKS
            && self.subtasks.iter().all(|part| part.complexity == Complexity::Easy && is_inside(&part.files))
    }
}

impl Turn<'_> {
    pub(super) fn triaged(&mut self, id: TaskId, complexity: Complexity) {
        let task = self.task_mut(id);
        let too_deep = complexity == Complexity::Hard && task.depth >= MAX_DEPTH;
        task.complexity = Some(if too_deep { Complexity::Medium } else { complexity });
        (task.detail.answered, task.stage, task.failures) = (false, None, 0);
        self.emit_for(id, What::TaskEdited);
        self.skip_planning_if_easy(id);
    }

    pub(super) fn submit_planning(&mut self, id: TaskId) {
        if self.task(id).kind.is_consultation() {
            return self.consultation_answered(id);
        }
        let is_plan = self.task(id).status == Status::Analyzing;
        self.transition(id, if is_plan { Status::PlanReview } else { Status::SpecReview }, None);
        self.rest(id);
        let task = self.task(id);
        let is_modest = task.detail.plan.as_ref().is_some_and(|plan| plan.is_modest(&task.scope));
        if is_plan && is_modest && self.settings_for(id).approves_plans() {
            self.grant(id, Subject::Plan, Approver::Settings);
        }
    }

    pub(super) fn adopt_spec(&mut self, id: TaskId) {
        let task = self.close_planning(id);
        if let Some(spec) = task.detail.spec.as_ref().filter(|_| task.scope.is_empty()) {
            task.scope = Scope::parse(&spec.files).unwrap_or_default();
        }
        self.transition(id, Status::Ready, None);
    }

    /// The children appear all at once or not at all.
    pub(super) fn adopt_plan(&mut self, id: TaskId) {
        let parent = self.close_planning(id).clone();
        let subtasks = parent.detail.plan.iter().flat_map(|plan| &plan.subtasks);
        let first = self.state.next_task_id();
        let key = |position: usize| format!("plan:{first}:{position}");
        // A dependency may have been added since the planner ran.
        let inherited = || self.state.unmet_deps(&parent).map(|dep| Dependency::Task(dep.id));
        let wanted = subtasks.zip(1..).map(|(subtask, position)| NewTask {
            title: subtask.title.clone(),
            body: subtask.body.clone(),
            complexity: Some(subtask.complexity),
            priority: subtask.priority.unwrap_or(parent.priority),
            deps: subtask.deps.iter().map(|&dep| Dependency::Source(key(dep))).chain(inherited()).collect(),
            scope: if subtask.files.is_empty() {
                parent.scope.patterns().to_vec()
            } else {
                subtask.files.clone()
            },
            release: if parent.release == Release::Started { Release::Started } else { Release::ByAutonomy },
            source: Some(key(position)),
        });
        let drafts = self.state.draft(parent.project, wanted.collect(), self.now);
        self.transition(id, Status::Decomposed, None);
        match drafts {
            Ok(drafts) => {
                let adopt = |child| Task { parent: Some(id), depth: parent.depth + 1, source: None, ..child };
                let children: Vec<_> =
                    drafts.into_iter().map(|(child, body)| self.insert(adopt(child), body)).collect();
                self.task_mut(id).children = children;
            }
            Err(refusal) => self.park(id, message!("parked.because", id = id, cause = refusal.message)),
        }
    }

    /// What was said about the plan or spec is settled by its approval.
    fn close_planning(&mut self, id: TaskId) -> &mut Task {
        let task = self.task_mut(id);
        (task.failures, task.detail.answered) = (0, false);
        task.detail.feedback.clear();
        task
    }
}
