//! Domain types and every decision, as pure functions: no I/O, no async, no clock.
//!
//! A [`Turn`] takes requests and effects' outcomes, changes the [`State`], and returns the [`Changes`] to store.

mod answer;
mod attempt;
mod budget;
mod command;
mod diff;
mod effect;
mod event;
pub mod forge;
mod gate;
mod ids;
mod landing;
mod message;
mod model;
mod pause;
mod plan;
mod pool;
mod project;
mod refusal;
mod run;
mod scope;
mod settings;
mod state;
mod stats;
mod status;
mod step;
mod task;
mod time;
mod turn;

pub use answer::{Answer, Finding, Report, Review, Severity, Spec, Triage, Verdict};
pub use attempt::{Approver, Attempt, ReviewResult};
pub use diff::{ChangedFile, DiffStat, FileStatus};
pub use effect::{
    Built, CommandOrder, Committed, Effect, Outcome, Prepared, RunEnd, RunOrder, Syncing, Work,
};
pub use event::{Approval, Decision, Event, Subject, What};
pub use gate::{Flag, FlagKind, Gate, GateOutcome, GateResult, Inspection, MAX_DIFF_BYTES};
pub use ids::{CommitId, EffectId, ProjectId, SlotId, TaskId, TreeId};
pub use landing::{Batch, Entry, Hold, Link, Overtaken, Purpose, Queue, TreeResult, Trial};
pub use message::{Argument, Message};
pub use model::{CLAUDE_DEFAULT, chosen_model, fallback_model};
pub use pause::AgentPause;
pub use plan::{MAX_DEPTH, Plan, PlannedTask, unordered, validate_title};
pub use pool::{Pool, Slot, SlotState};
pub use project::{DailySpend, Project};
pub use refusal::{Refusal, RefusalKind};
pub use run::{AgentFailure, Conversation, FailureKind, Run, RunStatus, Usage};
pub use scope::{LOCK_FILES, Scope, is_lock_file};
pub use settings::{Autonomy, Settings, Switch};
pub use state::State;
pub use stats::{NamedSpending, Rejections, Spending, Stats, TaskSpending};
pub use status::Status;
pub use step::{Complexity, Priority, Role, Step};
pub use task::{
    Conflict, Dependency, Detail, Edit, Feedback, Kind, MAX_BODY_BYTES, NewTask, Outlook, Release,
    Resolution, Setback, SparseDetail, Stage, Survey, Task, Until, Waiting, unattended,
};
pub(crate) use time::backoff;
pub use time::{Span, Timestamp};
pub use turn::{Changes, Turn};
