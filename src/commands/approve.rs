use maestro_api::ApproveParams;
use maestro_rules::TaskId;

use super::arguments::task_id;
use crate::context::Context;
use crate::exit::Result;
use crate::render::style::lines;
use crate::render::task;

#[derive(clap::Args)]
pub struct Args {
    /// The tasks' numbers
    #[arg(required = true, value_name = "ID", value_parser = task_id)]
    ids: Vec<TaskId>,
    /// The commit you read; refused if it is no longer the head
    #[arg(long, value_name = "SHA")]
    commit: Option<String>,
}

pub fn run(context: &Context, Args { ids, commit }: Args) -> Result {
    let tasks = context.client()?.approve(&ApproveParams { ids, commit })?;
    context.answer(&tasks, |tasks| lines(tasks.iter().map(task::brief)))
}
