use maestro_api::{DiskUse, GcParams, GcResponse};
use maestro_text::inert_line;

use crate::context::Context;
use crate::exit::Result;
use crate::render::style::{lines, section, warning};
use crate::render::table::Table;
use crate::render::units::bytes;
use crate::words::words;

#[derive(clap::Args)]
pub struct Args {
    /// Show what would be removed, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, Args { dry_run }: Args) -> Result {
    let response = context.client()?.gc(context.project()?.id, &GcParams { dry_run })?;
    context.answer(&response, |response| render(response, dry_run))
}

fn render(response: &GcResponse, dry_run: bool) -> String {
    let freed = bytes(response.freed_bytes);
    let (removed, total) = match dry_run {
        true => (say!("heading.would_remove"), say!("cli.would_free", bytes = freed)),
        false => (say!("heading.removed"), say!("cli.freed", bytes = freed)),
    };
    let removed = group(removed, &response.removed, response.log_bytes_removed);
    let kept = group(say!("heading.kept"), &response.kept, response.log_bytes_kept);
    lines(removed.into_iter().chain(kept).chain([total]))
}

fn group(heading: String, worktrees: &[DiskUse], log_bytes: u64) -> Option<String> {
    let mut table = Table::default();
    for worktree in worktrees {
        table.row([
            bytes(worktree.bytes),
            inert_line(&worktree.path),
            worktree.task.map_or(String::new(), |id| format!("#{id}")),
            worktree.problem.as_ref().map_or(String::new(), |problem| warning(inert_line(&words(problem)))),
        ]);
    }
    if log_bytes > 0 {
        table.row([bytes(log_bytes), say!("label.logs")]);
    }
    (!worktrees.is_empty() || log_bytes > 0).then(|| section(heading, &table.whole()))
}
