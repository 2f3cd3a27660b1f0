//! The landing queue. That the target only moves to a tested, green tree is audited in every turn.

use maestro_rules::*;

use crate::sim::Quality::{Clashing, Harmless, Mending, Red};
use crate::sim::{PROJECT, Quality, Sim, settings};

/// Tasks that each await approval with one edit, to a file of its own.
fn awaiting(seed: u64, qualities: impl IntoIterator<Item = Quality>) -> (Sim, Vec<TaskId>) {
    let mut sim = Sim::seeded(seed, Settings { concurrency: 4, max_retries: 0, ..settings() });
    let ids = qualities.into_iter().zip(10..).map(|(quality, file)| sim.add_edit(file, quality)).collect();
    sim.settle();
    sim.world().trials = 0;
    (sim, ids)
}

fn all_are(sim: &Sim, ids: &[TaskId], status: Status) -> bool {
    ids.iter().all(|&id| sim.status(id) == status)
}

fn is_swap(effect: &Effect) -> bool {
    matches!(effect.work, Work::Swap { .. })
}

#[test]
fn tasks_approved_together_share_one_trial() {
    let (mut sim, ids) = awaiting(0, [Harmless; 8]);
    sim.approve(&ids);
    sim.settle();
    assert!(all_are(&sim, &ids, Status::Done));
    assert_eq!(sim.world().trials, 1);
}

#[test]
fn one_culprit_costs_a_logarithm_of_trials_and_everyone_else_lands() {
    for (count, culprits) in
        [(1_u32, &[0][..]), (2, &[0, 1]), (7, &[0, 1, 2, 3, 4, 5, 6]), (32, &[0, 13, 31])]
    {
        for &culprit in culprits {
            let qualities = (0..count as usize).map(|at| if at == culprit { Clashing } else { Harmless });
            let (mut sim, mut ids) = awaiting(culprit as u64, qualities);
            sim.world().commit_on_target(0, Clashing);
            sim.approve(&ids);
            sim.settle();
            let blamed = sim.task(ids.remove(culprit));
            assert!(matches!(blamed.detail.setback, Some(Setback::MergedTree(_))));
            assert!(all_are(&sim, &ids, Status::Done));
            // The whole batch, the halving, the culprit again, the target, and the rest.
            assert!(sim.world().trials <= count.next_power_of_two().ilog2() + 4, "{culprit} of {count}");
        }
    }
}

#[test]
fn of_two_tasks_that_are_red_together_the_later_goes_back_to_its_author() {
    let (mut sim, ids) = awaiting(0, [Clashing, Clashing]);
    sim.configure(|settings| settings.max_retries = 1);
    sim.approve(&ids);
    sim.settle();
    assert_eq!((sim.status(ids[0]), sim.status(ids[1])), (Status::Done, Status::ExecReview));
    assert_eq!(sim.task(ids[1]).attempts, 2);
}

#[test]
fn neither_a_flaky_gate_nor_a_person_committing_starves_an_innocent_task() {
    for seed in 0..60 {
        let (mut sim, ids) = awaiting(seed, [Harmless; 5]);
        // Enough tries that a flake is never taken for a fault, in these histories.
        sim.configure(|settings| settings.gate_retries = 6);
        sim.world().weather.flaky = 30;
        sim.approve(&ids);
        while sim.end_one(|_| true) {
            if sim.rng.u8(..4) == 0 {
                sim.world().commit_on_target(0, Harmless);
            }
        }
        assert!(all_are(&sim, &ids, Status::Done));
        assert!(sim.world().trials < 40);
    }
}

/// Has every effect end that is not a trial still wanted.
fn work_up_to_a_trial(sim: &mut Sim) {
    sim.work_but(|effect| effect.work.is_job() && !effect.stopping);
}

