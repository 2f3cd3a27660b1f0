//! The landing queue: the target only ever moves to a tree that passed in a worktree no agent writes to.

mod bisect;
mod queue;
mod trial;
mod watch;

use serde::{Deserialize, Serialize};

use crate::{CommitId, GateResult, Message, SlotId, TaskId, Timestamp, TreeId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Queue {
    /// Approved tasks, in order of approval.
    pub entries: Vec<Entry>,
    pub batch: Option<Batch>,
    pub trials: Vec<Trial>,
    /// What trials found under the current settings, oldest first.
    pub results: Vec<TreeResult>,
    /// How long the last green trial took.
    pub trial_ms: u64,
    /// A hold may have ended, so a build is worth making even if every entry has one.
    pub holds_in_doubt: bool,
    /// When a red target is next tested again, in case the cause was outside the repository.
    pub retest_at: Option<Timestamp>,
    pub retests: u32,
    /// The head that was last tested ahead of its approval, on the target as it now is.
    pub tested_ahead: Option<CommitId>,
    #[serde(default)]
    pub overtaken: Overtaken,
}

/// What has been lost to other people's commits since the last landing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overtaken {
    pub batches: u32,
    /// Tasks found green before a culprit. They are tried alone next, so that they need only one trial's peace.
    pub innocent: Vec<TaskId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub task: TaskId,
    /// The approved commit. Nothing added to the branch since can land.
    pub head: CommitId,
    pub since: Timestamp,
    pub hold: Option<Hold>,
}

/// Why an approved task cannot land for now, through no fault of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    /// Holds while the target has this tree.
    TargetRed { tree: TreeId, message: Message },
    /// Holds while a person's edits keep the target's checkout from going from `from` to `to`.
    Checkout { from: CommitId, to: CommitId, message: Message },
}

impl Hold {
    pub fn message(&self) -> &Message {
        let (Self::TargetRed { message, .. } | Self::Checkout { message, .. }) = self;
        message
    }
}

/// Merge commits built one on another, none of them on the target yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    pub base: CommitId,
    pub base_tree: TreeId,
    pub links: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub task: TaskId,
    pub head: CommitId,
    pub commit: CommitId,
    pub tree: TreeId,
}

/// The project's commands, run on one tree in a clean slot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub tree: TreeId,
    pub slot: SlotId,
    pub purpose: Purpose,
    pub started_at: Timestamp,
    pub gates: Vec<GateResult>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Landing,
    /// To learn whether a task's red command is red on the target too.
    Baseline,
    Ahead,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeResult {
    pub tree: TreeId,
    /// Higher for a later finding. A red result keeps the number of its first sighting.
    pub order: u32,
    pub at: Timestamp,
    /// The command that failed, with how often it has. `None` is green.
    pub red: Option<GateResult>,
}

impl Queue {
    pub fn result(&self, tree: &TreeId) -> Option<&TreeResult> {
        self.results.iter().find(|result| result.tree == *tree)
    }
}
