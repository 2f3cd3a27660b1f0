//! Nothing that an agent or a person wrote is lost, whatever is cancelled, cleaned or broken.

use std::fs;

use maestro_api::GcResponse;
use maestro_rules::Status;

use crate::rig::{Rig, assert_contains, text, write};

/// Whether a commit that some ref reaches adds this text.
fn is_reachable(rig: &Rig, text: &str) -> bool {
    !rig.git(&["log", "--all", "--format=%H", "-S", text]).is_empty()
}

#[test]
fn commits_and_edits_of_an_unsandboxed_agent_outlive_a_cancel_and_a_cleanup() {
    let rig = Rig::new("sandbox = 'off'");
    rig.script(
        "execute",
        "for name in first second; do echo $name work > $name; git add $name; git commit -qm $name; done
         git checkout -q --detach; echo detached work > third; git add third; git commit -qm third
         echo loose work > fourth; hold edited",
    );
    let id = rig.add("Commit twice", &[]);
    rig.reached("edited");
    let worktree = rig.worktree(id);

    rig.act("cancel", id, &[]);
    rig.settled(id, Status::Cancelled);
    rig.until("the worktree is removed", || !rig.json::<GcResponse>(&["gc"]).removed.is_empty());

    assert!(!worktree.exists());
    for work in ["first work", "second work", "detached work", "loose work"] {
        assert!(is_reachable(&rig, work), "{work}");
    }
    assert_contains(&rig.ok(&["events"]), "refs/maestro/saved/");
    assert_eq!(rig.git(&["rev-list", "--count", "main"]), "1");
}

#[test]
fn cleanup_removes_only_the_finished_worktrees_of_its_own_installation() {
    let rig = Rig::new("concurrency = 2");
    rig.script("execute", "echo work > task-$MAESTRO_TASK.txt; [ $MAESTRO_TASK = 2 ] || hold running");
    let (running, finished) = (rig.add("Run on", &[]), rig.add("Finish", &[]));
    rig.reached("running");
    rig.settled(finished, Status::ExecReview);
    let (busy, spent) = (rig.worktree(running), rig.worktree(finished));
    rig.land(finished);
    let pool = busy.parent().unwrap();
    let theirs = [pool.join("7"), pool.with_file_name("mine"), rig.maestro_home().join("mine")];
    for folder in &theirs {
        rig.git(&["worktree", "add", "-q", "--detach", &text(folder)]);
    }
    let unrelated = [pool.join("8"), pool.with_file_name("notes"), rig.maestro_home().join("tests")];
    let folders = || theirs.iter().chain(&unrelated);
    folders().for_each(|folder| write(&folder.join("precious"), "mine"));

    let mut other = Rig::empty();
    other.repo.clone_from(&rig.repo);
    other.init("");
    assert_eq!(other.json::<GcResponse>(&["gc"]).removed, []);
    assert_eq!(rig.json::<GcResponse>(&["gc", "--dry-run"]).removed.len(), 1);
    assert!(spent.exists());
    let removed = rig.json::<GcResponse>(&["gc"]).removed;

    assert_eq!(removed.iter().map(|used| &used.path).collect::<Vec<_>>(), [&text(&spent)]);
    assert!(!spent.exists() && folders().all(|folder| folder.join("precious").exists()));
    assert_eq!(rig.git(&["worktree", "list"]).lines().count(), 2 + theirs.len());
    rig.release("running");
    rig.land(running);
}

#[test]
fn a_folder_of_someone_elses_where_a_worktree_would_go_is_left_alone() {
    let rig = Rig::new("");
    let precious = rig.maestro_home().join("worktrees/1/1/precious");
    write(&precious, "mine");
    let id = rig.add("Write a file", &[]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "not made by this installation");
    rig.ok(&["gc"]);

    fs::rename(precious.parent().unwrap(), rig.path("elsewhere")).unwrap();
    rig.act("retry", id, &[]);
    rig.land(id);
    assert!(rig.path("elsewhere/precious").exists());
    assert_eq!(rig.on_main("precious"), None);
}

