use maestro_api::{EventsQuery, Notification};
use maestro_rules::{Event, TaskId};
use maestro_text::local_time;

use super::arguments::task_id;
use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::output::{self, JsonSeries};
use crate::render::event;
use crate::render::style::{dim, hang};

/// A write for each line would be much of the cost of a long history.
const PRINTED_AT_ONCE: usize = 32 << 10;

#[derive(clap::Args)]
pub struct Args {
    /// Only this task's events
    #[arg(value_parser = task_id)]
    id: Option<TaskId>,
    /// Go on printing new events; JSON is then one object a line
    #[arg(short, long)]
    follow: bool,
    /// Start with only the last so many
    #[arg(short = 'n', long, value_name = "COUNT")]
    tail: Option<u32>,
}

pub fn run(context: &Context, args: Args) -> Result {
    let project = Some(context.project_of(args.id)?);
    let after = args.tail.is_none().then_some(0);
    let query = EventsQuery { project, task: args.id, after, tail: args.tail, follow: Some(args.follow) };
    let mut json = context.json.then(|| JsonSeries::new(args.follow));
    let mut unprinted = String::new();
    for heard in context.watching_client()?.events(&query)? {
        let Notification::Event(notification) = heard? else { continue };
        match &mut json {
            Some(json) => json.push(&notification)?,
            None => unprinted.extend([&render(&notification.event), "\n"]),
        }
        if args.follow || unprinted.len() > PRINTED_AT_ONCE {
            output::text(&std::mem::take(&mut unprinted))?;
        }
    }
    output::text(&unprinted)?;
    json.map(JsonSeries::finish).transpose()?;
    Ok(Exit::Done)
}

fn render(event: &Event) -> String {
    let time = local_time(event.at);
    format!(
        "{}  {}",
        dim(&time),
        hang(&event::of_task(event.task, &event::describe(&event.what)), time.len() + 2)
    )
}
