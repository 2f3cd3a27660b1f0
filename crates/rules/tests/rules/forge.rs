//! Forge's phases, each way back, the three depths and the round cap.

use maestro_rules::forge::{Decision, *};
use maestro_rules::{
    AgentFailure, Answer, FailureKind, Outcome, Outlook, RunEnd, Settings, Severity, Step, Timestamp, Work,
};

use crate::sim::forge::{MODULES, assessment, breakdown, finding};
use crate::sim::{PROJECT, Sim, settings};

const FORGE_STEPS: [Step; 5] =
    [Step::Clarify, Step::Design, Step::ArchitectureReview, Step::Breakdown, Step::TaskReview];

impl Sim {
    fn forging(depth: Depth) -> Self {
        let mut sim = Self::new(Settings { verify: None, ..settings() });
        sim.start_forge(depth, false).expect("an idea");
        sim
    }

    /// Past the pauses on the features and the architecture.
    fn designed(depth: Depth) -> Self {
        let mut sim = Self::forging(depth);
        sim.confirm(PauseKind::Features);
        sim.confirm(PauseKind::Architecture);
        sim
    }

    #[track_caller]
    fn rests_at(&mut self, kind: Option<PauseKind>) {
        self.settle();
        assert_eq!(self.pause(), kind);
    }

    #[track_caller]
    fn confirm(&mut self, kind: PauseKind) {
        self.rests_at(Some(kind));
        self.go_on(Decision::Continue, None, Revisions::default()).expect("a pause");
    }

    fn finds(&mut self, step: Step, findings: &[(Severity, &str, Option<&str>)]) {
        let findings =
            findings.iter().map(|&(severity, problem, task)| finding(severity, problem, task)).collect();
        self.answer(step, RunEnd::of(Ok(Answer::Forge(ForgeAnswer::Assessment(assessment(findings))))));
    }

    fn must_fix(&mut self, step: Step, task: Option<&str>) {
        self.finds(step, &[(Severity::MustFix, "It is wrong.", task)]);
    }

    fn work_until(&mut self, step: Step) {
        self.work_but(|effect| matches!(&effect.work, Work::Run(order) if order.step == step));
    }

    fn count(&self, step: Step) -> usize {
        self.runs().filter(|run| run.step == step).count()
    }

    #[track_caller]
    fn finishes(&mut self) {
        self.rests_at(None);
        assert_eq!(self.forge().phase(), Phase::Done);
    }
}

#[test]
fn an_idea_goes_through_every_phase_one_module_at_a_time() {
    let mut sim = Sim::forging(Depth::Normal);
    sim.rests_at(Some(PauseKind::Features));
    assert_eq!(
        (sim.fields().phase, &sim.fields().completed_phases[..]),
        (Phase::Design, &["clarify".to_owned()][..])
    );
    assert_eq!(
        sim.start_forge(Depth::Normal, false).expect_err("a running forge").message.key,
        "forge_refused.running"
    );
    sim.confirm(PauseKind::Features);
    sim.rests_at(Some(PauseKind::Architecture));
    assert_eq!((sim.fields().phase, &sim.state.project(PROJECT).settings.verify), (Phase::Review, &None));
    sim.confirm(PauseKind::Architecture);
    assert_eq!(sim.state.project(PROJECT).settings.verify.as_deref(), Some("designed"));

    sim.work_until(Step::ModuleReview);
    let fields = sim.fields();
    assert_eq!(
        (fields.phase, &*fields.current_module, fields.locked, fields.review_round),
        (Phase::ModuleReview, "a", true, 1)
    );
    assert_eq!(fields.completed_phases[4..], ["task:a1:merged", "task:a2:merged"]);
    sim.finishes();
    let modules = [Step::Implement, Step::ModuleReview].repeat(3);
    assert_eq!(
        sim.runs().map(|run| run.step).collect::<Vec<_>>(),
        [&FORGE_STEPS[..], &modules, &[Step::SystemReview]].concat()
    );
    assert_eq!(sim.forge().timeline().phases.len(), 7);
    sim.start_forge(Depth::Normal, false).expect("a finished forge");
}

#[test]
fn a_verify_that_a_person_set_is_kept() {
    let mut sim = Sim::new(settings());
    sim.start_forge(Depth::Normal, false).expect("an idea");
    sim.confirm(PauseKind::Features);
    sim.confirm(PauseKind::Architecture);
    assert_eq!(sim.state.project(PROJECT).settings.verify.as_deref(), Some("test"));
}

#[test]
fn feedback_has_a_document_revised_and_shown_again() {
    let mut sim = Sim::forging(Depth::Normal);
    for (kind, step) in [(PauseKind::Features, Step::Clarify), (PauseKind::Architecture, Step::Design)] {
        sim.rests_at(Some(kind));
        let seen = sim.state.forge_pause(sim.forge()).map(|pause| pause.revision);
        sim.go_on(Decision::Continue, Some("Less."), Revisions::default()).expect("a pause");
        sim.rests_at(Some(kind));
        let stale = sim
            .ask(|turn| turn.continue_forge(PROJECT, Decision::Continue, None, Revisions::default(), seen));
        assert_eq!(stale.expect_err("another pause").message.key, "forge_refused.no_pause");
        sim.confirm(kind);
        assert_eq!(sim.count(step), 2);
    }
}

