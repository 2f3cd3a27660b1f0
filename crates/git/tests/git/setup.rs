//! What a worktree needs beyond its files: copies, setup, submodules, LFS and signing.

use std::time::Duration;

use maestro_git::{Error, Options, Position, Repository};

use crate::rig::{DONE, Rig, assign, paths};

#[test]
fn copied_files_and_those_setup_made_are_never_committed_or_cleaned() {
    let (rig, repository) = Rig::new();
    rig.sh("echo key >src/a.env; echo far >../far; ln -s ../far link.env; touch unignored");
    let slot = rig.task(&repository, 1, "touch agents");
    assert_eq!(slot.copy(&["**/*.env".into(), "un*".into()]).unwrap(), paths(&["link.env", "src/a.env"]));
    slot.begin_setup().unwrap();
    rig.sh_in(slot.folder(), "mkdir deps; touch deps/one");
    slot.begin_setup().unwrap();
    rig.sh_in(slot.folder(), "touch deps/two");
    assert_eq!(slot.stamp(), Ok(None));
    slot.finish_setup(Some("v1")).unwrap();
    rig.sh_in(slot.folder(), "rm .gitignore; git add deps/one");
    assert_eq!(rig.files(&slot.commit_all("work").unwrap().head), "a agents b src/c");
    slot.tidy().unwrap();
    assign(&repository, &slot, "task/2").unwrap();
    assert_eq!(rig.sh_in(slot.folder(), "cat src/a.env link.env; ls deps"), "key\nfar\none\ntwo");
    assert_eq!(slot.stamp(), Ok(Some("v1".into())));
    rig.sh("rm -r ../pool/1");
    assign(&repository, &slot, "task/2").unwrap();
    assert_eq!(slot.stamp(), Ok(None));
}

/// `lib` is a local submodule, with `deep` as one of its own.
fn with_submodules() -> (Rig, Repository) {
    Rig::after(
        "add() { git -c protocol.file.allow=always submodule add -q ../$1; }
        (git init -q ../deep; cd ../deep; echo deep >d; git add .; git commit -qm deep)
        (git init -q ../lib; cd ../lib; echo lib >l; add deep; git add .; git commit -qm lib)
        add lib",
    )
}

#[test]
fn submodules_are_populated_and_follow_their_pointers() {
    let (rig, repository) = with_submodules();
    let config = rig.sh("cat .git/config");
    let slot = rig.task(&repository, 1, "");
    assert_eq!(rig.sh_in(slot.folder(), "git status -s; cat lib/l lib/deep/d"), "lib\ndeep");
    assert_eq!(rig.sh("cat .git/config"), config);
    rig.commit("cd lib; echo newer >l; git commit -qam newer; cd ..");
    assert!(assign(&repository, &slot, "task/2").unwrap().saved.is_empty());
    assert_eq!(rig.sh_in(slot.folder(), "git status -s; cat lib/l"), "newer");
    let without = rig.slot(&repository, 2);
    without.acquire(Position::Detached(&repository.target_tip().unwrap()), false).unwrap();
    assert_eq!(rig.sh_in(without.folder(), "ls -A lib"), "");
    rig.commit("git rm -q lib");
    assert!(assign(&repository, &slot, "task/3").unwrap().saved.is_empty());
    assert_eq!(rig.sh_in(slot.folder(), "git status -s; ls | xargs"), "a b src");
}

#[test]
fn work_inside_a_submodule_is_reported_and_saved_and_moves_no_pointer() {
    for work in [
        "echo mine >l; touch n",
        "echo mine >l; touch n; git add n; git commit -qam mine",
        "echo mine >l; rm .git; touch n",
    ] {
        let (rig, repository) = with_submodules();
        let slot = rig.task(&repository, 1, &format!("echo A >a; cd lib; {work}"));
        let committed = slot.commit_all("work").unwrap();
        assert_eq!(committed.edited_submodules, paths(&["lib"]));
        assert_eq!(rig.sh("git diff --name-only trunk task/1"), "a");
        slot.release().unwrap();
        assert_eq!(rig.sh_in(slot.folder(), "git status -s; cat lib/l"), "lib");
        assert_eq!(slot.remove().unwrap().leftovers, paths(&[]));
        assert_eq!(rig.sh(&format!("git show {0}:l {0}:n", committed.saved.refs[0])), "mine");
    }
}

#[test]
fn files_put_in_an_unpopulated_submodule_are_not_lost() {
    let (rig, repository) = with_submodules();
    let (slot, start) = (rig.slot(&repository, 1), repository.target_tip().unwrap());
    slot.acquire(Position::Branch { name: "task/1", start: &start }, false).unwrap();
    rig.sh_in(slot.folder(), "echo mine >lib/n");
    assert_eq!(slot.commit_all("work").unwrap().edited_submodules, paths(&["lib"]));
    assert_eq!(rig.sh_in(&slot.release().unwrap().folders[0], "cat n"), "mine");
}

#[test]
fn missing_lfs_is_an_error_before_any_branch_is_made() {
    let (rig, repository) = Rig::after("echo '*.bin filter=lfs -text' >.gitattributes");
    for setup in [
        ":",
        "git config filter.lfs.required true; git config filter.lfs.process 'absent-lfs filter-process'",
    ] {
        rig.sh(setup);
        let missing = Some(Error::FilterMissing { filter: "lfs".into() });
        assert_eq!(repository.check_ready().err(), missing);
        assert_eq!(assign(&repository, &rig.slot(&repository, 1), "task/1").err(), missing);
        assert_eq!(repository.tip("task/1"), Ok(None));
    }
}

#[test]
fn lfs_files_are_whole_in_worktrees_and_pointers_in_commits() {
    let (rig, repository) =
        Rig::after("git lfs install --skip-repo; git lfs track '*.bin'; echo old >old.bin");
    repository.check_ready().unwrap();
    let (old, new) = rig.merged(&repository, "cat old.bin old.bin >new.bin");
    assert_eq!(repository.advance(&old, &new, &[]).unwrap(), DONE);
    assert_eq!(rig.sh("git status -s; cat new.bin; git show HEAD:new.bin | tail -1"), "old\nold\nsize 8");
}

#[test]
fn commits_and_merges_are_signed_or_not_made() {
    let (rig, repository) = Rig::new();
    let signer =
        |body: &str| rig.sh(&format!("printf '#!/bin/sh\\n%s' '{body}' >../signer; chmod +x ../signer"));
    let slot = rig.task(&repository, 1, "echo work >a");
    rig.sh(&format!("git config commit.gpgSign true; git config gpg.program {:?}", rig.top.join("signer")));
    signer("exit 1");
    assert!(matches!(slot.commit_all("work"), Err(Error::SigningFailed { .. })));
    signer("sleep 600");
    let hasty = rig
        .git()
        .open(&rig.root, Options { signing_timeout: Duration::from_millis(200), ..rig.options() })
        .unwrap();
    assert!(matches!(rig.slot(&hasty, 1).commit_all("work"), Err(Error::SigningTimedOut { .. })));
    assert_eq!(repository.tip("task/1"), repository.tip("trunk"));
    signer(r#"cat >/dev/null; printf "\n[GNUPG:] SIG_CREATED \n" >&2; echo scripted"#);
    let (_, merge) = rig.merged(&repository, "");
    assert_eq!(
        rig.sh(&format!("git log --format=raw {merge} | grep -c 'gpgsig scripted'; git show {merge}:a")),
        "2\nwork"
    );
}
