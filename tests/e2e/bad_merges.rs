//! Only what was tested lands, and the user's checkout follows without losing an edit.

use std::fs;

use maestro_rules::Status;

use crate::rig::{Rig, assert_contains, text, write};

/// A project in which the user has a staged, an unstaged, an untracked and an ignored edit.
fn with_edits() -> Rig {
    let rig = Rig::new("verify = 'true'");
    rig.commit(".gitignore", "ignored\n");
    rig.commit("staged", "old\n");
    rig.commit("unstaged", "old\n");
    USERS_FILES.iter().for_each(|file| write(&rig.repo.join(file), "mine\n"));
    rig.git(&["add", "staged"]);
    rig
}

const USERS_FILES: [&str; 4] = ["staged", "unstaged", "untracked", "ignored"];
const USERS_STATUS: &str = "M  staged\n M unstaged\n?? untracked";

fn assert_edits_survive(rig: &Rig) {
    assert_eq!(rig.git(&["status", "--porcelain"]), USERS_STATUS);
    for file in USERS_FILES {
        assert_eq!(fs::read_to_string(rig.repo.join(file)).unwrap(), "mine\n");
        assert_ne!(rig.on_main(file).as_deref(), Some("mine\n"));
    }
    assert_eq!(rig.git(&["stash", "list"]), "");
}

#[test]
fn the_users_other_edits_survive_a_landing_and_none_is_committed() {
    let rig = with_edits();
    rig.land(rig.add("Write a file", &[]));
    assert!(rig.repo.join("task-1.txt").exists());
    assert_edits_survive(&rig);
}

#[test]
fn edits_in_the_way_hold_the_landing_until_they_are_gone_while_others_land() {
    let rig = with_edits();
    let overlap =
        "rm .gitignore; for file in staged unstaged untracked ignored; do echo theirs > $file; done";
    rig.script("execute", &format!("if [ $MAESTRO_TASK = 1 ]; then {overlap}; else echo x > other; fi"));
    let id = rig.add("Overlap", &[]);
    rig.settled(id, Status::ExecReview);
    rig.act("approve", id, &[]);

    let why = rig.waits(id, Status::Landing);
    assert_contains(&why, &text(&rig.repo));
    USERS_FILES.iter().for_each(|file| assert_contains(&why, file));
    rig.land(rig.add("Stay clear", &[]));
    assert_edits_survive(&rig);

    rig.git(&["stash", "-q", "--all"]);
    rig.until("it lands by itself", || rig.merges().len() == 2);
    rig.settled(id, Status::Done);
    assert_eq!(rig.git(&["status", "--porcelain"]), "");
}

#[test]
fn the_checkout_that_has_the_target_follows_and_no_other() {
    let rig = Rig::new("");
    let linked = rig.path("linked");
    rig.git(&["switch", "-q", "-c", "feature"]);
    rig.git(&["worktree", "add", "-q", &text(&linked), "main"]);
    write(&rig.repo.join("task-1.txt"), "mine\n");

    rig.land(rig.add("Write a file", &[]));

    assert_eq!(fs::read_to_string(linked.join("task-1.txt")).unwrap(), "call 1\n");
    assert_eq!(rig.git(&["-C", &text(&linked), "status", "--porcelain"]), "");
    assert_eq!(rig.git(&["status", "--porcelain", "--branch"]), "## feature\n?? task-1.txt");
}

#[test]
fn of_two_changes_that_are_red_only_together_one_lands_and_the_other_goes_back() {
    let rig = Rig::new("concurrency = 2\nverify = 'sh test.sh'");
    rig.commit("lib.sh", "old_name() { :; }\n");
    rig.commit("test.sh", "set -e; . ./lib.sh; for caller in $(ls | grep ^call); do . ./$caller; done\n");
    rig.script(
        "execute",
        "case $MAESTRO_TASK.$CALL in
            1.1) echo 'new_name() { :; }' > lib.sh ;;
            2.1) echo old_name > caller.sh ;;
            *) hold returned; echo new_name > caller.sh ;;
        esac",
    );
    let ids = [rig.add("Rename", &[]), rig.add("Call", &[])];
    ids.iter().for_each(|&id| drop(rig.settled(id, Status::ExecReview)));

    rig.ok(&["approve", "1", "2"]);
    rig.reached("returned");

    assert_eq!(rig.merges(), ["Merge task 1: Rename"]);
    assert!(rig.command("sh").arg("test.sh").status().unwrap().success());
    assert_contains(&rig.prompt(2, "execute", 2), "old_name");
    rig.release("returned");
    rig.land(2);
    assert_eq!(rig.on_main("caller.sh").as_deref(), Some("new_name\n"));
    assert_eq!(rig.call_count(2, "code-review"), 2);
}

