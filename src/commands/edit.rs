use std::path::PathBuf;

use maestro_api::{Client, TaskView};
use maestro_rules::{Complexity, Edit, Message, Priority, Status, TaskId, message};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::answer_briefly;
use super::arguments::{Body, OneTask, priority, task_id};
use crate::context::Context;
use crate::exit::{Error, Result};
use crate::{editor, input, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: OneTask,
    /// What to do, in a line
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    #[command(flatten)]
    body: Body,
    /// A task with no code yet is planned afresh
    #[arg(long, value_name = "easy|medium|hard")]
    complexity: Option<Complexity>,
    /// 0 is the most urgent, and 2 the least
    #[arg(long, value_name = "0|1|2", value_parser = priority)]
    priority: Option<Priority>,
    /// Replace its dependencies (repeatable)
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = task_id)]
    after: Option<Vec<TaskId>>,
    /// Drop its dependencies
    #[arg(long, conflicts_with = "after")]
    no_after: bool,
    /// Replace its scope (repeatable)
    #[arg(long, value_name = "GLOB")]
    scope: Option<Vec<String>>,
    /// Drop its scope
    #[arg(long, conflicts_with = "scope")]
    no_scope: bool,
    /// Replace the plan that awaits approval, with JSON or TOML shaped as `plan` in `show --json`
    #[arg(long, value_name = "FILE")]
    plan_file: Option<PathBuf>,
    /// Replace the spec that awaits approval, with JSON or TOML shaped as `spec` in `show --json`
    #[arg(long, value_name = "FILE")]
    spec_file: Option<PathBuf>,
}

pub fn run(context: &Context, args: Args) -> Result {
    let id = args.task.id;
    let edit = Edit {
        title: args.title,
        body: args.body.read()?,
        complexity: args.complexity,
        priority: args.priority,
        deps: args.after.or(args.no_after.then(Vec::new)),
        scope: args.scope.or(args.no_scope.then(Vec::new)),
        plan: args.plan_file.map(|file| parse(&input::read_text(&file)?)).transpose()?,
        spec: args.spec_file.map(|file| parse(&input::read_text(&file)?)).transpose()?,
    };
    if edit != Edit::default() {
        return answer_briefly(context, &context.client()?.edit(id, &edit)?);
    }
    if !output::is_attended() {
        return Err(Error::Usage(message!("cli.nothing_to_edit", id = id)));
    }
    let client = context.client()?;
    let task = client.task(id)?;
    let edited = in_editor(client, &task)?;
    if edited.is_none() {
        output::note(&say!("cli.unchanged"));
    }
    answer_briefly(context, &edited.unwrap_or(task))
}

fn in_editor(client: &Client, task: &TaskView) -> Result<Option<TaskView>, Message> {
    let id = task.summary.id;
    let edit = |text: &str, suffix, flag: &str, read: fn(String) -> Result<Edit, Message>| {
        editor::edit(text, suffix, &format!("maestro edit {id} {flag}"), |text| {
            Ok(client.edit(id, &read(text)?)?)
        })
    };
    match task.summary.status {
        Status::PlanReview => edit(&as_toml(&task.plan), ".toml", "--plan-file", |text| {
            Ok(Edit { plan: Some(parse(&text)?), ..Edit::default() })
        }),
        Status::SpecReview => edit(&as_toml(&task.spec), ".toml", "--spec-file", |text| {
            Ok(Edit { spec: Some(parse(&text)?), ..Edit::default() })
        }),
        _ => edit(&task.body, ".md", "--body-file", |text| Ok(Edit { body: Some(text), ..Edit::default() })),
    }
}

fn as_toml(value: &impl Serialize) -> String {
    toml::to_string_pretty(value).unwrap_or_default()
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Message> {
    let parsed = match text.trim_start().starts_with('{') {
        true => serde_json::from_str(text).map_err(|cause| cause.to_string()),
        false => toml::from_str(text).map_err(|cause| cause.to_string()),
    };
    parsed.map_err(|cause| message!("cli.malformed", cause = cause.trim_end()))
}
