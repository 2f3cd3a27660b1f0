//! Adding tasks, all or none.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::plan::{unordered, validate_title};
use crate::{
    Argument, Complexity, Gate, Kind, Message, Priority, ProjectId, Refusal, Release, Scope, State, Status,
    Task, TaskId, Timestamp, Turn, Usage, What, message,
};

pub const MAX_BODY_BYTES: usize = 8 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTask {
    pub title: String,
    #[serde(default)]
    pub body: String,
    /// Easy if left out. `null` asks a planner to settle it.
    #[serde(default = "easy")]
    pub complexity: Option<Complexity>,
    #[serde(default)]
    pub priority: Priority,
    #[serde(default)]
    pub deps: Vec<Dependency>,
    /// Globs for the files it may touch.
    #[serde(default)]
    pub scope: Vec<String>,
    #[serde(default)]
    pub release: Release,
    /// A key for where it came from. A task whose key the project already has is not added again.
    #[serde(default)]
    pub source: Option<String>,
}

fn easy() -> Option<Complexity> {
    Some(Complexity::Easy)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum Dependency {
    Task(TaskId),
    /// The `source` of a task, which may be one of those being added.
    Source(String),
}

impl NewTask {
    /// An easy task with nothing but a title.
    pub fn titled(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            body: String::new(),
            complexity: easy(),
            priority: Priority::default(),
            deps: Vec::new(),
            scope: Vec::new(),
            release: Release::default(),
            source: None,
        }
    }
}

pub(crate) fn validate_body(body: &str) -> Result<(), Message> {
    if body.len() > MAX_BODY_BYTES {
        return Err(message!("invalid.long_body", most = MAX_BODY_BYTES >> 20));
    }
    Ok(())
}

impl State {
    /// The tasks that adding these would make, each with its body. Changes nothing.
    pub fn draft(
        &self,
        project: ProjectId,
        wanted: Vec<NewTask>,
        now: Timestamp,
    ) -> Result<Vec<(Task, String)>, Refusal> {
        self.find_project(project)?;
        let mut sources: HashMap<String, TaskId> = HashMap::new();
        let is_keyed = |new: &NewTask| {
            new.source.is_some() || new.deps.iter().any(|dep| matches!(dep, Dependency::Source(_)))
        };
        if wanted.iter().any(is_keyed) {
            sources.extend(self.tasks_of(project).filter_map(|task| Some((task.source.clone()?, task.id))));
        }
        let first = self.next_task_id().0;
        let mut fresh = Vec::new();
        for new in wanted {
            let id = TaskId(first + fresh.len() as u32);
            if new.source.as_ref().is_none_or(|source| *sources.entry(source.clone()).or_insert(id) == id) {
                fresh.push((id, new));
            }
        }
        let draft = |(id, new): (TaskId, NewTask)| {
            let resolve = |dep: &Dependency| match dep {
                Dependency::Task(dep) => self.dependency(project, *dep),
                Dependency::Source(key) => (sources.get(key).copied())
                    .ok_or_else(|| Refusal::invalid(message!("invalid.unknown_source", key = key))),
            };
            let deps = new.deps.iter().map(resolve).collect::<Result<_, _>>()?;
            Task::new(id, project, new, deps, now).map_err(Refusal::invalid)
        };
        let drafts: Vec<(Task, String)> = fresh.into_iter().map(draft).collect::<Result<_, _>>()?;
        let among_drafts = |task: &Task| {
            task.deps.iter().filter_map(|dep| Some(dep.0.checked_sub(first)? as usize)).collect()
        };
        match &unordered(&drafts.iter().map(|(task, _)| among_drafts(task)).collect::<Vec<_>>())[..] {
            [] => Ok(drafts),
            stuck => {
                let titles = Argument::list(stuck.iter().map(|&at| &drafts[at].0.title));
                Err(Refusal::invalid(message!("invalid.cycle_among", titles = titles)))
            }
        }
    }

    /// Refuses a task that does not exist, or is another project's.
    pub fn dependency(&self, project: ProjectId, id: TaskId) -> Result<TaskId, Refusal> {
        if self.find_task(id)?.project != project {
            return Err(Refusal::invalid(message!("refused.other_project", id = id)));
        }
        Ok(id)
    }
}

