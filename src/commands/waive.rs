use maestro_api::WaiveParams;

use super::answer_briefly;
use super::arguments::OneTask;
use crate::context::Context;
use crate::exit::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: OneTask,
    /// Such as `scope`, `size` or `secrets` [default: every red one]
    #[arg(value_name = "GATE")]
    gates: Vec<String>,
    /// The commit you read; refused if it is no longer the head
    #[arg(long, value_name = "SHA")]
    commit: Option<String>,
}

pub fn run(context: &Context, Args { task, gates, commit }: Args) -> Result {
    answer_briefly(context, &context.client()?.waive(task.id, &WaiveParams { gates, commit })?)
}
