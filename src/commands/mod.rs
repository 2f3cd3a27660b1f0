//! A file for each command. To add one: a module with `Args` and `run`, a variant, and its arm below.

mod add;
mod approve;
mod arguments;
mod board;
mod completions;
mod config;
mod daemon;
mod demo;
pub mod diff;
mod doctor;
mod edit;
mod events;
mod export;
mod forge;
mod gc;
mod import;
mod init;
mod list;
mod logs;
mod man;
mod mcp;
mod notify;
mod overview;
mod pause;
mod reject;
mod retry;
mod run;
mod service;
mod show;
mod stats;
mod takeover;
mod wait;
mod waive;

use maestro_api::TaskView;

use self::arguments::OneTask;
use crate::context::Context;
use crate::exit::Result;
use crate::render::task;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Watch the real engine work on a generated repository, with a scripted agent
    ///
    /// It needs no login and no network, and leaves nothing behind.
    Demo(demo::Args),
    /// Register the repository, and print the settings that were detected
    Init(init::Args),
    /// Add a task and follow it until it lands, asking at each approval
    ///
    /// Registers the repository if need be. Without a terminal it exits 3 at an approval. Ctrl-C leaves the task
    /// running.
    Run(add::Args),
    /// Take an idea to a reviewed, tested product, module by module
    ///
    /// It works in an empty folder or an existing repository, and returns at the next pause (exit 3) or when it is
    /// done. Ctrl-C leaves it running.
    #[command(visible_alias = "锻造")]
    Forge(forge::Args),
    /// The same as `forge continue`
    #[command(name = "锻造继续", hide = true)]
    ForgeContinue(forge::ContinueArgs),
    /// The same as `forge analyze`
    #[command(name = "分析产品", hide = true)]
    ForgeAnalyze(forge::analyze::Args),
    /// Add a task, and print its id
    Add(add::Args),
    /// Add the tasks of a backlog file, all or none
    ///
    /// It reads a Markdown checklist, CSV, the JSON of `gh issue list`, Task Master's `tasks.json` and spec-kit's
    /// `tasks.md`. Importing a file again adds only what is new.
    Import(import::Args),
    /// Open the board in your browser, signed in
    ///
    /// It also prints an address that signs one browser in, once.
    Board(board::Args),
    /// List the project's tasks
    List(list::Args),
    /// Show a task with its gates, reviews and runs
    Show(OneTask),
    /// Show a task's change
    Diff(diff::Args),
    /// Print a task's transcripts and command output, oldest first
    Logs(logs::Args),
    /// Print the project's events
    Events(events::Args),
    /// Show where the time and money went, and what rejects most
    Stats,
    /// Approve plans, specs or changes, all or none
    Approve(approve::Args),
    /// Send a plan, spec or change back to its author
    Reject(reject::Args),
    /// Accept red gates for one commit; the project's own commands cannot be waived
    Waive(waive::Args),
    /// Release a task that is on hold, or that `autonomy` does not start
    Start(OneTask),
    /// Change a task that is not running
    ///
    /// With no flag, opens your editor on the plan or spec that awaits approval, or else on the body.
    Edit(edit::Args),
    /// Give a failed or parked task a fresh start
    Retry(retry::Args),
    /// Cancel a task and its subtasks, keeping their work on a ref
    Cancel(OneTask),
    /// Add a task that undoes a landed one, through the same gates
    Revert(OneTask),
    /// Pause a task and work in its worktree yourself; the gates run again when you leave
    Takeover(takeover::Args),
    /// Print a task's branch, the command that pushes it, and a pull-request text
    Export(OneTask),
    /// Pause a task, or the project: then nothing new starts, landings included
    Pause(pause::Args),
    /// Resume a task or the project
    Resume(pause::Args),
    /// Wait until tasks are done or cancelled (exit 0), or nothing can go on without a person (exit 3)
    Wait(wait::Args),
    /// Read and change the project's settings
    #[command(subcommand)]
    Config(config::Action),
    /// Check git, the agents, the sandbox and the project; exit 1 if work cannot go on
    Doctor,
    /// Remove unused worktrees and old logs
    Gc(gc::Args),
    /// Control the background process that does the work
    #[command(subcommand)]
    Daemon(daemon::Action),
    /// Have launchd or systemd start the daemon at login, and again after a crash
    #[command(subcommand)]
    Service(service::Action),
    /// Send a test notification to each receiver in `config.toml`
    Notify,
    /// Serve MCP on stdin and stdout, so that a coding agent can add work and ask about it
    ///
    /// It cannot approve, waive, confirm or change settings.
    Mcp,
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Write the man pages
    Man(man::Args),
}

pub fn run(context: &Context, command: Option<Command>) -> Result {
    let Some(command) = command else { return overview::run(context) };
    match command {
        Command::Demo(args) => demo::run(context, args),
        Command::Init(args) => init::run(context, args),
        Command::Run(args) => run::run(context, args),
        Command::Forge(args) => forge::run(context, args),
        Command::ForgeContinue(args) => forge::go_on(context, args),
        Command::ForgeAnalyze(args) => forge::analyze::run(context, args),
        Command::Add(args) => add::run(context, args),
        Command::Import(args) => import::run(context, args),
        Command::Board(args) => board::run(context, args),
        Command::List(args) => list::run(context, args),
        Command::Show(OneTask { id }) => show::run(context, id),
        Command::Diff(args) => diff::run(context, args),
        Command::Logs(args) => logs::run(context, args),
        Command::Events(args) => events::run(context, args),
        Command::Stats => stats::run(context),
        Command::Approve(args) => approve::run(context, args),
        Command::Reject(args) => reject::run(context, args),
        Command::Waive(args) => waive::run(context, args),
        Command::Start(OneTask { id }) => answer_briefly(context, &context.client()?.start(id)?),
        Command::Edit(args) => edit::run(context, args),
        Command::Retry(args) => retry::run(context, args),
        Command::Cancel(OneTask { id }) => answer_briefly(context, &context.client()?.cancel(id)?),
        Command::Revert(OneTask { id }) => add::answer_with_id(context, &context.client()?.revert(id)?),
        Command::Takeover(args) => takeover::run(context, args),
        Command::Export(OneTask { id }) => export::run(context, id),
        Command::Pause(args) => pause::pause(context, args),
        Command::Resume(args) => pause::resume(context, args),
        Command::Wait(args) => wait::run(context, args),
        Command::Config(action) => config::run(context, action),
        Command::Doctor => doctor::run(context),
        Command::Gc(args) => gc::run(context, args),
        Command::Daemon(action) => daemon::run(context, action),
        Command::Service(action) => service::run(context, action),
        Command::Notify => notify::run(context),
        Command::Mcp => mcp::run(context),
        Command::Completions(args) => completions::run(context, args),
        Command::Man(args) => man::run(context, args),
    }
}

/// Says where a task stands after something was done to it.
fn answer_briefly(context: &Context, task: &TaskView) -> Result {
    context.answer(task, |task| task::brief(&task.summary))
}
