use maestro_api::RetryParams;

use super::answer_briefly;
use super::arguments::OneTask;
use crate::context::Context;
use crate::exit::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: OneTask,
    /// Advice for the agent, or the answer to its question
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
}

pub fn run(context: &Context, Args { task, note }: Args) -> Result {
    answer_briefly(context, &context.client()?.retry(task.id, &RetryParams { note })?)
}
