use maestro_git::{Error, OnConflict, Synced};

use crate::rig::{Rig, assign, paths};

#[test]
fn the_target_is_merged_in_once_and_uncommitted_edits_are_kept() {
    let (rig, repository) = Rig::new();
    let slot = rig.task(&repository, 1, "echo A >a");
    let target = rig.commit("git mv b moved");
    let head = repository.tip("task/1").unwrap().unwrap();
    assert_eq!(repository.drift(&target, &head).unwrap(), paths(&["b", "moved"]));
    let synced = slot.sync(&target, "sync", OnConflict::Report).unwrap();
    assert_eq!(synced, Synced::Clean { head: repository.tip("task/1").unwrap().unwrap() });
    assert_eq!(slot.sync(&target, "sync", OnConflict::Report).unwrap(), synced);
    assert_eq!(
        rig.sh_in(slot.folder(), "git status -s; cat a moved; git rev-parse HEAD^2"),
        format!("A\nb\n{target}")
    );
}

#[test]
fn a_branch_with_nothing_of_its_own_is_fast_forwarded() {
    let (rig, repository) = Rig::new();
    let slot = rig.task(&repository, 1, "");
    let head = rig.commit("echo B >b");
    assert_eq!(slot.sync(&head, "sync", OnConflict::Report).unwrap(), Synced::Clean { head });
    assert_eq!(rig.sh_in(slot.folder(), "git status -s; cat b"), "B");
}

#[test]
fn a_conflict_is_reported_or_left_and_then_concluded_with_both_parents() {
    let (rig, repository) = Rig::new();
    let slot = rig.task(&repository, 1, "echo ours >a; rm b");
    let head = slot.commit_all("work").unwrap().head;
    let target = rig.commit("echo theirs >a; echo B >b; touch n");
    let conflict = Synced::Conflict { files: paths(&["a", "b"]) };
    assert_eq!(slot.sync(&target, "sync", OnConflict::Report).unwrap(), conflict);
    assert_eq!(rig.sh_in(slot.folder(), "git status -s"), "");
    assert_eq!(slot.sync(&target, "sync", OnConflict::Leave).unwrap(), conflict);
    assert_eq!(rig.sh_in(slot.folder(), "git status -s; grep -c '^[<=>]' a"), "UU a\nDU b\nA  n\n3");
    rig.sh_in(slot.folder(), "echo ours >a; rm b n");
    assign(&repository, &slot, "task/1").unwrap();
    assert_eq!(slot.sync(&rig.commit("touch later"), "sync", OnConflict::Leave).unwrap(), conflict);
    let resolved = slot.commit_all("resolve").unwrap();
    assert_eq!(resolved.tree, repository.tree_of(&head).unwrap());
    assert_eq!(repository.parents(&resolved.head).unwrap(), [head, target.clone()]);

    // As if killed before the merge was forgotten.
    rig.sh_in(slot.folder(), &format!("echo {target} >$(git rev-parse --git-path MERGE_HEAD)"));
    assert_eq!(slot.commit_all("resolve").unwrap(), resolved);
}

#[test]
fn a_sync_that_stopped_halfway_is_made_again() {
    let (rig, repository) = Rig::new();
    let slot = rig.task(&repository, 1, "echo A >a");
    let head = slot.commit_all("work").unwrap().head;
    let target = rig.commit("echo B >b; touch n");
    rig.sh("touch .git/refs/heads/task/1.lock");
    assert!(matches!(slot.sync(&target, "sync", OnConflict::Leave), Err(Error::Locked { .. })));
    rig.sh("rm .git/refs/heads/task/1.lock");
    let Synced::Clean { head: merge } = slot.sync(&target, "sync", OnConflict::Leave).unwrap() else {
        panic!()
    };
    assert_eq!(repository.parents(&merge).unwrap(), [head, target]);
    assert_eq!(rig.sh_in(slot.folder(), "git status -s; cat a b"), "A\nB");
}

#[test]
fn a_landing_is_reverted_cleanly_or_with_a_conflict() {
    let (rig, repository) = Rig::new();
    let (old, landed) = rig.merged(&repository, "echo A >a; touch n");
    repository.advance(&old, &landed, &[]).unwrap();
    rig.commit("echo B >b");
    let slot = rig.task(&repository, 2, "");
    let reverted = slot.revert(&landed, "revert", OnConflict::Leave).unwrap();
    assert_eq!(slot.revert(&landed, "revert", OnConflict::Leave).unwrap(), reverted);
    assert_eq!(rig.sh_in(slot.folder(), "git status -s; cat a b; ls | xargs"), "a\nB\na b src");

    let target = rig.commit("echo later >a");
    let slot = rig.task(&repository, 3, "");
    assert_eq!(
        slot.revert(&landed, "revert", OnConflict::Leave).unwrap(),
        Synced::Conflict { files: paths(&["a"]) }
    );
    rig.sh_in(slot.folder(), "echo settled >a");
    let head = slot.commit_all("revert").unwrap().head;
    assert_eq!(
        (rig.files(&head), repository.parents(&head).unwrap()),
        (".gitignore a b src/c".into(), vec![target])
    );
}