#[test]
fn a_failing_hook_neither_runs_nor_costs_the_edits() {
    let rig = Rig::new("");
    let ran = rig.path("hook-ran");
    for hook in ["pre-commit", "commit-msg", "pre-merge-commit", "post-checkout", "reference-transaction"] {
        rig.executable(&rig.repo.join(".git/hooks").join(hook), &format!("#!/bin/sh\n: > {ran:?}\nexit 1\n"));
    }
    rig.land(rig.add("Write a file", &[]));
    assert_eq!(rig.on_main("task-1.txt").as_deref(), Some("call 1\n"));
    assert!(!ran.exists());
}

#[test]
fn a_commit_that_fails_shows_its_cause_and_is_made_later_without_another_run() {
    let rig = Rig::new("");
    rig.commit(".gitattributes", "*.txt filter=fussy\n");
    let consent = rig.path("consent");
    rig.git(&[
        "config",
        "filter.fussy.clean",
        &format!("test -e {consent:?} && cat || {{ echo not today >&2; exit 1; }}"),
    ]);
    rig.git(&["config", "filter.fussy.smudge", "cat"]);
    rig.git(&["config", "filter.fussy.required", "true"]);
    let id = rig.add("Write a file", &[]);

    let why = rig.waits(id, Status::NeedsAttention);
    assert_contains(&why, "not today");
    assert_contains(&why, "maestro retry");
    assert!(rig.worktree(id).join("task-1.txt").exists());

    write(&consent, "");
    rig.act("retry", id, &[]);
    rig.land(id);
    assert_eq!(rig.call_count(id, "execute"), 1);
}

#[test]
fn a_worktree_without_its_git_file_is_repaired_and_an_enclosing_repository_is_untouched() {
    let rig = Rig::new("");
    let home = text(&rig.home);
    rig.git(&["init", "-q", &home]);
    rig.script(
        "execute",
        "echo $CALL >> notes.txt; [ $CALL = 2 ] || hold first; git rev-parse --git-common-dir > $SHARED/seen",
    );
    let id = rig.add("Take notes", &[]);
    rig.reached("first");
    rig.act("pause", id, &[]);
    rig.settled(id, Status::Paused);
    assert!(rig.worktree(id).starts_with(rig.maestro_home()));

    fs::remove_file(rig.worktree(id).join(".git")).unwrap();
    rig.act("resume", id, &[]);
    rig.land(id);

    assert_eq!(rig.on_main("notes.txt").as_deref(), Some("1\n2\n"));
    assert_contains(&fs::read_to_string(rig.shared.join("seen")).unwrap(), &text(&rig.repo));
    assert_eq!(rig.git(&["-C", &home, "ls-files"]) + &rig.git(&["-C", &home, "for-each-ref"]), "");
}

#[test]
fn a_deleted_worktree_and_branch_are_rebuilt_from_the_last_commit() {
    let rig = Rig::new("");
    rig.script("execute", "echo $CALL >> notes.txt");
    let id = rig.add("Take notes", &[]);
    let branch = rig.settled(id, Status::ExecReview).summary.branch.unwrap();
    fs::remove_dir_all(rig.worktree(id)).unwrap();
    rig.git(&["worktree", "prune"]);
    rig.git(&["update-ref", "-d", &format!("refs/heads/{branch}")]);

    rig.act("reject", id, &["--reason", "more"]);
    rig.land(id);

    assert_eq!(rig.on_main("notes.txt").as_deref(), Some("1\n2\n"));
}

#[test]
fn what_a_person_leaves_in_a_worktree_after_its_review_is_saved_and_does_not_land() {
    let rig = Rig::new("");
    let id = rig.add("Write a file", &[]);
    rig.settled(id, Status::ExecReview);
    write(&rig.worktree(id).join("task-1.txt"), "an afterthought\n");

    rig.land(id);

    assert_eq!(rig.on_main("task-1.txt").as_deref(), Some("call 1\n"));
    assert!(is_reachable(&rig, "an afterthought"));
}
