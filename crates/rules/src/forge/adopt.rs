//! Takes up a forge that only its files tell of, as in a copied folder.

use super::{
    ActionEvent, Document, Forge, ForgeState, ItemStatus, ModuleStage, NewForge, Phase, Position, Revisions,
};
use crate::{Message, ProjectId, Refusal, Turn, message};

/// What the files said.
#[derive(Clone, Debug, PartialEq)]
pub struct Adoption {
    pub wish: NewForge,
    pub state: ForgeState,
    pub events: Vec<ActionEvent>,
    pub documents: Revisions,
    /// The items that `tasks.json` marks as done.
    pub done: Vec<String>,
    /// What was found wrong with the files.
    pub notes: Vec<Message>,
}

impl Forge {
    /// Where the state says, or the first earlier step whose document is missing.
    fn position_for(&self, state: &ForgeState) -> Position {
        let has = |entry: &str| state.completed_phases.iter().any(|done| done == entry);
        match state.phase {
            Phase::Done => Position::Done,
            Phase::Clarify => Position::Clarify,
            _ if self.clarification.is_none() => Position::Clarify,
            _ if self.design.is_none() => Position::Design,
            Phase::Design if has("review") && state.must_fix_count > 0 && !self.modules.is_empty() => {
                Position::Breakdown
            }
            Phase::Design => Position::Design,
            Phase::Review => Position::ArchitectureReview,
            _ if self.modules.is_empty() => Position::Breakdown,
            Phase::Build if state.current_module.is_empty() && !has("task_review") => Position::TaskReview,
            _ => Position::Modules,
        }
    }

    /// Half-built work is not trusted, and no module from the current one on counts as reviewed.
    fn restore_modules(&mut self, state: &ForgeState, done: &[String]) {
        let current = match state.phase {
            Phase::SystemReview | Phase::Done => self.modules.len(),
            _ => self.modules.iter().position(|module| module.name == state.current_module).unwrap_or(0),
        };
        for (at, module) in self.modules.iter_mut().enumerate() {
            let built = module.items.iter_mut().filter(|item| done.contains(&item.plan.id));
            built.for_each(|item| item.status = ItemStatus::Done);
            module.stage = match module.has_pending() {
                true => ModuleStage::Waiting,
                false if at < current => ModuleStage::Passed,
                false => ModuleStage::Reviewing,
            };
        }
        // The round under way is run again.
        let verdicts = state.review_round.saturating_sub(u32::from(state.locked)).min(super::MAX_ROUNDS);
        match (state.phase, self.modules.get_mut(current)) {
            (Phase::Build | Phase::ModuleReview, Some(module)) => module.review.verdicts = verdicts,
            (Phase::SystemReview, _) => self.system_review.verdicts = verdicts,
            _ => {}
        }
    }
}

impl Turn<'_> {
    pub fn adopt_forge(&mut self, id: ProjectId, adoption: Adoption) -> Result<(), Refusal> {
        self.state.find_project(id)?;
        if self.state.forge(id).is_some() {
            return Ok(());
        }
        let Adoption { wish, state, events, documents, done, notes } = adoption;
        documents.validate(None).map_err(Refusal::invalid)?;
        let mut forge = Forge { events, ..Forge::new(id, wish, self.now) };
        forge.take_revisions(documents);
        forge.restore_modules(&state, &done);
        forge.position = forge.position_for(&state);
        forge.ended_at = (forge.position == Position::Done).then_some(self.now);
        forge.files.must_commit = !matches!(forge.position, Position::Clarify | Position::Done);
        if forge.position == Position::Design && forge.edited.contains_key(&Document::Architecture) {
            // Its architecture is a draft, and is committed once it is confirmed.
            forge.files.must_commit = false;
        }
        forge.last_issue = Some((state.last_review_issue, 1)).filter(|(issue, _)| !issue.is_empty());
        forge.completed = state.completed_phases;
        let (phase, is_confirmed) =
            (forge.phase(), !matches!(forge.position, Position::Clarify | Position::Design));
        self.install_forge(forge);
        notes.into_iter().for_each(|note| self.notify(id, None, note));
        self.notify(id, None, message!("forge.adopted", phase = phase));
        if is_confirmed { self.apply_commands(id) } else { Ok(()) }
    }
}
