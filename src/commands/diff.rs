use maestro_api::{DiffQuery, PatchResponse};
use maestro_rules::{TaskId, message};

use super::arguments::OneTask;
use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::render::change;
use crate::render::style::{Mark, with_hint};
use crate::{output, pager};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: OneTask,
    /// Show only these files, named from the repository's root
    #[arg(conflicts_with = "stat")]
    files: Vec<String>,
    /// List the files, without their lines
    #[arg(long)]
    stat: bool,
    /// Compare with an earlier commit of the task, such as one you rejected
    #[arg(long, value_name = "SHA")]
    since: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result {
    let (client, id) = (context.client()?, args.task.id);
    let mut query = DiffQuery { from: args.since, ..DiffQuery::default() };
    if args.stat {
        return context.answer(&client.diff(id, &query)?, |diff| change::files(diff, usize::MAX));
    }
    let mut files = args.files.into_iter();
    query.file = files.next();
    let mut whole = client.patch(id, &query)?;
    query.to = Some(whole.to.to_string());
    for file in files {
        let part = client.patch(id, &DiffQuery { file: Some(file), ..query.clone() })?;
        whole.patch += &part.patch;
        whole.truncated |= part.truncated;
    }
    if context.json { output::json(&whole) } else { page(&whole, id) }?;
    Ok(Exit::Done)
}

pub fn page(patch: &PatchResponse, id: TaskId) -> Result<()> {
    if patch.patch.is_empty() && !patch.truncated {
        output::note(&with_hint(&message!("cli.diff_empty", id = id)));
        return Ok(());
    }
    pager::page(&change::patch(&patch.patch))?;
    if patch.truncated {
        output::note(&Mark::Caution.before(with_hint(&message!("cli.diff_truncated", id = id))));
    }
    Ok(())
}
