//! What an agent can be asked to do, and how a task is sized.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use utoipa::ToSchema;

use crate::Settings;

/// One kind of agent run. Its name is what a `command` agent finds in `MAESTRO_STEP`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Step {
    Triage,
    Spec,
    Decompose,
    Execute,
    Resolve,
    CodeReview,
    SecurityReview,
    Clarify,
    Design,
    ArchitectureReview,
    Breakdown,
    TaskReview,
    Implement,
    ModuleReview,
    SystemReview,
}

impl Step {
    pub const REVIEWS: [Self; 2] = [Self::CodeReview, Self::SecurityReview];

    pub fn role(self) -> Role {
        match self {
            Self::Triage | Self::Spec | Self::Decompose => Role::Planner,
            Self::Clarify | Self::Design | Self::Breakdown => Role::Planner,
            Self::Execute | Self::Implement => Role::Executor,
            Self::Resolve => Role::Conflict,
            Self::CodeReview | Self::SecurityReview => Role::Reviewer,
            Self::ArchitectureReview | Self::TaskReview | Self::ModuleReview | Self::SystemReview => {
                Role::Reviewer
            }
        }
    }

    /// Whether it reviews one commit of its own task. Forge's reviews are tasks themselves, and read far more.
    pub fn reviews_attempt(self) -> bool {
        Self::REVIEWS.contains(&self)
    }

    pub fn max_turns(self, complexity: Complexity) -> u32 {
        match (self.role(), complexity) {
            (Role::Reviewer, _) if !self.reviews_attempt() => 90,
            (Role::Reviewer, _) | (Role::Planner, Complexity::Easy) => 40,
            (Role::Planner, Complexity::Medium) => 60,
            (Role::Planner, Complexity::Hard) => 90,
            (Role::Executor | Role::Conflict, _) => 200,
        }
    }

    pub fn timeout(self, settings: &Settings) -> Duration {
        const REVIEW_TIMEOUT: Duration = Duration::from_secs(15 * 60);
        if self.reviews_attempt() { REVIEW_TIMEOUT } else { settings.timeout.0 }
    }

    /// Whether the run may change its worktree.
    pub fn writes(self) -> bool {
        matches!(self.role(), Role::Executor | Role::Conflict)
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize, JsonSchema, ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Planner,
    Executor,
    Reviewer,
    Conflict,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Planner, Self::Executor, Self::Reviewer, Self::Conflict];
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Display,
    EnumString,
    Serialize,
    Deserialize,
    JsonSchema,
    ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Complexity {
    Easy,
    Medium,
    Hard,
}

/// 0 is the most urgent, 2 the least.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, ToSchema,
)]
#[serde(try_from = "u8")]
pub struct Priority(u8);

impl Priority {
    pub const URGENT: Self = Self(0);
    pub const NORMAL: Self = Self(1);
    pub const LOW: Self = Self(2);
}

impl Default for Priority {
    fn default() -> Self {
        Self::NORMAL
    }
}

impl TryFrom<u8> for Priority {
    type Error = &'static str;

    fn try_from(level: u8) -> Result<Self, Self::Error> {
        if level <= Self::LOW.0 { Ok(Self(level)) } else { Err("priority must be 0, 1 or 2") }
    }
}

impl std::fmt::Display for Priority {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "P{}", self.0)
    }
}
