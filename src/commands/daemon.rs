use std::fs::{self, File};

use maestro_api::{DaemonInfo, Home};
use maestro_rules::message;
use maestro_server::ServeError;
use maestro_text::inert_line;
use maestro_worker::LocalRunner;

use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::launch::{self, Readiness};
use crate::output;
use crate::render::table::Table;

#[derive(clap::Subcommand)]
pub enum Action {
    /// Start it in the background, unless it is running
    Start,
    /// Replace it with one that has this shell's environment; running jobs carry on
    Restart,
    /// Run it in the foreground, as a service manager does
    Run {
        /// Leave the caller's session, and tell it on stdout when the daemon listens
        #[arg(long, hide = true)]
        detached: bool,
        /// Take the place of a daemon that is running; its jobs carry on
        #[arg(long, conflicts_with = "detached")]
        take_over: bool,
    },
    /// Print its pid, address and token file; exit 1 if it is not running
    Status,
    /// Stop it; running jobs carry on, and the next daemon adopts them
    Stop {
        /// End running jobs too
        #[arg(long)]
        kill: bool,
    },
}

pub fn run(context: &Context, action: Action) -> Result {
    let home = context.home()?;
    match action {
        Action::Start => context.answer(&launch::ensure(&home)?, render),
        Action::Restart => context.answer(&launch::restart(&home)?, render),
        Action::Run { detached: true, .. } => run_detached(&home),
        Action::Run { detached: false, take_over } => loop {
            match serve(&home, |daemon| drop(context.answer(daemon, render))) {
                Ok(()) => break Ok(Exit::Done),
                Err(ServeError::AlreadyRunning) if take_over => drop(launch::stop(&home, false)?),
                Err(ServeError::AlreadyRunning) => break Err(message!("launch.already_running").into()),
                Err(ServeError::Failed(cause)) => break Err(cause.into()),
            }
        },
        Action::Status => context.answer(&launch::settled(&home)?.ok_or_else(launch::not_running)?, render),
        Action::Stop { kill } => {
            // Only a daemon can end the jobs that an earlier one left running.
            if kill && launch::settled(&home)?.is_none() && has_live_jobs(&home) {
                launch::ensure(&home)?;
            }
            let stopped = launch::stop(&home, kill)?.is_some();
            context.answer(&serde_json::json!({ "stopped": stopped }), |_| match (stopped, kill) {
                (false, _) => say!("launch.was_not_running"),
                (true, false) => say!("launch.stopped"),
                (true, true) => say!("launch.killed"),
            })
        }
    }
}

fn has_live_jobs(home: &Home) -> bool {
    fs::read_dir(home.jobs()).into_iter().flatten().flatten().any(|job| LocalRunner::is_at_work(&job.path()))
}

fn serve(home: &Home, on_ready: impl FnOnce(&DaemonInfo)) -> Result<(), ServeError> {
    home.forget_dead_daemon();
    maestro_server::serve(home.clone(), launch::build(), on_ready)
}

fn run_detached(home: &Home) -> Result {
    maestro_worker::detach().map_err(|cause| message!("launch.cannot_start", cause = cause))?;
    match serve(home, |daemon| announce(&Readiness::Ready(daemon.clone()))) {
        Ok(()) => {}
        Err(ServeError::AlreadyRunning) => announce(&Readiness::AlreadyRunning),
        Err(ServeError::Failed(cause)) => {
            announce(&Readiness::Failed(cause.clone()));
            return Err(cause.into());
        }
    }
    Ok(Exit::Done)
}

/// Writes the one line, and lets go of the pipe. The daemon runs on even if its starter has gone.
fn announce(readiness: &Readiness) {
    let _ = output::json(readiness);
    let _ = File::create("/dev/null").map(rustix::stdio::dup2_stdout);
}

fn render(daemon: &DaemonInfo) -> String {
    let mut table = Table::default();
    table.fact("pid".to_owned(), Some(daemon.pid.to_string()));
    table.fact("url".to_owned(), Some(inert_line(&daemon.url)));
    table.fact("token_file".to_owned(), Some(inert_line(&daemon.token_file)));
    table.fact("version".to_owned(), Some(inert_line(&daemon.version)));
    table.whole()
}
