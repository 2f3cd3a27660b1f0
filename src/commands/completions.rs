use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::Cli;
use crate::context::Context;
use crate::exit::Result;

#[derive(clap::Args)]
pub struct Args {
    /// For bash, add `source <(maestro completions bash)` to `~/.bashrc`
    shell: Shell,
}

pub fn run(context: &Context, args: Args) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "maestro", &mut script);
    context.answer(&String::from_utf8_lossy(&script), |script| script.trim_end().to_owned())
}
