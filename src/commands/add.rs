use std::env;
use std::io::{self, IsTerminal};

use maestro_api::{AddParams, TaskView};
use maestro_rules::{Complexity, Dependency, Message, NewTask, Priority, Release, TaskId};

use super::arguments::{Body, priority, task_id};
use crate::context::Context;
use crate::exit::Result;
use crate::output;
use crate::render::task;

#[derive(clap::Args)]
pub struct Args {
    /// What to do, in a line
    #[arg(allow_hyphen_values = true, value_parser = title)]
    title: String,
    #[command(flatten)]
    body: Body,
    /// How much planning comes first
    #[arg(long, default_value = "easy", ignore_case = true)]
    complexity: Sizing,
    /// 0 is the most urgent, and 2 the least
    #[arg(long, default_value = "1", value_name = "0|1|2", value_parser = priority)]
    priority: Priority,
    /// Start only once this task has landed (repeatable)
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = task_id)]
    after: Vec<TaskId>,
    /// Allow changes only to files that match (repeatable)
    #[arg(long, value_name = "GLOB")]
    scope: Vec<String>,
    /// Do not start until `maestro start`
    #[arg(long)]
    hold: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Sizing {
    /// Write the code at once
    Easy,
    /// Write a spec first
    Medium,
    /// Split it into subtasks
    Hard,
    /// Let a planner choose
    Auto,
}

/// A lone `--word` is a mistyped flag, unless `--` says otherwise.
fn title(text: &str) -> Result<String, String> {
    let is_flag = text.starts_with("--") && !text.contains(char::is_whitespace);
    if is_flag && env::args_os().all(|arg| arg != "--") {
        return Err(say!("cli.flag_as_title"));
    }
    Ok(text.to_owned())
}

impl Args {
    pub fn into_task(self, unless_held: Release) -> Result<NewTask, Message> {
        Ok(NewTask {
            body: self.body.read()?.unwrap_or_default(),
            complexity: match self.complexity {
                Sizing::Easy => Some(Complexity::Easy),
                Sizing::Medium => Some(Complexity::Medium),
                Sizing::Hard => Some(Complexity::Hard),
                Sizing::Auto => None,
            },
            priority: self.priority,
            deps: self.after.into_iter().map(Dependency::Task).collect(),
            scope: self.scope,
            release: if self.hold { Release::Held } else { unless_held },
            ..NewTask::titled(self.title)
        })
    }
}

pub fn run(context: &Context, args: Args) -> Result {
    let task = args.into_task(Release::ByAutonomy)?;
    let params = AddParams { project: context.project()?.id, task };
    answer_with_id(context, &context.client()?.add(&params)?)
}

pub fn answer_with_id(context: &Context, task: &TaskView) -> Result {
    let exit = context.answer(task, |task| task.summary.id.to_string())?;
    if !context.json && io::stderr().is_terminal() {
        output::note(&task::brief(&task.summary));
    }
    Ok(exit)
}
