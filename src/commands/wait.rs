use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use maestro_api::{WaitParams, WaitResponse};
use maestro_rules::{Outlook, TaskId};

use super::arguments::task_id;
use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::render::style::section;
use crate::render::task;

const TASKS_SHOWN: usize = 30;
/// The daemon keeps the time. This is how much longer it is given, in case it is stopped or stuck.
const GRACE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// The tasks' numbers [default: all of the project's]
    #[arg(value_name = "ID", value_parser = task_id)]
    ids: Vec<TaskId>,
    /// Give up after this long, with exit 4
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| say!("cli.not_seconds"))
}

pub fn run(context: &Context, Args { ids, timeout }: Args) -> Result {
    let (project, client) = (context.project_of(ids.first().copied())?, context.watching_client()?);
    let timeout_ms = timeout.and_then(|timeout| timeout.as_millis().try_into().ok());
    let (sender, answers) = mpsc::channel();
    thread::spawn(move || sender.send(client.wait(project, &WaitParams { ids, timeout_ms })).is_ok());
    let answer = answers.recv_timeout(timeout.unwrap_or(Duration::MAX).saturating_add(GRACE));
    let response = answer.unwrap_or(Ok(WaitResponse { outlook: Outlook::Moving, unfinished: Vec::new() }))?;
    let (exit, heading) = match response.outlook {
        Outlook::Finished => (Exit::Done, say!("cli.all_finished")),
        Outlook::NeedsPerson => (Exit::NeedsPerson, say!("cli.person_needed")),
        Outlook::Moving => (Exit::TimedOut, say!("cli.timed_out")),
    };
    context.answer(&response, |response| {
        let mut tasks: Vec<_> = response.unfinished.iter().collect();
        tasks.sort_by_key(|task| !task.needs_person);
        if tasks.is_empty() { heading } else { section(heading, &task::briefs(&tasks, TASKS_SHOWN)) }
    })?;
    Ok(exit)
}
