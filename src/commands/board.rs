use std::io::{self, Write};
use std::path::Path;

use maestro_api::{Client, Home};
use maestro_rules::{ProjectId, message};
use tempfile::NamedTempFile;

use crate::context::Context;
use crate::exit::Result;
use crate::words::words;
use crate::{launch, output};

#[derive(clap::Args)]
pub struct Args {
    /// Only print the address
    #[arg(long)]
    no_open: bool,
}

#[derive(serde::Serialize)]
pub struct Address {
    pub url: String,
    valid_minutes: u64,
}

pub fn run(context: &Context, args: Args) -> Result {
    let project = context.project_if_any()?.map(|project| project.id);
    let address = show(context.client()?, &context.home()?, project, !args.no_open)?;
    context.answer(&address, |address| address.url.clone())
}

/// Opens the board if asked to, and returns an address of its own for the person to use by hand.
pub fn show(client: &Client, home: &Home, project: Option<ProjectId>, opens: bool) -> Result<Address> {
    let origin = launch::settled(home)?.ok_or_else(launch::not_running)?.url;
    let page = project.map(|id| format!("projects/{id}")).unwrap_or_default();
    let new_address = || -> Result<Address> {
        let code = client.sign_in_code()?;
        Ok(Address { url: format!("{origin}/{page}#code={}", code.code), valid_minutes: code.valid_minutes })
    };
    let address = new_address()?;
    let minutes = address.valid_minutes;
    let note = match opens {
        false => message!("board.address", minutes = minutes),
        true => match open_privately(&home.board_launcher(), &new_address()?.url) {
            Ok(()) => message!("board.opened", minutes = minutes),
            Err(cause) => message!("board.not_opened", cause = cause, minutes = minutes),
        },
    };
    output::note(&words(&note));
    Ok(address)
}

/// Any process can read a browser's command line, an agent's too. So it is given a file that runs cannot read.
fn open_privately(launcher: &Path, url: &str) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(launcher.parent().unwrap_or(launcher))?;
    writeln!(
        draft,
        r#"<!doctype html><meta http-equiv="refresh" content="0;url={url}"><title>Maestro</title>"#
    )?;
    draft.persist(launcher)?;
    open::that_detached(launcher)
}
