//! From a real conflicted merge to the completion of the task that met it.

use maestro_rules::{FlagKind, Priority, Status, Step, TaskId};

use super::UNATTENDED;
use crate::rig::{Rig, assert_contains};

const KEEP_BOTH: &str = "grep -v '^[<=>|]' shared.txt > both; mv both shared.txt";

/// Task 1 awaits approval. It and the target have each rewritten `shared.txt`, and added a file.
fn diverged(settings: &str, resolve: &str) -> Rig {
    let rig = Rig::new(settings);
    rig.commit("shared.txt", "old\n");
    rig.script("execute", "echo task $CALL > shared.txt; echo x > ours.txt");
    rig.script("resolve", resolve);
    rig.add("Rewrite", &["--hold", "--scope", "*.txt", "--body", "the purpose"]);
    rig.act("start", 1, &[]);
    rig.settled(1, Status::ExecReview);
    rig.commit("shared.txt", "target\n");
    rig.commit("theirs.txt", "y\n");
    rig
}

/// Task 2 is to resolve the conflict.
fn conflicted(settings: &str, resolve: &str) -> Rig {
    let rig = diverged(settings, resolve);
    rig.act("approve", 1, &[]);
    rig.at_rest();
    rig
}

#[test]
fn a_conflict_gets_one_urgent_task_whose_landing_completes_the_original() {
    let settings = "autonomy = 'manual'\nmodels.conflict.easy = 'strongest'\nverify = 'true'";
    let rig = conflicted(
        settings,
        &format!("git diff --name-only --diff-filter=U > $SHARED/unmerged; {KEEP_BOTH}"),
    );
    let remediation = rig.settled(2, Status::ExecReview);
    assert_eq!(rig.noted("unmerged"), ["shared.txt"]);
    assert_eq!(remediation.summary.priority, Priority::URGENT);
    assert_eq!(
        (remediation.runs[0].step, remediation.runs[0].model.as_deref()),
        (Step::Resolve, Some("strongest"))
    );
    assert!(remediation.attempts[0].is_verified() && remediation.attempts[0].reviews.len() == 2);
    assert_contains(&rig.prompt(2, "resolve", 1), "the purpose");
    assert_contains(&rig.waits(1, Status::Landing), "task 2 is resolving");
    assert_contains(&rig.act("export", 1, &[]), remediation.summary.head.unwrap().as_str());

    // The target moves once more, and the same task resolves that too.
    rig.commit("shared.txt", "target again\n");
    rig.act("approve", 2, &[]);
    let landed = rig.land(2).landed;

    assert_eq!(rig.statuses_at_rest(), [Status::Done; 2]);
    assert_eq!((rig.task(1).landed, rig.call_count(2, "resolve")), (landed, 2));
    assert_eq!(rig.on_main("shared.txt").as_deref(), Some("task 1\ntarget\ntarget again\n"));
    assert_eq!(
        (rig.merges().len(), rig.git(&["branch", "--format=%(refname:short)"])),
        (1, "main".to_owned())
    );
}

#[test]
fn leftover_markers_park_the_remediation_and_the_original_until_either_is_retried() {
    let rig = conflicted("max_retries = 0", &format!("[ $CALL = 1 ] || {{ {KEEP_BOTH}; }}"));
    assert_contains(&rig.waits(2, Status::NeedsAttention), "conflict marker");
    assert_contains(&rig.waits(1, Status::NeedsAttention), "maestro retry 2");

    rig.act("retry", 1, &[]);
    rig.land(2);
    rig.settled(1, Status::Done);
    assert_eq!(rig.on_main("shared.txt").as_deref(), Some("task 1\ntarget\n"));
}

#[test]
fn a_resolution_that_takes_one_side_or_undoes_a_clean_merge_waits_for_a_person() {
    let rig = diverged("", "echo task 1 > shared.txt; rm theirs.txt");
    rig.init(UNATTENDED);
    rig.act("approve", 1, &[]);
    rig.at_rest();

    let flags = rig.settled(2, Status::ExecReview).attempts.remove(0).flags;
    let dropped: Vec<_> = flags.iter().map(|flag| (flag.kind, flag.file.as_deref().unwrap())).collect();
    assert_eq!(dropped, ["shared.txt", "theirs.txt"].map(|file| (FlagKind::ChangeDropped, file)));
    assert_contains(&rig.prompt(2, "code-review", 1), "drops the target's change to theirs.txt");
}

