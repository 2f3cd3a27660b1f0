//! The `maestro` program: the command line, and the door to the daemon and its workers.

#[macro_use]
mod words;

mod cli;
mod commands;
mod context;
mod editor;
mod exit;
mod follow;
mod help;
mod input;
mod interrupt;
mod launch;
mod output;
mod pager;
mod render;
mod service;

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut args = env::args_os().skip(1);
    if let (Some(command), Some(folder)) = (args.next(), args.next())
        && command == "worker"
    {
        return maestro_worker::work(folder.as_ref());
    }
    cli::run().into()
}
