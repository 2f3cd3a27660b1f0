//! What is known about an agent's run: what it used and how it failed.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use strum::Display;
use utoipa::ToSchema;

use crate::{EffectId, Message, Role, Step, TaskId, Timestamp, message};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Run {
    pub id: EffectId,
    pub task: TaskId,
    pub step: Step,
    /// The role that the step belongs to.
    pub kind: Role,
    pub agent: String,
    pub model: Option<String>,
    pub status: RunStatus,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    #[serde(flatten)]
    pub usage: Usage,
    pub failure: Option<AgentFailure>,
    /// Tools and paths that the agent was refused.
    pub denials: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RunStatus {
    Running,
    Succeeded,
    Failed,
    Cancelled,
}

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
    /// What renews a refused key or login, where the agent's setup tells.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<Box<Message>>,
}

impl AgentFailure {
    pub fn new(kind: FailureKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), resets_at: None, remedy: None }
    }

    /// What happened, with a hint that names the fix.
    pub fn message(&self, agent: &str) -> Message {
        let detail = &self.detail;
        match self.kind {
            FailureKind::Authentication => {
                let remedy = self
                    .remedy
                    .as_deref()
                    .cloned()
                    .unwrap_or_else(|| message!("login.by_hand", agent = agent));
                message!("failure.authentication", agent = agent, detail = detail, remedy = remedy)
            }
            FailureKind::Billing => message!("failure.billing", agent = agent, detail = detail),
            FailureKind::UsageLimit => message!("failure.usage_limit", agent = agent, detail = detail),
            FailureKind::Outage => message!("failure.outage", agent = agent, detail = detail),
            FailureKind::UnknownModel => message!("failure.unknown_model", agent = agent, detail = detail),
            FailureKind::MaxTurns => message!("failure.max_turns", agent = agent),
            FailureKind::Budget => message!("failure.budget", agent = agent),
            FailureKind::PromptTooLong => message!("failure.prompt_too_long", agent = agent),
            FailureKind::ConversationLost => message!("failure.conversation_lost", agent = agent),
            FailureKind::InvalidAnswer => message!("failure.invalid_answer", agent = agent, detail = detail),
            FailureKind::CannotStart => message!("failure.cannot_start", agent = agent, detail = detail),
            FailureKind::TimedOut => message!("failure.timed_out", agent = agent),
            FailureKind::Stopped => message!("failure.stopped", agent = agent),
            FailureKind::WorkerLost => message!("failure.worker_lost", agent = agent, detail = detail),
            FailureKind::Crashed => message!("failure.crashed", agent = agent, detail = detail),
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, strum::VariantArray, Serialize, Deserialize, ToSchema,
)]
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
