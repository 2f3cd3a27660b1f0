//! Which task comes next, and what each answer settles.

use super::lane::LaneId;
use super::{
    Document, Forge, ForgeAnswer, ForgeWork, ItemStatus, Lane, Mark, Module, ModuleStage, Phase, Position,
    Reviewed, Search,
};
use crate::{Complexity, Kind, Message, NewTask, ProjectId, Release, Step, TaskId, Turn, Work, message};

const MAX_QUERIES: usize = 3;
const MAX_QUERY_CHARS: usize = 120;

impl Position {
    pub(super) fn step(self) -> Option<Step> {
        Some(match self {
            Self::Clarify => Step::Clarify,
            Self::Design => Step::Design,
            Self::Breakdown => Step::Breakdown,
            _ => self.reviewed()?.step(),
        })
    }

    fn reviewed(self) -> Option<Reviewed> {
        match self {
            Self::ArchitectureReview => Some(Reviewed::Architecture),
            Self::TaskReview => Some(Reviewed::Tasks),
            Self::SystemReview => Some(Reviewed::System),
            _ => None,
        }
    }
}

impl Forge {
    fn queries(&self) -> Vec<String> {
        let searches = self.clarification.iter().flat_map(|clarification| &clarification.searches);
        let tidy = |query: &String| query.split_whitespace().collect::<Vec<_>>().join(" ");
        let queries = searches.map(tidy).filter(|query| !query.is_empty()).take(MAX_QUERIES);
        queries.map(|query| query.chars().take(MAX_QUERY_CHARS).collect()).collect()
    }

    pub(super) fn offer(&mut self, position: Position) {
        self.complete(if position == Position::ConfirmFeatures { Phase::Clarify } else { Phase::Design });
        self.position = position;
        self.note_pause();
    }

    /// Returns how the action ended.
    fn take_answer(&mut self, lane: LaneId, answer: ForgeAnswer) -> (Mark, Message) {
        match answer {
            ForgeAnswer::Clarification(clarification) => {
                let count = clarification.features.len();
                self.clarification = Some(clarification);
                self.edited.remove(&Document::Features);
                if self.wish.research && self.research.is_none() && !self.queries().is_empty() {
                    self.position = Position::Research;
                } else {
                    self.offer(Position::ConfirmFeatures);
                }
                (Mark::End, message!("forge_event.clarified", count = count))
            }
            ForgeAnswer::Design(design) => {
                let count = design.modules.len();
                self.design = Some(design);
                self.edited.remove(&Document::Architecture);
                self.offer(Position::ConfirmArchitecture);
                (Mark::End, message!("forge_event.designed", count = count))
            }
            ForgeAnswer::Breakdown(breakdown) => {
                self.replan(breakdown.modules);
                self.position = Position::TaskReview;
                let count: usize = self.modules.iter().map(|module| module.items.len()).sum();
                (Mark::End, message!("forge_event.broken_down", count = count, modules = self.modules.len()))
            }
            ForgeAnswer::Assessment(assessment) => {
                let reviewed =
                    lane.map(Reviewed::Module).or(self.position.reviewed()).unwrap_or(Reviewed::System);
                self.judge(reviewed, assessment);
                let (rounds, action) = (self.rounds(reviewed), self.action(lane, reviewed.step()));
                let (must_fix, suggestions) = (rounds.must_fix().count(), rounds.suggestion_count());
                let summary = message!(
                    "forge_event.verdict",
                    action = action,
                    must_fix = must_fix,
                    suggestions = suggestions
                );
                (if must_fix > 0 { Mark::Fail } else { Mark::End }, summary)
            }
        }
    }

    /// Modules start in order, each once those it uses have passed review, and no more at a time than can run.
    fn startable(&self, concurrency: usize) -> Vec<usize> {
        let has_passed = |name: &String| self.module(name).is_none_or(|dep| dep.stage == ModuleStage::Passed);
        let is_under_way =
            |module: &&Module| matches!(module.stage, ModuleStage::Building | ModuleStage::Reviewing);
        let room = concurrency.saturating_sub(self.modules.iter().filter(is_under_way).count());
        let is_ready =
            |module: &Module| module.stage == ModuleStage::Waiting && module.deps.iter().all(has_passed);
        (0..self.modules.len()).filter(|&at| is_ready(&self.modules[at])).take(room).collect()
    }

    /// The engine's task for a step.
    fn task_for(&self, lane: LaneId, step: Step) -> (Kind, NewTask) {
        let module = lane.map(|at| &self.modules[at]);
        let title = match (module, step) {
            (Some(module), Step::Implement) => format!("Build the {} module", module.name),
            (Some(module), _) => format!("Review the {} module", module.name),
            (_, Step::Clarify) => "Clarify the idea".to_owned(),
            (_, Step::Design) => "Design the architecture".to_owned(),
            (_, Step::ArchitectureReview) => "Review the architecture".to_owned(),
            (_, Step::Breakdown) => "Break the architecture into tasks".to_owned(),
            (_, Step::TaskReview) => "Review the tasks".to_owned(),
            _ => "Review the whole product".to_owned(),
        };
        let new = NewTask {
            release: Release::Started,
            complexity: Some(Complexity::Hard),
            ..NewTask::titled(title)
        };
        match module.filter(|_| step == Step::Implement) {
            Some(module) => {
                let body =
                    format!("Tasks {} of docs/tasks.json.", module.ids(ItemStatus::Pending).join(", "));
                let complexity = Some(Complexity::Medium);
                (
                    Kind::Module { name: module.name.clone() },
                    NewTask { body, complexity, scope: module.globs(), ..new },
                )
            }
            None => (Kind::Consultation { step, module: module.map(|module| module.name.clone()) }, new),
        }
    }
}

