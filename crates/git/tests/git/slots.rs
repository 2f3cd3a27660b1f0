use std::thread;

use maestro_git::{Error, Options, Position};

use crate::rig::{DONE, Rig, assign, paths};

#[test]
fn a_task_goes_from_slot_to_target_and_the_slot_is_reused_with_its_caches() {
    let mut formats = vec!["", "--object-format=sha256"];
    formats.extend((Rig::empty().git().version().unwrap() >= (2, 45)).then_some("--ref-format=reftable"));
    for format in formats {
        let (rig, repository) = Rig::after(&format!("rm -rf .git; git init -q {format}"));
        let config = rig.sh("cat .git/config");
        let (old, new) =
            rig.merged(&repository, "echo A >a; rm b; mkdir cache d; echo x >cache/x; echo n >d/n");
        let branch = ("task/1".to_owned(), repository.tip("task/1").unwrap().unwrap());
        assert_eq!(repository.advance(&old, &new, &[branch]).unwrap(), DONE);
        let slot = rig.slot(&repository, 1);
        assert!(slot.release().unwrap().is_empty());
        rig.commit("echo later >src/c");
        assert!(assign(&repository, &slot, "task/2").unwrap().saved.is_empty());
        assert_eq!(rig.sh_in(slot.folder(), "git status -sb; cat a src/c cache/x"), "## task/2\nA\nlater\nx");
        assert_eq!(
            rig.sh("git status -s; git fsck --no-dangling; git for-each-ref --format='%(refname:short)'"),
            "task/2\ntrunk"
        );
        assert_eq!(rig.sh("cat .git/config"), config);
    }
}

#[test]
fn edits_stay_for_the_same_task_and_are_saved_before_another() {
    let (rig, repository) = Rig::new();
    let slot = rig.task(&repository, 1, "echo A >a; rm b; mkdir d; echo n >d/n");
    assert!(assign(&repository, &slot, "task/1").unwrap().saved.is_empty());
    assert_eq!(rig.sh_in(slot.folder(), "git status -s"), " M a\n D b\n?? d/");
    let saved = assign(&repository, &slot, "task/2").unwrap().saved;
    assert!(saved.refs[0].starts_with("refs/maestro/saved/task/1/"));
    assert_eq!(rig.sh(&format!("git diff --name-status trunk {}", saved.refs[0])), "M\ta\nD\tb\nA\td/n");
    assert_eq!(rig.sh_in(slot.folder(), "git status -s; ls | xargs"), "a b src");
}

#[test]
fn what_only_the_last_task_ignored_does_not_reach_the_next() {
    let (rig, repository) = Rig::new();
    let slot = rig.task(&repository, 1, "echo out/ >>.gitignore; mkdir out; echo x >out/x");
    slot.commit_all("work").unwrap();
    let head = assign(&repository, &slot, "task/2").unwrap().head;
    assert_eq!(slot.commit_all("nothing").unwrap().head, head);
}

#[test]
fn odd_names_and_changes_of_kind_are_committed() {
    let (rig, repository) = Rig::new();
    let script = r#"touch ./-dash 任务 "$(printf 'new\nline')" ':(top)*' ' space'; touch "$(printf 'bad\377')" || :
        rm a; mkdir a; touch a/inner; rm -r src; ln -s b src; chmod +x b"#;
    let slot = rig.task(&repository, 1, script);
    let committed = slot.commit_all("-m\n\n# not a comment").unwrap();
    assert_eq!(
        rig.sh_in(slot.folder(), "git status -s; git add -A; git write-tree"),
        committed.tree.as_str()
    );
    assert_eq!(rig.sh("git log -1 --format=%B task/1"), "-m\n\n# not a comment");
    assert_eq!(slot.commit_all("again").unwrap(), committed);
}