#[test]
fn a_trial_is_given_up_when_the_target_moves_and_the_first_quiet_one_lands() {
    let (mut sim, ids) = awaiting(0, [Harmless; 3]);
    sim.approve(&ids);
    for _ in 0..5 {
        work_up_to_a_trial(&mut sim);
        sim.world().commit_on_target(0, Harmless);
    }
    work_up_to_a_trial(&mut sim);
    assert_eq!(sim.why(ids[2]), "landing.overtaken");
    assert_eq!(sim.outlook(PROJECT), Outlook::Moving);
    sim.world().trials = 0;
    sim.settle();
    assert!(all_are(&sim, &ids, Status::Done));
    assert_eq!(sim.world().trials, 1);
}

#[test]
fn with_a_culprit_in_the_batch_a_commit_after_every_second_trial_starves_nobody() {
    for seed in 0..60 {
        let culprit = seed as usize % 8;
        let (mut sim, mut ids) =
            awaiting(seed, (0..8).map(|at| if at == culprit { Clashing } else { Harmless }));
        sim.world().commit_on_target(0, Clashing);
        sim.approve(&ids);
        for _ in 0..40 {
            work_up_to_a_trial(&mut sim);
            sim.end_one(|_| true);
            work_up_to_a_trial(&mut sim);
            sim.world().commit_on_target(1, Harmless);
            sim.end_one(|effect| effect.work.is_job());
        }
        assert_eq!(sim.status(ids.remove(culprit)), Status::NeedsAttention, "seed {seed}");
        assert!(all_are(&sim, &ids, Status::Done), "seed {seed}");
    }
}

#[test]
fn a_red_target_blames_nobody_and_a_commit_that_mends_it_frees_the_queue() {
    let (mut sim, ids) = awaiting(0, [Harmless; 3]);
    sim.world().commit_on_target(0, Red);
    sim.approve(&ids);
    sim.settle();
    assert!(ids.iter().all(|&id| sim.why(id) == "landing.target_red" && sim.task(id).failures == 0));
    assert_eq!(sim.outlook(PROJECT), Outlook::NeedsPerson);
    sim.world().commit_on_target(0, Mending);
    sim.settle();
    assert!(all_are(&sim, &ids, Status::Done));
}

#[test]
fn a_task_that_mends_a_red_target_lands_even_when_trials_are_slow() {
    let (mut sim, ids) = awaiting(0, [Harmless, Harmless, Harmless, Harmless, Clashing]);
    sim.world().commit_on_target(0, Red);
    let fix = sim.add_edit(1, Mending);
    sim.settle();
    sim.world().commit_on_target(2, Clashing);
    sim.world().trials = 0;
    sim.approve(&[ids[0], ids[1], ids[2], ids[3], fix, ids[4]]);
    while sim.end_one(|_| true) {
        sim.now.0 += 10 * 60_000;
    }
    assert!(all_are(&sim, &[ids[0], ids[1], ids[2], ids[3], fix], Status::Done));
    assert_eq!(sim.status(ids[4]), Status::NeedsAttention);
    assert!(sim.world().trials <= 30, "{}", sim.world().trials);
}

#[test]
fn a_target_that_was_red_for_a_passing_reason_is_tested_again() {
    let (mut sim, ids) = awaiting(0, [Harmless; 2]);
    sim.world().weather.flaky = 100;
    sim.approve(&ids[1..]);
    sim.settle();
    assert_eq!(sim.why(ids[1]), "landing.target_red");
    sim.world().weather.flaky = 0;
    sim.sleep();
    sim.settle();
    assert_eq!(sim.status(ids[1]), Status::Done);
}

#[test]
fn approving_a_task_that_was_tested_ahead_needs_no_trial() {
    let (mut sim, ids) = awaiting(0, [Harmless; 3]);
    for id in ids {
        let trials = sim.world().trials;
        sim.approve(&[id]);
        sim.work_but(|effect| matches!(effect.work, Work::Command(_)));
        assert_eq!((sim.status(id), sim.world().trials), (Status::Done, trials));
        sim.settle();
    }
}

