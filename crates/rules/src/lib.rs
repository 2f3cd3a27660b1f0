//! Domain types and every decision, as pure functions: no I/O, no async, no clock.

mod answer;
mod gate;
mod ids;
mod message;
mod plan;
mod run;
mod scope;
mod step;
mod time;

pub use answer::{Answer, Finding, Report, Review, Severity, Spec, Triage, Verdict};
pub use gate::{DiffStat, Flag, FlagKind, Gate, GateOutcome, GateResult, Inspection};
pub use ids::{CommitId, EffectId, ProjectId, SlotId, TaskId, TreeId};
pub use message::{Argument, Message};
pub use plan::{MAX_DEPTH, Plan, PlannedTask};
pub use run::{AgentFailure, Conversation, FailureKind, Usage};
pub use scope::{LOCK_FILES, Scope, is_lock_file};
pub use step::{Complexity, Priority, Role, Step};
pub use time::{Span, Timestamp};
