//! Runs a system program that may hang.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use maestro_rules::{Message, message};

const PATIENCE: Duration = Duration::from_secs(15);
const MOST_OUTPUT_BYTES: u64 = 4096;

/// Its exit code, and what it printed on both streams.
pub(crate) fn run(name: &str, arguments: &[&str], input: String) -> Result<(Option<i32>, String), Message> {
    let unusable = |cause: io::Error| message!("notify.no_program", program = name, cause = cause);
    let (output, writer) = io::pipe().map_err(unusable)?;
    let mut child = Command::new(name)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(writer.try_clone().map_err(unusable)?)
        .stderr(writer)
        .spawn()
        .map_err(unusable)?;
    let (stdin, (sender, printed)) = (child.stdin.take(), mpsc::channel());
    thread::spawn(move || {
        // A program that does not take its input says why in its exit code.
        drop(stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        let mut text = String::new();
        drop(output.take(MOST_OUTPUT_BYTES).read_to_string(&mut text));
        drop(sender.send(text));
    });
    let text = printed.recv_timeout(PATIENCE).inspect_err(|_| drop(child.kill()));
    let status = child.wait().map_err(unusable)?;
    Ok((status.code(), text.map_err(|_| message!("notify.timed_out"))?))
}
