//! One step of the engine: requests and outcomes go in, changes and effects come out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::{
    Attempt, Effect, EffectId, Event, Message, Outcome, Project, ProjectId, Settings, State, Status, Task,
    TaskId, Timestamp, What, Work,
};

/// What a turn did. It is stored in one transaction, and only then are its effects started.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub projects: BTreeSet<ProjectId>,
    pub tasks: BTreeSet<TaskId>,
    /// Effects that were started, told to stop, or ended.
    pub effects: BTreeSet<EffectId>,
    pub pauses: bool,
    pub forges: BTreeSet<ProjectId>,
    /// Bodies can be large and no rule reads them, so they are stored and not kept.
    pub bodies: Vec<(TaskId, String)>,
    pub attempts: BTreeMap<(TaskId, u32), Attempt>,
    pub events: Vec<Event>,
    /// When a turn with no input would next do something.
    pub wake_at: Option<Timestamp>,
}

pub struct Turn<'a> {
    pub(crate) state: &'a mut State,
    pub(crate) now: Timestamp,
    pub(crate) changes: Changes,
}

impl<'a> Turn<'a> {
    pub fn new(state: &'a mut State, now: Timestamp) -> Self {
        Self { state, now, changes: Changes::default() }
    }

    pub fn state(&self) -> &State {
        self.state
    }

    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// Starts whatever can now start.
    pub fn finish(mut self) -> Changes {
        self.tend_pauses();
        for project in (1..self.state.next_project_id().0).map(ProjectId) {
            self.tend_baselines(project);
            self.tend_landing(project);
            self.tend_forge(project);
            self.schedule(project);
            self.file_forge(project);
            self.test_ahead(project);
            self.trim_pool(project);
        }
        self.changes
    }

    /// Takes an effect's outcome. A second outcome for the same effect is ignored.
    pub fn report(&mut self, id: EffectId, outcome: Outcome) {
        let Some(effect) = self.state.effects.remove(&id) else { return };
        self.changes.effects.insert(id);
        let fault = |outcome| if let Outcome::Failed(fault) = outcome { Some(fault) } else { None };
        match (&effect.work, effect.task) {
            (Work::Release { slot, .. }, Some(task)) => self.slot_released(task, *slot, fault(outcome)),
            (Work::Remove { slot }, _) => self.slot_removed(effect.project, *slot, fault(outcome)),
            (Work::Probe { agent, .. }, _) => self.probe_ended(&effect, agent, outcome),
            (Work::Forge(work), _) => self.forge_work_ended(&effect, work, outcome),
            (Work::Command(order), _) => self.command_ended(&effect, order, outcome),
            (_, Some(task)) => self.step_ended(task, &effect, outcome),
            (_, None) => self.landing_step_ended(&effect, outcome),
        }
        if let Some(task) = effect.task {
            self.advance(task);
        }
    }

    /// Ends every job. Each task goes back in line, with no failure counted.
    pub fn stop_everything(&mut self) {
        self.stop(|effect| effect.work.is_job());
    }

    pub(crate) fn task(&self, id: TaskId) -> &Task {
        self.state.task(id)
    }

    pub(crate) fn task_mut(&mut self, id: TaskId) -> &mut Task {
        self.changes.tasks.insert(id);
        let task = &mut self.state.tasks[id.0 as usize - 1];
        task.updated_at = self.now;
        task
    }

    pub(crate) fn project(&self, id: ProjectId) -> &Project {
        self.state.project(id)
    }

    pub(crate) fn project_mut(&mut self, id: ProjectId) -> &mut Project {
        self.changes.projects.insert(id);
        &mut self.state.projects[id.0 as usize - 1]
    }

    pub(crate) fn settings_for(&self, task: TaskId) -> Arc<Settings> {
        self.project(self.task(task).project).settings.clone()
    }

    /// Changes the task's current attempt, if it has one.
    pub(crate) fn update_attempt(&mut self, id: TaskId, change: impl FnOnce(&mut Attempt)) {
        let Some(attempt) = &mut self.task_mut(id).detail.attempt else { return };
        change(attempt);
        let attempt = attempt.clone();
        self.changes.attempts.insert((id, attempt.number), attempt);
    }

    /// The one guard that every status change passes.
    pub(crate) fn transition(&mut self, id: TaskId, to: Status, reason: Option<Message>) {
        let task = self.task_mut(id);
        let from = task.status;
        let has_answered = task.kind.is_consultation() && from.is_planning() && to == Status::Done;
        assert!(from.can_become(to) || has_answered, "task {id} cannot go from {from} to {to}");
        task.status = to;
        task.reason.clone_from(&reason);
        if !(to == Status::Executing || to.is_planning()) {
            task.stage = None;
        }
        if to.is_finished() || to == Status::NeedsAttention {
            task.holds_scope = false;
        }
        self.emit_for(id, What::StatusChanged { from, to, reason });
        self.forge_sees(id, from, to);
        if from == Status::Landing {
            self.leave_queue(id);
        }
    }

    pub(crate) fn start(&mut self, project: ProjectId, task: Option<TaskId>, work: Work) -> EffectId {
        self.state.effects_started += 1;
        let id = EffectId(self.state.effects_started);
        self.state
            .effects
            .insert(id, Effect { id, project, task, started_at: self.now, stopping: false, work });
        self.changes.effects.insert(id);
        id
    }

    pub(crate) fn start_for(&mut self, task: TaskId, work: Work) -> EffectId {
        self.start(self.task(task).project, Some(task), work)
    }

    pub(crate) fn stop(&mut self, unwanted: impl Fn(&Effect) -> bool) {
        for effect in self.state.effects.values_mut().filter(|effect| !effect.stopping && unwanted(effect)) {
            effect.stopping = true;
            self.changes.effects.insert(effect.id);
        }
    }

    pub(crate) fn wake_at(&mut self, time: Timestamp) {
        self.changes.wake_at = Some(self.changes.wake_at.map_or(time, |earlier| earlier.min(time)));
    }

    pub(crate) fn emit(&mut self, project: ProjectId, task: Option<TaskId>, what: What) {
        self.changes.events.push(Event { at: self.now, project, task, what });
    }

    pub(crate) fn emit_for(&mut self, task: TaskId, what: What) {
        self.emit(self.task(task).project, Some(task), what);
    }

    /// Puts something in the event log for people to read.
    pub fn notify(&mut self, project: ProjectId, task: Option<TaskId>, message: Message) {
        self.emit(project, task, What::Notice { message });
    }
}
