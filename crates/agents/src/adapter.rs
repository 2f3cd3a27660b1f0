//! What differs from one kind of agent to the next.

use std::io::{BufRead, Write};
use std::path::{Path, PathBuf};

use maestro_rules::Message;

use crate::cloud::Cloud;
use crate::{Env, Event, Exchange, Launch, Request};

/// Starts the prompt of every agent but a `command` one, which would take a leading `/` for a command.
pub const PROMPT_OPENING: &str = "From Maestro:\n\n";

/// A started agent, and whoever listens to it.
pub(crate) struct Wire<'a> {
    pub stdin: Box<dyn Write + Send>,
    pub stdout: &'a mut dyn BufRead,
    pub on_event: &'a mut dyn FnMut(Event),
}

/// Each `env` here already holds the agent's own variables. The defaults describe an unknown program.
pub(crate) trait Adapter {
    fn prepare(&self, launch: &mut Launch, request: &Request, schema_file: Option<&Path>, env: &Env);

    fn converse(&self, request: &Request, env: &Env, prompt: &str, wire: Wire) -> Exchange;

    /// For each variable that must name a file, that file's text.
    fn files(&self, _env: &Env) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    fn state_paths(&self, _env: &Env) -> Vec<PathBuf> {
        Vec::new()
    }

    fn model_keys(&self, _env: &Env) -> Vec<String> {
        Vec::new()
    }

    /// The cloud that it is set to reach its model through.
    fn cloud(&self, _env: &Env) -> Option<&'static Cloud> {
        None
    }

    fn configured_model(&self, _env: &Env) -> Option<String> {
        None
    }

    fn billing(&self, _agent: &str, _env: &Env) -> Option<Message> {
        None
    }

    /// The argument of its command that makes it serve a protocol instead of a terminal.
    fn protocol_argument(&self) -> Option<&'static str> {
        None
    }

    fn login_arguments(&self) -> Option<&'static [&'static str]> {
        None
    }

    /// What precedes a conversation's id to open it in a terminal.
    fn resume_argument(&self) -> Option<&'static str> {
        None
    }
}
