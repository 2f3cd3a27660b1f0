//! Forge: from an idea to a reviewed product, as rules over the engine's tasks.
//!
//! Each planning step and each review is a read-only task, and each module a writing one, so scheduling, retries,
//! budgets, landing and recovery are the engine's. These rules decide only which task comes next.

mod adopt;
mod answers;
mod building;
mod files;
mod flow;
mod lane;
mod modules;
mod pause;
mod research;
mod review;
mod revisions;
mod snapshot;
mod starting;
mod steering;
mod timeline;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};
use utoipa::ToSchema;

pub use adopt::Adoption;
pub use answers::{
    Assessment, Breakdown, Clarification, Design, FeatureTrace, ForgeAnswer, ItemFinding, PlannedItem,
    PlannedModule, Question, axes, text_or_number,
};
pub use files::{Document, Filed, Files, Fingerprints, ForgeOutcome, ForgeWork};
pub use lane::Lane;
pub use modules::{Item, ItemStatus, Module, ModuleStage, decisions_file, test_results_file};
pub use pause::{ForgePause, PauseKind};
pub use research::{Competitor, Screening, Search, Source};
pub use review::{Debt, MAX_ROUNDS, Reviewed, Rounds};
pub use revisions::Revisions;
pub use snapshot::{ForgeState, Snapshot};
pub use starting::NewForge;
pub use steering::Decision;
pub use timeline::{ActionEvent, Mark, PhaseTime, Timeline};

use crate::{Message, ProjectId, Refusal, State, Step, TaskId, Timestamp, Turn, message};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forge {
    pub project: ProjectId,
    pub wish: NewForge,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub position: Position,
    /// The task of the step at `position`. Modules have lanes of their own.
    pub lane: Lane,

    pub clarification: Option<Clarification>,
    /// `None` until research has been done.
    pub research: Option<Vec<Search>>,
    pub design: Option<Design>,
    pub modules: Vec<Module>,
    /// Documents as a person left them. These are kept word for word, until an agent revises them.
    pub edited: BTreeMap<Document, String>,
    /// What a person asked of each planning step, oldest first.
    pub feedback: Vec<(Step, String)>,
    /// The `verify` and `setup` that forge put in the settings, and so may replace.
    pub applied: [Option<String>; 2],

    pub architecture_review: Rounds,
    pub task_review: Rounds,
    pub system_review: Rounds,
    /// The first must-fix problem of the latest review that had one, and how many it had.
    pub last_issue: Option<(String, u32)>,
    pub debts: Vec<Debt>,

    pub completed: Vec<String>,
    /// Earlier forges' events come first, and this one's start at `first_event`.
    pub events: Vec<ActionEvent>,
    pub first_event: usize,
    pub tasks: Vec<TaskId>,
    /// Why its documents could not be written or committed.
    pub fault: Option<Message>,
    pub files: Files,
}

/// Where the main line of work stands. It is finer than the [`Phase`] that people see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Position {
    Clarify,
    Research,
    ConfirmFeatures,
    Design,
    ConfirmArchitecture,
    ArchitectureReview,
    Breakdown,
    TaskReview,
    Modules,
    SystemReview,
    /// Every review has passed, and the last documents are being committed.
    Closing,
    Done,
    Abandoned,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Display,
    EnumIter,
    EnumString,
    Serialize,
    Deserialize,
    ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    #[default]
    Clarify,
    Design,
    Review,
    Build,
    ModuleReview,
    SystemReview,
    Done,
}

/// How much a review's findings hold up, and how often a person is asked.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Depth {
    /// Must-fix findings are fixed, and suggestions recorded.
    #[strum(to_string = "hands-off", serialize = "无脑")]
    HandsOff,
    /// Suggestions get one revision too.
    #[default]
    #[strum(to_string = "normal", serialize = "简单")]
    Normal,
    /// As `normal`, with a pause at every verdict.
    #[strum(to_string = "strict", serialize = "严格")]
    Strict,
}

impl Forge {
    fn new(project: ProjectId, wish: NewForge, now: Timestamp) -> Self {
        Self {
            project,
            wish,
            started_at: now,
            ended_at: None,
            position: Position::Clarify,
            lane: Lane::default(),
            clarification: None,
            research: None,
            design: None,
            modules: Vec::new(),
            edited: BTreeMap::new(),
            feedback: Vec::new(),
            applied: [None, None],
            architecture_review: Rounds::default(),
            task_review: Rounds::default(),
            system_review: Rounds::default(),
            last_issue: None,
            debts: Vec::new(),
            completed: Vec::new(),
            events: Vec::new(),
            first_event: 0,
            tasks: Vec::new(),
            fault: None,
            files: Files::default(),
        }
    }

    /// At a pause on a document it is already the phase that confirming starts.
    pub fn phase(&self) -> Phase {
        match self.position {
            Position::Clarify | Position::Research | Position::Abandoned => Phase::Clarify,
            Position::ConfirmFeatures | Position::Design => Phase::Design,
            Position::ConfirmArchitecture | Position::ArchitectureReview => Phase::Review,
            Position::Breakdown if self.task_review.last.is_some() => Phase::Design,
            Position::Breakdown | Position::TaskReview => Phase::Build,
            Position::Modules => self.current_module().map_or(Phase::Build, Module::phase),
            Position::SystemReview | Position::Closing => Phase::SystemReview,
            Position::Done => Phase::Done,
        }
    }

    /// The first module that has not passed its review, while modules are being built.
    pub fn current_module(&self) -> Option<&Module> {
        let is_unfinished = |module: &&Module| module.stage != ModuleStage::Passed;
        self.modules.iter().find(is_unfinished).filter(|_| self.position == Position::Modules)
    }

    pub fn module(&self, name: &str) -> Option<&Module> {
        self.modules.iter().find(|module| module.name == name)
    }

    pub fn features(&self) -> &[String] {
        self.clarification.as_ref().map_or(&[], |clarification| &clarification.features)
    }

    fn complete(&mut self, entry: impl ToString) {
        let entry = entry.to_string();
        if !self.completed.contains(&entry) {
            self.completed.push(entry);
        }
    }
}

impl State {
    /// Adds the stored forges to state that was just restored.
    pub fn with_forges(self, forges: Vec<Forge>) -> Self {
        Self { forges: forges.into_iter().map(|forge| (forge.project, Arc::new(forge))).collect(), ..self }
    }

    /// The project's latest forge.
    pub fn forge(&self, project: ProjectId) -> Option<&Arc<Forge>> {
        self.forges.get(&project)
    }

    pub fn find_forge(&self, project: ProjectId) -> Result<&Arc<Forge>, Refusal> {
        self.find_project(project)?;
        self.forge(project).ok_or_else(|| Refusal::not_found(message!("forge_refused.none")))
    }
}

impl Turn<'_> {
    fn forge(&self, project: ProjectId) -> &Forge {
        &self.state.forges[&project]
    }

    /// For a change that the files in `docs/` must follow.
    fn forge_mut(&mut self, project: ProjectId) -> &mut Forge {
        let forge = self.forge_unseen(project);
        forge.files.revision += 1;
        forge
    }

    /// For bookkeeping that no file shows.
    fn forge_unseen(&mut self, project: ProjectId) -> &mut Forge {
        self.changes.forges.insert(project);
        Arc::make_mut(self.state.forges.get_mut(&project).expect("the project has a forge"))
    }
}
