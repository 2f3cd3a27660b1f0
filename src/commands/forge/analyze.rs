use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use maestro_api::{AnalyzeParams, ImportParams, ProductLog};
use maestro_rules::{Message, message};

use crate::context::Context;
use crate::exit::{Error, Result};
use crate::render::forge as render;
use crate::render::units::listed;

/// Of each log, the end is read.
const MOST_LOG_BYTES: u64 = 2 << 20;
const MOST_LOGS_FOUND: usize = 10;
const LOG_FOLDERS: [&str; 3] = [".", "log", "logs"];

#[derive(clap::Args)]
pub struct Args {
    /// The product's logs [default: `*.log` in the repository's root, `log` and `logs`]
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Add the proposals as tasks
    #[arg(long)]
    add: bool,
    /// Add only the proposals with these numbers
    #[arg(long, value_name = "N", value_delimiter = ',')]
    only: Vec<usize>,
}

pub fn run(context: &Context, args: Args) -> Result {
    let (client, id) = (context.client()?, super::open(context, false)?.forge.project);
    let paths = if args.logs.is_empty() { logs_in(client.project(id)?.root.as_ref()) } else { args.logs };
    let logs = paths.iter().map(|path| read_log(path)).collect::<Result<_, _>>()?;
    let analysis = client.analyze_forge(id, &AnalyzeParams { logs })?;
    if !args.add && args.only.is_empty() {
        return context.answer(&analysis, render::analysis);
    }
    let numbers = if args.only.is_empty() { (1..=analysis.proposals.len()).collect() } else { args.only };
    let pick = |number: usize| {
        let proposal = analysis.proposals.get(number.wrapping_sub(1)).map(|proposal| proposal.task.clone());
        proposal.ok_or_else(|| Error::Usage(message!("forge_report.no_such", number = number)))
    };
    let tasks = numbers.into_iter().map(pick).collect::<Result<_>>()?;
    context.answer(&client.import(id, &ImportParams { tasks, dry_run: false })?, |imported| {
        let ids = Some(listed(imported.added.iter().map(|task| task.id))).filter(|ids| !ids.is_empty());
        say!("forge_report.added", ids = ids.unwrap_or(say!("forge_summary.none")), known = imported.known)
    })
}

/// Links are left out: the product's author, an agent, chose where they lead.
fn logs_in(root: &Path) -> Vec<PathBuf> {
    let folders =
        LOG_FOLDERS.map(|folder| root.join(folder)).into_iter().filter(|folder| !folder.is_symlink());
    let entries = folders.flat_map(fs::read_dir).flatten().flatten();
    let files =
        entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file())).map(|entry| entry.path());
    let mut logs: Vec<PathBuf> =
        files.filter(|path| path.extension().is_some_and(|end| end == "log")).collect();
    logs.sort();
    logs.truncate(MOST_LOGS_FOUND);
    logs
}

fn read_log(path: &Path) -> Result<ProductLog, Message> {
    let read = || -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        if let Some(excess) = file.metadata()?.len().checked_sub(MOST_LOG_BYTES) {
            file.seek(SeekFrom::Start(excess))?;
        }
        file.take(MOST_LOG_BYTES).read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = read().map_err(|cause| message!("cli.unreadable", file = path.display(), cause = cause))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(ProductLog { name, text: String::from_utf8_lossy(&bytes).into_owned() })
}
