//! Why a task is not moving, and whether anything can move without a person.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::schedule::Obstacle;
use crate::{Argument, Hold, Message, Status, Survey, Task, TaskId, message};

#[derive(Clone, Debug, PartialEq)]
pub struct Waiting {
    /// The reason. Its hint says what would move the task.
    pub message: Message,
    pub until: Until,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Until {
    Person,
    /// It goes on by itself.
    Time,
    Tasks(Vec<TaskId>),
}

/// Of two, the greater is the outlook for both together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outlook {
    /// All are done or cancelled.
    Finished,
    /// Nothing can go on without a person.
    NeedsPerson,
    Moving,
}

fn wait(message: Message, until: Until) -> Option<Waiting> {
    Some(Waiting { message, until })
}

impl<'a> Survey<'a> {
    /// `None` for a task that is finished or being worked on.
    pub fn waiting(&self, task: &'a Task) -> Option<Waiting> {
        let id = task.id;
        let reason = || task.reason.clone().unwrap_or_else(|| message!("attempt.red"));
        match task.status {
            Status::Done | Status::Cancelled => None,
            _ if task.stage.is_some() => None,
            Status::PlanReview => wait(message!("waiting.plan_approval", id = id), Until::Person),
            Status::SpecReview => wait(message!("waiting.spec_approval", id = id), Until::Person),
            Status::ExecReview => match task.reason.clone() {
                Some(caveat) => {
                    wait(message!("waiting.approval_with_caveat", id = id, caveat = caveat), Until::Person)
                }
                None => wait(message!("waiting.approval", id = id), Until::Person),
            },
            Status::NeedsAttention => wait(reason(), Until::Person),
            Status::Paused if task.detail.taken_over => {
                wait(message!("waiting.taken_over", id = id), Until::Person)
            }
            Status::Paused => wait(message!("waiting.paused", id = id), Until::Person),
            Status::Failed => {
                let time = task.retry_at.unwrap_or(self.now);
                wait(message!("waiting.backoff", id = id, time = time, cause = reason()), Until::Time)
            }
            Status::Decomposed => {
                let open = self.unfinished_among(&task.children);
                wait(message!("waiting.subtasks", ids = Argument::list(&open)), Until::Tasks(open))
            }
            Status::Landing => self.waiting_to_land(task),
            _ => self.waiting_in_line(task),
        }
    }

    fn unfinished_among(&self, ids: &[TaskId]) -> Vec<TaskId> {
        ids.iter().copied().filter(|&id| !self.state.task(id).status.is_finished()).collect()
    }

    fn waiting_in_line(&self, task: &'a Task) -> Option<Waiting> {
        let (id, settings) = (task.id, &self.project.settings);
        match self.obstacle(task) {
            Some(Obstacle::Held) => wait(message!("waiting.held", id = id), Until::Person),
            Some(Obstacle::Autonomy) => {
                wait(message!("waiting.autonomy", id = id, autonomy = settings.autonomy), Until::Person)
            }
            Some(Obstacle::Dependency(dep)) if dep.status == Status::Cancelled => {
                let kept: Vec<String> =
                    self.unfinished_among(&task.deps).iter().map(TaskId::to_string).collect();
                let flag = if kept.is_empty() {
                    "--no-after".to_owned()
                } else {
                    format!("--after {}", kept.join(","))
                };
                wait(
                    message!("waiting.cancelled_dependency", id = id, dep = dep.id, flag = flag),
                    Until::Person,
                )
            }
            Some(Obstacle::Dependency(_)) => {
                let open = self.unfinished_among(&task.deps);
                let ids = Argument::list(&open);
                let message = match open.len() {
                    1 => message!("waiting.dependencies", ids = ids),
                    _ => message!("waiting.dependencies_several", ids = ids),
                };
                wait(message, Until::Tasks(open))
            }
            Some(Obstacle::ProjectPaused) => wait(message!("waiting.project_paused"), Until::Person),
            Some(Obstacle::DailyBudget(over)) => wait(over.clone(), Until::Person),
            Some(Obstacle::AgentPaused(pause)) => {
                let is_stuck = pause.needs_person() && !self.state.is_probing(&pause.agent);
                wait(pause.message(), if is_stuck { Until::Person } else { Until::Time })
            }
            Some(Obstacle::ReviewBacklog) => {
                wait(message!("waiting.review_backlog", count = self.awaiting_approval), Until::Person)
            }
            Some(Obstacle::Scope(holder)) => {
                wait(message!("waiting.scope", holder = holder.id), Until::Tasks(vec![holder.id]))
            }
            Some(Obstacle::SameConflict(other)) => {
                wait(message!("waiting.same_conflict", other = other.id), Until::Tasks(vec![other.id]))
            }
            None if self.has_room() => wait(message!("waiting.worktree"), Until::Time),
            None => wait(message!("waiting.place", concurrency = settings.concurrency), Until::Time),
        }
    }

    fn waiting_to_land(&self, task: &Task) -> Option<Waiting> {
        if let Some(remediation) = task.remediation {
            return wait(
                message!("waiting.remediation", remediation = remediation),
                Until::Tasks(vec![remediation]),
            );
        }
        if self.project.paused && !self.state.is_building_or_swapping(self.project.id) {
            return wait(message!("waiting.project_paused"), Until::Person);
        }
        let queue = &self.project.queue;
        let Some(hold) = &queue.entries.iter().find(|entry| entry.task == task.id)?.hold else {
            return wait(self.project.losing_race()?, Until::Time);
        };
        // Whatever else is under way may be the very change that turns the target green.
        let others =
            self.state.unfinished(self.project.id).filter(|_| matches!(hold, Hold::TargetRed { .. }));
        let until = match others.map(|other| other.id).filter(|&other| other != task.id).collect::<Vec<_>>() {
            _ if !self.state.is_queue_at_rest(self.project.id) => Until::Time,
            others if others.is_empty() => Until::Person,
            others => Until::Tasks(others),
        };
        wait(hold.message().clone(), until)
    }

    /// The outlook for these tasks, or for all of the project's if none is named. `is_stalled` tells of work that
    /// is under way but gets nowhere.
    pub fn outlook(&self, ids: &[TaskId], is_stalled: impl Fn(&Task) -> bool) -> Outlook {
        // A cancelled task's run takes a moment to end, and its edits to be saved.
        let mut busy =
            self.busy.iter().filter(|id| ids.is_empty() || ids.contains(id)).map(|&id| self.state.task(id));
        if busy.any(|task| task.status.is_finished() && !is_stalled(task)) {
            return Outlook::Moving;
        }
        let named = ids.iter().map(|&id| self.state.task(id));
        let all = self.state.unfinished(self.project.id).filter(|_| ids.is_empty());
        let (mut outlook, mut seen) = (Outlook::Finished, BTreeSet::new());
        for root in named.chain(all) {
            let mut next = vec![root];
            while let Some(task) = next.pop() {
                if task.status.is_finished() || !seen.insert(task.id) {
                    continue;
                }
                outlook = Outlook::NeedsPerson;
                match self.waiting(task).map_or(Until::Time, |waiting| waiting.until) {
                    Until::Time if !is_stalled(task) => return Outlook::Moving,
                    Until::Tasks(others) => next.extend(others.into_iter().map(|id| self.state.task(id))),
                    _ => {}
                }
            }
        }
        outlook
    }
}
