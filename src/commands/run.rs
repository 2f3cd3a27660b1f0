use maestro_api::{AddParams, InitParams, ProjectView};
use maestro_rules::{Message, NewTask, Release, Scope, Status, message, validate_title};

use super::{add, init};
use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::follow::{Ending, Follower};
use crate::output;
use crate::render::style::{dim, lines};
use crate::render::{project, task};

pub fn run(context: &Context, args: add::Args) -> Result {
    let new = args.into_task(Release::Started)?;
    let project = prepare_project(context, &new)?;
    let client = context.client()?;
    let id = client.add(&AddParams { project: project.id, task: new })?.summary.id;

    let follower = Follower::new();
    follower.exit_on_interrupt(&message!("follow.left_running", id = id));
    let asks = output::is_attended() && !context.json;
    let ending = follower.follow(&context.watching_client()?, project.id, &[id], project.last_event, asks)?;

    let task = client.task(id)?;
    output::note("");
    context.answer(&task, |task| match &ending {
        Ending::NeedsPerson(unfinished) => lines(unfinished.iter().map(task::brief)),
        _ => format!("{}  {}", task::heading(&task.summary), dim(task::effort(task))),
    })?;
    Ok(match task.summary.status {
        Status::Done => Exit::Done,
        Status::Cancelled => Exit::Failed,
        _ => Exit::NeedsPerson,
    })
}

fn prepare_project(context: &Context, new: &NewTask) -> Result<ProjectView> {
    // A task that would be refused must not leave the repository registered.
    validate(new)?;
    let is_known = context.project_if_any()?.is_some();
    if !is_known && !new.deps.is_empty() {
        return context.project();
    }
    let search_path = init::search_path().filter(|_| !is_known);
    let init = context.client()?.init(&InitParams {
        path: context.folder()?,
        search_path,
        locale: maestro_text::locale(),
        ..Default::default()
    })?;
    let text =
        if init.is_new { project::choices(&init) } else { lines(init.notes.iter().map(project::diagnosis)) };
    if !text.is_empty() {
        output::note(&format!("{text}\n"));
    }
    Ok(init.project)
}

fn validate(new: &NewTask) -> Result<(), Message> {
    validate_title(&new.title)?;
    Scope::parse(&new.scope).map(drop)
}
