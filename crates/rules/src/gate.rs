//! Checks made by code, and what they found.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{DiffStat, EffectId, Message, message};

/// The most of a diff that a reviewer's prompt holds.
pub const MAX_DIFF_BYTES: usize = 150_000;

/// A gate, by the name people see: `scope`, `size`, `checks.lint`, `verify` and so on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Gate {
    Scope,
    Size,
    Secrets,
    NestedRepositories,
    ConflictMarkers,
    /// A module's decisions and test results.
    ModuleRecords,
    SmallReview,
    Setup,
    Check(String),
    Verify,
}

impl Gate {
    const NAMES: [(Self, &str); 9] = [
        (Self::Scope, "scope"),
        (Self::Size, "size"),
        (Self::Secrets, "secrets"),
        (Self::NestedRepositories, "nested-repositories"),
        (Self::ConflictMarkers, "conflict-markers"),
        (Self::ModuleRecords, "module-records"),
        (Self::SmallReview, "small-review"),
        (Self::Setup, "setup"),
        (Self::Verify, "verify"),
    ];

    /// Whether it runs one of the project's commands. Those can never be waived.
    pub fn is_command(&self) -> bool {
        matches!(self, Self::Setup | Self::Check(_) | Self::Verify)
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Check(name) = self {
            return write!(f, "checks.{name}");
        }
        Self::NAMES.iter().filter(|(gate, _)| gate == self).try_for_each(|(_, name)| f.write_str(name))
    }
}

impl From<Gate> for String {
    fn from(gate: Gate) -> Self {
        gate.to_string()
    }
}

impl TryFrom<String> for Gate {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if let Some(check) = name.strip_prefix("checks.") {
            return Ok(Self::Check(check.to_owned()));
        }
        let known = Self::NAMES.into_iter().find(|(_, known)| *known == name);
        known.map(|(gate, _)| gate).ok_or_else(|| format!("unknown gate `{name}`"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GateOutcome {
    Passed,
    /// Failed, then passed when run again.
    Flaky,
    Failed,
    /// Failed, and a person accepted that for this commit.
    Waived,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GateResult {
    #[schema(value_type = String)]
    pub gate: Gate,
    pub outcome: GateOutcome,
    /// Why it failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Message>,
    /// The end of a failed command's output. The whole is in its log.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<EffectId>,
    #[serde(default)]
    pub duration_ms: u64,
    /// How often it has been run on this commit.
    pub tries: u32,
    /// Whether the same command fails on the target too, once that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fails_on_target: Option<bool>,
}

impl GateResult {
    /// Passed if there are no problems.
    pub fn of(gate: Gate, problems: Vec<Message>) -> Self {
        let outcome = if problems.is_empty() { GateOutcome::Passed } else { GateOutcome::Failed };
        Self {
            gate,
            outcome,
            problems,
            output: String::new(),
            log: None,
            duration_ms: 0,
            tries: 1,
            fails_on_target: None,
        }
    }

    /// Why it failed, in one line.
    pub fn summary(&self) -> Message {
        let last_line = self.output.lines().rev().map(str::trim).find(|line| !line.is_empty());
        let last_line = last_line.map(|line| line.chars().take(200).collect::<String>());
        let problem = self.problems.last().cloned().unwrap_or_else(|| message!("attempt.red"));
        let cause = match last_line {
            Some(line) => message!("attempt.with_output", problem = problem, output = line),
            None => problem,
        };
        match self.fails_on_target {
            Some(true) => message!("attempt.gate_red_on_target_too", gate = &self.gate, cause = cause),
            _ => message!("attempt.gate_red", gate = &self.gate, cause = cause),
        }
    }

    pub fn is_red(&self) -> bool {
        self.outcome == GateOutcome::Failed
    }
}

/// Something about a change that reviewers and the person should see. It rules out automatic approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Flag {
    pub kind: FlagKind,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub message: Message,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FlagKind {
    TestDeleted,
    TestSkipped,
    /// An existing gate script or test runner's configuration was edited.
    GateEdited,
    /// A conflict's resolution lost what one side had changed.
    ChangeDropped,
    /// Reviewers are shown only the start of the diff.
    TooLong,
    /// A ref moved during a run that had no sandbox.
    RefMoved,
}

/// What code found by reading a commit's diff.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inspection {
    pub stat: DiffStat,
    pub gates: Vec<GateResult>,
    pub flags: Vec<Flag>,
}
