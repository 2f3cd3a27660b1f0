mod forge;
mod stage;

use std::sync::mpsc;
use std::time::Instant;

use maestro_api::{AddParams, Client, InitParams, InitResponse, Level, SetParams, TasksQuery};
use maestro_rules::{Dependency, NewTask, ProjectId, TaskId, message};
use maestro_text::inert;

use self::stage::Stage;
use super::{board, init};
use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::follow::{Ending, Follower};
use crate::render::style::{bold, lines, section};
use crate::render::{task, units};
use crate::words::words;
use crate::{interrupt, launch, output};

/// Each title, and the name of its files. The scripted agent knows the tasks by their place here.
const TASKS: [(&str, &str); 4] = [
    ("Add slugify, which turns a title into a URL slug", "slugify"),
    ("Add is_leap_year", "leap_year"),
    ("Add repeat, which prints a text several times", "repeat"),
    ("Add a kit command that offers all three", "kit"),
];
const TASK_TO_REVIEW: &str = "Add initials, which abbreviates a name";

#[derive(clap::Args)]
pub struct Args {
    /// What to watch
    #[arg(value_enum, default_value_t)]
    show: Show,
    /// Keep the repository and its Maestro home, to look around afterwards
    #[arg(long)]
    keep: bool,
    /// Run unconfined, on a system that has no sandbox
    #[arg(long)]
    no_sandbox: bool,
    /// Watch it on the board too, which stays up until Ctrl-C
    #[arg(long)]
    board: bool,
    /// With `--board`, only print the address
    #[arg(long, requires = "board")]
    no_open: bool,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Show {
    /// Four tasks, from their titles to merged code
    #[default]
    Tasks,
    /// A small program, from an idea in an empty folder
    Forge,
}

pub fn run(context: &Context, args: Args) -> Result {
    if args.show == Show::Forge {
        return forge::run(context, &args);
    }
    let (start, follower) = (Instant::now(), Follower::new());
    interrupt::handle(follower.interrupter());
    output::note(&format!("{}\n{}\n", bold(say!("demo.title")), say!("demo.introduction")));
    let stage = Stage::set(args.keep)?;
    let client = launch::bystander(stage.home());

    let init = register(&client, &stage, &args, include_str!("settings.toml"))?;
    let project = init.project.id;
    let ids = add_tasks(&client, project)?;
    match follower.follow(&client, project, &ids, init.project.last_event, false)? {
        Ending::Finished => {}
        Ending::Interrupted => {
            output::note(&say!("demo.interrupted"));
            return Ok(Exit::Interrupted);
        }
        Ending::NeedsPerson(tasks) => {
            output::note(&lines(tasks.iter().map(task::brief)));
            return Err(message!("demo.stuck").into());
        }
    }

    if args.board {
        return leave_a_review(&client, project);
    }

    let log = stage.run("git", &["log", "--first-parent", "--oneline", "--no-decorate"])?;
    let tests = stage.run("sh", &["test.sh"])?;
    let tasks = client.tasks(&TasksQuery { project: Some(project), unfinished: None })?;
    let result = serde_json::json!({ "scripted": true, "tasks": tasks, "log": log, "tests": tests });
    output::note("");
    context.answer(&result, |_| {
        let end = say!("demo.end", count = tasks.len(), time = units::duration(start.elapsed()));
        [
            section("$ git log --first-parent --oneline", &inert(&log)),
            section("$ sh test.sh", &inert(&tests)),
            end,
        ]
        .join("\n\n")
    })
}

fn register(client: &Client, stage: &Stage, args: &Args, settings: &str) -> Result<InitResponse> {
    let sandbox = if args.no_sandbox { "off" } else { "on" };
    let config = Some(format!("{settings}sandbox = \"{sandbox}\"\n"));
    let path = stage.repository().to_string_lossy().into_owned();
    let init = client.init(&InitParams {
        path,
        target: None,
        config,
        search_path: init::search_path(),
        locale: None,
    })?;
    if let Some(obstacle) = init.notes.iter().find(|note| note.level == Level::Error) {
        return Err(message!("demo.cannot_run", cause = words(&obstacle.message)).into());
    }
    if args.board {
        output::line(&board::show(client, stage.home(), Some(init.project.id), !args.no_open)?.url)?;
    }
    Ok(init)
}

/// Adds a task for the person to approve.
fn leave_a_review(client: &Client, project: ProjectId) -> Result {
    client.set(project, &SetParams { key: "auto_approve_exec".to_owned(), value: None })?;
    let task = client.add(&AddParams { project, task: NewTask::titled(TASK_TO_REVIEW) })?;
    output::note(&format!("\n{}", say!("board.demo_review", id = task.summary.id)));
    keep_the_board_up()
}

fn keep_the_board_up() -> Result {
    let (interrupt, interrupted) = mpsc::channel();
    interrupt::handle(move || interrupt.send(()).unwrap_or_default());
    output::note(&say!("board.demo_stays"));
    let _ = interrupted.recv();
    output::note(&say!("demo.interrupted"));
    Ok(Exit::Done)
}

/// The last depends on all the others.
fn add_tasks(client: &Client, project: ProjectId) -> Result<Vec<TaskId>> {
    let mut ids = Vec::new();
    for (title, name) in TASKS {
        let is_last = ids.len() + 1 == TASKS.len();
        let deps = ids.iter().filter(|_| is_last).copied().map(Dependency::Task).collect();
        let scope = vec![format!("src/{name}.sh"), format!("tests/{name}_test.sh")];
        ids.push(
            client
                .add(&AddParams { project, task: NewTask { deps, scope, ..NewTask::titled(title) } })?
                .summary
                .id,
        );
    }
    Ok(ids)
}
