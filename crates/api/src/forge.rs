//! Forge: starting one, seeing where it stands, and answering its pauses.
//!
//! `POST /projects/{id}/forge/abandon` takes no body. It and `/continue` answer with the [`ForgeView`].

use maestro_rules::forge::{
    ActionEvent, Assessment, Debt, Decision, Depth, Document, ForgePause, ForgeState, Item, ItemFinding,
    ModuleStage, NewForge, Question, Search, Timeline,
};
use maestro_rules::{Message, NamedSpending, NewTask, Outlook, ProjectId, Step, TaskId, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// `GET /projects/{id}/forge`, which is 404 for a project that never had one. Fetch it again after any of the
/// project's events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ForgeView {
    #[serde(flatten)]
    pub state: ForgeState,
    /// Why it is not moving and what would move it, in English.
    pub waiting: Option<String>,
    /// The same, for showing in any language.
    pub waiting_message: Option<Message>,
    pub outlook: Outlook,
    /// What `/continue` would answer. Other modules may still be moving.
    pub pause: Option<ForgePause>,
    /// At a pause on a failed task, a shell command that runs its step by hand.
    pub manual_command: Option<String>,

    pub project: ProjectId,
    pub idea: String,
    pub depth: Depth,
    pub scale: Option<String>,
    pub started_at: Timestamp,
    /// Set once it is done or abandoned.
    pub ended_at: Option<Timestamp>,
    /// `null` if no run has reported one, which is not the same as free.
    pub cost_usd: Option<f64>,

    /// Only at the pause on the features. Confirming accepts each recommendation; other answers go in `feedback`.
    pub questions: Vec<Question>,
    pub features: Vec<String>,
    /// Without the texts that were found.
    pub research: Vec<Search>,
    /// Those that exist so far, in the order they are made.
    pub documents: Vec<Document>,
    pub modules: Vec<ModuleView>,
    /// Of the architecture, the tasks and the system, in that order.
    pub reviews: Vec<ForgeReview>,
    pub debts: Vec<Debt>,
    pub timeline: Timeline,
    pub events: Vec<ActionEvent>,
    /// Every task that it has made, oldest first, and those that it is waiting for.
    pub tasks: Vec<TaskId>,
    pub live_tasks: Vec<TaskId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ModuleView {
    pub name: String,
    pub deps: Vec<String>,
    pub stage: ModuleStage,
    /// Its entries in `tasks.json`.
    pub items: Vec<Item>,
    /// The task that is building or reviewing it.
    pub task: Option<TaskId>,
    pub retry_count: u32,
    pub review: ForgeReview,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ForgeReview {
    pub step: Step,
    /// How many verdicts it has given, of at most five.
    pub rounds: u32,
    pub last: Option<Assessment>,
    /// What the next revision must deal with.
    pub open: Vec<ItemFinding>,
    /// Suggestions that no revision was given.
    pub recorded: Vec<ItemFinding>,
}

/// Where a request comes from. A project that is new keeps the `PATH` and the locale.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Caller {
    /// Any folder in the repository, or one that is to become a repository.
    pub path: String,
    pub search_path: Option<String>,
    pub locale: Option<String>,
}

/// `POST /forges`. It runs `git init` and registers the project if need be.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StartForgeParams {
    pub caller: Caller,
    pub wish: NewForge,
}

/// `POST /forges/open` finds a folder's forge, and rewrites any mirror file that is damaged.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OpenForgeParams {
    pub caller: Caller,
    /// Take up a forge that only the folder's files tell of. It then goes on at once.
    #[serde(default)]
    pub adopt: bool,
}

/// The answer to both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OpenedForge {
    pub forge: ForgeView,
    pub is_adopted: bool,
    pub notes: Vec<Message>,
    /// Follow events after this one to miss nothing.
    pub last_event: u64,
}

/// `POST /projects/{id}/forge/continue`. It takes any edits to the documents along.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ContinueParams {
    pub decision: Decision,
    /// Has the work revised, or answers an implementer's question.
    pub feedback: Option<String>,
    /// That of the pause which the person saw. Refused if there has been another since.
    pub revision: Option<u64>,
}

/// `POST /projects/{id}/forge/wait` answers with the [`ForgeView`] once its outlook is not `moving`, or the time is up.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ForgeWaitParams {
    pub timeout_ms: Option<u64>,
}

/// `GET` and `PUT /projects/{id}/forge/documents/{document}`: the file as it is on disk, with any edits. A `PUT` is
/// taken only at a pause, and only for `features`, `architecture` and `tasks`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DocumentText {
    pub text: String,
}

/// `POST /projects/{id}/forge/analysis`
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AnalyzeParams {
    pub logs: Vec<ProductLog>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProductLog {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Analysis {
    pub timeline: Timeline,
    /// By step, the dearest first.
    pub spending: Vec<NamedSpending>,
    /// The most pressing first.
    pub proposals: Vec<Proposal>,
    pub remarks: Vec<Message>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Proposal {
    pub kind: ProposalKind,
    /// Ready to import. Its `source` keeps it from being added twice.
    pub task: NewTask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProposalKind {
    /// An error or warning in the product's logs.
    Log,
    Debt,
    Suggestion,
    /// A module that failed several times before it passed.
    Module,
}
