//! Running `setup`, a check or `verify`.

use maestro_agents::Ending;
use maestro_git::Position;
use maestro_rules::{Argument, CommandOrder, FailureKind, Gate, GateResult, Outcome, message};
use maestro_sandbox::Denial;
use maestro_worker::{Job, JobResult, Report, Work};

use super::Doing;
use super::job::Place;
use crate::{Error, Result};

impl Doing<'_> {
    pub(super) fn command(&self, order: &CommandOrder) -> Result<Outcome> {
        let Some(report) = self.see_through(|| self.describe_command(order))? else {
            return Ok(Outcome::Checked(GateResult::of(order.gate.clone(), Vec::new())));
        };
        let moved = self.moved_refs()?;
        if !moved.is_empty() {
            self.tell(message!("daemon.gate_moved_refs", gate = &order.gate, refs = Argument::list(moved)));
        }
        let outcome = self.judge(order, report);
        let passed = matches!(&outcome, Outcome::Checked(result) if !result.is_red());
        let slot = self.slot(order.slot)?;
        if order.gate == Gate::Setup {
            slot.finish_setup(Some(self.setup_stamp(order)?).filter(|_| passed).as_deref())?;
        }
        let is_last = match outcome {
            Outcome::Checked(_) if passed => order.last_if_green,
            Outcome::Checked(_) => order.last_if_red,
            _ => true,
        };
        // What a command writes must not pass for the author's work, nor change what the next command tests.
        match self.effect.task {
            // Before the author's run, the worktree may hold edits that an earlier run left.
            Some(_) if order.gate == Gate::Setup && !self.task()?.detail.answered => {}
            Some(_) if is_last => drop(slot.tidy()?),
            None if is_last => {}
            _ => drop(slot.restore()?),
        }
        Ok(outcome)
    }

    fn describe_command(&self, order: &CommandOrder) -> Result<Option<Job>> {
        if let Some(commit) = &order.checkout {
            self.acquire(order.slot, Position::Scratch(commit))?;
        }
        if order.gate == Gate::Setup {
            let slot = self.slot(order.slot)?;
            if slot.stamp()? == Some(self.setup_stamp(order)?) {
                return Ok(None);
            }
            slot.begin_setup()?;
        }
        let place = Place { worktree: self.worktree(order.slot), writes: true, agent: None };
        let variables = [("MAESTRO_GATE".to_owned(), order.gate.to_string())].into();
        self.job(place, variables, self.settings.gate_timeout.0, Work::Command(order.command.clone()))
            .map(Some)
    }

    /// Changes when the command or a lock file does.
    fn setup_stamp(&self, order: &CommandOrder) -> Result<String> {
        let commit = match &order.checkout {
            Some(commit) => Some(commit.clone()),
            None => self.task()?.head,
        };
        let commit = commit.ok_or_else(|| Error::failed(message!("daemon.bug")))?;
        Ok(format!("{:?} {:?}", order.command, self.repository()?.lock_files(&commit)?))
    }

    fn judge(&self, order: &CommandOrder, report: Report) -> Outcome {
        let (ending, output) = match report.result {
            JobResult::Command { ending, tail } => (ending, tail),
            JobResult::Failed(failure) if failure.kind() == FailureKind::CannotStart => {
                return Outcome::Failed(failure.message());
            }
            JobResult::Failed(failure) if failure.kind() == FailureKind::WorkerLost => {
                self.tell(message!("daemon.gate_again", gate = &order.gate, cause = failure.message()));
                return Outcome::Interrupted;
            }
            _ => return Outcome::Interrupted,
        };
        let problem = match ending {
            Ending::Exited(0) => None,
            Ending::Stopped | Ending::AfterAnswer => return Outcome::Interrupted,
            // A command that met a full disk says nothing about the code.
            _ if self.require_room().is_err() => return Outcome::Interrupted,
            Ending::Exited(code) => Some(message!("command.exited", code = code)),
            Ending::Signalled(signal) => Some(message!("command.signalled", signal = signal)),
            Ending::TimedOut => Some(message!("command.timed_out", limit = self.settings.gate_timeout)),
        };
        let denials = report.denials.iter().map(Denial::message).filter(|_| problem.is_some());
        let problems: Vec<_> = problem.clone().into_iter().chain(denials).collect();
        Outcome::Checked(GateResult {
            output: if problems.is_empty() { String::new() } else { output },
            log: Some(self.effect.id),
            duration_ms: report.duration.as_millis() as u64,
            ..GateResult::of(order.gate.clone(), problems)
        })
    }
}
