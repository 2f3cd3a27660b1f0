//! The daemon itself, and how it refuses.

use maestro_rules::{Message, ProjectId};
use maestro_text::Language;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

pub const MAX_REQUEST_BYTES: usize = 64 << 20;

/// `GET /daemon`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DaemonInfo {
    pub pid: u32,
    /// As `http://127.0.0.1:PORT`.
    pub url: String,
    pub token_file: String,
    pub version: String,
    /// Differs between any two builds of the program.
    pub build: String,
}

/// `POST /daemon/stop`. The daemon answers, then exits and lets go of its lock.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StopParams {
    /// End running jobs too. Otherwise they carry on, for the next daemon to adopt.
    pub kill: bool,
}

/// The body of every response that is not a success.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ErrorResponse {
    /// In English.
    pub error: String,
    pub hint: Option<String>,
    /// The same, for showing in any language.
    pub message: Message,
}

impl From<Message> for ErrorResponse {
    fn from(message: Message) -> Self {
        Self { error: Language::English.say(&message), hint: Language::English.hint(&message), message }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DoctorQuery {
    pub project: Option<ProjectId>,
}

/// `GET /doctor` returns a list of these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Diagnosis {
    pub level: Level,
    /// In English, with the fix.
    pub text: String,
    pub message: Message,
}

impl Diagnosis {
    pub fn new(level: Level, message: Message) -> Self {
        Self { level, text: Language::English.say_with_hint(&message), message }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Ok,
    Warning,
    /// Work cannot go on until it is fixed.
    Error,
}
