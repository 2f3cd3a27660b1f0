use std::env;
use std::io::{self, IsTerminal};
use std::process::Command;

use maestro_rules::message;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::ioctl_fionread;

use super::answer_briefly;
use super::arguments::OneTask;
use crate::context::Context;
use crate::exit::{Error, Result};
use crate::{interrupt, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: OneTask,
    /// Open `$SHELL` and not the agent's conversation; without a terminal it reads commands from standard input
    #[arg(long)]
    shell: bool,
}

pub fn run(context: &Context, args: Args) -> Result {
    let (client, id) = (context.client()?, args.task.id);
    // A shell would end at once, and the task's run would have been stopped for nothing.
    if !args.shell && !client.task(id)?.summary.status.is_finished() && has_input_ended() {
        return Err(Error::Usage(message!("cli.takeover_unattended", id = id)));
    }
    let takeover = client.take_over(id)?;
    let conversation =
        takeover.conversation.filter(|_| !args.shell && output::is_attended()).unwrap_or_default();
    let shell = env::var("SHELL").ok().filter(|shell| !shell.is_empty()).unwrap_or_else(|| "sh".to_owned());
    let (program, arguments) = conversation.split_first().unwrap_or((&shell, &[]));
    output::note(&say!("cli.taken_over", id = id, program = program, worktree = &takeover.worktree));
    let mut command = Command::new(program);
    command.args(arguments).current_dir(&takeover.worktree).env("PWD", &takeover.worktree);
    if !conversation.is_empty() {
        command.envs(&takeover.env);
    }
    if context.json {
        command.stdout(io::stderr());
    }
    interrupt::in_foreground(&mut command)
        .map_err(|cause| message!("cli.takeover_failed", id = id, program = program, cause = cause))?;
    answer_briefly(context, &client.resume(id)?)
}

/// It takes nothing from the input, and waits for none.
fn has_input_ended() -> bool {
    let input = io::stdin();
    let is_ready = poll(&mut [PollFd::new(&input, PollFlags::IN)], Some(&Timespec::default())) == Ok(1);
    !input.is_terminal() && is_ready && ioctl_fionread(&input).unwrap_or(0) == 0
}
