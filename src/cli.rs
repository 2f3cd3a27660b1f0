//! The command line as a whole.

use std::env;
use std::path::PathBuf;

use clap::Parser;
use maestro_rules::message;

use crate::commands::{self, Command};
use crate::context::Context;
use crate::exit::{Error, Exit};
use crate::{help, words};

/// Takes a task to merged code by running coding agents in git worktrees, under gates that code enforces
///
/// With no command, prints what needs you and what is running. Any command starts the daemon if need be.
///
/// Results go to stdout and progress to stderr. Exit codes: 0 done, 1 failed or refused, 2 usage, 3 a person is
/// needed, 4 timed out.
#[derive(Parser)]
#[command(name = "maestro", version, max_term_width = 110)]
pub struct Cli {
    /// Act on the repository that holds this folder
    #[arg(short = 'C', global = true, value_name = "DIR", help_heading = "Global options")]
    folder: Option<PathBuf>,
    /// Print results and errors as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

pub fn run() -> Exit {
    let wants_json = env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--json");
    if wants_json {
        words::keep_to_english();
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && wants_json => {
            let text = error.to_string();
            return Error::Usage(message!("cli.usage", cause = text.trim_start_matches("error: ").trim()))
                .report(true);
        }
        Err(error) => return help::show(error),
    };
    let context = Context::new(cli.json, cli.folder);
    commands::run(&context, cli.command).unwrap_or_else(|error| error.report(cli.json))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use clap::CommandFactory;

    use super::*;

    fn in_repository(path: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
    }

    #[test]
    fn the_command_reference_is_current() {
        let options = clap_markdown::MarkdownOptions::new().show_footer(false);
        let generated = clap_markdown::help_markdown_custom::<Cli>(&options).replace("\n###### ", "\n");
        let generated = generated.replace("\n       forge [", "` or `maestro forge [");
        let commands = generated[generated.find("## `maestro`").unwrap()..].replace("\n\n\n\n", "\n\n");
        let reference =
            format!("# Commands\n\nGenerated from `maestro --help`.\n\n{}\n", commands.trim_end());
        let file = in_repository("docs/commands.md");
        if env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&file, &reference).unwrap();
        }
        assert!(fs::read_to_string(file).unwrap() == reference, "run this test with UPDATE_DOCS=1");
    }

    #[test]
    fn every_command_and_flag_that_a_message_names_exists() {
        let mut root = Cli::command();
        root.build();
        let files = fs::read_dir(in_repository("crates/text/locales")).unwrap();
        let catalogue: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
        let mentions: Vec<_> =
            catalogue.split("`maestro ").skip(1).filter_map(|rest| rest.split('`').next()).collect();
        assert!(mentions.len() > 50);
        for mention in mentions {
            let mut command = &root;
            for word in mention.split(' ') {
                if let Some(flag) = word.strip_prefix("--") {
                    assert!(command.get_arguments().any(|arg| arg.get_long() == Some(flag)), "{mention}");
                } else if command.has_subcommands() {
                    command = command.find_subcommand(word).expect(mention);
                }
            }
        }
    }

    #[test]
    fn a_title_or_body_may_start_with_a_dash_but_a_mistyped_flag_is_no_title() {
        let parses =
            |args: &[&str]| Cli::try_parse_from(["maestro"].iter().chain(args)).is_ok_and(|cli| cli.json);
        assert!(parses(&["add", "--force is ignored", "--body", "- a list", "--json"]));
        assert!(parses(&["--json", "run", "-C is ignored"]));
        assert!(!parses(&["--json", "add", "--hodl"]));
    }
}
