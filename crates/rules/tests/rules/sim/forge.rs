//! Forge in the simulated world: its scripted answers, its effects, and a person's part in it.

use fastrand::Rng;
use maestro_rules::forge::{self, *};
use maestro_rules::*;

use super::world::World;
use super::{PROJECT, Sim, Weather, chance, pick};

/// Each module is given with those it uses. A module `a` has the items `a1` and `a2`, with a file each.
pub fn breakdown(modules: &[(&str, &[&str])]) -> Vec<PlannedModule> {
    let item = |id: String| PlannedItem {
        description: "Build it.".into(),
        deps: Vec::new(),
        files: vec![format!("{id}.rs")],
        interfaces: Vec::new(),
        id,
    };
    let module = |(name, deps): &(&str, &[&str])| PlannedModule {
        name: name.to_string(),
        deps: deps.iter().map(|dep| dep.to_string()).collect(),
        tasks: vec![item(format!("{name}1")), item(format!("{name}2"))],
    };
    modules.iter().map(module).collect()
}

pub const MODULES: [(&str, &[&str]); 3] = [("a", &[]), ("b", &[]), ("c", &["a"])];

pub fn finding(severity: Severity, problem: &str, task: Option<&str>) -> ItemFinding {
    let finding = Finding { severity, problem: problem.into(), file: None, line: None };
    ItemFinding { finding, task: task.map(str::to_owned) }
}

pub fn assessment(findings: Vec<ItemFinding>) -> Assessment {
    let (axes, features) = Default::default();
    Assessment { verdict: Verdict::Approve, summary: "Read.".into(), findings, axes, features }
}

pub fn answer(weather: &Weather, rng: &mut Rng, step: Step) -> ForgeAnswer {
    match step {
        Step::Clarify => ForgeAnswer::Clarification(Clarification {
            features: vec!["Split a bill".into()],
            searches: vec!["bills".into()],
            ..Clarification::default()
        }),
        Step::Design => ForgeAnswer::Design(Design { verify: "designed".into(), ..Design::default() }),
        Step::Breakdown => ForgeAnswer::Breakdown(Breakdown { modules: breakdown(&MODULES) }),
        _ => {
            let severities =
                [(Severity::MustFix, weather.review_rejects), (Severity::Suggestion, weather.flagged)];
            let task = pick(rng, &[None, Some("a1"), Some("c2"), Some("unknown")]);
            let found = severities.into_iter().filter(|(_, odds)| chance(rng, *odds));
            ForgeAnswer::Assessment(assessment(
                found.map(|(severity, _)| finding(severity, "A flaw.", task)).collect(),
            ))
        }
    }
}

pub fn carry_out(world: &mut World, work: &ForgeWork) -> Outcome {
    Outcome::Forge(match work {
        ForgeWork::Files { .. } => ForgeOutcome::Filed(Filed::default()),
        ForgeWork::Research { queries } => {
            let screening = pick(&mut world.rng, &[Screening::Safe, Screening::Dangerous]);
            let found =
                vec![Competitor { name: "rival".into(), url: String::new(), screening, text: String::new() }];
            ForgeOutcome::Researched(vec![Search {
                source: Source::GitHub,
                query: queries[0].clone(),
                fault: None,
                found,
            }])
        }
    })
}

pub fn review_small(world: &mut World, task: &Task, mut outcome: Outcome) -> Outcome {
    if let (Kind::Module { .. }, Outcome::Committed(committed)) = (&task.kind, &mut outcome) {
        let item =
            world.faulty_items.pop().or(chance(&mut world.rng, world.weather.review_rejects).then_some("a1"));
        let problems = item.map(|item| message!("small_review.no_files", item = item, globs = "*"));
        committed.inspection.gates.push(GateResult::of(Gate::SmallReview, problems.into_iter().collect()));
    }
    outcome
}

impl Sim {
    pub fn forge(&self) -> &Forge {
        self.state.forge(PROJECT).expect("a forge")
    }

    pub fn fields(&self) -> ForgeState {
        self.forge().snapshot().worded(|message| format!("{message:?}"))
    }

    pub fn pause(&self) -> Option<PauseKind> {
        self.state.forge_pause(self.forge()).map(|pause| pause.kind)
    }

    pub fn start_forge(&mut self, depth: Depth, research: bool) -> Result<(), Refusal> {
        let wish = NewForge { idea: "split bills".into(), depth, scale: None, research, sentinel: None };
        self.ask(|turn| turn.start_forge(PROJECT, wish))
    }

    pub fn go_on(
        &mut self,
        decision: forge::Decision,
        feedback: Option<&str>,
        edits: Revisions,
    ) -> Result<(), Refusal> {
        let stuck = self.state.forge_pause(self.forge()).and_then(|pause| pause.task);
        stuck.filter(|_| feedback.is_some()).into_iter().for_each(|task| self.audit.reopen(task));
        self.ask(|turn| turn.continue_forge(PROJECT, decision, feedback, edits, None))
    }
}
