//! Everything the rules know.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::forge::Forge;
use crate::{
    AgentPause, Effect, EffectId, Project, ProjectId, Refusal, Status, Task, TaskId, Timestamp, Work, message,
};

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

/// Projects and tasks are numbered from 1 without gaps, and never deleted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub(crate) projects: Vec<Project>,
    pub(crate) tasks: Vec<Task>,
    pub(crate) effects: BTreeMap<EffectId, Effect>,
    pub(crate) pauses: BTreeMap<String, AgentPause>,
    pub(crate) forges: BTreeMap<ProjectId, Arc<Forge>>,
    pub(crate) effects_started: u32,
    /// How far the machine's clock is ahead of UTC. A daily budget follows the person's day.
    pub utc_offset_seconds: i32,
}

impl State {
    /// Puts stored state back together. `None` if a project or a task is missing from the sequence.
    pub fn restore(
        projects: Vec<Project>,
        tasks: Vec<Task>,
        effects: Vec<Effect>,
        pauses: Vec<AgentPause>,
        effects_started: u32,
    ) -> Option<Self> {
        let is_whole = projects.iter().zip(1..).all(|(project, number)| project.id.0 == number)
            && tasks.iter().zip(1..).all(|(task, number)| task.id.0 == number);
        is_whole.then(|| Self {
            projects,
            tasks,
            effects: effects.into_iter().map(|effect| (effect.id, effect)).collect(),
            pauses: pauses.into_iter().map(|pause| (pause.agent.clone(), pause)).collect(),
            forges: BTreeMap::new(),
            effects_started,
            utc_offset_seconds: 0,
        })
    }

    pub fn projects(&self) -> &[Project] {
        &self.projects
    }

    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.effects.values()
    }

    pub fn effect(&self, id: EffectId) -> Option<&Effect> {
        self.effects.get(&id)
    }

    pub fn effects_started(&self) -> u32 {
        self.effects_started
    }

    pub fn pauses(&self) -> impl Iterator<Item = &AgentPause> {
        self.pauses.values()
    }

    /// For an id that came from the state itself.
    pub fn project(&self, id: ProjectId) -> &Project {
        &self.projects[id.0 as usize - 1]
    }

    /// For an id that came from the state itself.
    pub fn task(&self, id: TaskId) -> &Task {
        &self.tasks[id.0 as usize - 1]
    }

    pub fn find_project(&self, id: ProjectId) -> Result<&Project, Refusal> {
        let found = self.projects.get((id.0 as usize).wrapping_sub(1));
        found.ok_or_else(|| Refusal::not_found(message!("refused.unknown_project", id = id)))
    }

    pub fn find_task(&self, id: TaskId) -> Result<&Task, Refusal> {
        let found = self.tasks.get((id.0 as usize).wrapping_sub(1));
        found.ok_or_else(|| Refusal::not_found(message!("refused.unknown_task", id = id)))
    }

    pub fn tasks_of(&self, project: ProjectId) -> impl Iterator<Item = &Task> {
        self.tasks.iter().filter(move |task| task.project == project)
    }

    pub fn unfinished(&self, project: ProjectId) -> impl Iterator<Item = &Task> {
        self.tasks_of(project).filter(|task| !task.status.is_finished())
    }

    /// The task's dependencies that have not landed.
    pub(crate) fn unmet_deps<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Task> {
        task.deps.iter().map(|&dep| self.task(dep)).filter(|dep| dep.status != Status::Done)
    }

    pub fn effects_of(&self, task: TaskId) -> impl Iterator<Item = &Effect> {
        self.effects().filter(move |effect| effect.task == Some(task))
    }

    /// Whether something is being done for the task right now.
    pub fn is_busy(&self, task: TaskId) -> bool {
        self.effects_of(task).next().is_some()
    }

    /// Whether the target is being moved to a commit that holds this task. That cannot be taken back.
    pub(crate) fn is_swapping(&self, task: TaskId) -> bool {
        self.effects()
            .any(|effect| matches!(&effect.work, Work::Swap { links, .. } if links.iter().any(|link| link.task == task)))
    }

    /// Frees the memory of a finished task's details, once they are stored.
    pub fn forget_details(&mut self, id: TaskId) {
        let task = &mut self.tasks[id.0 as usize - 1];
        if task.status.is_finished() {
            task.detail = Default::default();
        }
    }

    pub fn day(&self, now: Timestamp) -> i64 {
        (now.0 + i64::from(self.utc_offset_seconds) * 1000).div_euclid(DAY_MS)
    }

    pub(crate) fn next_midnight(&self, now: Timestamp) -> Timestamp {
        Timestamp((self.day(now) + 1) * DAY_MS - i64::from(self.utc_offset_seconds) * 1000)
    }

    pub(crate) fn next_project_id(&self) -> ProjectId {
        ProjectId(self.projects.len() as u32 + 1)
    }

    pub(crate) fn next_task_id(&self) -> TaskId {
        TaskId(self.tasks.len() as u32 + 1)
    }
}
