//! What is known about one commit of a task. All of it lapses when the commit changes.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    CommitId, DiffStat, EffectId, Flag, Gate, GateOutcome, GateResult, Message, Review, Settings, Step,
    Timestamp, TreeId, message,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Attempt {
    /// Counted from 1 over the task's whole life.
    pub number: u32,
    pub at: Timestamp,
    pub commit: CommitId,
    /// Where the task's branch last met the target. The change is `base..commit`.
    pub base: CommitId,
    pub base_tree: TreeId,
    pub stat: DiffStat,
    /// The author's own account. Shown, never trusted.
    pub report: String,
    pub gates: Vec<GateResult>,
    pub flags: Vec<Flag>,
    pub reviews: Vec<ReviewResult>,
    /// One entry for each review that ended without a verdict.
    pub no_verdicts: Vec<Step>,
    pub approved_by: Option<Approver>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ReviewResult {
    pub step: Step,
    pub run: EffectId,
    #[serde(flatten)]
    pub review: Review,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Approver {
    Person,
    /// One of the auto-approve settings.
    Settings,
    /// A module lands once its gates pass, and is reviewed on the target.
    Forge,
}

impl Attempt {
    pub fn red_gates(&self) -> impl Iterator<Item = &GateResult> {
        self.gates.iter().filter(|result| result.is_red())
    }

    pub fn rejections(&self) -> impl Iterator<Item = &ReviewResult> {
        self.reviews.iter().filter(|result| !result.review.approves())
    }

    /// Whether `verify` ran on this commit and passed.
    pub fn is_verified(&self) -> bool {
        self.gates.iter().any(|result| result.gate == Gate::Verify && !result.is_red())
    }

    /// Why this commit needs a person's approval whatever the settings say.
    pub fn needs_a_person(&self) -> Option<Message> {
        if !self.is_verified() {
            return Some(message!("attempt.not_verified"));
        }
        if let Some(waived) = self.gates.iter().find(|result| result.outcome == GateOutcome::Waived) {
            return Some(message!("attempt.waived", gate = &waived.gate));
        }
        self.flags.first().map(|flag| flag.message.clone())
    }
}

/// The first of the project's commands that has not passed.
pub(crate) fn next_command(settings: &Settings, results: &[GateResult]) -> Option<Gate> {
    let passed = |gate: &Gate| results.iter().any(|result| result.gate == *gate && !result.is_red());
    settings.commands().map(|(gate, _)| gate).find(|gate| !passed(gate))
}

/// Records a command's result in place of an earlier try. Passing after failing is flaky.
pub(crate) fn record_try(results: &mut Vec<GateResult>, mut result: GateResult) -> GateResult {
    if let Some(at) = results.iter().position(|earlier| earlier.gate == result.gate) {
        let earlier = results.remove(at);
        result.tries += earlier.tries;
        if earlier.is_red() && !result.is_red() {
            result.outcome = GateOutcome::Flaky;
            result.output = earlier.output;
        }
    }
    results.push(result.clone());
    result
}
