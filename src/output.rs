//! Results go to stdout and progress to stderr, with colour only where it is wanted.

use std::borrow::Cow;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::LazyLock;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use indicatif::{MultiProgress, ProgressDrawTarget};
use maestro_rules::message;
use serde::Serialize;

use crate::exit::{Error, Result};

/// Where live lines are drawn, while there are any. A note goes above them, whichever thread it comes from.
pub static LIVE_AREA: LazyLock<MultiProgress> =
    LazyLock::new(|| MultiProgress::with_draw_target(ProgressDrawTarget::hidden()));

/// The text as that stream should get it.
pub fn coloured_for<'a>(stream: &impl RawStream, text: &'a str) -> Cow<'a, str> {
    match AutoStream::choice(stream) {
        ColorChoice::Never => anstream::adapter::strip_str(text).to_string().into(),
        _ => text.into(),
    }
}

pub fn bytes(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(|cause| match cause.kind() {
        ErrorKind::BrokenPipe => Error::ReaderLeft,
        _ => message!("cli.cannot_print", cause = cause).into(),
    })
}

pub fn text(text: &str) -> Result<()> {
    bytes(coloured_for(&io::stdout(), text).as_bytes())
}

pub fn line(line: &str) -> Result<()> {
    text(&format!("{line}\n"))
}

pub fn json(value: &impl Serialize) -> Result<()> {
    bytes(format!("{}\n", to_json(value)?).as_bytes())
}

fn to_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value).map_err(|cause| message!("cli.cannot_print", cause = cause))?)
}

/// Work goes on whether or not anyone reads its progress.
pub fn note(line: &str) {
    note_text(&format!("{line}\n"));
}

pub fn note_text(text: &str) {
    let _ = LIVE_AREA.suspend(|| io::stderr().write_all(coloured_for(&io::stderr(), text).as_bytes()));
}

/// Whether a person is there to answer a question.
pub fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Prints values as they come: a line each if they may never end, and otherwise one array.
pub struct JsonSeries {
    is_endless: bool,
    is_empty: bool,
}

impl JsonSeries {
    pub fn new(is_endless: bool) -> Self {
        Self { is_endless, is_empty: true }
    }

    pub fn push(&mut self, value: &impl Serialize) -> Result<()> {
        if self.is_endless {
            return json(value);
        }
        let before = if std::mem::take(&mut self.is_empty) { "[" } else { ",\n" };
        bytes(format!("{before}{}", to_json(value)?).as_bytes())
    }

    pub fn finish(self) -> Result<()> {
        match (self.is_endless, self.is_empty) {
            (true, _) => Ok(()),
            (false, true) => bytes(b"[]\n"),
            (false, false) => bytes(b"]\n"),
        }
    }
}
