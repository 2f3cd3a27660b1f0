//! Where a person comes in.

use maestro_rules::*;

use crate::sim::{Quality, Sim, settings};

#[test]
fn drift_parks_a_task_at_no_cost_and_retry_accepts_it() {
    for (changed, reason, first_step) in
        [(0, "parked.drift_conflicts", Step::Resolve), (1, "parked.drift_in_scope", Step::Execute)]
    {
        let mut sim = Sim::new(settings());
        let id = sim.add(NewTask { scope: vec!["0".into(), "1".into()], ..NewTask::titled("a task") });
        sim.world().next_edits.insert(id, (0, Quality::Harmless));
        sim.settle();
        sim.world().commit_on_target(changed, Quality::Harmless);
        sim.ask(|turn| turn.reject(id, "again")).unwrap();
        sim.settle();
        assert_eq!((sim.why(id).as_str(), sim.task(id).failures, sim.runs().count()), (reason, 0, 3));
        sim.retry(id, None).unwrap();
        sim.settle();
        assert_eq!((sim.steps(id)[3], sim.status(id)), (first_step, Status::ExecReview));
    }
}

#[test]
fn a_question_parks_at_no_cost_and_the_note_answers_it() {
    let mut sim = Sim::new(settings());
    let id = sim.add(NewTask::titled("a task"));
    sim.answer(Step::Execute, RunEnd::of(Ok(Answer::Report(Report::Blocked("Which?".into())))));
    assert_eq!((sim.why(id).as_str(), sim.task(id).failures), ("parked.question", 0));
    sim.retry(id, Some("That.")).unwrap();
    assert_eq!(
        sim.task(id).detail.feedback,
        [Feedback::Answer { question: "Which?".into(), answer: "That.".into() }]
    );
}

#[test]
fn a_running_task_cannot_be_edited_and_a_stale_or_wordless_decision_is_refused() {
    let mut sim = Sim::new(settings());
    let id = sim.add(NewTask::titled("a task"));
    assert_eq!(sim.ask(|turn| turn.edit(id, Edit::default())).unwrap_err().message.key, "refused.in_flight");
    sim.settle();
    assert_eq!(sim.ask(|turn| turn.approve(&[id], Some("999999"))).unwrap_err().message.key, "refused.stale");
    assert_eq!(sim.ask(|turn| turn.reject(id, " ")).unwrap_err().message.key, "invalid.empty_reason");
}

#[test]
fn a_waiver_covers_no_command_and_rules_out_automatic_approval() {
    let mut sim = Sim::new(Settings { max_retries: 0, auto_approve_exec: true, ..settings() });
    let (leaking, red) = (sim.add_edit(0, Quality::Leaking), sim.add_edit(1, Quality::Red));
    sim.settle();
    assert_eq!(sim.ask(|turn| turn.waive(red, &[], None)).unwrap_err().message.key, "refused.waive_command");
    sim.ask(|turn| turn.waive(leaking, &[], None)).unwrap();
    sim.settle();
    assert_eq!(sim.why(leaking), "waiting.approval_with_caveat");
    assert_eq!(sim.steps(leaking), [Step::Execute, Step::CodeReview, Step::SecurityReview]);
}

#[test]
fn a_red_setup_starts_no_agent_and_no_change_is_a_failure() {
    let mut sim = Sim::new(Settings { setup: Some("install".into()), max_retries: 0, ..settings() });
    sim.world().weather.flaky = 100;
    let id = sim.add(NewTask::titled("a task"));
    sim.settle();
    assert_eq!((sim.why(id).as_str(), sim.runs().count()), ("parked.setup", 0));
    sim.world().weather.flaky = 0;
    sim.retry(id, None).unwrap();
    sim.answer(Step::Execute, RunEnd::of(Ok(Answer::Report(Report::Written("All done!".into())))));
    sim.settle();
    assert_eq!(sim.task(id).detail.setback, Some(Setback::NoChange));
}

#[test]
fn a_command_that_changes_during_the_reviews_is_run_again_and_one_that_goes_verifies_nothing() {
    for (verify, expected) in [(Some("stricter".to_owned()), Status::Done), (None, Status::ExecReview)] {
        let mut sim = Sim::new(Settings { auto_approve_exec: true, ..settings() });
        let id = sim.add(NewTask::titled("a task"));
        sim.work_but(|effect| matches!(&effect.work, Work::Run(order) if !order.step.writes()));
        sim.configure(|settings| settings.verify = verify);
        sim.settle();
        assert_eq!((sim.status(id), sim.runs().count()), (expected, 3));
    }
}

#[test]
fn a_task_that_is_handed_back_before_its_worktree_is_ready_is_not_planned_afresh() {
    let mut sim = Sim::new(settings());
    let id = sim.add(NewTask { complexity: Some(Complexity::Medium), ..NewTask::titled("a task") });
    sim.work_but(|effect| matches!(effect.work, Work::Release { .. }));
    sim.approve(&[id]);
    sim.ask(|turn| turn.take_over(id).and(turn.resume(id))).unwrap();
    sim.ask(|turn| turn.edit(id, Edit { complexity: Some(Complexity::Easy), ..Edit::default() })).unwrap();
    assert_eq!(sim.status(id), Status::Queued);
}
