//! Shows a long text a screen at a time.

use std::io::{self, IsTerminal, Write};
use std::process::Command;
use std::{env, thread};

use crate::exit::Result;
use crate::{interrupt, output};

/// What a shell exits with when it cannot find the program.
const NOT_FOUND: i32 = 127;

pub fn page(text: &str) -> Result<()> {
    let pager = env::var("PAGER").unwrap_or_else(|_| "less".to_owned());
    let has_screen = io::stdout().is_terminal() && output::is_attended();
    if has_screen
        && !pager.is_empty()
        && run(&pager, &output::coloured_for(&io::stdout(), text)).unwrap_or(false)
    {
        return Ok(());
    }
    output::text(text)
}

/// Returns whether there is such a pager.
fn run(pager: &str, text: &str) -> io::Result<bool> {
    let (reader, mut writer) = io::pipe()?;
    thread::scope(|scope| {
        scope.spawn(move || writer.write_all(text.as_bytes()));
        let mut shell = Command::new("sh");
        shell.args(["-c", pager]).stdin(reader).stderr(std::process::Stdio::null());
        shell.env("LESS", env::var("LESS").unwrap_or_default() + " -FRX");
        Ok(interrupt::in_foreground(&mut shell)?.code() != Some(NOT_FOUND))
    })
}
