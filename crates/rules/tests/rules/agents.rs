//! What each way of failing costs a task, and what bounds its spending.

use maestro_rules::*;

use crate::sim::{PROJECT, Quality, Sim, settings};

fn with_a_task(settings: Settings) -> (Sim, TaskId) {
    let mut sim = Sim::new(settings);
    let id = sim.add(NewTask::titled("a task"));
    (sim, id)
}

fn failing(kind: FailureKind) -> RunEnd {
    let conversation = Some(Conversation { id: "talk".into(), reported: Usage::default() });
    let end = RunEnd::failed(AgentFailure::new(kind, "scripted"));
    RunEnd { conversation, fallback_model: Some("sonnet".into()), ..end }
}

fn seconds_to_alarm(sim: &Sim) -> u64 {
    sim.wake_at.expect("an alarm").since(sim.now).as_secs()
}

#[test]
fn an_agent_s_error_backs_off_doubling_and_retry_starts_the_count_again() {
    let (mut sim, id) = with_a_task(settings());
    for _ in 0..2 {
        for seconds in [30, 60] {
            sim.answer(Step::Execute, failing(FailureKind::Crashed));
            assert_eq!((sim.status(id), seconds_to_alarm(&sim)), (Status::Failed, seconds));
            sim.sleep();
        }
        let order = sim.answer(Step::Execute, failing(FailureKind::TimedOut));
        assert!(order.resume.is_some());
        assert_eq!(sim.why(id), "parked.out_of_retries");
        sim.retry(id, None).unwrap();
    }
}

#[test]
fn a_red_gate_or_a_rejecting_review_is_retried_at_once() {
    let mut sim = Sim::new(settings());
    let id = sim.add_edit(0, Quality::Red);
    sim.world().weather.review_rejects = 100;
    sim.work();
    assert_eq!((sim.why(id).as_str(), sim.task(id).attempts), ("parked.out_of_retries", 3));
}

#[test]
fn a_command_is_flaky_if_it_passes_again_and_labelled_if_the_target_fails_it_too() {
    let verify = |sim: &Sim, id| sim.task(id).detail.attempt.as_ref().unwrap().gates.last().unwrap().clone();
    let (mut sim, id) = with_a_task(Settings { max_retries: 0, ..settings() });
    sim.work_but(|effect| matches!(effect.work, Work::Command(_)));
    sim.world().weather.flaky = 100;
    sim.end_one(|_| true);
    sim.world().weather.flaky = 0;
    sim.settle();
    assert_eq!(verify(&sim, id).outcome, GateOutcome::Flaky);

    let guilty = sim.add_edit(1, Quality::Red);
    sim.settle();
    sim.world().commit_on_target(0, Quality::Red);
    let innocent = sim.add_edit(2, Quality::Harmless);
    sim.settle();
    assert_eq!([guilty, innocent].map(|id| verify(&sim, id).fails_on_target), [Some(false), Some(true)]);
}

#[test]
fn a_review_without_a_verdict_is_run_again_alone() {
    let (mut sim, id) = with_a_task(settings());
    (0..3).for_each(|_| drop(sim.answer(Step::CodeReview, failing(FailureKind::Crashed))));
    sim.settle();
    assert_eq!((sim.why(id).as_str(), sim.task(id).failures), ("parked.no_verdict", 0));
    sim.retry(id, None).unwrap();
    sim.settle();
    assert_eq!(sim.steps(id)[3..], [Step::CodeReview; 3]);
    assert_eq!(sim.status(id), Status::ExecReview);
}

#[test]
fn an_invalid_answer_is_asked_for_once_more_and_a_model_falls_back_once() {
    let (mut sim, id) = with_a_task(settings());
    assert_eq!(sim.answer(Step::Execute, failing(FailureKind::InvalidAnswer)).correction, None);
    assert!(sim.answer(Step::Execute, failing(FailureKind::InvalidAnswer)).correction.is_some());
    assert_eq!(sim.task(id).failures, 1);
    sim.sleep();
    assert_eq!(sim.answer(Step::Execute, failing(FailureKind::UnknownModel)).fallback_model, None);
    assert_eq!(
        sim.answer(Step::Execute, failing(FailureKind::UnknownModel)).fallback_model.unwrap(),
        "sonnet"
    );
    assert_eq!(sim.status(id), Status::NeedsAttention);
}

#[test]
fn a_usage_limit_pauses_every_task_until_its_reset_and_spends_no_retry() {
    let (mut sim, first) = with_a_task(Settings { max_retries: 0, ..settings() });
    let second = sim.add(NewTask::titled("another"));
    let resets_at = Some(Timestamp(3_600_000));
    sim.answer(
        Step::Execute,
        RunEnd::failed(AgentFailure { resets_at, ..AgentFailure::new(FailureKind::UsageLimit, "") }),
    );
    sim.work();
    assert_eq!([first, second].map(|id| sim.why(id)), ["waiting.agent_until"; 2]);
    assert_eq!((sim.wake_at, sim.runs().count()), (resets_at, 1));
    sim.settle();
    assert_eq!([first, second].map(|id| sim.status(id)), [Status::ExecReview; 2]);
}

#[test]
fn an_expired_login_is_told_once_and_a_probe_lifts_it() {
    let (mut sim, id) = with_a_task(Settings { concurrency: 2, ..settings() });
    sim.add(NewTask::titled("another"));
    sim.work_but(|effect| effect.work.is_job());
    (0..2).for_each(|_| drop(sim.answer(Step::Execute, failing(FailureKind::Authentication))));
    assert_eq!(sim.outlook(PROJECT), Outlook::NeedsPerson);
    assert_eq!(sim.events.iter().filter(|event| matches!(event.what, What::AgentPaused { .. })).count(), 1);
    sim.turn(|turn| turn.recheck(PROJECT));
    sim.settle();
    assert_eq!((sim.status(id), sim.task(id).failures), (Status::ExecReview, 0));
}

#[test]
fn a_task_s_budget_holds_across_retries_until_it_is_raised() {
    let (mut sim, id) = with_a_task(Settings { task_budget_usd: Some(2.0), max_retries: 9, ..settings() });
    for left in [2.0, 1.0] {
        let usage = Usage { cost_usd: Some(1.0), ..Usage::default() };
        assert_eq!(
            sim.answer(Step::Execute, RunEnd { usage, ..failing(FailureKind::Crashed) }).budget_usd,
            Some(left)
        );
        sim.sleep();
    }
    sim.settle();
    assert_eq!(sim.why(id), "parked.task_budget");
    assert!(sim.retry(id, None).is_err());
    sim.configure(|settings| settings.task_budget_usd = Some(10.0));
    sim.retry(id, None).unwrap();
    sim.settle();
    assert_eq!(sim.status(id), Status::ExecReview);
}

#[test]
fn the_daily_budget_stops_runs_until_the_person_s_midnight() {
    let (mut sim, id) = with_a_task(Settings { daily_budget_usd: Some(1.0), ..settings() });
    sim.state.utc_offset_seconds = 3600;
    sim.settle();
    assert_eq!(
        (sim.why(id).as_str(), sim.wake_at),
        ("waiting.daily_budget", Some(Timestamp(23 * 3_600_000)))
    );
    sim.sleep();
    sim.settle();
    assert_eq!(sim.steps(id), [Step::Execute, Step::CodeReview, Step::SecurityReview]);
}
