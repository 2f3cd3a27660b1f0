//! A job: one agent run or one shell command, as plain data.

use std::path::PathBuf;
use std::time::Duration;

use maestro_agents::{Env, Request};
use maestro_sandbox::Policy;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// The working directory.
    pub directory: PathBuf,
    /// The whole environment, already scrubbed. The worker adds `TMPDIR`, `PWD`, `MAESTRO_JOB` and, for an
    /// agent with a schema, `MAESTRO_ANSWER_SCHEMA`.
    pub env: Env,
    /// Time spent suspended does not count.
    pub timeout: Duration,
    /// `None` runs it unconfined. The worker adds the job's private temporary folder.
    pub sandbox: Option<Policy>,
    pub work: Work,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// Run by `sh -c`, with nothing on its input.
    Command(String),
    Agent {
        request: Box<Request>,
        prompt: String,
    },
}
