//! What is known about an agent's run: what it used and how it failed.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use strum::Display;
use utoipa::ToSchema;

use crate::Timestamp;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Usage {
    /// All input, cached input included.
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// `None` when the agent does not say, which is not the same as free.
    pub cost_usd: Option<f64>,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        if let Some(cost) = other.cost_usd {
            *self.cost_usd.get_or_insert(0.0) += cost;
        }
    }
}

/// An agent's own conversation, which a later run can continue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub id: String,
    /// The totals the agent last reported for it. Agents count from the start of a conversation, so a
    /// resumed run's own usage is the difference.
    pub reported: Usage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AgentFailure {
    pub kind: FailureKind,
    /// The agent program's own words, bounded in length.
    pub detail: String,
    /// When a usage limit ends, if the agent said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resets_at: Option<Timestamp>,
}

impl AgentFailure {
    pub fn new(kind: FailureKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), resets_at: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FailureKind {
    /// No login, an expired one, or a bad key.
    Authentication,
    /// No credit or quota left on the account.
    Billing,
    /// A subscription's usage limit or a rate limit.
    UsageLimit,
    /// The model's service is overloaded or cannot be reached.
    Outage,
    UnknownModel,
    MaxTurns,
    /// The run reached the spending cap it was given.
    Budget,
    PromptTooLong,
    /// The conversation to resume no longer exists.
    ConversationLost,
    /// The answer is missing or does not fit the step's schema.
    InvalidAnswer,
    /// The program could not be started: it, its interpreter or the sandbox is missing.
    CannotStart,
    TimedOut,
    /// Ended on request, by a cancel or a pause.
    Stopped,
    /// The worker died before it recorded a result.
    WorkerLost,
    /// Any other unsuccessful end.
    Crashed,
}
