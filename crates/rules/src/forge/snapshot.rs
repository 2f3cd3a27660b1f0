//! The twelve fields of `forge-state.json`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Forge, ItemStatus, ModuleStage, Phase, Position, Rounds};
use crate::{Message, message};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ForgeState {
    pub phase: Phase,
    pub current_module: String,
    /// Of the current module's first item that is not done, from 0.
    pub current_task_index: u32,
    pub must_fix_count: u32,
    pub suggestion_count: u32,
    pub retry_count: u32,
    pub review_round: u32,
    pub locked: bool,
    pub module_review_passed: bool,
    pub completed_phases: Vec<String>,
    pub last_error: String,
    pub last_review_issue: String,
}

/// The fields at one moment, with the two that are prose not yet put into words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub(super) fields: ForgeState,
    error: Option<Message>,
    issue: Option<(String, u32)>,
}

impl Snapshot {
    pub fn worded(self, say: impl Fn(&Message) -> String) -> ForgeState {
        let issue = self.issue.map(|(problem, count)| match count {
            0 | 1 => problem,
            _ => say(&message!("forge.issue_of_several", problem = problem, count = count)),
        });
        ForgeState {
            last_error: self.error.as_ref().map(say).unwrap_or_default(),
            last_review_issue: issue.unwrap_or_default(),
            ..self.fields
        }
    }
}

impl Forge {
    /// As the state file shows it: for the first unfinished module.
    pub fn snapshot(&self) -> Snapshot {
        self.snapshot_of(self.current_module().map(|module| &*module.name))
    }

    /// As one module sees it, or the main line.
    pub fn snapshot_of(&self, module: Option<&str>) -> Snapshot {
        let module = module.and_then(|name| self.module(name));
        let none = Rounds::default();
        let (rounds, is_reviewing) = match (module, self.position) {
            (Some(module), _) => (&module.review, module.stage == ModuleStage::Reviewing),
            (_, Position::Design) => (&self.architecture_review, false),
            (_, Position::ArchitectureReview) => (&self.architecture_review, true),
            (_, Position::Breakdown) => (&self.task_review, false),
            (_, Position::TaskReview) => (&self.task_review, true),
            (_, Position::SystemReview) => (&self.system_review, true),
            (_, Position::Closing | Position::Done) => (&self.system_review, false),
            _ => (&none, false),
        };
        let lane = module.map_or(&self.lane, |module| &module.lane);
        let is_past_modules =
            matches!(self.position, Position::SystemReview | Position::Closing | Position::Done);
        let first_open =
            module.and_then(|module| module.items.iter().position(|item| item.status != ItemStatus::Done));
        let fields = ForgeState {
            phase: module.map_or(self.phase(), |module| module.phase()),
            current_module: module.map(|module| module.name.clone()).unwrap_or_default(),
            current_task_index: first_open.unwrap_or(0) as u32,
            must_fix_count: rounds.must_fix().count() as u32,
            suggestion_count: rounds.suggestion_count(),
            retry_count: lane.retries,
            review_round: rounds.verdicts + u32::from(is_reviewing && !rounds.is_held),
            locked: is_reviewing && (module.is_some() || is_past_modules),
            module_review_passed: is_past_modules
                || module.is_some() && rounds.is_held && rounds.open.is_empty(),
            completed_phases: self.completed.clone(),
            ..ForgeState::default()
        };
        let error = self.fault.clone().or_else(|| lane.error.clone());
        Snapshot { fields, error, issue: rounds.issue().or_else(|| self.last_issue.clone()) }
    }
}
