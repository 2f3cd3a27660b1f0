//! Everything a prompt can say. What is empty is left out of it.

use maestro_rules::{CommitId, Complexity, Finding, Flag, Gate, GateResult, Plan, Scope, Spec, TaskId};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Context {
    pub task: Assignment,
    /// The branch where work lands.
    pub target: String,
    /// The commit of the target that the work starts from.
    pub base: Option<CommitId>,
    /// The tip of the task's work, if it has any. A review needs both this and `base`.
    pub head: Option<CommitId>,
    pub gate_commands: Vec<GateCommand>,
    pub max_diff_lines: Option<u64>,
    pub memory: Memory,
    /// The text of `CLAUDE.md` or `AGENTS.md`, for an agent that does not read it by itself.
    pub repository_instructions: String,
    /// The English name of the language for the agent's prose, such as `Simplified Chinese`.
    pub language: Option<String>,
    /// For `decompose`, the plan that was rejected.
    pub previous_plan: Option<Plan>,
    /// Needed by `resolve`, and shown to the reviewers of a resolution.
    pub conflict: Option<Conflict>,
    /// Needed by a review.
    pub submission: Option<Submission>,
    /// Needed by forge's steps.
    pub forge: Option<crate::forge::Briefing>,
}

impl Context {
    pub fn new(task: Assignment, target: impl Into<String>) -> Self {
        Self {
            task,
            target: target.into(),
            base: None,
            head: None,
            gate_commands: Vec::new(),
            max_diff_lines: None,
            memory: Memory::default(),
            repository_instructions: String::new(),
            language: None,
            previous_plan: None,
            conflict: None,
            submission: None,
            forge: None,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Assignment {
    pub id: TaskId,
    pub title: String,
    /// Never shortened.
    pub body: String,
    /// `None` until triage.
    pub complexity: Option<Complexity>,
    /// 1 for a task that a person added.
    pub depth: u8,
    /// The approved spec. For the `spec` step, the one that was rejected.
    pub spec: Option<Spec>,
    pub scope: Scope,
}

#[derive(Clone, Debug, Serialize)]
pub struct GateCommand {
    pub gate: Gate,
    pub command: String,
}

/// The four layers that every prompt opens with, in this order.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Memory {
    /// Why the task is back. There can be several parts, such as red gates and a person's note.
    pub last_failure: Vec<Failure>,
    pub agent_rules: String,
    pub parent: Option<Parent>,
    /// The text of `rules.md`.
    pub global_rules: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Failure {
    /// Only the red ones are shown. `on_landing` means that they ran on the work merged with the target.
    Gates {
        results: Vec<GateResult>,
        on_landing: bool,
    },
    Review {
        summary: String,
        findings: Vec<Finding>,
    },
    /// By a person.
    Rejected {
        reason: String,
    },
    /// From `retry --note`.
    Note {
        note: String,
    },
    Answered {
        question: String,
        answer: String,
    },
    /// The run crashed, timed out or ran out of turns.
    AgentError {
        detail: String,
    },
    /// `denials` are the tool calls that the agent was refused.
    NoChanges {
        denials: Vec<String>,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct Parent {
    pub id: TaskId,
    pub title: String,
    /// Its body and its plan.
    pub intent: String,
    pub siblings: Vec<Sibling>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Sibling {
    pub id: TaskId,
    pub title: String,
    pub status: String,
}

/// A task whose merge or revert met a conflict.
#[derive(Clone, Debug, Serialize)]
pub struct Conflict {
    pub files: Vec<String>,
    pub task: TaskId,
    pub title: String,
    /// Its body and its spec.
    pub intent: String,
    pub target_commit: CommitId,
    pub task_commit: CommitId,
    /// The merge that is being undone, if the conflict is a revert's.
    pub reverted: Option<CommitId>,
}

/// The work under review.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Submission {
    pub report: String,
    pub gates: Vec<GateResult>,
    pub flags: Vec<Flag>,
    pub earlier_findings: Vec<Finding>,
    pub files: Vec<SubmittedFile>,
    /// The diff from `base` to `head`, or any start of it longer than [`MAX_DIFF_BYTES`](crate::MAX_DIFF_BYTES).
    pub diff: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct SubmittedFile {
    pub path: String,
    pub added: u64,
    pub removed: u64,
}
