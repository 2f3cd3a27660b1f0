//! What a verdict leads to: passing, a revision, a pause or the round cap.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Assessment, Depth, Forge, ItemFinding, ModuleStage, Phase, Position};
use crate::{Finding, Severity, Step, Verdict};

pub const MAX_ROUNDS: u32 = 5;

/// What a review is of. A module goes by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reviewed {
    Architecture,
    Tasks,
    Module(usize),
    System,
}

/// One review, over all its rounds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rounds {
    pub verdicts: u32,
    pub last: Option<Assessment>,
    /// What the next revision must deal with, and the next round checks first.
    pub open: Vec<ItemFinding>,
    /// Suggestions that no revision was given.
    pub recorded: Vec<ItemFinding>,
    pub suggestions_had_their_turn: bool,
    /// Its verdict awaits a person.
    pub is_held: bool,
}

/// Findings that a person accepted unfixed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Debt {
    pub step: Step,
    pub module: Option<String>,
    pub findings: Vec<ItemFinding>,
    /// What the small review found, where it was that which did not converge.
    pub problems: Vec<crate::Message>,
}

impl Reviewed {
    pub fn step(self) -> Step {
        match self {
            Self::Architecture => Step::ArchitectureReview,
            Self::Tasks => Step::TaskReview,
            Self::Module(_) => Step::ModuleReview,
            Self::System => Step::SystemReview,
        }
    }
}

impl ItemFinding {
    pub(super) fn must_fix(problem: String) -> Self {
        Self { finding: Finding { severity: Severity::MustFix, problem, file: None, line: None }, task: None }
    }

    fn is_must_fix(&self) -> bool {
        self.finding.severity == Severity::MustFix
    }
}

impl Rounds {
    pub fn must_fix(&self) -> impl Iterator<Item = &ItemFinding> {
        self.open.iter().filter(|found| found.is_must_fix())
    }

    pub fn suggestion_count(&self) -> u32 {
        let last = self.last.iter().flat_map(|last| last.of(Severity::Suggestion)).count();
        last.max(self.open.len() - self.must_fix().count()) as u32
    }

    pub fn is_at_cap(&self) -> bool {
        self.is_held && self.verdicts >= MAX_ROUNDS && self.must_fix().next().is_some()
    }

    /// The first must-fix problem, and how many there are.
    pub(super) fn issue(&self) -> Option<(String, u32)> {
        Some((self.must_fix().next()?.finding.problem.clone(), self.must_fix().count() as u32))
    }

    fn take(&mut self, mut assessment: Assessment, depth: Depth) {
        if assessment.verdict == Verdict::Reject && assessment.of(Severity::MustFix).next().is_none() {
            assessment.findings.insert(0, ItemFinding::must_fix(assessment.summary.clone()));
        }
        self.verdicts += 1;
        self.open = assessment.of(Severity::MustFix).cloned().collect();
        let suggestions: Vec<ItemFinding> = assessment.of(Severity::Suggestion).cloned().collect();
        if depth != Depth::HandsOff && !self.suggestions_had_their_turn && self.verdicts < MAX_ROUNDS {
            self.suggestions_had_their_turn = !suggestions.is_empty();
            self.open.extend(suggestions);
        } else {
            self.recorded.retain(|earlier| !suggestions.contains(earlier));
            self.recorded.extend(suggestions);
        }
        self.is_held = depth == Depth::Strict || self.verdicts >= MAX_ROUNDS && !self.open.is_empty();
        self.last = Some(assessment);
    }
}

impl Forge {
    pub fn rounds(&self, reviewed: Reviewed) -> &Rounds {
        match reviewed {
            Reviewed::Architecture => &self.architecture_review,
            Reviewed::Tasks => &self.task_review,
            Reviewed::Module(at) => &self.modules[at].review,
            Reviewed::System => &self.system_review,
        }
    }

    pub(super) fn rounds_mut(&mut self, reviewed: Reviewed) -> &mut Rounds {
        match reviewed {
            Reviewed::Architecture => &mut self.architecture_review,
            Reviewed::Tasks => &mut self.task_review,
            Reviewed::Module(at) => &mut self.modules[at].review,
            Reviewed::System => &mut self.system_review,
        }
    }

    /// Every review, in the order they happen.
    pub fn reviews(&self) -> impl Iterator<Item = Reviewed> + use<> {
        let modules = (0..self.modules.len()).map(Reviewed::Module);
        [Reviewed::Architecture, Reviewed::Tasks].into_iter().chain(modules).chain([Reviewed::System])
    }

    pub fn module_under(&self, reviewed: Reviewed) -> Option<&str> {
        if let Reviewed::Module(at) = reviewed { Some(&self.modules[at].name) } else { None }
    }

