use maestro_api::TasksQuery;
use maestro_rules::message;

use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::output;
use crate::render::style::with_hint;
use crate::render::task;

#[derive(clap::Args)]
pub struct Args {
    /// Leave out what is done or cancelled
    #[arg(long)]
    unfinished: bool,
}

pub fn run(context: &Context, args: Args) -> Result {
    let query = TasksQuery { project: Some(context.project()?.id), unfinished: Some(args.unfinished) };
    let client = context.client()?;
    if context.json {
        output::bytes(&client.tasks_json(&query)?)?;
        output::bytes(b"\n")?;
        return Ok(Exit::Done);
    }
    match &client.tasks(&query)?[..] {
        [] => output::note(&with_hint(&message!("overview.no_tasks"))),
        tasks => output::line(&task::table(tasks))?,
    }
    Ok(Exit::Done)
}