impl Turn<'_> {
    pub(crate) fn tend_forge(&mut self, id: ProjectId) {
        let Some(forge) = self.state.forge(id) else { return };
        if forge.position == Position::Modules {
            self.note_first_bases(id);
        }
        let (forge, now) = (self.forge(id), self.now);
        if forge.fault.is_some() || forge.files.must_commit {
            return;
        }
        match forge.position {
            Position::Research => self.tend_research(id),
            Position::Modules if forge.all_modules_passed() => {
                self.forge_mut(id).move_and_commit(Position::SystemReview);
            }
            Position::Modules => self.tend_modules(id),
            // A person added work after the last review.
            Position::Closing if !forge.all_modules_passed() => {
                self.forge_mut(id).position = Position::Modules;
                self.tend_modules(id);
            }
            Position::Closing => {
                let forge = self.forge_mut(id);
                (forge.position, forge.ended_at) = (Position::Done, Some(now));
                forge.log_now(now, Mark::Start, message!("forge_event.done"));
                forge.log_now(now, Mark::End, message!("forge_event.done"));
            }
            position => {
                let is_held = position.reviewed().is_some_and(|reviewed| forge.rounds(reviewed).is_held);
                if let Some(step) = position.step().filter(|_| forge.lane.task.is_none() && !is_held) {
                    self.launch(id, None, step);
                }
            }
        }
    }

    fn tend_research(&mut self, id: ProjectId) {
        let is_searching = self.state.forge_work(id).any(|work| matches!(work, ForgeWork::Research { .. }));
        if !is_searching && !self.project(id).paused {
            let (queries, now) = (self.forge(id).queries(), self.now);
            let summary = message!("forge_event.research", queries = queries.join("; "));
            self.notify(id, None, summary.clone());
            self.forge_mut(id).open_action(None, now, summary);
            self.start(id, None, Work::Forge(ForgeWork::Research { queries }));
        }
    }

    /// The idea is looked at again only if there is something to hold it against.
    pub(super) fn researched(&mut self, id: ProjectId, searches: Vec<Search>) {
        let (count, now) = (searches.iter().flat_map(Search::usable).count(), self.now);
        searches.iter().flat_map(Search::notes).for_each(|note| self.notify(id, None, note));
        let forge = self.forge_mut(id);
        forge.research = Some(searches);
        forge.close_action(None, now, Mark::End, message!("forge_event.researched", count = count));
        if count > 0 { forge.position = Position::Clarify } else { forge.offer(Position::ConfirmFeatures) }
    }

    fn tend_modules(&mut self, id: ProjectId) {
        for at in self.forge(id).startable(self.project(id).settings.concurrency as usize) {
            self.forge_mut(id).modules[at].stage = ModuleStage::Building;
        }
        for at in 0..self.forge(id).modules.len() {
            let module = &self.forge(id).modules[at];
            match module.stage {
                _ if module.lane.task.is_some() || module.review.is_held => {}
                ModuleStage::Building => self.launch(id, Some(at), Step::Implement),
                ModuleStage::Reviewing => self.launch(id, Some(at), Step::ModuleReview),
                ModuleStage::Waiting | ModuleStage::Passed => {}
            }
        }
    }

    fn note_first_bases(&mut self, id: ProjectId) {
        for at in 0..self.forge(id).modules.len() {
            let module = &self.forge(id).modules[at];
            let task = module.lane.task.filter(|_| module.first_base.is_none());
            if let Some(base) = task.and_then(|task| self.task(task).base.clone()) {
                self.forge_unseen(id).modules[at].first_base = Some(base);
            }
        }
    }

    fn launch(&mut self, id: ProjectId, lane: LaneId, step: Step) {
        self.announce_forge(id);
        let (kind, new) = self.forge(id).task_for(lane, step);
        match self.state.draft(id, vec![new], self.now) {
            Ok(drafts) => {
                for (task, body) in drafts {
                    let forge = self.forge_mut(id);
                    forge.lane_mut(lane).task = Some(task.id);
                    forge.tasks.push(task.id);
                    self.insert(crate::Task { kind: kind.clone(), ..task }, body);
                }
            }
            Err(refusal) => self.forge_mut(id).fault = Some(refusal.message),
        }
    }

    /// A read-only task has its answer, and with that is done.
    pub(crate) fn consultation_answered(&mut self, id: TaskId) {
        let (project, now) = (self.task(id).project, self.now);
        if let Some((answer, lane)) = self.task_mut(id).detail.forge_answer.take().zip(self.forge_lane(id)) {
            let forge = self.forge_mut(project);
            let reviewed = lane.map(Reviewed::Module).or(forge.position.reviewed());
            let (mark, summary) = forge.take_answer(lane, answer);
            forge.close_action(lane, now, mark, summary);
            *forge.lane_mut(lane) = Lane::default();
            match reviewed {
                Some(reviewed) if forge.rounds(reviewed).is_held => forge.note_pause(),
                Some(reviewed) => forge.follow_verdict(reviewed, None),
                None => {}
            }
        }
        self.complete(id, None);
    }
}
