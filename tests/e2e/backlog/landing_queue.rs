//! Batches, bisection, a red target, and testing ahead.

use maestro_rules::{Status, What};

use crate::rig::{Rig, assert_contains};

/// With tasks that await approval. Outside a task, `verify` notes the files of each tree that it is run on.
fn awaiting(tasks: u32, verify: &str) -> Rig {
    let note = r#"[ -n "$MAESTRO_TASK" ] || echo * >> $SHARED/trials"#;
    let rig = Rig::new(&format!("concurrency = 4\nverify = '''{note}; {verify}'''"));
    for _ in 0..tasks {
        rig.add("Write a file", &[]);
    }
    assert!(rig.statuses_at_rest().iter().all(|status| *status == Status::ExecReview));
    rig
}

fn trials_with(rig: &Rig, file: &str) -> Vec<String> {
    rig.noted("trials").into_iter().filter(|files| files.contains(file)).collect()
}

#[test]
fn approved_tasks_are_tested_together_and_land_as_a_merge_each() {
    let rig = awaiting(3, "true");
    rig.commit("new.txt", "x\n");
    rig.ok(&["approve", "1", "2", "3"]);

    assert_eq!(rig.statuses_at_rest(), [Status::Done; 3]);
    assert_eq!(
        trials_with(&rig, "new.txt task-1.txt task-2"),
        ["README.md new.txt task-1.txt task-2.txt task-3.txt"]
    );
    assert_eq!(rig.merges().len(), 3);
}

#[test]
fn a_red_batch_is_bisected_and_only_the_culprit_returns_to_its_author() {
    let rig = awaiting(3, "if [ -e task-1.txt -a -e task-2.txt ]; then echo they clash; exit 1; fi");
    rig.script("execute", "mv task-2.txt mended.txt");
    rig.ok(&["approve", "1", "2", "3"]);

    assert_eq!(rig.statuses_at_rest(), [Status::Done, Status::ExecReview, Status::Done]);
    assert_contains(&rig.path_of(2), "landing ready");
    assert_contains(&rig.prompt(2, "execute", 2), "they clash");
    assert_eq!(rig.on_main("task-2.txt"), None);
}

#[test]
fn a_red_target_blames_nobody_and_a_task_that_mends_it_lets_the_others_land() {
    let rig = Rig::new("verify = 'test ! -e broken.txt'");
    let held = rig.add("Innocent", &["--scope", "*.txt"]);
    rig.settled(held, Status::ExecReview);
    rig.commit("broken.txt", "x\n");
    rig.act("approve", held, &[]);
    assert_contains(&rig.waits(held, Status::Landing), "nobody is blamed");

    // The scope that the waiting task holds must not keep the cure out.
    rig.script("execute", "rm broken.txt");
    rig.land(rig.add("Mend it", &["--scope", "broken.txt"]));
    assert_eq!(rig.settled(held, Status::Done).failures, 0);
    assert_eq!(rig.call_count(held, "execute"), 1);
}

#[test]
fn approving_a_task_that_was_tested_ahead_runs_no_test() {
    let rig = awaiting(1, "true");
    let is_trials_end =
        |event: &maestro_rules::Event| event.task.is_none() && matches!(event.what, What::GateEnded { .. });
    rig.until("it is tested ahead", || rig.history().iter().any(is_trials_end));
    rig.land(1);

    assert_eq!(rig.noted("trials"), ["README.md task-1.txt"]);
}

#[test]
fn resume_tests_a_target_again_that_was_red_for_a_reason_outside_the_repository() {
    let rig = Rig::new("verify = 'test ! -e $SHARED/outage'");
    let (first, second) = (rig.add("Write a file", &[]), rig.add("Write another", &[]));
    for id in [first, second] {
        rig.settled(id, Status::ExecReview);
    }
    crate::rig::write(&rig.shared.join("outage"), "");
    rig.act("approve", second, &[]);
    assert_contains(&rig.waits(second, Status::Landing), "maestro resume");

    std::fs::remove_file(rig.shared.join("outage")).unwrap();
    rig.ok(&["resume"]);
    rig.settled(second, Status::Done);
}

#[test]
fn what_the_tests_leave_in_the_landing_worktree_is_not_saved_as_work() {
    let rig = Rig::new("auto_approve_exec = true\nverify = 'test ! -e report.txt && echo ran > report.txt'");
    for _ in 0..2 {
        rig.settled(rig.add("Write a file", &[]), Status::Done);
    }
    assert_eq!(rig.git(&["for-each-ref", "refs/maestro/saved/detached"]), "");
}
