//! Tasks as the API shows them.

use std::collections::HashMap;

use maestro_api::{LogEntry, TaskSummary, TaskView, TasksQuery, WaitParams, WaitResponse};
use maestro_rules::{Outlook, ProjectId, State, Survey, Task, TaskId, Until};
use maestro_text::Language;

use crate::daemon::now;
use crate::effects::text;
use crate::{Daemon, Result};

impl Daemon {
    /// Without why it waits or what it is doing.
    pub(crate) fn bare_summary(&self, task: &Task) -> TaskSummary {
        TaskSummary {
            id: task.id,
            project: task.project,
            title: task.title.clone(),
            status: task.status,
            complexity: task.complexity,
            priority: task.priority,
            parent: task.parent,
            deps: task.deps.clone(),
            branch: task.branch.clone(),
            worktree: task.slot.map(|slot| text(&self.home.worktree(task.project, slot))),
            head: task.head.clone(),
            waiting: None,
            waiting_message: None,
            needs_person: false,
            stage: task.stage,
            activity: None,
            cost_usd: task.spent.cost_usd,
            created_at: task.created_at,
            updated_at: task.updated_at,
        }
    }

    pub(crate) fn summaries<'a>(
        &self,
        state: &'a State,
        tasks: impl Iterator<Item = &'a Task>,
    ) -> Vec<TaskSummary> {
        self.each_summary(state, tasks).collect()
    }

    fn each_summary<'a>(
        &self,
        state: &'a State,
        tasks: impl Iterator<Item = &'a Task>,
    ) -> impl Iterator<Item = TaskSummary> {
        let (glance, now, mut surveys) = (self.live.glance(), now(), HashMap::new());
        let summary = move |task: &'a Task| {
            let survey = surveys.entry(task.project).or_insert_with(|| Survey::new(state, task.project, now));
            let waiting = match glance.stall(task) {
                Some(stall) => Some((stall.cause.clone(), stall.needs_person)),
                None => survey.waiting(task).map(|waiting| (waiting.message, waiting.until == Until::Person)),
            };
            TaskSummary {
                waiting: waiting.as_ref().map(|(message, _)| Language::English.say_with_hint(message)),
                needs_person: waiting.as_ref().is_some_and(|(_, needs_person)| *needs_person),
                waiting_message: waiting.map(|(message, _)| message),
                activity: glance.activity(task.id).cloned(),
                ..self.bare_summary(task)
            }
        };
        tasks.map(summary)
    }

    /// Hands over the summaries one by one, so that a long list need never be in memory as a whole.
    pub fn tasks<T>(
        &self,
        query: &TasksQuery,
        take: impl FnOnce(&mut dyn Iterator<Item = TaskSummary>) -> T,
    ) -> Result<T> {
        let state = self.state();
        query.project.map(|project| state.find_project(project)).transpose()?;
        let is_wanted = |task: &&Task| {
            query.project.is_none_or(|project| task.project == project)
                && !(query.unfinished == Some(true) && task.status.is_finished())
        };
        Ok(take(&mut self.each_summary(&state, state.tasks().iter().filter(is_wanted))))
    }

    pub fn task_view(&self, id: TaskId) -> Result<TaskView> {
        // The state stays locked, so that what is read from the database is of the same moment.
        let reader = self.reader();
        let state = self.state();
        let task = state.find_task(id)?;
        let detail = reader.detail(id)?;
        let mut runs = reader.runs(id)?;
        for run in runs.iter_mut().filter(|run| run.model.is_none()) {
            run.model = self.live.get(run.id).and_then(|running| running.progress().model.clone());
        }
        let logs =
            reader.logs(id)?.into_iter().map(|(id, name, started_at)| LogEntry { id, name, started_at });
        Ok(TaskView {
            summary: self.summaries(&state, [task].into_iter()).remove(0),
            body: reader.body(id)?,
            kind: task.kind.clone(),
            target: state.project(task.project).settings.target.clone(),
            scope: task.scope.clone(),
            depth: task.depth,
            children: task.children.clone(),
            remediation: task.remediation,
            spec: detail.spec,
            plan: detail.plan,
            base: task.base.clone(),
            landed: task.landed.clone(),
            failures: task.failures,
            attempts: reader.attempts(id)?,
            runs,
            approvals: reader.approvals(id)?,
            logs: logs.collect(),
        })
    }

    /// Has the rules look again at all that a person may have put right, so that no wait ends on old news.
    pub fn begin_wait(&self, project: ProjectId, params: &WaitParams) -> Result<()> {
        let state = self.state();
        let has_hold = state.find_project(project)?.queue.entries.iter().any(|entry| entry.hold.is_some());
        let is_in_doubt = has_hold || state.pauses().any(|pause| pause.needs_person());
        params.ids.iter().try_for_each(|&id| state.dependency(project, id).map(drop))?;
        drop(state);
        // A mere glance would only ever see the second look that it had set off.
        if params.timeout_ms == Some(0) {
            return Ok(());
        }
        self.live.nudge();
        if is_in_doubt { self.tell(move |turn| turn.recheck(project)) } else { Ok(()) }
    }

    /// `None` while they are moving, unless `at_last`.
    pub fn outlook(&self, project: ProjectId, ids: &[TaskId], at_last: bool) -> Option<WaitResponse> {
        let (state, glance) = (self.state(), self.live.glance());
        let pool_is_stuck =
            glance.stalled_tasks(project) >= state.project(project).settings.concurrency as usize;
        let is_stalled = |task: &Task| {
            let is_in_line = task.stage.is_none() && task.status != maestro_rules::Status::Landing;
            glance.stall(task).is_some_and(|stall| stall.needs_person) || is_in_line && pool_is_stuck
        };
        let of_tasks = Survey::new(&state, project, now()).outlook(ids, is_stalled);
        // A forge has no task at its pauses, or while its documents are committed.
        let forge = state.forge(project).filter(|_| ids.is_empty());
        let of_forge = forge.map(|forge| self.forge_outlook(&state, forge, &glance).0);
        let outlook = of_forge.map_or(of_tasks, |of_forge| of_forge.max(of_tasks));
        let unfinished = state.unfinished(project).filter(|task| ids.is_empty() || ids.contains(&task.id));
        (at_last || outlook != Outlook::Moving)
            .then(|| WaitResponse { outlook, unfinished: self.summaries(&state, unfinished) })
    }
}
