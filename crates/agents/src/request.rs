//! What a run asks of an agent, and the command line that asks it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use maestro_rules::Conversation;
use serde::{Deserialize, Serialize};

use crate::Agent;

/// Environment variables by name.
pub type Env = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub agent: Agent,
    /// The absolute path of the folder the agent is started in.
    pub worktree: PathBuf,
    /// Whether the run may edit the worktree. Planners and reviewers may not.
    pub writes: bool,
    /// Whether Maestro's sandbox confines the process. If not, the agent's own confinement is used.
    pub sandboxed: bool,
    /// `None` leaves the choice to the agent.
    pub model: Option<String>,
    /// Takes over within the run when `model` is unknown or overloaded. Only Claude Code can do this.
    pub fallback_model: Option<String>,
    pub max_turns: u32,
    pub budget_usd: Option<f64>,
    /// The answer's JSON Schema, in OpenAI's strict form.
    pub schema: Option<String>,
    pub resume: Option<Conversation>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    /// The program, as the agent names it, and its arguments. The prompt is never among them.
    pub argv: Vec<String>,
    /// Variables to set on top of the run's environment, the agent's own `env` included.
    pub env: Env,
}

impl Launch {
    pub(crate) fn add(&mut self, arguments: &[&str]) {
        self.argv.extend(arguments.iter().map(|&argument| argument.to_owned()));
    }

    pub(crate) fn set(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), value.to_owned());
    }
}

/// The command line for a run. `schema_file` holds [`Request::schema`], and `env` is the run's environment.
pub fn launch(request: &Request, schema_file: Option<&Path>, env: &Env) -> Launch {
    let agent = &request.agent;
    let mut launch = Launch { argv: agent.command.clone(), env: agent.env.clone() };
    agent.adapter().prepare(&mut launch, request, schema_file, &agent.own_env(env));
    launch
}