#[test]
fn after_its_remediation_is_cancelled_the_original_resolves_the_conflict_itself() {
    let rig = conflicted("", KEEP_BOTH);
    assert_eq!(rig.task(1).remediation, Some(TaskId(2)));
    rig.act("cancel", 2, &[]);
    assert_contains(&rig.waits(1, Status::NeedsAttention), "was cancelled");

    rig.script("execute", "true");
    rig.follow_hint(1, "retry 1");
    rig.land(1);
    assert_eq!(rig.on_main("shared.txt").as_deref(), Some("task 1\ntarget\n"));
}

#[test]
fn a_conflict_before_a_second_run_parks_the_task_and_retry_has_it_resolved() {
    let rig = diverged("", KEEP_BOTH);
    rig.act("edit", 1, &["--no-scope"]);
    rig.script("execute", "echo more >> shared.txt");
    rig.act("reject", 1, &["--reason", "say more"]);
    assert_contains(&rig.waits(1, Status::NeedsAttention), "conflicts with this task in shared.txt");

    rig.follow_hint(1, "retry 1");
    assert_eq!(rig.land(1).failures, 0);
    assert!(!rig.prompt(1, "resolve", 1).contains("was approved"));
    assert_eq!(rig.on_main("shared.txt").as_deref(), Some("task 1\ntarget\nmore\n"));
}

#[test]
fn tasks_that_all_conflict_in_one_file_are_resolved_in_turn_and_once_each() {
    let rig = Rig::new(&format!("{UNATTENDED}\nconcurrency = 3\nmax_retries = 0"));
    rig.script("execute", "hold $MAESTRO_TASK; echo $MAESTRO_TASK > shared.txt");
    rig.script("resolve", KEEP_BOTH);
    let ids = ["One", "Two", "Three"].map(|title| rig.add(title, &[]).to_string());
    ids.iter().for_each(|id| rig.reached(id));
    ids.iter().for_each(|id| rig.release(id));

    assert_eq!(rig.statuses_at_rest(), [Status::Done; 5]);
    let shared = rig.on_main("shared.txt").unwrap();
    assert!(ids.iter().all(|id| shared.contains(id)), "{shared}");
}

#[test]
fn no_agent_is_told_to_shrink_waived_work_that_it_only_merges_or_reverts() {
    let rig = Rig::new("max_diff_lines = 5\nmax_retries = 0");
    rig.script("execute", "seq 9 > shared.txt");
    rig.script("resolve", KEEP_BOTH);
    rig.settled(rig.add("Large", &[]), Status::NeedsAttention);
    rig.commit("shared.txt", "target\n");
    rig.ok(&["config", "set", "max_retries", "2"]);
    rig.act("waive", 1, &[]);
    rig.settled(1, Status::ExecReview);
    rig.act("approve", 1, &[]);
    rig.at_rest();
    rig.follow_hint(2, "waive 2");
    rig.land(2);

    rig.act("revert", 1, &[]);
    assert_contains(&rig.waits(3, Status::NeedsAttention), "maestro waive 3");
    assert_eq!((rig.order_of("resolve"), rig.order_of("execute")), (vec![2], vec![1]));
}

#[test]
fn a_dropped_change_stays_flagged_through_a_later_conflict() {
    let resolve = "case $CALL in 1) echo task 1 > shared.txt ;; *) echo both > ours.txt ;; esac";
    let rig = diverged("verify = 'true'", resolve);
    rig.act("approve", 1, &[]);
    let dropped = |files: &[&str]| {
        let flags = rig.settled(2, Status::ExecReview).attempts.pop().unwrap().flags;
        let found = flags.into_iter().filter(|flag| flag.kind == FlagKind::ChangeDropped);
        assert_eq!(found.filter_map(|flag| flag.file).collect::<Vec<_>>(), files);
    };
    rig.at_rest();
    dropped(&["shared.txt"]);

    rig.commit("ours.txt", "the target's\n");
    rig.act("reject", 2, &["--reason", "look again"]);
    dropped(&["shared.txt"]);
    assert_eq!(rig.call_count(2, "resolve"), 2);
}

#[test]
fn a_conflict_whose_worktree_was_lost_is_made_again_for_the_resolver() {
    let resolve =
        format!("[ $CALL = 1 ] && exit 1; grep -c '^<<<' shared.txt > $SHARED/markers; {KEEP_BOTH}");
    let rig = conflicted("max_retries = 0", &resolve);
    std::fs::remove_dir_all(rig.settled(2, Status::NeedsAttention).summary.worktree.unwrap()).unwrap();

    rig.act("retry", 2, &[]);
    rig.land(2);
    assert_eq!(rig.noted("markers"), ["1"]);
}
