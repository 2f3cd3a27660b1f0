//! What agents answer. The field comments reach the model, in the answer's JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use crate::{Complexity, Plan};

/// A validated answer to a [`Step`](crate::Step).
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Triage(Triage),
    Spec(Spec),
    Plan(Plan),
    Report(Report),
    Review(Review),
    Forge(crate::forge::ForgeAnswer),
}

/// How a writing run ends.
#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    /// The author's own account, in Markdown. Shown, never trusted.
    Written(String),
    /// A question that only a person can answer.
    Blocked(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Triage {
    pub complexity: Complexity,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
pub struct Spec {
    /// The approach, in Markdown.
    pub spec: String,
    /// Statements that must be true afterwards, each one checkable. At least one.
    pub acceptance: Vec<String>,
    /// Globs, relative to the repository's root, for every file the change may touch.
    #[serde(default, deserialize_with = "null_as_default")]
    pub files: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
pub struct Review {
    pub verdict: Verdict,
    /// The reason for the verdict, in a few sentences.
    pub summary: String,
    pub findings: Vec<Finding>,
}

impl Review {
    /// A must-fix finding outweighs an approving verdict.
    pub fn approves(&self) -> bool {
        self.verdict == Verdict::Approve
            && self.findings.iter().all(|finding| finding.severity != Severity::MustFix)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Approve,
    Reject,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
pub struct Finding {
    pub severity: Severity,
    /// What is wrong, when it goes wrong, and what would fix it.
    pub problem: String,
    /// The path, relative to the repository's root.
    #[serde(default)]
    pub file: Option<String>,
    /// The line in the new version of the file.
    #[serde(default)]
    pub line: Option<u32>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    MustFix,
    Suggestion,
    Ignorable,
}

/// Strict structured output has no optional keys, so a model says `null` for one it leaves out.
pub(crate) fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Ok(Option::<T>::deserialize(deserializer)?.unwrap_or_default())
}