#[test]
fn a_commit_made_while_the_merge_is_tested_is_kept_and_tested_with_it() {
    let verify = "echo $(ls) >> $SHARED/tested; [ -e first ] || exit 0; : > $SHARED/reached.trial; \
        until [ -e $SHARED/released.trial ]; do sleep 0.02; done";
    let rig = Rig::new(&format!("verify = '{verify}'"));
    rig.script("execute", "hold writing; echo x > task");
    let id = rig.add("Write a file", &[]);
    rig.reached("writing");
    rig.commit("first", "");
    rig.release("writing");
    rig.settled(id, Status::ExecReview);
    rig.act("approve", id, &[]);
    rig.reached("trial");

    rig.commit("second", "");
    rig.release("trial");
    rig.settled(id, Status::Done);

    let tested = fs::read_to_string(rig.shared.join("tested")).unwrap();
    assert_eq!(tested.lines().last(), Some("README.md first second task"));
    assert_eq!(rig.git(&["ls-files"]), "README.md\nfirst\nsecond\ntask");
}

#[test]
fn a_person_who_keeps_committing_is_told_and_no_outdated_test_run_is_waited_for() {
    let verify = "[ -e mine ] || exit 0; : > $SHARED/reached.$(cat mine); \
        until [ -e $SHARED/released.$(cat mine) ]; do sleep 0.02; done";
    let rig = Rig::new(&format!("verify = '{verify}'\nauto_approve_exec = true"));
    rig.script("execute", "hold writing; echo x > task");
    let id = rig.add("Write a file", &[]);
    for (held, next) in [("writing", "first"), ("first", "second")] {
        rig.reached(held);
        rig.commit("mine", next);
        rig.release(held);
    }
    // This run is never released.
    rig.reached("second");
    rig.commit("mine", "third");
    rig.reached("third");

    assert_contains(&rig.task(id).summary.waiting.unwrap(), "stays still for one run");
    rig.release("third");
    rig.settled(id, Status::Done);
    assert_eq!(rig.git(&["ls-files"]), "README.md\nmine\ntask");
}

#[test]
fn a_secret_that_one_attempt_adds_and_the_next_removes_is_not_in_the_targets_history() {
    let secret = ["ghp", "_", "k3J9xQ2mV7bN4cR8tY1wZ5aD0fG6hL2pS9uE"].concat();
    let rig = Rig::new("");
    rig.script(
        "execute",
        &format!("echo $CALL >> notes; [ $CALL = 1 ] && echo token={secret} > keys || rm keys"),
    );

    let task = rig.land(rig.add("Write a file", &[]));

    assert_eq!(task.attempts[0].red_gates().next().unwrap().gate.to_string(), "secrets");
    assert_eq!(rig.on_main("notes").as_deref(), Some("1\n2\n"));
    assert!(!rig.git(&["log", "-p", "-m", "main"]).contains(&secret));
    assert!(!(rig.act("show", 1, &[]) + &rig.ok(&["events"])).contains(&secret));
}

#[test]
fn a_secret_that_an_unsandboxed_agent_commits_and_removes_in_one_run_is_not_either() {
    let secret = ["ghp", "_", "k3J9xQ2mV7bN4cR8tY1wZ5aD0fG6hL2pS9uE"].concat();
    let rig = Rig::new("sandbox = 'off'");
    rig.script(
        "execute",
        &format!("echo token={secret} > keys; git add keys; git commit -qm add; echo none > keys; git commit -qam remove"),
    );

    rig.land(rig.add("Write a file", &[]));

    assert_eq!(rig.on_main("keys").as_deref(), Some("none\n"));
    assert!(!rig.git(&["log", "-p", "-m", "main"]).contains(&secret));
}

#[test]
fn a_commit_that_the_user_drops_from_the_target_does_not_come_back_with_a_task() {
    let rig = Rig::new("concurrency = 3\nverify = 'true'");
    rig.commit("mistake", "");
    rig.script("execute", "echo $CALL >> task-$MAESTRO_TASK; [ $MAESTRO_TASK != 3 ] || hold running");
    let [approved, rejected, running] = ["Approved", "Rejected", "Running"].map(|title| rig.add(title, &[]));
    [approved, rejected].iter().for_each(|&id| drop(rig.settled(id, Status::ExecReview)));
    rig.reached("running");

    rig.git(&["reset", "-q", "--hard", "HEAD^"]);
    rig.act("reject", rejected, &["--reason", "again"]);
    rig.release("running");
    [approved, rejected, running].iter().for_each(|&id| drop(rig.land(id)));

    assert_eq!(rig.git(&["ls-files"]), "README.md\ntask-1\ntask-2\ntask-3");
    assert_eq!(rig.on_main("task-2").as_deref(), Some("1\n2\n"));
    assert!(!rig.git(&["log", "--format=%s", "main"]).contains("mistake"));
}

#[test]
fn a_change_that_needs_a_dropped_commit_is_reviewed_again_with_it() {
    let rig = Rig::new("");
    rig.commit("mistake", "one\n");
    rig.script("execute", "echo two >> mistake");
    let id = rig.add("Build on it", &[]);
    rig.settled(id, Status::ExecReview);
    rig.git(&["reset", "-q", "--hard", "HEAD^"]);

    rig.act("approve", id, &[]);

    let remediation = rig.settled(id, Status::Landing).remediation.unwrap().0;
    rig.settled(remediation, Status::ExecReview);
    assert_contains(&rig.act("diff", remediation, &[]), "+one\n+two");
}
