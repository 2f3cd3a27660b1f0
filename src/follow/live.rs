//! Progress on stderr: a line that stays for each thing that ends and, on a terminal, a live one for each under way.

use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

use maestro_api::{ActivityNotification, TaskView};
use maestro_rules::{
    EffectId, Event, GateResult, Message, Role, Run, RunStatus, Status, TaskId, Timestamp, What,
};
use maestro_text::inert_line;

use super::screen::{Line, Screen};
use crate::output;
use crate::render::style::{Mark, bold, dim, notable, wrapped};
use crate::render::{attempt, event};
use crate::words::words;

pub struct Live {
    pub screen: Screen,
    steps: BTreeMap<EffectId, Underway>,
    /// Passed gates of one task, held back to share a line.
    routine: Option<(Option<TaskId>, Vec<GateResult>)>,
    /// The tasks that wait for commands which belong to no task.
    trials: BTreeMap<TaskId, Trial>,
}

struct Underway {
    task: Option<TaskId>,
    is_gate: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trial {
    OfMergedTree,
    /// To learn whether a red command is red there too.
    OfTarget,
}

impl Live {
    pub fn new() -> Self {
        Self { screen: Screen::new(), steps: BTreeMap::new(), routine: None, trials: BTreeMap::new() }
    }

    /// Adds a line above the others, which ends with the time since `start`.
    pub fn add_headline(&self, start: Timestamp) {
        self.screen.add(Line::Headline, "{msg} · {time}", "", age(start));
    }

    pub fn set_headline(&self, text: &str) {
        self.screen.set_text(Line::Headline, text);
    }

    /// Gives a live line to each of the task's runs that began before anyone watched.
    pub fn join(&mut self, task: &TaskView) {
        for run in task.runs.iter().filter(|run| run.status == RunStatus::Running) {
            let detail = task.summary.activity.as_deref().map_or_else(|| event::agent(run), inert_line);
            self.begin_run(run, &detail);
        }
    }

    pub fn show_activity(&self, activity: &ActivityNotification) {
        let Some(step) = self.steps.get(&activity.run) else { return };
        // That is an answer, which is shown once it has been read.
        if activity.text.starts_with("```") || activity.text.starts_with('{') {
            return;
        }
        let text = dim(inert_line(&activity.text));
        if self.screen.is_live() {
            self.screen.set_text(Line::Step(activity.run), &text);
        } else if !step.is_gate {
            self.print(step.task, &format!("  {text}"));
        }
    }

