use maestro_api::{Client, EventsQuery, LogEntry, LogQuery, Notification};
use maestro_rules::{EffectId, What};
use maestro_text::{inert, inert_line, local_time};

use super::arguments::OneTask;
use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::output::{self, JsonSeries};
use crate::render::style::{bold, dim};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: OneTask,
    /// Go on printing until the task finishes or needs a person; JSON is then one object a line
    #[arg(short, long)]
    follow: bool,
}

/// A long log comes in several parts.
#[derive(serde::Serialize)]
struct Part<'a> {
    #[serde(flatten)]
    log: &'a LogEntry,
    text: &'a str,
}

pub fn run(context: &Context, args: Args) -> Result {
    let (client, id) = (&context.watching_client()?, args.task.id);
    let mut json = context.json.then(|| JsonSeries::new(args.follow));
    // Opened first, so that nothing happens unheard between reading the task and listening.
    let query = EventsQuery { task: Some(id), tail: Some(1), follow: Some(true), ..EventsQuery::default() };
    let mut events = args.follow.then(|| client.events(&query)).transpose()?;
    let mut printed: Vec<EffectId> = Vec::new();
    loop {
        let task = client.task(id)?;
        if let Some(log) = task.logs.iter().find(|log| !printed.contains(&log.id)) {
            print(client, log, args.follow, json.as_mut())?;
            printed.push(log.id);
            continue;
        }
        let is_at_rest = task.summary.status.is_finished() || task.summary.needs_person;
        let Some(events) = events.as_mut().filter(|_| !is_at_rest) else { break };
        events.find(|heard| heard.as_ref().map_or(true, is_news)).transpose()?;
    }
    match json {
        Some(json) => json.finish()?,
        None if printed.is_empty() => output::note(&say!("cli.no_logs", id = id)),
        None => {}
    }
    Ok(Exit::Done)
}

fn is_news(notification: &Notification) -> bool {
    let Notification::Event(heard) = notification else { return false };
    matches!(
        heard.event.what,
        What::RunStarted { .. } | What::GateStarted { .. } | What::StatusChanged { .. } | What::Notice { .. }
    )
}

fn print(client: &Client, log: &LogEntry, follow: bool, mut json: Option<&mut JsonSeries>) -> Result<()> {
    if json.is_none() {
        output::line(&format!(
            "{} {}  {}",
            dim("──"),
            bold(inert_line(&log.name)),
            dim(local_time(log.started_at))
        ))?;
    }
    let (mut offset, mut ends_line) = (0, true);
    loop {
        let page = client.log(log.id, &LogQuery { offset: Some(offset), follow: Some(follow) })?;
        if !page.text.is_empty() {
            ends_line = page.text.ends_with('\n');
            match &mut json {
                Some(json) => json.push(&Part { log, text: &page.text })?,
                None => output::text(&inert(&page.text))?,
            }
        }
        if page.ended || !follow && page.next == offset {
            break;
        }
        offset = page.next;
    }
    if ends_line || json.is_some() { Ok(()) } else { output::line("") }
}
