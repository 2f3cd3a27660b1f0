use maestro_api::RejectParams;

use super::answer_briefly;
use super::arguments::OneTask;
use crate::context::Context;
use crate::exit::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: OneTask,
    /// What should change; the next prompt carries it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,
}

pub fn run(context: &Context, Args { task, reason }: Args) -> Result {
    answer_briefly(context, &context.client()?.reject(task.id, &RejectParams { reason })?)
}