    pub(super) fn judge(&mut self, reviewed: Reviewed, assessment: Assessment) {
        let depth = self.wish.depth;
        self.rounds_mut(reviewed).take(assessment, depth);
        self.last_issue = self.rounds(reviewed).issue().or(self.last_issue.take());
    }

    /// A person's words send the work back even where the reviewer passed it.
    pub(super) fn follow_verdict(&mut self, reviewed: Reviewed, feedback: Option<String>) {
        let rounds = self.rounds_mut(reviewed);
        rounds.is_held = false;
        if rounds.open.is_empty() && feedback.is_none() {
            return self.pass(reviewed);
        }
        match reviewed {
            Reviewed::Architecture => self.revise(Position::Design, Step::Design, feedback),
            Reviewed::Tasks => self.revise(Position::Breakdown, Step::Breakdown, feedback),
            Reviewed::Module(at) => self.reopen_module(at, feedback),
            Reviewed::System => self.reopen_system(feedback),
        }
    }

    pub(super) fn revise(&mut self, position: Position, step: Step, feedback: Option<String>) {
        self.feedback.extend(feedback.map(|text| (step, text)));
        self.position = position;
    }

    fn pass(&mut self, reviewed: Reviewed) {
        match reviewed {
            Reviewed::Architecture => {
                self.complete(Phase::Review);
                self.position = Position::Breakdown;
            }
            Reviewed::Tasks => {
                self.complete("task_review");
                self.move_and_commit(Position::Modules);
            }
            Reviewed::Module(at) => {
                let module = &mut self.modules[at];
                module.stage = if module.has_pending() { ModuleStage::Waiting } else { ModuleStage::Passed };
            }
            // A person added work while the verdict waited for them.
            Reviewed::System if !self.all_modules_passed() => self.position = Position::Modules,
            Reviewed::System => {
                self.complete(Phase::SystemReview);
                self.move_and_commit(Position::Closing);
            }
        }
    }

    pub(super) fn all_modules_passed(&self) -> bool {
        self.modules.iter().all(|module| module.stage == ModuleStage::Passed)
    }

    pub(super) fn accept_debt(&mut self, reviewed: Reviewed) {
        let findings = std::mem::take(&mut self.rounds_mut(reviewed).open);
        let module = self.module_under(reviewed).map(str::to_owned);
        self.debts.push(Debt { step: reviewed.step(), module, findings, problems: Vec::new() });
        self.follow_verdict(reviewed, None);
    }

    /// A finding that names none of the module's items is about all of them.
    pub(super) fn reopen_module(&mut self, at: usize, feedback: Option<String>) {
        let module = &mut self.modules[at];
        let owners =
            |found: &ItemFinding| module.owners(found.task.as_deref(), found.finding.file.as_deref());
        let mut faults: Vec<Vec<String>> = module.review.open.iter().map(owners).collect();
        faults.extend(feedback.as_ref().map(|_| Vec::new()));
        faults.iter().for_each(|ids| module.reopen(ids));
        module.feedback.extend(feedback);
    }

    fn reopen_system(&mut self, feedback: Option<String>) {
        let mut shares: Vec<(Vec<ItemFinding>, Option<String>)> =
            vec![Default::default(); self.modules.len()];
        for found in &self.system_review.open {
            self.modules_at_fault(found).into_iter().for_each(|at| shares[at].0.push(found.clone()));
        }
        if let Some(text) = feedback {
            let named = self.modules_at_fault(&ItemFinding::must_fix(text.clone()));
            named.into_iter().for_each(|at| shares[at].1 = Some(text.clone()));
        }
        for (at, (findings, feedback)) in shares.into_iter().enumerate() {
            if !findings.is_empty() || feedback.is_some() {
                let review = &mut self.modules[at].review;
                (review.verdicts, review.open) = (0, findings);
                self.reopen_module(at, feedback);
            }
        }
        self.position = Position::Modules;
    }

    /// By the item it names, else its file, else the modules its words mention, else all.
    fn modules_at_fault(&self, found: &ItemFinding) -> Vec<usize> {
        let (id, Finding { file, problem, .. }) = (found.task.as_deref(), &found.finding);
        let tests: [&dyn Fn(&super::Module) -> bool; 4] = [
            &|module| Some(&*module.name) == id || !module.owners(id, None).is_empty(),
            &|module| !module.owners(None, file.as_deref()).is_empty(),
            &|module| mentions(problem, &module.name),
            &|_| true,
        ];
        let matching = |test: &dyn Fn(&super::Module) -> bool| -> Vec<usize> {
            (0..self.modules.len()).filter(|&at| test(&self.modules[at])).collect()
        };
        tests.into_iter().map(matching).find(|modules| !modules.is_empty()).unwrap_or_default()
    }
}

fn mentions(text: &str, name: &str) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(name)
        .any(|(at, _)| !text[..at].ends_with(joins) && !text[at + name.len()..].starts_with(joins))
}
