use maestro_git::{Advance, Error, Merge, Obstacle, Operation};

use crate::rig::{DONE, Rig, paths};

const EVERYTHING: &str = "git rev-parse trunk; git ls-files -s; git status -s --ignored; find . -name .git -prune -o -type f -exec cksum {} + | sort";

#[test]
fn a_merge_has_two_parents_or_names_its_conflicts() {
    let (rig, repository) = Rig::new();
    let (old, new) = rig.merged(&repository, "echo ours >a");
    let head = repository.tip("task/1").unwrap().unwrap();
    assert_eq!(repository.parents(&new).unwrap(), [old, head.clone()]);
    let Merge::Merged { commit, .. } = repository.merge(&rig.commit("touch n"), &head, "land").unwrap()
    else {
        panic!()
    };
    assert_eq!(rig.sh(&format!("git show {commit}:a {commit}:n")), "ours");
    let Merge::Conflict { files, tree } =
        repository.merge(&rig.commit("echo theirs >a"), &head, "land").unwrap()
    else {
        panic!()
    };
    assert_eq!(files, paths(&["a"]));
    assert!(rig.sh(&format!("git show {tree}:a")).starts_with("<<<<<<<"));
}

#[test]
fn documents_are_committed_without_a_checkout() {
    let (rig, repository) = Rig::new();
    let (tip, files) = (repository.target_tip().unwrap(), [("docs/plan, v2.md", "plan"), ("a", "A")]);
    let made = repository.commit_files(&tip, &files, "plan").unwrap();
    assert_eq!(
        rig.sh(&format!("git status -s; git show '{0}:docs/plan, v2.md' {0}:a {0}:b", made.commit)),
        "planAb"
    );
    assert_eq!(repository.commit_files(&made.commit, &files, "plan").unwrap(), made);
    for path in ["../out", ".git/config", "a/under"] {
        assert!(repository.commit_files(&tip, &[(path, "x")], "bad").is_err(), "{path}");
    }
}

#[test]
fn the_users_other_edits_survive_a_landing() {
    let changes = [
        "echo A >a; mkdir d; touch d/n",
        "rm a; mkdir a; touch a/n",
        "rm -r e; echo file >e",
        "rm a; ln -s b a",
    ];
    for change in changes {
        let (rig, repository) = Rig::after("mkdir e; touch e/f");
        let (old, new) = rig.merged(&repository, change);
        rig.sh("echo staged >b; git add b; echo unstaged >src/c; touch untracked my.env; touch -t 200001010000 a e/f");
        assert_eq!(repository.obstacle(&old, &new), Ok(None), "{change}");
        assert_eq!(repository.advance(&old, &new, &[]).unwrap(), DONE, "{change}");
        assert_eq!(rig.sh("git status -s --ignored"), "M  b\n M src/c\n?? untracked\n!! my.env");
        assert_eq!(repository.target_tip().unwrap(), new);
    }
}

#[test]
fn overlapping_edits_hold_a_landing_until_they_are_out_of_the_way() {
    let forced = |file| format!("mkdir -p $(dirname {file}); echo new >{file}; git add -f {file}");
    for (change, edit, file) in [
        ("echo A >a".into(), "echo mine >a", "a"),
        ("echo A >a".into(), "echo mine >a; git add a; echo a >a", "a"),
        ("echo A >a".into(), "rm a", "a"),
        ("echo A >a".into(), "chmod +x a", "a"),
        ("echo A >a".into(), "git update-index --assume-unchanged a; echo mine >a", "a"),
        ("rm a".into(), "echo mine >a", "a"),
        ("echo new >n".into(), "echo mine >n", "n"),
        ("echo new >n".into(), "mkdir n; echo mine >n/x.env", "n/x.env"),
        ("rm -r src; touch src".into(), "echo mine >src/x.env", "src/x.env"),
        (forced("x.env"), "echo mine >x.env", "x.env"),
        (forced("x.env/n"), "echo mine >x.env", "x.env"),
        (forced("x.env/n"), "ln -s src x.env", "x.env"),
    ] {
        let (rig, repository) = Rig::new();
        let (old, new) = rig.merged(&repository, &format!("echo B >b; {change}"));
        let before = rig.sh(&format!("{edit}; {EVERYTHING}"));
        let obstacle = Obstacle { checkout: rig.root.clone(), files: paths(&[file]), operation: None };
        assert_eq!(
            repository.advance(&old, &new, &[]).unwrap(),
            Advance::Blocked(obstacle.clone()),
            "{edit}"
        );
        assert_eq!(repository.obstacle(&old, &new).unwrap(), Some(obstacle));
        assert_eq!(rig.sh(EVERYTHING), before);
        rig.sh("git update-index --no-assume-unchanged a; git reset -q --hard; git clean -qfdx");
        assert_eq!(repository.obstacle(&old, &new), Ok(None));
        assert_eq!(repository.advance(&old, &new, &[]).unwrap(), DONE);
        assert_eq!(rig.sh("git status -s"), "");
    }
}

