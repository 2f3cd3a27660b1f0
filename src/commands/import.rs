use std::path::PathBuf;

use maestro_api::{ImportParams, ImportResponse};
use maestro_import::MAX_FILE_BYTES;
use maestro_rules::{NewTask, Release};

use crate::context::Context;
use crate::exit::Result;
use crate::input;
use crate::render::style::{Mark, lines, with_hint};
use crate::render::task;
use crate::render::units::listed;

#[derive(clap::Args)]
pub struct Args {
    /// The backlog, or `-` for standard input
    file: PathBuf,
    /// Show what would be added, and add nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not start the tasks until `maestro start`
    #[arg(long)]
    hold: bool,
}

#[derive(serde::Serialize)]
struct Imported {
    #[serde(flatten)]
    response: ImportResponse,
    dry_run: bool,
    skipped: usize,
    ignored_columns: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result {
    let bytes = input::read_bytes(&args.file, MAX_FILE_BYTES)?;
    let backlog = maestro_import::read(&args.file.to_string_lossy(), &bytes)?;
    let release = if args.hold { Release::Held } else { Release::ByAutonomy };
    let tasks = backlog.tasks.into_iter().map(|task| NewTask { release, ..task }).collect();
    let (project, dry_run) = (context.project()?.id, args.dry_run);
    let response = context.client()?.import(project, &ImportParams { tasks, dry_run })?;
    let (skipped, ignored_columns) = (backlog.skipped, backlog.ignored_columns);
    context.answer(&Imported { response, dry_run, skipped, ignored_columns }, render)
}

fn render(imported: &Imported) -> String {
    let Imported { response, skipped, .. } = imported;
    let (count, known) = (response.added.len(), response.known);
    let mut all = vec![match imported.dry_run {
        true => say!("import_line.would_add", count = count, known = known, skipped = skipped),
        false => say!("import_line.added", count = count, known = known, skipped = skipped),
    }];
    if count > 0 {
        all.insert(0, task::table(&response.added) + "\n");
        all.push(say!("import_line.unattended", unattended = response.unattended, count = count));
        all.extend(response.advice.iter().map(|advice| Mark::Plain.before(with_hint(advice))));
    }
    if !imported.ignored_columns.is_empty() {
        all.push(
            Mark::Caution.before(say!("import_line.ignored", columns = listed(&imported.ignored_columns))),
        );
    }
    lines(all)
}
