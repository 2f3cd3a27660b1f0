//! Running the project's commands, for a task or for a trial.

use crate::{
    CommandOrder, Effect, Gate, GateResult, Outcome, ProjectId, Settings, SlotId, Task, TaskId, Turn, What,
    Work, message,
};

/// A command that keeps taking its worker down with it, as by using up memory, is red.
const MAX_LOST_WORKERS: u32 = 5;

impl Turn<'_> {
    pub(crate) fn command_order(&self, project: ProjectId, slot: SlotId, gate: Gate) -> CommandOrder {
        let settings = &self.project(project).settings;
        let command = settings.command(&gate).unwrap_or_default().to_owned();
        let last_if_green = settings.commands().last().is_some_and(|(last, _)| last == gate);
        CommandOrder { slot, gate, command, checkout: None, last_if_green, last_if_red: true, lost: 0 }
    }

    pub(crate) fn start_command(&mut self, project: ProjectId, task: Option<TaskId>, order: CommandOrder) {
        let gate = order.gate.clone();
        let log = self.start(project, task, Work::Command(order));
        self.emit(project, task, What::GateStarted { gate, log });
    }

    /// A task on its way to approval must pass the commands as they now are. For one past it, landing sees to that.
    pub(crate) fn forget_passes(&mut self, project: ProjectId, old: &Settings) {
        let new = self.project(project).settings.clone();
        let has_lapsed =
            |result: &GateResult| !result.is_red() && old.command(&result.gate) != new.command(&result.gate);
        let is_affected = |task: &&Task| {
            !task.has_passed_its_gates()
                && task.detail.attempt.iter().any(|attempt| attempt.gates.iter().any(has_lapsed))
        };
        let affected: Vec<TaskId> =
            self.state.unfinished(project).filter(is_affected).map(|task| task.id).collect();
        for id in affected {
            self.update_attempt(id, |attempt| attempt.gates.retain(|result| !has_lapsed(result)));
        }
    }

    pub(crate) fn command_ended(&mut self, effect: &Effect, order: &CommandOrder, outcome: Outcome) {
        let red = |problem| Some(GateResult::of(order.gate.clone(), vec![problem]));
        let is_outdated = self.project(effect.project).settings.command(&order.gate) != Some(&order.command);
        let result = match (outcome, effect.task) {
            (Outcome::Checked(_), Some(_)) if is_outdated => return,
            (Outcome::Checked(result), _) => Some(result),
            _ if effect.stopping => None,
            (Outcome::Failed(fault), Some(task)) => return self.park_soon(task, fault),
            (Outcome::Failed(fault), None) => red(fault),
            _ if order.lost >= MAX_LOST_WORKERS => {
                red(message!("attempt.workers_lost", count = order.lost + 1))
            }
            _ => {
                let again = CommandOrder { lost: order.lost + 1, ..order.clone() };
                return self.start_command(effect.project, effect.task, again);
            }
        };
        match (effect.task, result) {
            (Some(task), Some(result)) => self.task_command_ended(task, result),
            (Some(task), None) => self.leave_place(task),
            (None, result) => {
                self.trial_command_ended(effect.project, order.slot, result.filter(|_| !effect.stopping))
            }
        }
    }
}
