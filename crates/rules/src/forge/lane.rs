//! Follows the engine's tasks, and logs each one's start, failures and end.

use serde::{Deserialize, Serialize};

use super::{ActionEvent, Forge, Mark, Phase};
use crate::{Argument, FailureKind, Kind, Message, Status, Step, Task, TaskId, Timestamp, Turn, message};

/// A line of work with at most one task at a time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    pub task: Option<TaskId>,
    /// When the action under way started, and in which phase.
    pub action: Option<(Timestamp, Phase)>,
    pub retries: u32,
    pub error: Option<Message>,
}

/// A module's position, or `None` for the main line.
pub(super) type LaneId = Option<usize>;

impl Forge {
    fn lane_of(&self, task: TaskId) -> Option<LaneId> {
        self.lanes().find(|(_, lane)| lane.task == Some(task)).map(|(at, _)| at)
    }

    pub(super) fn lanes(&self) -> impl Iterator<Item = (LaneId, &Lane)> {
        let modules = self.modules.iter().enumerate().map(|(at, module)| (Some(at), &module.lane));
        [(None, &self.lane)].into_iter().chain(modules)
    }

    /// The tasks that it is waiting for.
    pub fn live_tasks(&self) -> Vec<TaskId> {
        self.lanes().filter_map(|(_, lane)| lane.task).collect()
    }

    pub(super) fn lane_mut(&mut self, lane: LaneId) -> &mut Lane {
        lane.map_or(&mut self.lane, |at| &mut self.modules[at].lane)
    }

    fn event(&self, lane: LaneId, at: Timestamp, event: Mark, summary: Message) -> ActionEvent {
        let module = lane.map(|at| self.modules[at].name.clone());
        let fields = self.snapshot_of(module.as_deref()).fields;
        let (phase, must_fix_count, retry_count) = (fields.phase, fields.must_fix_count, fields.retry_count);
        ActionEvent {
            at,
            phase,
            event,
            duration_ms: 0,
            summary,
            module,
            must_fix_count,
            retry_count,
            timed_out: false,
        }
    }

    /// For something that is no lane's action.
    pub(super) fn log_now(&mut self, now: Timestamp, mark: Mark, summary: Message) {
        self.events.push(self.event(None, now, mark, summary));
    }

    pub(super) fn open_action(&mut self, lane: LaneId, now: Timestamp, summary: Message) {
        let event = self.event(lane, now, Mark::Start, summary);
        if self.lane_mut(lane).action.is_none() {
            self.lane_mut(lane).action = Some((now, event.phase));
            self.events.push(event);
        }
    }

    pub(super) fn close_action(
        &mut self,
        lane: LaneId,
        now: Timestamp,
        mark: Mark,
        summary: Message,
    ) -> Option<&mut ActionEvent> {
        let (since, phase) = self.lane_mut(lane).action.take()?;
        let duration_ms = now.since(since).as_millis() as u64;
        self.events.push(ActionEvent { phase, duration_ms, ..self.event(lane, now, mark, summary) });
        self.events.last_mut()
    }

    /// What the lane is doing, with its module and items.
    pub(super) fn action(&self, lane: LaneId, step: Step) -> Message {
        match lane.map(|at| &self.modules[at]) {
            Some(module) if step == Step::Implement => {
                message!(
                    "forge_event.implement",
                    module = &module.name,
                    ids = Argument::list(&module.assigned)
                )
            }
            Some(module) => message!("forge_event.module_review", module = &module.name),
            None => message!("forge_event.step", step = step),
        }
    }
}

impl Task {
    /// The step that forge made the task for.
    pub fn forge_step(&self) -> Option<Step> {
        match self.kind {
            Kind::Consultation { step, .. } => Some(step),
            Kind::Module { .. } => Some(Step::Implement),
            _ => None,
        }
    }

    pub fn forge_module(&self) -> Option<&str> {
        match &self.kind {
            Kind::Consultation { module, .. } => module.as_deref(),
            Kind::Module { name } => Some(name),
            _ => None,
        }
    }
}

impl Turn<'_> {
    pub(super) fn forge_lane(&self, id: TaskId) -> Option<LaneId> {
        self.state.forge(self.task(id).project)?.lane_of(id)
    }

    /// Sees every status change. It records facts, and leaves starting tasks to the end of the turn.
    pub(crate) fn forge_sees(&mut self, id: TaskId, from: Status, to: Status) {
        if let Some(original) = self.task(id).remediates().filter(|_| from == Status::Init) {
            return self.forge_sees_conflict(original);
        }
        let Some((step, lane)) = self.task(id).forge_step().zip(self.forge_lane(id)) else { return };
        let (task, now) = (self.task(id).clone(), self.now);
        let forge = self.forge_mut(task.project);
        forge.lane_mut(lane).retries = task.failures;
        let built = lane.filter(|_| step == Step::Implement);
        match (from, to) {
            (_, Status::Executing | Status::Analyzing | Status::Speccing) => {
                built.into_iter().for_each(|at| forge.dispatch(at, &task));
                forge.open_action(lane, now, forge.action(lane, step));
            }
            (_, Status::Failed | Status::NeedsAttention | Status::Cancelled)
            | (Status::Landing | Status::ExecReview, Status::Ready) => {
                let cause = task.reason.clone().unwrap_or_else(|| message!("forge.task_cancelled", id = id));
                forge.lane_mut(lane).error = Some(cause.clone());
                let summary =
                    message!("forge_event.failed", action = forge.action(lane, step), cause = cause);
                if let Some(event) = forge.close_action(lane, now, Mark::Fail, summary) {
                    event.timed_out =
                        task.detail.error.as_ref().is_some_and(|e| e.kind == FailureKind::TimedOut);
                    built.into_iter().for_each(|at| forge.assign_faults(at, &task));
                }
            }
            (_, Status::Done) => built.into_iter().for_each(|at| forge.landed(at, &task, now)),
            _ => {}
        }
    }

    fn forge_sees_conflict(&mut self, id: TaskId) {
        let Some(lane) = self.forge_lane(id) else { return };
        let now = self.now;
        let forge = self.forge_mut(self.task(id).project);
        let (action, cause) = (forge.action(lane, Step::Implement), message!("forge_event.conflict"));
        forge.close_action(
            lane,
            now,
            Mark::Fail,
            message!("forge_event.failed", action = action.clone(), cause = cause),
        );
        forge.open_action(lane, now, action);
    }
}
