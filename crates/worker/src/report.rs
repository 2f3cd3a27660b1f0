//! What a worker tells the daemon.

use std::time::Duration;

use maestro_agents::{Activity, Ending, Outcome};
use maestro_rules::{FailureKind, Message, message};
use maestro_sandbox::{Denial, Unavailable};
use serde::{Deserialize, Serialize};

/// News from a running job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    /// A short sample for the live view, which also says that the log has grown. A command's is its last line.
    Activity(Activity),
    /// The id of the agent's conversation.
    Conversation(String),
}

/// How a job ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub result: JobResult,
    /// Without the time spent suspended.
    pub duration: Duration,
    /// What the sandbox refused, judging by the output. The job may have succeeded all the same.
    pub denials: Vec<Denial>,
    /// Why the log is incomplete, if it is. A full disk may also be why the job failed.
    pub log_fault: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobResult {
    Command {
        /// Success is `Exited(0)`.
        ending: Ending,
        /// The last 8 KiB of its output.
        tail: String,
    },
    Agent(Outcome),
    /// Nothing is known about the work itself.
    Failed(JobFailure),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobFailure {
    NoSandbox(Unavailable),
    MissingProgram {
        program: String,
        search_path: String,
    },
    MissingInterpreter {
        interpreter: String,
        program: String,
        search_path: String,
    },
    CannotStart {
        cause: String,
    },
    StoppedBeforeStart,
    WorkerLost,
    DamagedOutbox {
        cause: String,
    },
    /// The worker could not write its own files.
    CannotRecord {
        cause: String,
        disk_full: bool,
    },
}

impl JobFailure {
    pub fn kind(&self) -> FailureKind {
        match self {
            Self::NoSandbox(_)
            | Self::MissingProgram { .. }
            | Self::MissingInterpreter { .. }
            | Self::CannotStart { .. } => FailureKind::CannotStart,
            Self::StoppedBeforeStart => FailureKind::Stopped,
            Self::WorkerLost | Self::DamagedOutbox { .. } | Self::CannotRecord { .. } => {
                FailureKind::WorkerLost
            }
        }
    }

    pub fn message(&self) -> Message {
        match self {
            Self::NoSandbox(unavailable) => unavailable.message(),
            Self::MissingProgram { program, search_path } => {
                message!("worker.missing_program", program = program, path = search_path)
            }
            Self::MissingInterpreter { interpreter, program, search_path } => {
                message!(
                    "worker.missing_interpreter",
                    interpreter = interpreter,
                    program = program,
                    path = search_path
                )
            }
            Self::CannotStart { cause } => message!("worker.cannot_start", cause = cause),
            Self::StoppedBeforeStart => message!("worker.stopped_before_start"),
            Self::WorkerLost => message!("worker.lost"),
            Self::DamagedOutbox { cause } => message!("worker.damaged_outbox", cause = cause),
            Self::CannotRecord { cause, .. } => message!("worker.cannot_record", cause = cause),
        }
    }
}

impl From<JobFailure> for Report {
    fn from(failure: JobFailure) -> Self {
        Self {
            result: JobResult::Failed(failure),
            duration: Duration::ZERO,
            denials: Vec::new(),
            log_fault: None,
        }
    }
}
