use std::env;
use std::path::PathBuf;

use maestro_api::InitParams;

use crate::context::Context;
use crate::exit::Result;
use crate::input;
use crate::render::project;

#[derive(clap::Args)]
pub struct Args {
    /// The branch where work lands, which is created if it is missing [default: the one checked out]
    #[arg(long, value_name = "BRANCH")]
    target: Option<String>,
    /// Settings as TOML; what the file leaves out is detected
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn search_path() -> Option<String> {
    env::var("PATH").ok()
}

pub fn run(context: &Context, args: Args) -> Result {
    let config = args.config.as_deref().map(input::read_text).transpose()?;
    let params = InitParams {
        path: context.folder()?,
        target: args.target,
        config,
        search_path: search_path(),
        locale: maestro_text::locale(),
    };
    context.answer(&context.client()?.init(&params)?, project::choices)
}
