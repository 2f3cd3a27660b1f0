//! Talking to a process that may never read, or print without end.

use std::io::{BufRead, Read, Write};
use std::sync::mpsc::{self, SyncSender};
use std::{iter, thread};

use serde_json::Value;

const MAX_QUEUED_WRITES: usize = 256;
const MAX_LINE_BYTES: u64 = 8 * 1024 * 1024;

/// Writes what is sent, in order, and closes `stdin` when the sender is dropped.
///
/// The thread is never joined: it blocks for as long as something holds the pipe without reading.
pub(crate) fn feed(mut stdin: Box<dyn Write + Send>) -> SyncSender<String> {
    let (sender, texts) = mpsc::sync_channel::<String>(MAX_QUEUED_WRITES);
    // An agent may close its input early. How it ends says whether that was a failure.
    thread::spawn(move || {
        texts.iter().try_for_each(|text| stdin.write_all(text.as_bytes()).and_then(|()| stdin.flush()))
    });
    sender
}

/// Writes `text` and closes `stdin`, without waiting for either.
pub(crate) fn deliver(stdin: Box<dyn Write + Send>, text: String) {
    feed(stdin).send(text).ok();
}

/// The JSON object on each line, until the input ends. Other lines, and those over 8 MiB, are skipped.
pub(crate) fn json_lines(mut input: impl BufRead) -> impl Iterator<Item = Value> {
    let mut line = Vec::new();
    iter::from_fn(move || {
        loop {
            line.clear();
            let length = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok()?;
            if length == 0 {
                return None;
            } else if length as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
                input.skip_until(b'\n').ok()?;
            } else if line.trim_ascii_start().starts_with(b"{")
                && let Ok(object) = serde_json::from_slice(&line)
            {
                return Some(object);
            }
        }
    })
}

/// Reads the fields of an event leniently: agents add and drop fields from one version to the next.
pub(crate) trait Field {
    fn text(&self) -> &str;
    fn items(&self) -> &[Value];
    fn count(&self) -> u64;
}

impl Field for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn count(&self) -> u64 {
        self.as_u64().unwrap_or_default()
    }
}
