//! Any agent that speaks the Agent Client Protocol over stdio.
//!
//! The protocol leaves out where an agent keeps its state and how to make it ignore a repository's
//! settings. `gemini` and `opencode` add that for the programs we know.

mod connection;
mod gemini;
mod opencode;
mod permission;
mod progress;
mod session;

use std::path::Path;

use crate::adapter::{Adapter, Wire};
use crate::{Agent, Env, Exchange, Launch, Request};

/// The adapter for the program that the agent's command names, as in `gemini` or `npx opencode-ai`.
pub(crate) fn adapter(agent: &Agent) -> &'static dyn Adapter {
    let words = agent.command.iter().take_while(|word| !word.starts_with("--"));
    let names = words.filter_map(|word| word.rsplit('/').next()?.split(['@', '.']).next());
    for name in names {
        match name {
            "gemini" | "gemini-cli" => return &gemini::Gemini,
            "opencode" | "opencode-ai" => return &opencode::Opencode,
            _ => {}
        }
    }
    &Unknown
}

struct Unknown;

impl Adapter for Unknown {
    fn prepare(&self, _launch: &mut Launch, _request: &Request, _schema_file: Option<&Path>, _env: &Env) {}

    fn converse(&self, request: &Request, _env: &Env, prompt: &str, wire: Wire) -> Exchange {
        session::converse(request, prompt, wire)
    }
}