#[test]
fn the_architecture_review_goes_back_to_design_which_pauses_again() {
    let mut sim = Sim::designed(Depth::Normal);
    sim.must_fix(Step::ArchitectureReview, None);
    let fields = sim.fields();
    assert_eq!(
        (fields.phase, fields.must_fix_count, &*fields.last_review_issue),
        (Phase::Design, 1, "It is wrong.")
    );
    sim.confirm(PauseKind::Architecture);
    sim.finishes();
    assert_eq!((sim.count(Step::ArchitectureReview), sim.forge().timeline().failures), (2, 1));
}

#[test]
fn the_task_review_goes_back_to_design_for_the_tasks_alone_and_without_a_pause() {
    let mut sim = Sim::designed(Depth::Normal);
    sim.must_fix(Step::TaskReview, Some("a1"));
    assert_eq!(sim.fields().phase, Phase::Design);
    sim.finishes();
    assert_eq!([Step::Design, Step::Breakdown, Step::TaskReview].map(|step| sim.count(step)), [1, 2, 2]);
}

#[test]
fn the_module_review_reopens_only_the_items_at_fault() {
    let mut sim = Sim::designed(Depth::Normal);
    sim.must_fix(Step::ModuleReview, Some("a2"));
    let fields = sim.fields();
    assert_eq!((fields.phase, fields.current_task_index, fields.locked), (Phase::Build, 1, false));
    sim.work_until(Step::Implement);
    assert_eq!(sim.forge().modules[0].assigned, ["a2"]);
    sim.must_fix(Step::ModuleReview, Some("nothing it knows"));
    sim.work_until(Step::Implement);
    assert_eq!(sim.forge().modules[0].assigned, ["a1", "a2"]);
    sim.finishes();
}

#[test]
fn the_system_review_has_only_the_modules_at_fault_built_and_reviewed_again() {
    let mut sim = Sim::designed(Depth::Normal);
    sim.must_fix(Step::SystemReview, Some("b1"));
    assert_eq!((sim.fields().phase, &*sim.fields().current_module), (Phase::Build, "b"));
    sim.finishes();
    assert_eq!(
        [Step::Implement, Step::ModuleReview, Step::SystemReview].map(|step| sim.count(step)),
        [4, 4, 2]
    );
}

#[test]
fn the_small_review_has_five_rounds_of_its_own_for_the_items_at_fault() {
    let mut sim = Sim::designed(Depth::Normal);
    sim.world().faulty_items = vec!["a2"; 5];
    sim.rests_at(Some(PauseKind::RoundCap));
    assert_eq!((sim.count(Step::Implement), sim.fields().retry_count), (5, 5));
    assert_eq!(sim.forge().modules[0].assigned, ["a2"]);
    sim.go_on(Decision::AcceptDebt, None, Revisions::default()).expect("the cap");
    sim.finishes();
    assert_eq!((sim.count(Step::Implement), sim.forge().debts.len()), (7, 1));
}

#[test]
fn suggestions_are_recorded_hands_off_and_otherwise_get_one_revision() {
    let suggestion =
        [(Severity::Suggestion, "Rename it.", Some("a1")), (Severity::Ignorable, "A comma.", None)];
    for (depth, reviews_of_a) in [(Depth::HandsOff, 1), (Depth::Normal, 2)] {
        let mut sim = Sim::designed(depth);
        (0..reviews_of_a).for_each(|_| sim.finds(Step::ModuleReview, &suggestion));
        sim.finishes();
        assert_eq!(
            (sim.count(Step::Implement), sim.forge().modules[0].review.recorded.len()),
            (2 + reviews_of_a, 1)
        );
    }
}

#[test]
fn strict_pauses_at_every_verdict() {
    let mut sim = Sim::designed(Depth::Strict);
    for phase in [
        Phase::Review,
        Phase::Build,
        Phase::ModuleReview,
        Phase::ModuleReview,
        Phase::ModuleReview,
        Phase::SystemReview,
    ] {
        sim.settle();
        assert_eq!(sim.fields().phase, phase);
        sim.confirm(PauseKind::Verdict);
    }
    sim.finishes();
}

#[test]
fn a_rejection_without_findings_is_a_must_fix() {
    let mut sim = Sim::designed(Depth::HandsOff);
    let rejection = Assessment { verdict: maestro_rules::Verdict::Reject, ..assessment(Vec::new()) };
    sim.answer(Step::ArchitectureReview, RunEnd::of(Ok(Answer::Forge(ForgeAnswer::Assessment(rejection)))));
    assert_eq!((sim.fields().phase, &*sim.fields().last_review_issue), (Phase::Design, "Read."));
}