impl Task {
    fn new(
        id: TaskId,
        project: ProjectId,
        new: NewTask,
        mut deps: Vec<TaskId>,
        now: Timestamp,
    ) -> Result<(Self, String), Message> {
        validate_body(&new.body)?;
        deps.sort();
        deps.dedup();
        let task = Self {
            id,
            project,
            kind: Kind::Change,
            title: validate_title(&new.title)?,
            complexity: new.complexity,
            priority: new.priority,
            scope: Scope::parse(&new.scope)?,
            deps,
            parent: None,
            children: Vec::new(),
            depth: 1,
            remediation: None,
            source: new.source,
            status: Status::Init,
            reason: None,
            returns_to: None,
            paused_from: None,
            release: new.release,
            stage: None,
            has_started: false,
            holds_scope: false,
            failures: 0,
            retry_at: None,
            slot: None,
            branch: None,
            head: None,
            base: None,
            landed: None,
            attempts: 0,
            spent: Usage::default(),
            created_at: now,
            updated_at: now,
            detail: Default::default(),
        };
        Ok((task, new.body))
    }
}

impl Turn<'_> {
    /// Returns the ids of the tasks that are new.
    pub fn add(&mut self, project: ProjectId, wanted: Vec<NewTask>) -> Result<Vec<TaskId>, Refusal> {
        let drafts = self.state.draft(project, wanted, self.now)?;
        Ok(drafts.into_iter().map(|(task, body)| self.insert(task, body)).collect())
    }

    /// Adds a task that undoes a landed one. It takes the same gates, reviews and approval.
    pub fn revert(&mut self, id: TaskId) -> Result<TaskId, Refusal> {
        let original = self.state.find_task(id)?;
        let Some(commit) = original.landed.clone() else {
            return Err(Refusal::conflict(match original.status {
                Status::Done if original.children.is_empty() => message!("refused.revert_by_hand", id = id),
                Status::Done => {
                    message!("refused.revert_parent", id = id, children = Argument::list(&original.children))
                }
                status => message!("refused.not_landed", id = id, status = status),
            }));
        };
        let kind = Kind::Revert { original: id, commit: commit.clone() };
        let undoes_it = |task: &&Task| {
            task.status != Status::Cancelled
                && matches!(&task.kind, Kind::Revert { commit: other, .. } if *other == commit)
        };
        if let Some(earlier) = self.state.tasks.iter().find(undoes_it) {
            return Err(Refusal::conflict(message!(
                "refused.already_reverted",
                id = id,
                revert = earlier.id
            )));
        }
        let body =
            format!("Undo merge commit {commit}, which landed task {id}. Keep every later change working.");
        let new = NewTask { body, ..NewTask::titled(derived_title("Revert", &original.title)) };
        let revert = self.add_derived(id, kind, new)?;
        self.task_mut(revert).detail.inherited_gates = vec![Gate::Size, Gate::Secrets];
        Ok(revert)
    }

    /// Adds a task that exists because of another, and may start at once.
    pub(crate) fn add_derived(
        &mut self,
        origin: TaskId,
        kind: Kind,
        new: NewTask,
    ) -> Result<TaskId, Refusal> {
        let new = NewTask { release: Release::Started, ..new };
        let (id, project) = (self.state.next_task_id(), self.task(origin).project);
        let (task, body) = Task::new(id, project, new, Vec::new(), self.now).map_err(Refusal::invalid)?;
        Ok(self.insert(Task { kind, ..task }, body))
    }

    pub(crate) fn insert(&mut self, task: Task, body: String) -> TaskId {
        let (id, title) = (task.id, task.title.clone());
        self.state.tasks.push(task);
        self.changes.tasks.insert(id);
        self.changes.bodies.push((id, body));
        self.emit_for(id, What::TaskAdded { title });
        self.skip_planning_if_easy(id);
        id
    }

    pub(crate) fn skip_planning_if_easy(&mut self, id: TaskId) {
        let task = self.task(id);
        if task.status == Status::Init
            && !task.kind.is_consultation()
            && (task.complexity == Some(Complexity::Easy) || task.kind != Kind::Change)
        {
            self.transition(id, Status::Ready, None);
        }
    }
}

/// A title about another task, short enough to be valid whatever that one's length.
pub(crate) fn derived_title(verb: &str, title: &str) -> String {
    format!("{verb} \"{}\"", title.chars().take(200).collect::<String>())
}
