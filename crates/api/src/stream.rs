//! What is read as it happens: events, agents' actions and logs.

use maestro_rules::{EffectId, Event, ProjectId, TaskId};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

/// The name of the server-sent events that carry an [`ActivityNotification`].
pub const ACTIVITY_EVENT: &str = "activity";

/// `GET /events` is a stream of server-sent events. Unnamed ones carry an [`EventNotification`].
#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct EventsQuery {
    pub project: Option<ProjectId>,
    pub task: Option<TaskId>,
    /// Replay from the event after this one. The `Last-Event-ID` header takes its place.
    pub after: Option<u64>,
    /// Replay only the last so many.
    pub tail: Option<u32>,
    /// `false` ends the stream after the replay.
    pub follow: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct EventNotification {
    pub id: u64,
    #[serde(flatten)]
    pub event: Event,
}

/// A running agent's latest action. It is not stored, and a slow reader misses some.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ActivityNotification {
    pub project: ProjectId,
    pub task: Option<TaskId>,
    pub run: EffectId,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LogQuery {
    /// The `next` of the page before.
    pub offset: Option<u64>,
    /// Wait until there is more, or the log has ended.
    pub follow: Option<bool>,
}

/// `GET /logs/{id}`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LogPage {
    pub text: String,
    pub next: u64,
    /// Nothing follows, now or later.
    pub ended: bool,
}
