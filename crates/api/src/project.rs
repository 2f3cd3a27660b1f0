//! Projects, their settings and their housekeeping.

use std::collections::BTreeMap;

use maestro_rules::{EffectId, Message, NewTask, Outlook, ProjectId, Settings, TaskId, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{Diagnosis, TaskSummary};

/// `GET /projects` (a list), `GET /projects/{id}`, `GET /projects/lookup`, `POST /projects/{id}/pause` and `/resume`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ProjectView {
    pub id: ProjectId,
    pub name: String,
    pub root: String,
    pub paused: bool,
    pub settings: Settings,
    pub paused_agents: Vec<PausedAgent>,
    pub queue: QueueView,
    /// What its forge needs from a person, if anything.
    pub forge_pause: Option<maestro_rules::forge::ForgePause>,
    /// `null` if no run has reported a cost today.
    pub cost_today_usd: Option<f64>,
    /// The newest event so far. Follow events after it to miss nothing.
    pub last_event: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PausedAgent {
    pub agent: String,
    pub message: Message,
    pub needs_person: bool,
    /// When it is next tried.
    pub until: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct QueueView {
    /// In order of approval.
    pub tasks: Vec<TaskId>,
    /// Those whose merged tree is being tested.
    pub testing: Vec<TaskId>,
    /// The log of the newest command that is running on a merged tree or on the target.
    pub log: Option<EffectId>,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LookupQuery {
    /// Any folder in the repository or in one of its worktrees. 404 means a repository that is not registered.
    pub path: String,
}

/// `POST /projects`. For a registered repository it changes only what is given.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct InitParams {
    /// Any folder in the repository.
    pub path: String,
    pub target: Option<String>,
    /// Settings, as TOML. What it leaves out is detected.
    pub config: Option<String>,
    /// The caller's `PATH`, which becomes `env.PATH`.
    pub search_path: Option<String>,
    /// The caller's locale, which a new project keeps as `locale`.
    pub locale: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct InitResponse {
    #[serde(flatten)]
    pub project: ProjectView,
    pub is_new: bool,
    /// Commands from the repository's hooks, which Maestro does not run, by the name they would have in `checks`.
    pub proposed_checks: BTreeMap<String, String>,
    /// What is worth knowing before work starts, such as which account is billed.
    pub notes: Vec<Diagnosis>,
}

/// `GET` and `PUT /projects/{id}/settings`. A `PUT` replaces all, and answers with the [`ProjectView`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingsText {
    pub toml: String,
}

/// `PATCH /projects/{id}/settings`, answered with the [`ProjectView`]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SetParams {
    /// As `concurrency` or `checks.lint`.
    pub key: String,
    /// As a person would type it. `null` restores the default.
    pub value: Option<String>,
}

/// `GET /projects/{id}/settings/{key}`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SettingValue {
    pub value: serde_json::Value,
}

/// `POST /projects/{id}/wait`. Answers once the outlook is not `moving`, or the time is up.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WaitParams {
    /// All the project's tasks, if empty.
    pub ids: Vec<TaskId>,
    pub timeout_ms: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct WaitResponse {
    pub outlook: Outlook,
    /// Those waited for that are not finished.
    pub unfinished: Vec<TaskSummary>,
}

/// `POST /projects/{id}/import`. All or none.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportParams {
    pub tasks: Vec<NewTask>,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ImportResponse {
    /// In a dry run, the tasks that would be added.
    pub added: Vec<TaskSummary>,
    /// How many the project already had.
    pub known: u32,
    /// How many of those added can land with no person.
    pub unattended: u32,
    /// What would raise that number.
    pub advice: Vec<Message>,
}

/// `POST /projects/{id}/gc`
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GcParams {
    pub dry_run: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GcResponse {
    /// Worktrees that are gone, or in a dry run would go.
    pub removed: Vec<DiskUse>,
    /// Worktrees that hold work, or could not be removed.
    pub kept: Vec<DiskUse>,
    pub log_bytes_removed: u64,
    pub log_bytes_kept: u64,
    pub freed_bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DiskUse {
    pub path: String,
    pub bytes: u64,
    pub task: Option<TaskId>,
    /// Why it could not be removed.
    pub problem: Option<Message>,
}