#[test]
fn an_edit_of_the_same_size_in_the_same_second_is_noticed() {
    let (rig, repository) = Rig::new();
    let slot = rig.task(&repository, 1, "");
    for round in 0..5 {
        rig.sh_in(slot.folder(), &format!("echo {round} >a; touch src/new{round}"));
        slot.commit_all("work").unwrap();
        assert_eq!(rig.sh(&format!("git show task/1:a task/1:src/new{round}")), round.to_string());
    }
}

#[test]
fn commits_an_agent_made_anywhere_stay_on_the_tasks_branch() {
    for wander in [
        ":",
        "git switch -qc other",
        "git switch -q --detach",
        "git switch -q --detach HEAD~",
        "git branch -m renamed",
    ] {
        let (rig, repository) = Rig::new();
        let commit = |name| format!("touch {name}; git add .; git commit -qm {name}");
        let slot =
            rig.task(&repository, 1, &format!("{}; {wander}; {}; touch three", commit("one"), commit("two")));
        slot.commit_all("three").unwrap();
        assert_eq!(rig.sh_in(slot.folder(), "git status -sb"), "## task/1");
        slot.remove().unwrap();
        assert_eq!(
            rig.sh("git log --no-merges --format=%s task/1 | sort | xargs"),
            "one three two user",
            "{wander}"
        );
    }
}

#[test]
fn detached_commits_are_saved_on_release() {
    let (rig, repository) = Rig::new();
    let slot = rig.task(&repository, 1, "git switch -q --detach; touch n; git add n; git commit -qm mine");
    assert_eq!(rig.sh(&format!("git log -1 --format=%s {}", slot.release().unwrap().refs[0])), "mine");
}

#[test]
fn a_missing_folder_is_rebuilt_from_the_branch() {
    let (rig, repository) = Rig::new();
    let slot = rig.task(&repository, 1, "echo work >a");
    slot.commit_all("work").unwrap();
    rig.sh("rm -rf ../pool");
    assert_eq!(slot.commit_all("work"), Err(Error::NotAcquired { folder: slot.folder().into() }));
    assign(&repository, &slot, "task/1").unwrap();
    assert_eq!(rig.sh_in(slot.folder(), "git status -sb; cat a"), "## task/1\nwork");
}

#[test]
fn edits_are_saved_when_the_slots_git_directory_is_lost() {
    let (rig, repository) = Rig::new();
    let slot = rig.task(&repository, 1, "echo work >a");
    rig.sh("rm -r .git/worktrees");
    let saved = assign(&repository, &slot, "task/1").unwrap().saved;
    assert_eq!(rig.sh(&format!("git show {}:a", saved.refs[0])), "work");
}

#[test]
fn folders_that_others_made_are_never_touched() {
    let (rig, repository) = Rig::new();
    rig.task(&repository, 3, "");
    rig.task(&repository, 4, "");
    let second =
        rig.git().open(&rig.root, Options { installation: "theirs".into(), ..rig.options() }).unwrap();
    rig.sh("cd ../pool; git -C ../project worktree add -q ../pool/1 -b mine; mkdir 2; mv 3 gone; mkdir 3; touch 2/x 3/x; ln -s 4 5");
    let before = rig.sh("find ../pool | sort");
    for slot in
        [1, 2, 3, 5].map(|number| rig.slot(&repository, number)).into_iter().chain([rig.slot(&second, 4)])
    {
        let refusal = Some(Error::ForeignFolder { folder: slot.folder().into() });
        assert_eq!(assign(&repository, &slot, "task/9").err(), refusal);
        assert_eq!(slot.remove().err(), refusal);
    }
    assert_eq!(rig.sh("find ../pool | sort"), before);
    assert_eq!(repository.tip("task/9"), Ok(None));
}

#[test]
fn a_branch_is_in_one_place_at_a_time() {
    let (rig, repository) = Rig::new();
    let first = rig.task(&repository, 1, "");
    let refusal = Error::BranchInUse { name: "task/1".into(), checkout: first.folder().into() };
    assert_eq!(assign(&repository, &rig.slot(&repository, 2), "task/1"), Err(refusal));
    first.release().unwrap();
    assign(&repository, &rig.slot(&repository, 2), "task/1").unwrap();
}

