//! Which task gets the next place, and what stands in each other's way.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use crate::{
    AgentPause, Autonomy, Complexity, Message, Project, ProjectId, Release, Role, Stage, State, Status, Task,
    TaskId, Timestamp, Turn,
};

/// The facts about a project that decide what may start, gathered in one pass.
pub struct Survey<'a> {
    pub(super) state: &'a State,
    pub(super) project: &'a Project,
    pub(super) now: Timestamp,
    /// Tasks that something is being done for.
    pub(super) busy: BTreeSet<TaskId>,
    pub(super) places_taken: u32,
    pub(super) awaiting_approval: u32,
    scope_holders: Vec<&'a Task>,
    /// Remediations that are on their way to the target with no person needed.
    resolving: Vec<&'a Task>,
    daily_budget: Option<Message>,
}

pub(super) enum Obstacle<'a> {
    Held,
    Autonomy,
    Dependency(&'a Task),
    ProjectPaused,
    DailyBudget(&'a Message),
    AgentPaused(&'a AgentPause),
    ReviewBacklog,
    Scope(&'a Task),
    SameConflict(&'a Task),
}

impl<'a> Survey<'a> {
    pub fn new(state: &'a State, project: ProjectId, now: Timestamp) -> Self {
        let effects = || state.effects().filter(|effect| effect.project == project);
        // A run that is being stopped still uses its place.
        let mut placed: BTreeSet<TaskId> =
            effects().filter(|effect| effect.work.is_job()).filter_map(|effect| effect.task).collect();
        let (mut awaiting_approval, mut scope_holders, mut resolving) = (0, Vec::new(), Vec::new());
        let Project { settings, queue, .. } = state.project(project);
        let is_about_to_land = |task: &Task| {
            task.status == Status::Executing && settings.approves_changes()
                || queue.entries.iter().any(|entry| entry.task == task.id && entry.hold.is_none())
        };
        for task in state.unfinished(project) {
            placed.extend(task.stage.map(|_| task.id));
            awaiting_approval += u32::from(task.status.awaits_approval());
            if task.holds_scope && !task.scope.is_empty() {
                scope_holders.push(task);
            }
            if task.remediates().is_some() && is_about_to_land(task) {
                resolving.push(task);
            }
        }
        Self {
            state,
            project: state.project(project),
            now,
            busy: effects().filter_map(|effect| effect.task).collect(),
            places_taken: placed.len() as u32,
            awaiting_approval,
            scope_holders,
            resolving,
            daily_budget: state.over_daily_budget(state.project(project), now),
        }
    }

    pub(super) fn has_room(&self) -> bool {
        self.places_taken < self.project.settings.concurrency
    }

    /// The first thing, other than a full pool, that keeps a task in line from starting.
    pub(super) fn obstacle(&self, task: &'a Task) -> Option<Obstacle<'_>> {
        let settings = &self.project.settings;
        match (task.release, settings.autonomy) {
            (Release::Held, _) => return Some(Obstacle::Held),
            (Release::Started, _) | (_, Autonomy::AutoApproved) => {}
            (_, Autonomy::AutoEasy) if task.complexity == Some(Complexity::Easy) => {}
            _ => return Some(Obstacle::Autonomy),
        }
        if let Some(dep) = self.state.unmet_deps(task).min_by_key(|dep| dep.status != Status::Cancelled) {
            return Some(Obstacle::Dependency(dep));
        }
        if self.project.paused {
            return Some(Obstacle::ProjectPaused);
        }
        if let Some(over) = &self.daily_budget {
            return Some(Obstacle::DailyBudget(over));
        }
        if !self.state.pauses.is_empty() {
            let role = if task.detail.answered { Role::Reviewer } else { task.next_step().role() };
            if let Some(pause) = self.state.pauses.get(settings.agent_for(role)) {
                return Some(Obstacle::AgentPaused(pause));
            }
        }
        if task.remediates().is_some() {
            // Of two that resolve the same file side by side, the second is sure to conflict again.
            let files: HashSet<&String> = task.detail.contested.iter().collect();
            let is_rival = |other: &&Task| other.detail.contested.iter().any(|file| files.contains(file));
            return self.resolving.iter().copied().find(is_rival).map(Obstacle::SameConflict);
        }
        if !task.has_started && self.awaiting_approval >= settings.max_awaiting_review {
            return Some(Obstacle::ReviewBacklog);
        }
        let needs_scope = !task.holds_scope && !task.status.is_planning() && !task.scope.is_empty();
        let holders = self.scope_holders.iter().filter(|_| needs_scope);
        holders.copied().find(|holder| holder.scope.overlaps(&task.scope)).map(Obstacle::Scope)
    }

    /// By priority, then what unblocks most, then age.
    fn next_in_line(&self) -> Option<&'a Task> {
        let in_line = |task: &&Task| task.status.is_schedulable() && task.stage.is_none();
        let can_start = |task: &&'a Task| !self.busy.contains(&task.id) && self.obstacle(task).is_none();
        let free: Vec<&Task> =
            self.state.unfinished(self.project.id).filter(in_line).filter(can_start).collect();
        let urgency = |task: &Task| (task.priority, task.remediates().is_none());
        let most_urgent = free.iter().map(|task| urgency(task)).min()?;
        let mut dependants: HashMap<TaskId, Vec<TaskId>> = HashMap::new();
        for task in self.state.unfinished(self.project.id).filter(|_| free.len() > 1) {
            task.deps.iter().for_each(|&dep| dependants.entry(dep).or_default().push(task.id));
        }
        let candidates = free.into_iter().filter(|task| urgency(task) == most_urgent);
        candidates.min_by_key(|task| (Reverse(self.unblocks(task, &dependants)), task.id))
    }

    /// How many tasks wait for this one, or for a parent of it, however indirectly.
    fn unblocks(&self, task: &Task, dependants: &HashMap<TaskId, Vec<TaskId>>) -> usize {
        // Past this many the order hardly matters, and counting on would cost the square of the backlog.
        const ENOUGH: usize = 64;
        if dependants.is_empty() {
            return 0;
        }
        let lineage = std::iter::successors(Some(task.id), |&id| self.state.task(id).parent);
        let (mut seen, mut next): (HashSet<TaskId>, Vec<TaskId>) = (HashSet::new(), lineage.collect());
        while let Some(id) = next.pop().filter(|_| seen.len() < ENOUGH) {
            next.extend(
                dependants.get(&id).into_iter().flatten().take(ENOUGH).filter(|&&id| seen.insert(id)),
            );
        }
        seen.len().min(ENOUGH)
    }
}

impl Turn<'_> {
    pub(crate) fn schedule(&mut self, project: ProjectId) {
        let backing_off = self.state.tasks_of(project).filter(|task| task.status == Status::Failed);
        for (id, retry_at) in backing_off.map(|task| (task.id, task.retry_at)).collect::<Vec<_>>() {
            match retry_at.filter(|time| *time > self.now) {
                Some(time) => self.wake_at(time),
                None => self.requeue(id),
            }
        }
        if self.state.over_daily_budget(self.project(project), self.now).is_some() {
            self.wake_at(self.state.next_midnight(self.now));
        }
        let mut promised_slots = 0;
        loop {
            let survey = Survey::new(self.state, project, self.now);
            if survey.places_taken + promised_slots >= survey.project.settings.concurrency {
                return;
            }
            let Some(task) = survey.next_in_line() else { return };
            let pool = &survey.project.pool;
            if task.slot.is_none() && !pool.has_free_task_slot() && promised_slots < pool.releasing() {
                promised_slots += 1;
                continue;
            }
            self.admit(task.id);
        }
    }

    fn admit(&mut self, id: TaskId) {
        let task = self.task(id);
        let path: &[Status] = match (task.status, task.complexity) {
            (Status::Init, Some(Complexity::Hard)) => &[Status::Analyzing],
            (Status::Init, Some(_)) => &[Status::Speccing],
            (Status::Ready, _) => &[Status::Queued, Status::Executing],
            (Status::Queued, _) => &[Status::Executing],
            _ => &[],
        };
        path.iter().for_each(|&status| self.transition(id, status, None));
        let task = self.task_mut(id);
        (task.stage, task.has_started) = (Some(Stage::Prepare), true);
        task.holds_scope = task.status == Status::Executing;
        self.advance(id);
    }
}
