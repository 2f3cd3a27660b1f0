//! Progress on stderr: a line that stays for each thing that ends and, on a terminal, a live one for each under way.

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, UNIX_EPOCH};

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use maestro_api::ActivityNotification;
use maestro_rules::{EffectId, Event, GateResult, Message, Role, RunStatus, Status, TaskId, Timestamp, What};
use maestro_text::inert_line;

use crate::output;
use crate::render::style::{Mark, bold, dim, notable};
use crate::render::{attempt, event};
use crate::words::words;

const TICK: Duration = Duration::from_millis(100);

pub struct Live {
    screen: MultiProgress,
    steps: BTreeMap<EffectId, Underway>,
    /// Passed gates of one task, held back to share a line.
    routine: Option<(Option<TaskId>, Vec<GateResult>)>,
}

struct Underway {
    task: Option<TaskId>,
    is_gate: bool,
    line: ProgressBar,
}

impl Live {
    pub fn new() -> Self {
        Self { screen: MultiProgress::new(), steps: BTreeMap::new(), routine: None }
    }

    pub fn eraser(&self) -> impl Fn() + Send + use<> {
        let screen = self.screen.clone();
        move || {
            let _ = screen.clear();
            screen.set_draw_target(ProgressDrawTarget::hidden());
        }
    }

    /// Leaves the terminal to `action`. No lock is held meanwhile, so an interrupt is still handled.
    pub fn set_aside<T>(&self, action: impl FnOnce() -> T) -> T {
        self.eraser()();
        let result = action();
        self.screen.set_draw_target(ProgressDrawTarget::stderr());
        result
    }

    /// A line that stays above the others, with the time since `elapsed` ago.
    pub fn headline(&self, elapsed: Duration) -> impl Fn(&str) + use<> {
        let line = ProgressBar::no_length().with_elapsed(elapsed).with_finish(ProgressFinish::AndClear);
        let line = self.screen.insert(0, line);
        line.set_style(ProgressStyle::with_template("{msg} · {elapsed_precise}").expect("a valid template"));
        line.enable_steady_tick(TICK);
        move |text| line.set_message(for_screen(text))
    }

    pub fn show_activity(&self, activity: &ActivityNotification) {
        let Some(step) = self.steps.get(&activity.run) else { return };
        // That is an answer, which is shown once it has been read.
        if activity.text.starts_with("```") || activity.text.starts_with('{') {
            return;
        }
        let text = dim(inert_line(&activity.text));
        if !self.screen.is_hidden() {
            step.line.set_message(for_screen(&text));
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
        self.steps.retain(|id, step| !step.is_ended_by(*id, event));
        match what {
            What::RunStarted { run } => self.begin(run.id, event, run.step.to_string(), &event::agent(run)),
            What::GateStarted { gate, log } => {
                let detail = if task.is_none() { say!("follow.merged_tree") } else { String::new() };
                self.begin(*log, event, inert_line(&gate.to_string()), &detail);
            }
            What::GateEnded { .. } if task.is_none() => {
                let text = event::describe(what);
                let (first, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
                self.print(task, &format!("{first}  {}{rest}", dim(say!("follow.merged_tree"))));
            }
            // Its verdict follows.
            What::RunEnded { run } if run.kind == Role::Reviewer && run.status == RunStatus::Succeeded => {}
            What::StatusChanged { from: Status::Landing, to: Status::Ready, reason: Some(reason) } => {
                self.print(task, &Mark::Failed.before(words(reason)));
            }
            What::StatusChanged { to: Status::Failed, reason: Some(reason), .. } if !is_on_screen(reason) => {
                self.print(
                    task,
                    &Mark::Caution.before(say!("follow.attempt_failed", cause = reason.clone())),
                );
            }
            What::StatusChanged { to: Status::NeedsAttention, reason: Some(reason), .. } => {
                self.print(task, &Mark::Caution.before(say!("follow.parked", cause = reason.clone())));
            }
            What::StatusChanged { to: Status::Paused | Status::Cancelled, .. } => {
                self.print(task, &event::describe(what));
            }
            What::StatusChanged { .. } | What::TaskEdited | What::ProjectChanged { paused: false } => {}
            _ => self.print(task, &event::describe(what)),
        }
    }

    fn begin(&mut self, id: EffectId, event: &Event, name: String, detail: &str) {
        let task = event.task;
        if self.screen.is_hidden() {
            self.print(task, Mark::Started.before(format_args!("{name}  {detail}")).trim_end());
        }
        let template = format!(
            "{}{} {{prefix}} {{elapsed:>3}}  {{wide_msg}}",
            dim(event::margin(task)),
            notable("{spinner}")
        );
        let style = ProgressStyle::with_template(&for_screen(&template)).expect("a valid template");
        // Events queue up while a person is being asked.
        let age = (UNIX_EPOCH + event.at.since(Timestamp(0))).elapsed().unwrap_or_default();
        let line =
            self.screen.add(ProgressBar::no_length().with_elapsed(age).with_finish(ProgressFinish::AndClear));
        line.set_style(style.tick_chars("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏ "));
        line.set_prefix(for_screen(&bold(format_args!("{name:15}"))));
        line.set_message(for_screen(&dim(detail)));
        line.enable_steady_tick(TICK);
        self.steps
            .insert(id, Underway { task, is_gate: matches!(event.what, What::GateStarted { .. }), line });
    }

    fn print(&self, task: Option<TaskId>, text: &str) {
        self.screen.suspend(|| output::note(&event::of_task(task, text)));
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

fn for_screen(text: &str) -> String {
    output::coloured_for(&io::stderr(), text).into_owned()
}