fn at_the_cap() -> Sim {
    let mut sim = Sim::designed(Depth::HandsOff);
    sim.finds(Step::ModuleReview, &[]);
    assert!(sim.go_on(Decision::AcceptDebt, None, Revisions::default()).is_err());
    (0..MAX_ROUNDS).for_each(|_| sim.must_fix(Step::ModuleReview, Some("b1")));
    sim.rests_at(Some(PauseKind::RoundCap));
    let fields = sim.fields();
    assert_eq!(
        (&*fields.current_module, fields.review_round, fields.locked, fields.must_fix_count),
        ("b", 5, true, 1)
    );
    assert!(sim.go_on(Decision::Continue, None, Revisions::default()).is_err());
    sim
}

#[test]
fn at_the_cap_debt_is_recorded_and_the_rest_is_still_reviewed() {
    let mut sim = at_the_cap();
    sim.go_on(Decision::AcceptDebt, None, Revisions::default()).expect("the cap");
    sim.finishes();
    assert_eq!((sim.forge().debts[0].findings.len(), sim.count(Step::ModuleReview)), (1, 7));
}

#[test]
fn at_the_cap_a_redesign_gets_the_findings_and_keeps_what_passed() {
    let mut sim = at_the_cap();
    sim.go_on(Decision::Redesign, None, Revisions::default()).expect("the cap");
    assert_eq!((sim.fields().phase, sim.forge().architecture_review.open.len()), (Phase::Design, 1));
    sim.confirm(PauseKind::Architecture);
    sim.finishes();
    assert_eq!(sim.forge().modules.iter().map(|module| module.landings.len()).collect::<Vec<_>>(), [1, 6, 1]);
}

#[test]
fn a_step_out_of_retries_pauses_in_its_phase_and_goes_on_when_told() {
    let mut sim = Sim::designed(Depth::Normal);
    for _ in 0..3 {
        sim.answer(Step::ArchitectureReview, RunEnd::failed(AgentFailure::new(FailureKind::TimedOut, "")));
        sim.now = sim.wake_at.unwrap_or(sim.now);
        sim.turn(|_| {});
    }
    sim.rests_at(Some(PauseKind::Failure));
    let (fields, timeline) = (sim.fields(), sim.forge().timeline());
    assert_eq!((fields.phase, fields.retry_count, fields.last_error.is_empty()), (Phase::Review, 3, false));
    assert_eq!((timeline.timeouts, timeline.most_retried), (3, Some(Phase::Review)));
    sim.confirm(PauseKind::Failure);
    sim.finishes();
    assert_eq!((sim.fields().retry_count, &*sim.fields().last_error), (0, ""));
}

#[test]
fn a_breakdown_must_be_in_order_acyclic_and_whole() {
    let fault = |modules| {
        let design = Design { modules: vec!["A".into()], ..Design::default() };
        let refusal =
            Revisions { modules: Some(modules), ..Revisions::default() }.validate(Some(&design)).err()?;
        let maestro_rules::Argument::Message(cause) = &refusal.args["cause"] else { return None };
        Some(cause.key.trim_start_matches("forge_invalid.").to_owned())
    };
    assert_eq!(fault(breakdown(&MODULES)), None);
    type Modules<'a> = &'a [(&'a str, &'a [&'a str])];
    let faulty: [(Modules, &str); 6] = [
        (&[("a", &["b"]), ("b", &[])], "order"),
        (&[("a", &["b"]), ("b", &["a"])], "cycle"),
        (&[("a", &["z"])], "unknown_dependency"),
        (&[("a", &[]), ("A", &[])], "twice"),
        (&[("b", &[])], "uncovered"),
        (&[("../a", &[])], "module_name"),
    ];
    for (modules, expected) in faulty {
        assert_eq!(fault(breakdown(modules)).as_deref(), Some(expected));
    }
}

/// In simulated time, in which a run takes two seconds and any other effect 20 ms.
fn building_time(concurrency: u32) -> i64 {
    let mut sim = Sim::designed(Depth::Normal);
    sim.configure(|settings| settings.concurrency = concurrency);
    let modules = breakdown(&["a", "b", "c", "d", "e", "f", "g", "h"].map(|name| (name, &[][..])));
    sim.answer(Step::Breakdown, RunEnd::of(Ok(Answer::Forge(ForgeAnswer::Breakdown(Breakdown { modules })))));
    sim.finds(Step::TaskReview, &[]);
    let start = sim.now;
    while sim.forge().phase() != Phase::SystemReview {
        assert_eq!(sim.state.forge_outlook(sim.forge(), sim.now, |_| false).0, Outlook::Moving);
        let end = |effect: &maestro_rules::Effect| {
            effect.started_at.0 + if matches!(effect.work, Work::Run(_)) { 2000 } else { 20 }
        };
        let effect = sim.state.effects().min_by_key(|effect| end(effect)).expect("an effect").clone();
        sim.now = sim.now.max(Timestamp(end(&effect)));
        let outcome: Outcome = sim.worlds[0].carry_out(&effect, &sim.state, sim.now);
        sim.turn(|turn| turn.report(effect.id, outcome));
    }
    sim.now.0 - start.0
}

#[test]
fn independent_modules_are_built_and_reviewed_together() {
    let (alone, together) = (building_time(1), building_time(4));
    assert!(together * 100 <= alone * 30, "{together} ms against {alone} ms");
}
