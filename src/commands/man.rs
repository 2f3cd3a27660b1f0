use std::fs;
use std::path::PathBuf;

use clap::CommandFactory;
use maestro_rules::message;

use crate::cli::Cli;
use crate::context::Context;
use crate::exit::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Such as `~/.local/share/man/man1`
    dir: PathBuf,
}

pub fn run(context: &Context, Args { dir }: Args) -> Result {
    let folder = dir.to_string_lossy();
    fs::create_dir_all(&dir)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &dir))
        .map_err(|cause| message!("cli.unwritable", folder = &folder, cause = cause))?;
    context.answer(&serde_json::json!({ "dir": folder }), |_| say!("cli.man_written", folder = &folder))
}
