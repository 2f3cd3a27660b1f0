//! What is known of the work on a task, from its first run until it is finished.

use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{
    AgentFailure, Attempt, CommitId, Conversation, Flag, Gate, GateResult, Message, Plan, ReviewResult, Spec,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    pub spec: Option<Spec>,
    pub plan: Option<Plan>,
    pub forge_answer: Option<crate::forge::ForgeAnswer>,
    /// How many of its failures were a module's small reviews.
    pub small_reviews: u32,
    /// The planner's or author's work is in, so that run is not paid for again.
    pub answered: bool,
    pub report: String,
    pub denials: Vec<String>,
    /// Flags raised during runs, for every later attempt to carry.
    pub flags: Vec<Flag>,
    /// What the latest resolution dropped. It joins `flags` if another conflict takes that one's place.
    pub dropped: Vec<Flag>,
    pub attempt: Option<Attempt>,
    pub conflict: Option<Conflict>,
    /// For a remediation: the files that last conflicted with the target.
    pub contested: Vec<String>,
    /// Gates that may be red for what it carries over from another task, which is not its agent's to change.
    pub inherited_gates: Vec<Gate>,
    /// The author's conversation, and the agent it belongs to.
    pub conversation: Option<(String, Conversation)>,

    /// Why the last attempt did not land.
    pub setback: Option<Setback>,
    /// How the last run failed, if it did.
    pub error: Option<AgentFailure>,
    /// What a person has said about the work, oldest first.
    pub feedback: Vec<Feedback>,
    pub question: Option<String>,
    /// Why it must park as soon as nothing runs for it.
    pub halt: Option<Message>,
    /// Runs in a row that ended for reasons which count against nobody.
    pub interruptions: u32,
    /// The person has been told that a budget misses some of its runs.
    pub escapes_budget: bool,

    /// It parked because the target drifted, and `retry` will accept that.
    pub drifted: bool,
    pub accepts_drift: bool,
    pub taken_over: bool,
    pub readied_for_person: bool,
    pub reason_before_pause: Option<Message>,
    /// The newest head whose history is known to hold no secret.
    pub clean_head: Option<CommitId>,
    pub history_is_suspect: bool,
}

/// A conflicted merge or revert that was left in the task's worktree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    /// The branch's head before, and what was merged into it. A revert has no second side.
    pub ours: CommitId,
    pub theirs: Option<CommitId>,
    pub files: Vec<String>,
    pub progress: Resolution,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resolution {
    Open,
    Resolved,
    Committed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setback {
    NoChange,
    Gates(Vec<GateResult>),
    Reviews(Vec<ReviewResult>),
    /// It passed alone, and failed once merged with the target.
    MergedTree(GateResult),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feedback {
    Rejection(String),
    Note(String),
    Answer { question: String, answer: String },
}

impl Detail {
    pub fn is_empty(&self) -> bool {
        *self == *EMPTY
    }

    /// Whether the worktree holds a merge or revert that is not yet committed.
    pub fn is_mid_merge(&self) -> bool {
        self.conflict.as_ref().is_some_and(|conflict| conflict.progress != Resolution::Committed)
    }

    /// Keeps what a person said for later prompts, and starts the work again.
    pub(crate) fn hear(&mut self, feedback: Feedback) {
        const KEPT: usize = 5;
        self.feedback.push(feedback);
        self.feedback.drain(..self.feedback.len().saturating_sub(KEPT));
        self.answered = false;
    }
}

/// Takes no memory until it is written to. Most tasks are finished, or have not begun.
#[derive(Clone, Debug, Default)]
pub struct SparseDetail(Option<Box<Detail>>);

static EMPTY: LazyLock<Detail> = LazyLock::new(Detail::default);

impl From<Detail> for SparseDetail {
    fn from(detail: Detail) -> Self {
        Self((!detail.is_empty()).then(|| Box::new(detail)))
    }
}

impl Deref for SparseDetail {
    type Target = Detail;

    fn deref(&self) -> &Detail {
        self.0.as_deref().unwrap_or(&EMPTY)
    }
}

impl DerefMut for SparseDetail {
    fn deref_mut(&mut self) -> &mut Detail {
        self.0.get_or_insert_default()
    }
}

impl PartialEq for SparseDetail {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}
