use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use maestro_git::{Error, Git, Options};

use crate::rig::{Rig, assign, paths};

#[test]
fn every_folder_of_a_repository_leads_to_its_main_checkout() {
    let (rig, repository) = Rig::new();
    let slot = rig.task(&repository, 1, "");
    rig.sh("git worktree add -q ../linked -b side");
    for folder in [&rig.root, &rig.root.join("src"), &rig.top.join("linked/src"), slot.folder()] {
        assert_eq!(rig.git().discover(folder).unwrap(), rig.root);
    }
    assert_eq!(rig.git().current_branch(&rig.top.join("linked")).unwrap().unwrap(), "side");
    assert_eq!(rig.git().discover(&rig.top), Err(Error::NotARepository { folder: rig.top.clone() }));
    rig.sh("git clone -q --bare . ../bare; git clone -q --separate-git-dir ../elsewhere . ../apart");
    assert_eq!(rig.git().discover(&rig.top.join("bare")).unwrap(), rig.top.join("bare"));
    assert_eq!(rig.git().discover(&rig.top.join("apart/src")).unwrap(), rig.top.join("apart"));
}

#[test]
fn a_root_that_lost_its_repository_does_not_open_the_enclosing_one() {
    let (rig, _) = Rig::new();
    let root = rig.root.join("src");
    assert_eq!(rig.git().open(&root, rig.options()).err(), Some(Error::RepositoryMissing { root }));
}

#[test]
fn a_repository_without_commits_gets_an_empty_one_and_keeps_the_users_files() {
    let rig = Rig::empty();
    assert_eq!(rig.git().init(&rig.root).unwrap(), rig.root);
    rig.sh("echo s >staged; git add staged; echo u >untracked");
    let repository =
        rig.git().open(&rig.root, Options { target: "release/1.x".into(), ..rig.options() }).unwrap();
    let root = repository.ensure_target().unwrap();
    assert_eq!(repository.ensure_target().unwrap(), root);
    assert_eq!(rig.files(&root), "");
    assert_eq!(rig.sh("git status -sb"), "## release/1.x\nA  staged\n?? untracked");
    let head = rig.task(&repository, 1, "echo n >new").commit_all("work").unwrap().head;
    assert_eq!(rig.files(&head), "new");
}

#[test]
fn a_missing_target_starts_at_head() {
    let (rig, repository) = Rig::new();
    let other = rig.git().open(&rig.root, Options { target: "next".into(), ..rig.options() }).unwrap();
    assert_eq!(other.ensure_target().unwrap(), repository.target_tip().unwrap());
    assert_eq!(rig.sh("git branch --show-current"), "trunk");
}

#[test]
fn branch_names_are_judged_as_git_judges_them() {
    let (rig, _) = Rig::new();
    for name in [
        "release/1.x",
        "任务",
        "a@b",
        "-x",
        "a..b",
        "a b",
        "a/",
        "/a",
        "a//b",
        ".a",
        "a/.b",
        "a.lock",
        "a.",
        "a^",
        "a:b",
        "a@{1}",
        "HEAD",
        "",
    ] {
        let git_accepts =
            rig.sh(&format!("git check-ref-format --branch '{name}' >/dev/null && echo yes || :")) == "yes";
        assert_eq!(maestro_git::check_branch_name(name).is_ok(), git_accepts, "{name}");
    }
}

#[test]
fn commits_are_read_without_a_checkout_and_seen_as_they_are_made() {
    let (rig, repository) = Rig::new();
    let first = repository.target_tip().unwrap();
    assert_eq!(repository.lock_files(&first).unwrap(), []);
    let second = rig.commit("echo 1 >src/Cargo.lock");
    rig.sh("git gc -q --prune=now");
    assert_eq!(repository.target_tip().unwrap(), second);
    let blob = rig.sh("git rev-parse HEAD:src/Cargo.lock");
    assert_eq!(repository.lock_files(&second).unwrap(), [("src/Cargo.lock".into(), blob)]);
    let read = |path, most| repository.read_file(&second, Path::new(path), most);
    assert_eq!(read("src/c", 2), Ok(Some(b"c\n".into())));
    assert_eq!(read("src/c", 1), Err(Error::FileTooLarge { path: "src/c".into(), most: 1 }));
    assert_eq!((read("src", 99), read("a/x", 99)), (Ok(None), Ok(None)));
    assert_eq!(repository.refs().unwrap(), [("refs/heads/trunk".into(), second.to_string())].into());
}

#[test]
fn hooks_are_found_through_a_relative_hooks_path() {
    let (rig, repository) = Rig::new();
    assert_eq!(repository.hooks().unwrap(), paths(&[]));
    rig.sh("git config core.hooksPath tools; mkdir tools; touch tools/pre-commit tools/notes; chmod +x tools/pre-commit");
    assert_eq!(repository.hooks().unwrap(), [rig.root.join("tools/pre-commit")]);
}

#[test]
fn a_missing_identity_is_named_and_the_work_is_kept() {
    let (rig, repository) = Rig::new();
    repository.check_ready().unwrap();
    let slot = rig.task(&repository, 1, "echo work >a");
    rig.sh("git config --global --unset user.email");
    assert_eq!(repository.check_ready(), Err(Error::NoIdentity));
    assert_eq!(slot.commit_all("work"), Err(Error::NoIdentity));
    assert_eq!(rig.sh(&format!("git show {}:a", slot.release().unwrap().refs[0])), "work");
}

#[test]
fn a_moved_repository_pauses_work_and_its_slots_follow_it() {
    let (mut rig, repository) = Rig::new();
    let slot = rig.task(&repository, 1, "echo work >a");
    rig.sh("mv ../project ../moved");
    for error in [repository.tip("trunk").err(), slot.commit_all("work").err(), repository.refs().err()] {
        assert_eq!(error, Some(Error::RepositoryMissing { root: rig.root.clone() }));
    }
    assert!(!rig.root.exists());
    rig.root = rig.top.join("moved");
    let repository = rig.open();
    assign(&repository, &rig.slot(&repository, 1), "task/1").unwrap();
    assert_eq!(rig.sh_in(slot.folder(), "git status -sb"), "## task/1\n M a");
}

#[test]
fn an_old_git_is_refused() {
    let rig = Rig::empty();
    rig.sh("printf '#!/bin/sh\\necho git version 2.37.1' >git; chmod +x git");
    let version = Git::find([("PATH", &rig.root)]).unwrap().version();
    assert_eq!(version, Err(Error::TooOld { version: "2.37.1".into() }));
    assert_eq!(Git::find([("PATH", &rig.top)]).err(), Some(Error::NotInstalled));
}

#[test]
fn a_command_left_running_is_waited_for() {
    let (rig, repository) = Rig::after("echo 'a filter=slow' >.gitattributes");
    let (started, go) = (rig.top.join("started"), rig.top.join("go"));
    rig.sh(&format!(
        "mkfifo {started:?} {go:?}; git config filter.slow.smudge 'echo >{started:?}; cat {go:?} -'"
    ));
    thread::scope(|scope| {
        scope.spawn(|| rig.task(&repository, 1, ""));
        fs::read(&started).unwrap();
        let waited = rig.open().wait_for_orphans(Duration::ZERO);
        fs::write(&go, "").unwrap();
        assert!(waited.unwrap_err().is_transient());
        rig.open().wait_for_orphans(Duration::from_secs(30)).unwrap();
    });
}
