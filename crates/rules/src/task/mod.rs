//! A task, and the rules for its whole life.

mod add;
mod approval;
mod checking;
mod detail;
mod edit;
mod failure;
mod family;
mod pipeline;
mod planning;
mod runs;
mod schedule;
mod steering;
mod unattended;
mod waiting;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use add::{Dependency, MAX_BODY_BYTES, NewTask};
pub(crate) use add::{derived_title, validate_body};
pub(crate) use approval::validate_words;
pub use detail::{Conflict, Detail, Feedback, Resolution, Setback, SparseDetail};
pub use edit::Edit;
pub use schedule::Survey;
pub use unattended::unattended;
pub use waiting::{Outlook, Until, Waiting};

use crate::{
    CommitId, Complexity, Message, Priority, ProjectId, Scope, Settings, SlotId, Status, Step, TaskId,
    Timestamp, Usage,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub id: TaskId,
    pub project: ProjectId,
    pub kind: Kind,
    pub title: String,
    /// `None` until triage settles it.
    pub complexity: Option<Complexity>,
    pub priority: Priority,
    pub scope: Scope,
    pub deps: Vec<TaskId>,
    pub parent: Option<TaskId>,
    pub children: Vec<TaskId>,
    pub depth: u8,
    /// The task that resolves this one's conflict with the target.
    pub remediation: Option<TaskId>,
    /// Where it was imported from, so that it is not imported twice.
    pub source: Option<String>,

    pub status: Status,
    /// Why it came to this status.
    pub reason: Option<Message>,
    /// The status that a failed or parked task goes on from.
    pub returns_to: Option<Status>,
    pub paused_from: Option<Status>,
    pub release: Release,
    /// Set while it has a place in the project's concurrency pool.
    pub stage: Option<Stage>,
    pub has_started: bool,
    pub holds_scope: bool,
    /// Failed attempts since a person last stepped in.
    pub failures: u32,
    pub retry_at: Option<Timestamp>,

    pub slot: Option<SlotId>,
    pub branch: Option<String>,
    pub head: Option<CommitId>,
    pub base: Option<CommitId>,
    /// The commit that brought it to the target.
    pub landed: Option<CommitId>,
    pub attempts: u32,
    pub spent: Usage,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Stored apart, and not kept in memory once the task is finished.
    #[serde(skip)]
    pub detail: SparseDetail,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Kind {
    Change,
    /// Merges the target into another task's work. Its landing completes that task.
    Remediation {
        original: TaskId,
    },
    Revert {
        original: TaskId,
        commit: CommitId,
    },
    /// One of forge's planning steps or reviews. It changes nothing, and is done when it has answered.
    Consultation {
        step: Step,
        module: Option<String>,
    },
    /// Builds the pending items of one of forge's modules.
    Module {
        name: String,
    },
}

impl Kind {
    pub fn is_consultation(&self) -> bool {
        matches!(self, Self::Consultation { .. })
    }

    /// Whether an agent writes the change. The others are made by git, with an agent only for conflicts.
    pub(crate) fn is_authored(&self) -> bool {
        matches!(self, Self::Change | Self::Module { .. })
    }
}

/// Whether a task may start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Release {
    /// As the project's `autonomy` says.
    #[default]
    ByAutonomy,
    /// Not until a person starts it.
    Held,
    Started,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Prepare,
    Setup,
    Agent,
    Commit,
    Check,
    /// A command is red, and is being tried on the target.
    Baseline,
}

impl Task {
    pub fn remediates(&self) -> Option<TaskId> {
        if let Kind::Remediation { original } = self.kind { Some(original) } else { None }
    }

    /// Whether only its approval and its landing are left.
    pub(crate) fn has_passed_its_gates(&self) -> bool {
        matches!(self.paused_from.unwrap_or(self.status), Status::ExecReview | Status::Landing)
    }

    /// The planner's or author's next step.
    pub fn next_step(&self) -> Step {
        let is_conflicted =
            self.detail.conflict.as_ref().is_some_and(|conflict| conflict.progress == Resolution::Open);
        match (self.status.is_planning(), self.complexity) {
            _ if let Some(step) = self.forge_step().filter(|_| !is_conflicted) => step,
            (true, None) => Step::Triage,
            (true, Some(Complexity::Hard)) => Step::Decompose,
            (true, Some(_)) => Step::Spec,
            (false, _) if is_conflicted || self.remediates().is_some() => Step::Resolve,
            (false, _) => Step::Execute,
        }
    }

    /// The message of the commits that Maestro makes for it.
    pub fn commit_message(&self, settings: &Settings) -> String {
        let text =
            settings.commit_template.replace("{id}", &self.id.to_string()).replace("{title}", &self.title);
        format!("{}\n\nMaestro-Task: {}\n", text.trim(), self.id)
    }
}
