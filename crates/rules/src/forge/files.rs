//! Forge's effects: keeping the files in `docs/` up with the state, committing its documents, and research.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, IntoEnumIterator};
use utoipa::ToSchema;

use super::{Forge, Position, Search, Snapshot};
use crate::{Effect, Message, Outcome, ProjectId, State, Turn, What, Work};

/// The documents that forge writes and commits. A module writes its own two.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumIter, Serialize, Deserialize, ToSchema,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[schema(as = ForgeDocument)]
pub enum Document {
    Research,
    Features,
    Architecture,
    ArchitectureReview,
    Tasks,
    TaskReview,
    ModuleReview,
    SystemReview,
    Debt,
}

impl Document {
    pub fn path(self) -> &'static str {
        match self {
            Self::Research => "docs/research.md",
            Self::Features => "docs/features.md",
            Self::Architecture => "docs/architecture.md",
            Self::ArchitectureReview => "docs/architecture-review.md",
            Self::Tasks => "docs/tasks.json",
            Self::TaskReview => "docs/task-review.md",
            Self::ModuleReview => "docs/module-review.md",
            Self::SystemReview => "docs/system-review.md",
            Self::Debt => "docs/debt.md",
        }
    }

    /// Whether forge takes a person's edits to it. The others are reports.
    pub fn is_editable(self) -> bool {
        matches!(self, Self::Features | Self::Architecture | Self::Tasks)
    }

    pub fn is_at(path: &str) -> bool {
        Self::iter().any(|document| document.path() == path)
    }
}

