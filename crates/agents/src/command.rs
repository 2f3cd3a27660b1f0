//! Any program as an agent: the prompt on stdin, the answer on stdout.

use std::io::ErrorKind;
use std::path::Path;

use crate::adapter::{Adapter, Wire};
use crate::exchange::Reply;
use crate::{Env, Event, Exchange, Launch, MAX_ANSWER_BYTES, Request, pipes};

pub(crate) struct Command;

impl Adapter for Command {
    fn prepare(&self, launch: &mut Launch, request: &Request, _schema_file: Option<&Path>, _env: &Env) {
        launch.set("MAESTRO_MODEL", request.model.as_deref().unwrap_or_default());
    }

    fn converse(&self, _request: &Request, _env: &Env, prompt: &str, wire: Wire) -> Exchange {
        let Wire { stdin, stdout, on_event } = wire;
        pipes::deliver(stdin, prompt.to_owned());
        let mut show = |bytes: &[u8]| {
            if !bytes.trim_ascii().is_empty() {
                on_event(Event::message(&String::from_utf8_lossy(bytes)));
            }
        };
        let (mut output, mut shown) = (Vec::new(), 0);
        loop {
            let chunk = match stdout.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Ok([]) | Err(_) => break,
                Ok(chunk) => chunk,
            };
            let (start, length) = (output.len(), chunk.len());
            output.extend_from_slice(chunk);
            stdout.consume(length);
            // One event for all the lines that arrived together, so that a flood makes few.
            if let Some(newline) = memchr::memrchr(b'\n', &output[start..]) {
                show(&output[shown..start + newline]);
                shown = start + newline + 1;
            }
            if output.len() > 2 * MAX_ANSWER_BYTES {
                let dropped = output.drain(..output.len() - MAX_ANSWER_BYTES).len();
                shown = shown.saturating_sub(dropped);
            }
        }
        show(&output[shown..]);
        let tail = &output[output.len().saturating_sub(MAX_ANSWER_BYTES)..];
        Exchange { reply: Reply::Output(String::from_utf8_lossy(tail).into_owned()), ..Exchange::default() }
    }
}