    pub fn show(&mut self, event: &Event) {
        let (task, what) = (event.task, &event.what);
        if let What::GateEnded { result } = what
            && attempt::is_routine(result)
        {
            return self.routine.get_or_insert((task, Vec::new())).1.push(result.clone());
        }
        if let Some((task, results)) = self.routine.take() {
            self.print(
                task,
                &attempt::routine_gates(&results.iter().collect::<Vec<_>>()).unwrap_or_default(),
            );
        }
        for (id, _) in self.steps.extract_if(.., |id, step| step.is_ended_by(*id, event)) {
            self.screen.remove(Line::Step(id));
        }
        self.note_trials(event);
        let trial = self.trials.values().min().copied();
        match what {
            What::RunStarted { run } => self.begin_run(run, &event::agent(run)),
            What::GateStarted { gate, log } => {
                let detail = match (task, trial) {
                    (Some(_), _) => String::new(),
                    (None, Some(Trial::OfMergedTree)) => say!("follow.merged_tree"),
                    (None, Some(Trial::OfTarget)) => say!("follow.on_target"),
                    (None, None) => return,
                };
                self.begin(*log, Underway { task, is_gate: true }, event.at, &gate.to_string(), &detail);
            }
            What::GateEnded { .. } if task.is_none() && trial == Some(Trial::OfMergedTree) => {
                let text = event::describe(what);
                let (first, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
                self.print(task, &format!("{first}  {}{rest}", dim(say!("follow.merged_tree"))));
            }
            // If the target is red too, the task's own failure says so.
            What::GateEnded { .. } if task.is_none() => {}
            // Its verdict follows.
            What::RunEnded { run } if run.kind == Role::Reviewer && run.status == RunStatus::Succeeded => {}
            What::StatusChanged { from: Status::Landing, to: Status::Ready, reason: Some(reason) } => {
                self.print(task, &Mark::Failed.before(wrapped(&words(reason))));
            }
            What::StatusChanged { to: Status::Failed, reason: Some(reason), .. } if !is_on_screen(reason) => {
                self.print(
                    task,
                    &Mark::Caution.before(wrapped(&say!("follow.attempt_failed", cause = reason.clone()))),
                );
            }
            What::StatusChanged { to: Status::NeedsAttention, reason: Some(reason), .. } => {
                self.print(
                    task,
                    &Mark::Caution.before(wrapped(&say!("follow.parked", cause = reason.clone()))),
                );
            }
            What::StatusChanged { to: Status::Paused | Status::Cancelled, .. } => {
                self.print(task, &event::describe(what));
            }
            What::StatusChanged { .. } | What::TaskEdited | What::ProjectChanged { paused: false } => {}
            _ => self.print(task, &event::describe(what)),
        }
    }

    fn note_trials(&mut self, event: &Event) {
        let Some(task) = event.task else { return };
        match &event.what {
            What::StatusChanged { to: Status::Landing, .. } => self.trials.insert(task, Trial::OfMergedTree),
            What::GateEnded { result } if result.is_red() => self.trials.insert(task, Trial::OfTarget),
            What::StatusChanged { .. } | What::GateStarted { .. } | What::RunStarted { .. } => {
                self.trials.remove(&task)
            }
            _ => None,
        };
    }

    fn begin_run(&mut self, run: &Run, detail: &str) {
        let step = Underway { task: Some(run.task), is_gate: false };
        self.begin(run.id, step, run.started_at, &run.step.to_string(), detail);
    }

    fn begin(&mut self, id: EffectId, step: Underway, start: Timestamp, name: &str, detail: &str) {
        let (task, name) = (step.task, inert_line(name));
        self.steps.insert(id, step);
        if !self.screen.is_live() {
            return self.print(task, Mark::Started.before(format_args!("{name}  {detail}")).trim_end());
        }
        let template = format!(
            "{}{} {{prefix}} {{time:>4}}  {{wide_msg}}",
            dim(event::margin(task)),
            notable("{spinner}")
        );
        // Events queue up while a person is being asked.
        self.screen.add(Line::Step(id), &template, &bold(format_args!("{name:15}")), age(start));
        self.screen.set_text(Line::Step(id), &dim(detail));
    }

    fn print(&self, task: Option<TaskId>, text: &str) {
        output::note(&event::of_task(task, text));
    }
}

impl Underway {
    /// A command that is stopped, or is only tried on the target, has no event of its own for its end.
    fn is_ended_by(&self, id: EffectId, event: &Event) -> bool {
        match &event.what {
            What::RunEnded { run } => run.id == id,
            What::GateStarted { .. } | What::GateEnded { .. } | What::RunStarted { .. } => {
                self.is_gate && self.task == event.task
            }
            What::StatusChanged { from, .. } => {
                self.is_gate && (self.task == event.task || self.task.is_none() && *from == Status::Landing)
            }
            _ => false,
        }
    }
}

/// Whether the line of a gate, review or run has given this reason already.
fn is_on_screen(reason: &Message) -> bool {
    matches!(&*reason.key, "attempt.gate_red" | "attempt.rejected_by_review")
        || reason.key.starts_with("failure.")
}

fn age(moment: Timestamp) -> Duration {
    (UNIX_EPOCH + moment.since(Timestamp(0))).elapsed().unwrap_or_default()
}