#[test]
fn an_unfinished_operation_on_the_target_holds_a_landing() {
    for (start, operation) in [
        ("git rebase --root --exec false || :", Operation::Rebase),
        ("git bisect start; git checkout -q --detach", Operation::Bisect),
        ("git merge --no-ff --no-commit task/1", Operation::Merge),
    ] {
        let (rig, repository) = Rig::new();
        let (old, new) = rig.merged(&repository, "touch n");
        rig.sh(start);
        let obstacle = Obstacle { checkout: rig.root.clone(), files: Vec::new(), operation: Some(operation) };
        assert_eq!(repository.advance(&old, &new, &[]).unwrap(), Advance::Blocked(obstacle));
        assert_eq!(repository.target_tip().unwrap(), old);
    }
}

#[test]
fn only_the_checkout_that_has_the_target_follows() {
    let (rig, repository) = Rig::new();
    let (old, new) = rig.merged(&repository, "echo A >a; echo C >src/c");
    rig.sh(
        "git switch -qc side; git worktree add -q ../linked trunk; git -C ../linked sparse-checkout set none",
    );
    assert_eq!(repository.advance(&old, &new, &[]).unwrap(), DONE);
    assert_eq!(rig.sh("cat a; git status -s; cd ../linked; cat a; git status -s; ls"), "a\nA\na\nb");
}

#[test]
fn a_landing_is_finished_from_any_half_done_state() {
    for crash in [
        "echo A >a; rm b",
        "echo A >a; rm b; echo n >n",
        "git read-tree -mu trunk NEW",
        "git update-ref refs/heads/trunk NEW",
        "git update-ref refs/heads/trunk NEW; echo n >n",
        "git merge -q NEW",
        "git merge -q NEW; git commit -q --allow-empty -m later",
    ] {
        let (rig, repository) = Rig::new();
        let (old, new) = rig.merged(&repository, "echo A >a; rm b; echo n >n");
        rig.sh(&format!("echo mine >src/c; {}", crash.replace("NEW", new.as_str())));
        assert_eq!(repository.advance(&old, &new, &[]).unwrap(), DONE, "{crash}");
        assert_eq!(
            rig.sh("git status -s; cat a n; git rev-list --merges trunk"),
            format!(" M src/c\nA\nn\n{new}"),
            "{crash}"
        );
    }
}

#[test]
fn a_target_that_moved_is_left_alone() {
    let (rig, repository) = Rig::new();
    let (old, new) = rig.merged(&repository, "echo A >a");
    let tip = rig.commit("echo B >b");
    let branch = ("task/1".to_owned(), repository.tip("task/1").unwrap().unwrap());
    assert_eq!(repository.advance(&old, &new, &[branch]).unwrap(), Advance::Moved { tip });
    assert_eq!(rig.sh("git status -s; git show task/1:a trunk:a"), "A\na");
}

#[test]
fn a_branch_that_moved_or_is_checked_out_is_kept() {
    let (rig, repository) = Rig::new();
    let (old, new) = rig.merged(&repository, "echo A >a");
    rig.sh("git worktree add -q ../linked -b mine");
    assert!(
        repository.create_branch("spare", &old).unwrap() && !repository.create_branch("spare", &new).unwrap()
    );
    let delete = ["task/1", "mine", "spare", "absent"].map(|branch| (branch.to_owned(), old.clone()));
    assert_eq!(
        repository.advance(&old, &new, &delete).unwrap(),
        Advance::Done { kept: vec!["task/1".into(), "mine".into()] }
    );
    assert_eq!(repository.tip("spare"), Ok(None));
}

#[test]
fn a_foreign_lock_holds_a_landing_but_no_read() {
    for lock in [".git/index.lock", ".git/refs/heads/trunk.lock"] {
        let (rig, repository) = Rig::new();
        let (old, new) = rig.merged(&repository, "echo A >a");
        rig.sh(&format!("touch {lock}"));
        assert_eq!(repository.advance(&old, &new, &[]), Err(Error::Locked { lock: rig.root.join(lock) }));
        assert_eq!(repository.obstacle(&old, &new), Ok(None));
        assert_eq!(rig.sh(&format!("rm {lock}; cat a; git rev-parse trunk")), format!("a\n{old}"));
        assert_eq!(repository.advance(&old, &new, &[]).unwrap(), DONE);
    }
}
