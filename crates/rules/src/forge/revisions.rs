//! Takes up a person's edits to the documents, and the commands that they confirmed.

use std::collections::BTreeMap;

use super::answers::cover;
use super::modules::{validate_modules, validate_name};
use super::{Clarification, Design, Document, Fingerprints, Forge, ModuleStage, PlannedModule, Position};
use crate::{Message, ProjectId, Refusal, Scope, Settings, Step, Turn, message};

/// What a person changed in the documents.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Revisions {
    pub clarification: Option<Clarification>,
    pub design: Option<Design>,
    pub modules: Option<Vec<PlannedModule>>,
    /// The Markdown that the first two were read from.
    pub texts: BTreeMap<Document, String>,
    /// What was on disk, for those that were read from there.
    pub on_disk: Fingerprints,
}

impl Revisions {
    pub fn validate(&self, design: Option<&Design>) -> Result<(), Message> {
        let within = |document: Document| {
            move |cause| message!("forge_refused.edit", file = document.path(), cause = cause)
        };
        let mut names = self.design.iter().flat_map(|design| &design.modules);
        names.try_for_each(|name| validate_name(name)).map_err(within(Document::Architecture))?;
        let Some(modules) = &self.modules else { return Ok(()) };
        validate_modules(modules)
            .and(cover(self.design.as_ref().or(design), modules))
            .map_err(within(Document::Tasks))
    }

    pub(super) fn has(&self, step: Step) -> bool {
        match step {
            Step::Clarify => self.clarification.is_some(),
            Step::Design => self.design.is_some(),
            Step::Breakdown => self.modules.is_some(),
            _ => false,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.clarification.is_none() && self.design.is_none() && self.modules.is_none()
    }
}

impl Forge {
    pub(super) fn take_revisions(&mut self, revisions: Revisions) {
        self.clarification = revisions.clarification.or(self.clarification.take());
        self.design = revisions.design.or(self.design.take());
        revisions.modules.into_iter().for_each(|modules| self.replan(modules));
        self.edited.extend(revisions.texts);
        self.files.written.extend(revisions.on_disk);
    }
}

impl Turn<'_> {
    pub(super) fn revise_documents(&mut self, id: ProjectId, revisions: Revisions) -> Result<(), Refusal> {
        if let Some(planned) = &revisions.modules {
            let gone = self
                .forge(id)
                .modules
                .iter()
                .filter(|module| planned.iter().all(|new| new.name != module.name));
            self.drop_tasks(id, &gone.filter_map(|module| module.lane.task).collect::<Vec<_>>())?;
        }
        self.forge_mut(id).take_revisions(revisions);
        let building = self.forge(id).modules.iter().filter(|module| module.stage == ModuleStage::Building);
        for (task, globs) in
            building.filter_map(|module| Some((module.lane.task?, module.globs()))).collect::<Vec<_>>()
        {
            self.task_mut(task).scope = Scope::parse(&globs).map_err(Refusal::invalid)?;
        }
        Ok(())
    }

    /// Gives the project the confirmed design's commands, unless a person has set their own.
    pub(super) fn apply_commands(&mut self, id: ProjectId) -> Result<(), Refusal> {
        let forge = self.forge(id);
        let Some(design) = forge.design.as_ref().filter(|_| forge.position != Position::ConfirmArchitecture)
        else {
            return Ok(());
        };
        let (mut settings, mut applied) =
            (Settings::clone(&self.project(id).settings), forge.applied.clone());
        let proposed = [Some(design.verify.clone()), design.setup.clone()];
        for ((setting, applied), proposed) in
            [&mut settings.verify, &mut settings.setup].into_iter().zip(&mut applied).zip(proposed)
        {
            if setting.as_ref().is_none_or(|command| command.trim().is_empty()) || setting == applied {
                *applied = proposed.filter(|command| !command.trim().is_empty());
                setting.clone_from(applied);
            }
        }
        self.forge_unseen(id).applied = applied;
        if settings == *self.project(id).settings { Ok(()) } else { self.configure(id, settings) }
    }
}
