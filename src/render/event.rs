//! One event, as a line with any detail below it.

use maestro_rules::{Approval, Approver, Argument, Decision, Role, Run, RunStatus, TaskId, What};
use maestro_text::inert_line;

use super::attempt;
use super::style::{Mark, bold, dim, hang, lines, status, with_hint};
use super::units::{cost, diff_stat, duration, listed};
use crate::words::words;

/// The task's number in a margin, which is blank for the project's own events.
pub fn margin(task: Option<TaskId>) -> String {
    format!("{:4}", task.map_or(String::new(), |id| format!("#{id} ")))
}

pub fn of_task(task: Option<TaskId>, text: &str) -> String {
    let margin = margin(task);
    format!("{}{}", dim(&margin), hang(text, margin.len()))
}

pub fn describe(what: &What) -> String {
    match what {
        What::ProjectChanged { paused: true } => Mark::Caution.before(say!("event_line.project_paused")),
        What::ProjectChanged { paused: false } => Mark::Plain.before(say!("event_line.project_changed")),
        What::TaskAdded { title } => Mark::Plain.before(bold(inert_line(title))),
        What::TaskEdited => Mark::Plain.before(say!("event_line.edited")),
        What::StatusChanged { from, to, reason } => {
            let reason = reason.as_ref().map_or(String::new(), |reason| format!(": {}", words(reason)));
            Mark::Plain.before(format_args!("{from} → {}{reason}", status(*to)))
        }
        What::RunStarted { run } => Mark::Started.before(format_args!("{}  {}", run.step, dim(agent(run)))),
        What::RunEnded { run } => run_ended(run),
        What::Committed { commit, stat } => Mark::Plain.before(format_args!(
            "{}  {}",
            say!("event_line.committed", commit = commit.short()),
            diff_stat(*stat)
        )),
        What::GateStarted { gate, .. } => Mark::Started.before(inert_line(&gate.to_string())),
        What::GateEnded { result } => attempt::gate(result),
        What::ReviewEnded { result } => attempt::review(result),
        What::Decided { approval } => decision(approval),
        What::Landed { commit, target } => {
            Mark::Passed.before(bold(say!("event_line.landed", target = target, commit = commit.short())))
        }
        What::AgentPaused { reason, .. } => Mark::Caution.before(with_hint(reason)),
        What::AgentResumed { agent } => Mark::Plain.before(say!("event_line.agent_resumed", agent = agent)),
        What::ForgeChanged { phase, module, pause } => {
            super::forge::change(*phase, module.as_deref(), pause.as_ref())
        }
        What::Notice { message } => Mark::Caution.before(with_hint(message)),
    }
}

pub fn agent(run: &Run) -> String {
    listed([&run.agent].into_iter().chain(&run.model))
}

pub fn run_time(run: &Run) -> String {
    run.ended_at.map_or(String::new(), |end| duration(end.since(run.started_at)))
}

fn run_ended(run: &Run) -> String {
    let step = run.step;
    let (mark, heading) = match run.status {
        RunStatus::Running | RunStatus::Succeeded => {
            (Mark::Passed, say!("event_line.run_finished", step = step))
        }
        RunStatus::Cancelled => (Mark::Plain, say!("event_line.run_stopped", step = step)),
        RunStatus::Failed if run.kind == Role::Reviewer => {
            (Mark::Caution, say!("review_line.no_verdict", step = step))
        }
        RunStatus::Failed => (Mark::Failed, say!("event_line.run_failed", step = step)),
    };
    let spent = listed([run_time(run)].into_iter().chain(run.usage.cost_usd.map(|usd| cost(Some(usd)))));
    let failure = run.failure.iter().filter(|_| run.status == RunStatus::Failed);
    let failure = failure.map(|failure| words(&failure.message(&run.agent)));
    mark.before(lines([format!("{heading}  {}", dim(spent))].into_iter().chain(failure).chain(denials(run))))
}

pub fn denials(run: &Run) -> Option<String> {
    (!run.denials.is_empty()).then(|| say!("event_line.denied", denials = Argument::list(&run.denials)))
}

pub fn decision(approval: &Approval) -> String {
    let reason = approval.reason.as_deref().unwrap_or_default();
    match (approval.decision, approval.by) {
        (Decision::Approve, Approver::Person) => Mark::Passed.before(say!("event_line.approved")),
        (Decision::Approve, Approver::Settings) => Mark::Passed.before(say!("event_line.auto_approved")),
        (Decision::Approve, Approver::Forge) => Mark::Passed.before(say!("forge_line.approved")),
        (Decision::Reject, _) => Mark::Failed.before(say!("event_line.rejected", reason = reason)),
        (Decision::Waive, _) => Mark::Caution.before(say!("gate_line.waived", gate = reason)),
    }
}