#[test]
fn a_trial_ahead_that_had_to_make_way_is_made_again() {
    let mut sim = Sim::new(settings());
    let id = sim.add_edit(0, Harmless);
    sim.work_but(|effect| effect.task.is_none() && effect.work.is_job());
    sim.turn(|turn| turn.stop_everything());
    sim.settle();
    sim.approve(&[id]);
    sim.work_but(|effect| effect.work.is_job());
    assert_eq!(sim.status(id), Status::Done);
}

#[test]
fn a_person_s_edits_hold_only_the_task_they_overlap_until_they_are_gone() {
    let (mut sim, ids) = awaiting(0, [Harmless; 2]);
    sim.world().edited_files.insert(10);
    sim.approve(&ids);
    sim.settle();
    assert_eq!((sim.status(ids[0]), sim.status(ids[1])), (Status::Landing, Status::Done));
    sim.world().edited_files.clear();
    sim.settle();
    assert_eq!(sim.status(ids[0]), Status::Done);
}

#[test]
fn a_task_can_be_stopped_until_its_swap_is_recorded() {
    let (mut sim, ids) = awaiting(0, [Harmless; 2]);
    sim.approve(&ids);
    sim.ask(|turn| turn.cancel(ids[0])).unwrap();
    sim.work_but(is_swap);
    assert_eq!(sim.ask(|turn| turn.cancel(ids[1])).unwrap_err().message.key, "refused.swapping");
    sim.settle();
    let git = &sim.world().git;
    assert_eq!(git.files(git.target, 0), [11].into());
}

/// An approved task that conflicts with the target, and its remediation, which awaits approval.
fn conflicted() -> (Sim, TaskId, TaskId) {
    let (mut sim, ids) = awaiting(0, [Harmless]);
    sim.configure(|settings| (settings.autonomy, settings.max_retries) = (Autonomy::Manual, 1));
    sim.world().commit_on_target(10, Harmless);
    sim.approve(&ids);
    sim.settle();
    let remediation = sim.task(ids[0]).remediation.expect("a remediation");
    (sim, ids[0], remediation)
}

#[test]
fn one_urgent_remediation_serves_every_conflict_and_its_landing_completes_the_original() {
    let (mut sim, original, remediation) = conflicted();
    assert_eq!((sim.status(original), sim.task(remediation).priority), (Status::Landing, Priority::URGENT));
    sim.world().commit_on_target(10, Harmless);
    for _ in 0..2 {
        sim.approve(&[remediation]);
        sim.settle();
    }
    assert_eq!(sim.steps(remediation), [Step::Resolve, Step::CodeReview, Step::SecurityReview].repeat(2));
    assert_eq!((sim.state.tasks().len(), sim.status(original)), (2, Status::Done));
    assert_eq!(sim.task(original).landed, sim.task(remediation).landed);
}

#[test]
fn the_original_parks_when_its_remediation_parks_or_is_cancelled() {
    let (mut sim, original, remediation) = conflicted();
    for _ in 0..2 {
        sim.world().commit_on_target(10, Harmless);
        sim.approve(&[remediation]);
        sim.settle();
    }
    assert_eq!(sim.why(original), "parked.remediation_parked");
    sim.retry(original, None).unwrap();
    assert_eq!(sim.why(original), "waiting.remediation");
    sim.ask(|turn| turn.cancel(remediation)).unwrap();
    assert_eq!(sim.why(original), "parked.remediation_cancelled");
}

#[test]
fn an_original_that_is_parked_already_says_that_its_remediation_was_cancelled() {
    let (mut sim, original, remediation) = conflicted();
    sim.configure(|settings| settings.max_retries = 0);
    sim.world().commit_on_target(10, Harmless);
    sim.approve(&[remediation]);
    sim.settle();
    sim.ask(|turn| turn.cancel(remediation)).unwrap();
    assert_eq!(sim.why(original), "parked.remediation_cancelled");
}