#[test]
fn a_checkout_that_fails_leaves_no_branch_and_is_finished_later() {
    let (rig, repository) = Rig::after("echo 'b filter=fussy' >.gitattributes");
    rig.sh("git config filter.fussy.required true; git config filter.fussy.clean cat; git config filter.fussy.smudge false");
    let slot = rig.slot(&repository, 1);
    assert!(matches!(assign(&repository, &slot, "task/1"), Err(Error::Failed { .. })));
    assert_eq!(repository.tip("task/1"), Ok(None));
    rig.sh("git config filter.fussy.smudge cat");
    assert!(assign(&repository, &slot, "task/1").unwrap().saved.is_empty());
    assert_eq!(rig.sh_in(slot.folder(), "git status -s; cat b"), "b");
}

#[test]
fn twenty_tasks_start_and_commit_at_once() {
    let (rig, repository) = Rig::new();
    thread::scope(|scope| {
        for number in 0..20 {
            let (rig, repository) = (&rig, &repository);
            scope.spawn(move || {
                let head = rig
                    .task(repository, number, &format!("touch n{number}"))
                    .commit_all("work")
                    .unwrap()
                    .head;
                assert_eq!(
                    repository
                        .diff(&repository.target_tip().unwrap(), &head)
                        .unwrap()
                        .summary()
                        .unwrap()
                        .files
                        .len(),
                    1
                );
            });
        }
    });
    assert_eq!(rig.sh("git branch | wc -l | xargs; git worktree list | wc -l | xargs"), "21\n21");
}

#[test]
fn tidy_removes_what_gates_left_and_restore_only_undoes_edits() {
    let (rig, repository) = Rig::new();
    let slot = rig.slot(&repository, 1);
    slot.acquire(Position::Detached(&repository.target_tip().unwrap()), true).unwrap();
    rig.sh_in(
        slot.folder(),
        "echo x >a; mkdir -p out/deep; touch out/deep/x keep.env; ln -s ../../project/src link",
    );
    slot.restore().unwrap();
    assert_eq!(rig.sh_in(slot.folder(), "git status -s"), "?? link\n?? out/");
    assert!(slot.tidy().unwrap().is_empty());
    assert_eq!(rig.sh_in(slot.folder(), "git status -s; ls | xargs"), "a b keep.env src");
    assert_eq!(rig.sh("cat src/c"), "c");
}

#[test]
fn removal_saves_edits_and_deletes_long_paths_and_read_only_folders() {
    let (rig, repository) = Rig::new();
    let long = format!("cache/{0}/{0}", "x".repeat(150));
    let slot = rig.task(
        &repository,
        1,
        &format!("echo work >a; mkdir -p {long}; seq 99999 >{long}/f; chmod -R a-w cache"),
    );
    assert!(slot.disk_usage() > 500_000);
    let removed = slot.remove().unwrap();
    assert!(removed.freed_bytes > 500_000);
    assert_eq!(removed.leftovers, paths(&[]));
    assert_eq!(
        rig.sh(&format!("git show {}:a; git worktree list | wc -l | xargs", removed.saved.refs[0])),
        "work\n1"
    );
    assert_eq!((slot.disk_usage(), slot.remove().unwrap().freed_bytes), (0, 0));
}

#[test]
fn a_foreign_lock_is_reported_and_left() {
    let (rig, repository) = Rig::new();
    let slot = rig.task(&repository, 1, "echo work >a");
    let lock = rig.root.join(".git/refs/heads/task/1.lock");
    rig.sh(&format!("touch {lock:?}"));
    let error = slot.commit_all("work").unwrap_err();
    assert!(error.is_transient());
    assert_eq!(error, Error::Locked { lock: lock.clone() });
    rig.sh(&format!("rm {lock:?}"));
    slot.commit_all("work").unwrap();
    assert_eq!(rig.sh("git show task/1:a"), "work");
}
