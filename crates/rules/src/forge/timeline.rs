//! The log of forge's actions, and where the time went.

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;
use utoipa::ToSchema;

use super::{Forge, Phase};
use crate::{Message, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ActionEvent {
    pub at: Timestamp,
    pub phase: Phase,
    pub event: Mark,
    /// Since the action's start.
    pub duration_ms: u64,
    pub summary: Message,
    pub module: Option<String>,
    pub must_fix_count: u32,
    pub retry_count: u32,
    pub timed_out: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Start,
    End,
    Fail,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Timeline {
    /// The sum over all actions, so pauses are left out and actions side by side each count.
    pub total_ms: u64,
    /// The phases that have had an action, in their order.
    pub phases: Vec<PhaseTime>,
    pub failures: u32,
    pub most_retried: Option<Phase>,
    pub timeouts: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PhaseTime {
    pub phase: Phase,
    pub duration_ms: u64,
    /// Of the total, from 0 to 1.
    pub share: f64,
}

impl Forge {
    pub fn own_events(&self) -> &[ActionEvent] {
        &self.events[self.first_event..]
    }

    pub fn timeline(&self) -> Timeline {
        let ended = || self.own_events().iter().filter(|event| event.event != Mark::Start);
        let failed = || ended().filter(|event| event.event == Mark::Fail);
        let total_ms = ended().map(|event| event.duration_ms).fold(0, u64::saturating_add);
        let time_in = |phase| {
            let durations = ended().filter(|event| event.phase == phase).map(|event| event.duration_ms);
            let duration_ms = durations.reduce(u64::saturating_add)?;
            Some(PhaseTime { phase, duration_ms, share: duration_ms as f64 / total_ms.max(1) as f64 })
        };
        let retried = self.own_events().iter().filter(|event| event.retry_count > 0);
        Timeline {
            total_ms,
            phases: Phase::iter().filter_map(time_in).collect(),
            failures: failed().count() as u32,
            most_retried: retried.max_by_key(|event| event.retry_count).map(|event| event.phase),
            timeouts: failed().filter(|event| event.timed_out).count() as u32,
        }
    }
}
