//! Requests that change tasks. Each is one call of the rules.

use maestro_api::{
    AddParams, ApproveParams, ImportParams, ImportResponse, TakeoverResponse, TaskSummary, TaskView,
    WaiveParams,
};
use maestro_rules::{Gate, ProjectId, Refusal, Status, Task, TaskId, Turn, message, unattended};

use crate::daemon::now;
use crate::{Daemon, Error, Result};

impl Daemon {
    pub fn add(&self, params: AddParams) -> Result<TaskView> {
        let source = params.task.source.clone();
        let added = self.ask(move |turn| turn.add(params.project, vec![params.task]))?;
        let known =
            || self.state().tasks_of(params.project).find(|task| task.source == source).map(|task| task.id);
        self.task_view(
            added.first().copied().or_else(known).ok_or_else(|| Error::failed(message!("daemon.bug")))?,
        )
    }

    pub fn import(&self, project: ProjectId, params: ImportParams) -> Result<ImportResponse> {
        let offered = params.tasks.len();
        let respond = move |state: &maestro_rules::State, tasks: Vec<&Task>, added: Vec<TaskSummary>| {
            let (unattended, advice) = unattended(&state.project(project).settings, &tasks);
            ImportResponse { added, known: (offered - tasks.len()) as u32, unattended, advice }
        };
        if params.dry_run {
            let state = self.state();
            let drafts = state.draft(project, params.tasks, now())?;
            let added = drafts.iter().map(|(task, _)| self.bare_summary(task)).collect();
            return Ok(respond(&state, drafts.iter().map(|(task, _)| task).collect(), added));
        }
        let ids = self.ask(move |turn| turn.add(project, params.tasks))?;
        let state = self.state();
        let tasks: Vec<&Task> = ids.iter().map(|&id| state.task(id)).collect();
        let added = self.summaries(&state, tasks.iter().copied());
        Ok(respond(&state, tasks, added))
    }

    /// Does something to a task, and shows it as it then is.
    pub fn steer(
        &self,
        id: TaskId,
        decide: impl FnOnce(&mut Turn<'_>, TaskId) -> std::result::Result<(), Refusal> + Send + 'static,
    ) -> Result<TaskView> {
        self.ask(move |turn| decide(turn, id))?;
        self.task_view(id)
    }

    pub fn retry(&self, id: TaskId, note: Option<String>) -> Result<TaskView> {
        let project = self.state().find_task(id)?.project;
        self.reopen_repository(project);
        self.steer(id, move |turn, id| turn.retry(id, note.as_deref()))
    }

    pub fn revert(&self, id: TaskId) -> Result<TaskView> {
        self.task_view(self.ask(move |turn| turn.revert(id))?)
    }

    pub fn waive(&self, id: TaskId, params: WaiveParams) -> Result<TaskView> {
        let unknown = |name: &String| Error::invalid(message!("daemon.unknown_gate", name = name, id = id));
        let parse = |name: &String| Gate::try_from(name.clone()).map_err(|_| unknown(name));
        let gates: Vec<Gate> = params.gates.iter().map(parse).collect::<Result<_>>()?;
        self.steer(id, move |turn, id| turn.waive(id, &gates, params.commit.as_deref()))
    }

    pub fn approve(&self, params: ApproveParams) -> Result<Vec<TaskSummary>> {
        let mut tips = Vec::new();
        for &id in &params.ids {
            let task = self
                .state()
                .find_task(id)
                .map(|task| (task.project, task.branch.clone(), task.head.clone()))?;
            if let (project, Some(branch), seen) = task {
                tips.extend(self.repository(project)?.tip(&branch)?.map(|tip| (id, seen, tip)));
            }
        }
        let ids = params.ids.clone();
        self.ask(move |turn| {
            for (id, seen, tip) in tips {
                // If the task has moved on since the tip was read, the tip says nothing.
                if turn.state().task(id).head == seen {
                    turn.see_branch(id, tip)?;
                }
            }
            turn.approve(&params.ids, params.commit.as_deref())
        })?;
        let state = self.state();
        Ok(self.summaries(&state, ids.iter().map(|&id| state.task(id))))
    }

    /// `None` while the worktree is not yet the person's.
    pub fn taken_over(&self, id: TaskId) -> Result<Option<TakeoverResponse>> {
        let state = self.state();
        let task = state.find_task(id)?;
        if task.status != Status::Paused || !task.detail.taken_over {
            return Err(
                Refusal::conflict(message!("refused.not_paused", id = id, status = task.status)).into()
            );
        }
        let Some(slot) = task.slot.filter(|_| !state.is_busy(id)) else { return Ok(None) };
        if let Some(fault) = &task.detail.halt {
            return Err(Error::failed(fault.clone()));
        }
        let config = self.config()?;
        let author =
            task.detail.conversation.as_ref().and_then(|(name, it)| Some((config.agent(name).ok()?, &it.id)));
        Ok(Some(TakeoverResponse {
            worktree: crate::effects::text(&self.home.worktree(task.project, slot)),
            conversation: author.as_ref().and_then(|(agent, conversation)| agent.interactive(conversation)),
            env: author.map(|(agent, _)| agent.env).unwrap_or_default(),
        }))
    }

    /// Ends every job. Follow it with [`Self::has_jobs`].
    pub fn stop_jobs(&self) -> Result<()> {
        self.live.close();
        self.tell(|turn| turn.stop_everything())
    }

    pub fn has_jobs(&self) -> bool {
        self.live.all().iter().any(|running| running.effect.work.is_job())
    }
}
