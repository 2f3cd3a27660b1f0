//! What the rules ask the world to do, and what comes back. Every effect is safe to repeat.

use serde::{Deserialize, Serialize};

use crate::{
    AgentFailure, Answer, CommitId, Conflict, Conversation, EffectId, Entry, Gate, GateResult, Hold,
    Inspection, Link, Message, ProjectId, Role, SlotId, Step, TaskId, Timestamp, TreeId, Usage,
};

/// Recorded before it starts, and started again after a crash until its outcome is recorded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub id: EffectId,
    pub project: ProjectId,
    pub task: Option<TaskId>,
    pub started_at: Timestamp,
    /// It is no longer wanted and should end early. An outcome is still due.
    pub stopping: bool,
    pub work: Work,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Work {
    /// Put the task's branch in the slot, or the target's tip for a planner, who has none.
    Prepare {
        slot: SlotId,
        branch: Option<String>,
        start: Option<CommitId>,
        sync: Syncing,
    },
    Run(RunOrder),
    /// Commit what is in the slot, and inspect the change.
    Commit {
        slot: SlotId,
        /// Fold the commits since the last one known to hold no secret into one.
        fold_history: bool,
    },
    Command(CommandOrder),
    /// Save anything uncommitted, and let go of the branch.
    Release {
        slot: SlotId,
        drop_empty_branch: bool,
    },
    Remove {
        slot: SlotId,
    },
    /// Merge these onto the target's tip, one after another, without moving it.
    Build {
        entries: Vec<Entry>,
        ahead: bool,
    },
    /// Move the target from `base` to the last link.
    Swap {
        base: CommitId,
        links: Vec<Link>,
    },
    /// End when one of these no longer holds.
    Watch {
        holds: Vec<Hold>,
    },
    /// End when the target is no longer at `base`.
    WatchTarget {
        base: CommitId,
    },
    /// Ask a paused agent for a word, to learn whether it works again.
    Probe {
        agent: String,
        role: Role,
    },
    Forge(crate::forge::ForgeWork),
}

impl Work {
    pub fn name(&self) -> &'static str {
        self.into()
    }

    /// Whether a worker process does it.
    pub fn is_job(&self) -> bool {
        matches!(self, Self::Run(_) | Self::Command(_) | Self::Probe { .. })
    }
}

/// How a task's branch meets the target before a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Syncing {
    Skip,
    /// Merge the target in, unless it conflicts or has changed files in the task's scope.
    UnlessDrifted,
    /// Merge the target in, and leave any conflict in the worktree.
    Always,
    /// Undo this merge commit, and leave any conflict in the worktree.
    Revert(CommitId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunOrder {
    pub slot: SlotId,
    pub step: Step,
    pub agent: String,
    /// Set when the chosen model was not available.
    pub fallback_model: Option<String>,
    pub resume: Option<Conversation>,
    /// What was wrong with the answer just given.
    pub correction: Option<String>,
    pub budget_usd: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandOrder {
    pub slot: SlotId,
    pub gate: Gate,
    pub command: String,
    /// Put this commit in the slot first.
    pub checkout: Option<CommitId>,
    /// Whether no other command follows, so that untracked files it made can go.
    pub last_if_green: bool,
    pub last_if_red: bool,
    /// How many workers have died running it.
    pub lost: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Prepared(Prepared),
    /// The target changed these files, which conflict or are in the task's scope. Nothing was merged.
    Drifted {
        files: Vec<String>,
        conflicts: bool,
    },
    Ran(Box<RunEnd>),
    Committed(Committed),
    Checked(GateResult),
    Built(Built),
    Forge(crate::forge::ForgeOutcome),
    /// The target is no longer where the batch was built.
    TargetMoved,
    /// The target did not move, because of these tasks' changes.
    Obstructed {
        tasks: Vec<TaskId>,
        hold: Hold,
    },
    /// It did what was asked, and has nothing to tell.
    Done,
    /// It was stopped, or its worker died, before it had a result.
    Interrupted,
    /// It cannot be done without a person.
    Failed(Message),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prepared {
    pub head: CommitId,
    pub base: CommitId,
    pub conflict: Option<Conflict>,
    /// Edits that a failed run left had to be committed, unread, to merge the target in.
    pub committed_leftovers: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RunEnd {
    pub answer: Result<Answer, AgentFailure>,
    pub usage: Usage,
    pub model: Option<String>,
    /// The model to try if this one was not available.
    pub fallback_model: Option<String>,
    pub conversation: Option<Conversation>,
    pub denials: Vec<String>,
    /// Refs that moved during a run without a sandbox.
    pub moved_refs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Committed {
    pub head: CommitId,
    pub base: CommitId,
    pub base_tree: TreeId,
    pub inspection: Inspection,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Built {
    pub base: CommitId,
    pub base_tree: TreeId,
    pub links: Vec<Link>,
    /// Entries that conflict with the target itself, and in which files. One that conflicts only after others were
    /// merged is in no list: it waits for the next batch.
    pub conflicts: Vec<(TaskId, Vec<String>)>,
    /// Entries whose head the target already contains, as after a merge by hand.
    pub contained: Vec<TaskId>,
    /// Entries whose hold still applies.
    pub held: Vec<TaskId>,
}
