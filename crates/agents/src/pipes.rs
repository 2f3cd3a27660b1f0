//! Talking to a process that may never read, or print without end.

use std::io::Write;
use std::sync::mpsc::{self, Sender};
use std::thread;

/// Writes what is sent, in order, and closes `stdin` when the sender is dropped.
///
/// The thread is never joined: it blocks for as long as something holds the pipe without reading.
pub(crate) fn feed(mut stdin: Box<dyn Write + Send>) -> Sender<String> {
    let (sender, texts) = mpsc::channel::<String>();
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