pub type Fingerprints = BTreeMap<Document, String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Files {
    /// Counts changes to the forge.
    pub revision: u64,
    pub revision_on_disk: u64,
    /// The revision of the latest pause, which nobody can answer before its documents are there to read.
    pub revision_of_pause: u64,
    /// No task starts until the documents are on the target.
    pub must_commit: bool,
    /// Each document as forge last wrote or read it. Anything else on disk is a person's edit.
    pub written: Fingerprints,
    pub committed: Fingerprints,
    /// What was at each document's path before forge came to write it.
    pub found: Fingerprints,
    /// What the last event said.
    pub announced: Option<What>,
    /// The state after the last turn.
    pub shown: Snapshot,
    /// The state before the latest phase change or implementer run.
    pub checkpoint: Option<Snapshot>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ForgeWork {
    /// Write the files as of this revision or a later one, and perhaps move the target to the documents.
    Files {
        revision: u64,
        commit: bool,
    },
    Research {
        queries: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum ForgeOutcome {
    Filed(Filed),
    Researched(Vec<Search>),
}

/// What was done, even if not all could be.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filed {
    pub written: Fingerprints,
    pub committed: Fingerprints,
    pub found: Fingerprints,
    pub notes: Vec<Message>,
    pub fault: Option<Message>,
}

impl Forge {
    /// Those that exist so far.
    pub fn documents(&self) -> impl Iterator<Item = Document> {
        Document::iter().filter(|document| match document {
            Document::Research => self.research.is_some(),
            Document::Features => self.clarification.is_some(),
            Document::Architecture => self.design.is_some(),
            Document::ArchitectureReview => self.architecture_review.last.is_some(),
            Document::Tasks => !self.modules.is_empty(),
            Document::TaskReview => self.task_review.last.is_some(),
            Document::ModuleReview => self.modules.iter().any(|module| module.review.last.is_some()),
            Document::SystemReview => self.system_review.last.is_some(),
            Document::Debt => !self.debts.is_empty(),
        })
    }

    /// One that exists, or that the current step is to write and a person may write in its place.
    pub fn takes_edits_to(&self, document: Document) -> bool {
        match document {
            _ if self.ended_at.is_some() => false,
            Document::Features => true,
            Document::Architecture => self.design.is_some() || self.position == Position::Design,
            Document::Tasks => !self.modules.is_empty() || self.position == Position::Breakdown,
            _ => false,
        }
    }

    pub(super) fn move_and_commit(&mut self, position: Position) {
        (self.position, self.files.must_commit) = (position, true);
    }

    pub(super) fn note_pause(&mut self) {
        self.files.revision_of_pause = self.files.revision;
    }
}

impl State {
    /// Whether the files in `docs/` are being written.
    pub fn is_filing(&self, project: ProjectId) -> bool {
        self.forge_work(project).any(|work| matches!(work, ForgeWork::Files { .. }))
    }

    pub(super) fn forge_work(&self, project: ProjectId) -> impl Iterator<Item = &ForgeWork> {
        self.effects().filter(move |effect| effect.project == project).filter_map(|effect| {
            match &effect.work {
                Work::Forge(work) => Some(work),
                _ => None,
            }
        })
    }
}

impl Turn<'_> {
    /// Runs last in a turn, so that one write shows all that the turn did.
    pub(crate) fn file_forge(&mut self, id: ProjectId) {
        let Some(forge) = self.state.forge(id) else { return };
        // The landing queue and forge take turns at the target.
        let commit = forge.files.must_commit
            && forge.fault.is_none()
            && !self.project(id).paused
            && !self.state.is_building_or_swapping(id);
        let (revision, is_behind) =
            (forge.files.revision, forge.files.revision_on_disk < forge.files.revision);
        if !self.state.is_filing(id) && (is_behind || commit) {
            self.start(id, None, Work::Forge(ForgeWork::Files { revision, commit }));
        }
        if self.changes.forges.contains(&id) {
            self.announce_forge(id);
        }
    }

    /// Keeps the checkpoint, and logs a new phase, module or pause.
    pub(super) fn announce_forge(&mut self, id: ProjectId) {
        let pause = self.state.forge_pause(self.forge(id));
        let forge = self.forge_unseen(id);
        let now = forge.snapshot();
        let before = std::mem::replace(&mut forge.files.shown, now);
        let phase = forge.phase();
        if before.fields.phase != phase {
            forge.files.checkpoint = Some(before);
        }
        let module = forge.current_module().map(|module| module.name.clone());
        let news = What::ForgeChanged { phase, module, pause };
        if forge.files.announced.replace(news.clone()).as_ref() != Some(&news) {
            self.emit(id, None, news);
        }
    }

    /// Has the files written again, as when one is found damaged.
    pub fn refile_forge(&mut self, id: ProjectId) {
        if self.state.forge(id).is_some() {
            self.forge_mut(id);
        }
    }

    pub(crate) fn forge_work_ended(&mut self, effect: &Effect, work: &ForgeWork, outcome: Outcome) {
        let id = effect.project;
        match (work, outcome) {
            (&ForgeWork::Files { revision, commit }, Outcome::Forge(ForgeOutcome::Filed(filed))) => {
                self.filed(id, revision, commit, filed);
            }
            (&ForgeWork::Files { revision, commit }, Outcome::Failed(fault)) => {
                self.filed(id, revision, commit, Filed { fault: Some(fault), ..Filed::default() });
            }
            _ if effect.stopping => {}
            (_, Outcome::Forge(ForgeOutcome::Researched(searches))) => self.researched(id, searches),
            (_, Outcome::Failed(fault)) => {
                self.notify(id, None, fault);
                self.researched(id, Vec::new());
            }
            _ => {}
        }
    }

    fn filed(&mut self, id: ProjectId, revision: u64, commit: bool, filed: Filed) {
        filed.notes.into_iter().for_each(|note| self.notify(id, None, note));
        let now = self.now;
        let forge = self.forge_unseen(id);
        forge.files.revision_on_disk = revision;
        forge.files.found.extend(filed.found);
        forge.files.found.retain(|document, _| !filed.written.contains_key(document));
        forge.files.written.extend(filed.written);
        forge.files.committed.extend(filed.committed);
        match filed.fault {
            None => forge.files.must_commit &= !commit,
            // Only the first fault is written down, or failing to write it would never end.
            Some(_) if forge.fault.is_some() => {}
            Some(fault) => {
                let forge = self.forge_mut(id);
                forge.log_now(now, super::Mark::Fail, fault.clone());
                forge.fault = Some(fault);
            }
        }
    }
}
