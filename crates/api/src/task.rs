//! Tasks, and what a person can do to them.
//!
//! `POST /tasks/{id}/start`, `/cancel`, `/pause`, `/resume` and `/revert` take no body, and `PATCH /tasks/{id}` takes an
//! [`Edit`](maestro_rules::Edit). All answer with the task: for `/revert`, the new one.

use maestro_rules::{
    Approval, Attempt, CommitId, Complexity, EffectId, Kind, Message, NewTask, Plan, Priority, ProjectId,
    Run, Scope, Spec, Stage, Status, TaskId, Timestamp,
};
use maestro_text::Language;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TasksQuery {
    /// Every project, if left out.
    pub project: Option<ProjectId>,
    /// Leave out what is done or cancelled.
    pub unfinished: Option<bool>,
}

/// `GET /tasks` returns a list of these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TaskSummary {
    pub id: TaskId,
    pub project: ProjectId,
    pub title: String,
    pub status: Status,
    /// `null` until triage settles it.
    pub complexity: Option<Complexity>,
    pub priority: Priority,
    pub parent: Option<TaskId>,
    pub deps: Vec<TaskId>,
    pub branch: Option<String>,
    pub worktree: Option<String>,
    pub head: Option<CommitId>,
    /// Why it is not moving and what would move it, in English.
    pub waiting: Option<String>,
    /// The same, for showing in any language.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiting_message: Option<Message>,
    pub needs_person: bool,
    /// What it is doing with its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<Stage>,
    /// The agent's latest action.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub activity: Option<String>,
    /// `null` if no run has reported one, which is not the same as free.
    pub cost_usd: Option<f64>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// `GET /tasks/{id}`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TaskView {
    #[serde(flatten)]
    pub summary: TaskSummary,
    pub body: String,
    pub kind: Kind,
    pub target: String,
    pub scope: Scope,
    pub depth: u8,
    pub children: Vec<TaskId>,
    pub remediation: Option<TaskId>,
    pub spec: Option<Spec>,
    pub plan: Option<Plan>,
    pub base: Option<CommitId>,
    /// The merge commit that brought it to the target.
    pub landed: Option<CommitId>,
    /// Failed attempts since a person last stepped in.
    pub failures: u32,
    /// Each list is oldest first.
    pub attempts: Vec<Attempt>,
    pub runs: Vec<Run>,
    pub approvals: Vec<Approval>,
    pub logs: Vec<LogEntry>,
}

/// A run's transcript or a command's output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LogEntry {
    pub id: EffectId,
    /// The step or the gate.
    pub name: String,
    pub started_at: Timestamp,
}

/// `POST /tasks`, answered with the task
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AddParams {
    pub project: ProjectId,
    pub task: NewTask,
}

/// `POST /approvals`, all or none, answered with a list of [`TaskSummary`]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ApproveParams {
    pub ids: Vec<TaskId>,
    /// The commit that the person looked at. Refused if it is no longer the head.
    pub commit: Option<String>,
}

/// `POST /tasks/{id}/reject`
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RejectParams {
    pub reason: String,
}

/// `POST /tasks/{id}/waive`
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WaiveParams {
    /// Every red gate, if empty.
    pub gates: Vec<String>,
    pub commit: Option<String>,
}

/// `POST /tasks/{id}/retry`
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RetryParams {
    /// For the agent. It answers the agent's question, if there is one.
    pub note: Option<String>,
}

/// `POST /tasks/{id}/takeover` answers once the worktree is the person's. `/resume` hands it back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TakeoverResponse {
    pub worktree: String,
    /// The command that opens the author's own conversation, if it has one.
    pub conversation: Option<Vec<String>>,
    /// The agent's `env` from `config.toml`, without which it may find neither that conversation nor its model.
    pub env: std::collections::BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LanguageQuery {
    /// `en`, the default, or `zh-CN`.
    #[serde(default)]
    #[param(value_type = Option<String>)]
    pub language: Language,
}

/// `GET /tasks/{id}/export`: what a person needs to open a pull request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ExportResponse {
    pub branch: String,
    pub target: String,
    pub head: CommitId,
    pub title: String,
    /// Markdown, with the gates and reviews.
    pub body: String,
}
