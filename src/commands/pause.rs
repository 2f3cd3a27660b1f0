//! `pause` and `resume`.

use maestro_rules::{TaskId, message};

use super::answer_briefly;
use super::arguments::task_id;
use crate::context::Context;
use crate::exit::Result;
use crate::render::style::with_hint;

#[derive(clap::Args)]
pub struct Args {
    /// The task's number [default: the whole project]
    #[arg(value_parser = task_id)]
    id: Option<TaskId>,
}

pub fn pause(context: &Context, args: Args) -> Result {
    let client = context.client()?;
    match args.id {
        Some(id) => answer_briefly(context, &client.pause(id)?),
        None => context.answer(&client.pause_project(context.project()?.id)?, |project| {
            with_hint(&message!("cli.project_paused", name = &project.name))
        }),
    }
}

pub fn resume(context: &Context, args: Args) -> Result {
    let client = context.client()?;
    match args.id {
        Some(id) => answer_briefly(context, &client.resume(id)?),
        None => context.answer(&client.resume_project(context.project()?.id)?, |project| {
            say!("cli.project_resumed", name = &project.name)
        }),
    }
}
