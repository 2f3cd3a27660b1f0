//! This machine's desktop, through the system's own program. The text goes as arguments, and never into a script.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use maestro_rules::{Message, message};
use maestro_text::escape_markup;

use crate::Notice;

const APPLESCRIPT: &str =
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
const PATIENCE: Duration = Duration::from_secs(10);
const MOST_COMPLAINT_BYTES: u64 = 4096;

pub(crate) fn show(Notice { title, body }: &Notice) -> Result<(), Message> {
    if cfg!(target_os = "macos") {
        return run("osascript", &["-e", APPLESCRIPT, "--", title, body]);
    }
    // `notify-send` reads backslash escapes in the body, and the desktop reads markup there.
    run("notify-send", &["--app-name=Maestro", "--", title, &escape_markup(body).replace('\\', r"\\")])
}

/// A notifier that hangs is ended.
fn run(program: &str, arguments: &[&str]) -> Result<(), Message> {
    let unusable = |cause: io::Error| message!("notify.no_program", program = program, cause = cause);
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(unusable)?;
    let (stderr, (sender, complaints)) = (child.stderr.take(), mpsc::channel());
    thread::spawn(move || {
        let complaint = stderr.and_then(|stderr| io::read_to_string(stderr.take(MOST_COMPLAINT_BYTES)).ok());
        drop(sender.send(complaint.unwrap_or_default()));
    });
    let complaint = complaints.recv_timeout(PATIENCE).inspect_err(|_| drop(child.kill()));
    if child.wait().map_err(unusable)?.success() {
        return Ok(());
    }
    let complaint = complaint.map_err(|_| message!("notify.timed_out"))?;
    Err(message!("notify.program_failed", output = complaint.trim()))
}
