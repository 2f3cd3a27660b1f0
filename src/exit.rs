//! How a command ends.

use std::process::ExitCode;

use maestro_api::{ClientError, ErrorResponse};
use maestro_rules::Message;

use crate::output;
use crate::render::style::{bad, notable};
use crate::words::{hint, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    NeedsPerson = 3,
    TimedOut = 4,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

#[derive(Debug)]
pub enum Error {
    Failed(Message),
    Usage(Message),
    /// Whoever read the output has seen enough, as `head` does.
    ReaderLeft,
}

pub type Result<T = Exit, E = Error> = std::result::Result<T, E>;

impl From<Message> for Error {
    fn from(message: Message) -> Self {
        Self::Failed(message)
    }
}

impl From<ClientError> for Error {
    fn from(error: ClientError) -> Self {
        Self::Failed(error.into())
    }
}

impl Error {
    pub fn report(self, as_json: bool) -> Exit {
        let (message, exit) = match self {
            Self::Failed(message) => (message, Exit::Failed),
            Self::Usage(message) => (message, Exit::Usage),
            Self::ReaderLeft => return Exit::Done,
        };
        if as_json {
            output::note(&serde_json::to_string(&ErrorResponse::from(message)).unwrap_or_default());
            return exit;
        }
        output::note(&format!("{} {}", bad(say!("cli.error")), words(&message)));
        if let Some(hint) = hint(&message) {
            output::note(&format!("{} {hint}", notable(say!("cli.hint"))));
        }
        exit
    }
}
