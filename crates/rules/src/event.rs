//! The append-only logs: events, and decisions at approval gates.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Approver, CommitId, DiffStat, EffectId, Gate, GateResult, Message, ProjectId, ReviewResult, Run, Status,
    TaskId, Timestamp,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Event {
    pub at: Timestamp,
    pub project: ProjectId,
    pub task: Option<TaskId>,
    #[serde(flatten)]
    pub what: What,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, strum::IntoStaticStr)]
#[serde(tag = "type", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum What {
    ProjectChanged {
        paused: bool,
    },
    TaskAdded {
        title: String,
    },
    TaskEdited,
    StatusChanged {
        from: Status,
        to: Status,
        reason: Option<Message>,
    },
    RunStarted {
        run: Run,
    },
    RunEnded {
        run: Run,
    },
    Committed {
        commit: CommitId,
        stat: DiffStat,
    },
    /// With no task, the command is testing a merged tree or the target.
    GateStarted {
        #[schema(value_type = String)]
        gate: Gate,
        log: EffectId,
    },
    GateEnded {
        result: GateResult,
    },
    ReviewEnded {
        result: ReviewResult,
    },
    Decided {
        approval: Approval,
    },
    Landed {
        commit: CommitId,
        target: String,
    },
    AgentPaused {
        agent: String,
        reason: Message,
        needs_person: bool,
    },
    AgentResumed {
        agent: String,
    },
    /// The project's forge came to another phase or module, or to a pause or out of one.
    ForgeChanged {
        phase: crate::forge::Phase,
        module: Option<String>,
        pause: Option<crate::forge::ForgePause>,
    },
    /// Anything else that a person may want to know.
    Notice {
        message: Message,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    pub at: Timestamp,
    pub subject: Subject,
    pub decision: Decision,
    pub by: Approver,
    pub commit: Option<CommitId>,
    /// A rejection's reason, or a waived gate's name.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Subject {
    Plan,
    Spec,
    Exec,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Decision {
    Approve,
    Reject,
    Waive,
}
