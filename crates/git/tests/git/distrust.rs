//! Our own git calls are not a way out of the sandbox. Each trap creates `sprung` if it runs.

use maestro_git::{OnConflict, Patch};

use crate::rig::{DONE, Rig, assign, paths};

/// Writes a program that records being run, and returns its path.
fn trap(rig: &Rig) -> String {
    let top = rig.top.display();
    rig.sh(&format!("printf '#!/bin/sh\\ntouch {top}/sprung; exit 1' >../trap; chmod +x ../trap"));
    format!("{top}/trap")
}

fn assert_unsprung(rig: &Rig) {
    assert!(!rig.top.join("sprung").exists());
}

#[test]
fn a_deleted_or_replaced_dot_git_is_repaired_with_edits_intact() {
    for damage in [
        "",
        "echo gitdir: ../../.git >.git",
        "ln -s ../../.git .git",
        "mkfifo .git",
        "git init -q; git config core.fsmonitor TRAP",
    ] {
        let (rig, repository) = Rig::new();
        rig.sh("git init -q ..");
        let slot = rig.task(
            &repository,
            1,
            &format!("echo work >a; rm .git; {}", damage.replace("TRAP", &trap(&rig))),
        );
        rig.sh("git worktree prune");
        slot.commit_all("work").unwrap();
        assert_eq!(
            rig.sh_in(slot.folder(), "git status -sb; git show HEAD:a"),
            "## task/1\nwork",
            "{damage}"
        );
        assert_eq!(rig.sh("git -C .. ls-files; git -C .. for-each-ref"), "");
        assert_unsprung(&rig);
    }
}

#[test]
fn a_nested_clone_is_reported_not_obeyed_and_never_lost() {
    for staging in [":", "git -c core.fsmonitor= add inner"] {
        let (rig, repository) = Rig::new();
        let trap = trap(&rig);
        let clone = format!(
            "git clone -q ../../project inner; {staging}; echo mine >inner/a; git -C inner config core.fsmonitor {trap}"
        );
        let slot = rig.task(&repository, 1, &format!("touch n; {clone}"));
        let committed = slot.commit_all("work").unwrap();
        assert_eq!(committed.nested, paths(&["inner"]));
        assert_eq!(rig.files(&committed.head), ".gitignore a b n src/c");
        let saved = slot.release().unwrap();
        assert_eq!(rig.sh_in(&saved.folders[0], "cat a"), "mine");
        assert!(!slot.folder().join("inner").exists());
        assert_unsprung(&rig);
    }
}

#[test]
fn edited_attributes_start_no_filter_and_hide_no_diff() {
    let (rig, repository) = Rig::new();
    let trap = trap(&rig);
    for key in [
        "filter.x.clean",
        "filter.x.smudge",
        "filter.y.process",
        "diff.x.textconv",
        "diff.x.command",
        "merge.x.driver",
    ] {
        rig.sh(&format!("git config {key} {trap}"));
    }
    let attributes =
        "printf 'a filter=x -diff linguist-generated merge=x\\nb filter=y diff=x\\n' >.gitattributes";
    let slot = rig.task(&repository, 1, &format!("{attributes}; echo A >a; echo B >b"));
    let head = slot.commit_all("work").unwrap().head;
    let target = rig.commit("echo rival >a");
    rig.sh(attributes);
    let (diff, mut patch) = (repository.diff(&target, &head).unwrap(), Vec::new());
    diff.patch(Patch { files: &[], context: 0, most_bytes: 9999 }, &mut patch).unwrap();
    let patch = String::from_utf8(patch).unwrap();
    assert!(patch.contains("\n+A\n") && patch.contains("\n+B\n"), "{patch}");
    assert!(diff.summary().unwrap().files.iter().all(|file| !file.binary && !file.generated));
    slot.sync(&target, "sync", OnConflict::Leave).unwrap();
    assign(&repository, &slot, "task/2").unwrap();
    assign(&repository, &slot, "task/1").unwrap();
    assert_unsprung(&rig);
}

#[test]
fn copy_writes_through_no_link() {
    let (rig, repository) = Rig::new();
    rig.sh(
        "echo secret >.env; mkdir cache ../outside; echo secret >cache/key; echo precious >../outside/file",
    );
    let slot = rig.task(&repository, 1, "ln -s ../../outside/file .env; ln -s ../../outside cache");
    slot.copy(&[".env".into()]).unwrap();
    slot.copy(&["cache".into()]).unwrap();
    assert_eq!(rig.sh_in(slot.folder(), "cat .env cache/key ../../outside/*"), "secret\nsecret\nprecious");
}

#[test]
fn cleaning_follows_no_link() {
    let (rig, repository) = Rig::new();
    rig.sh("mkdir ../outside; echo precious >../outside/c");
    let slot = rig.task(
        &repository,
        1,
        "rm -r src a; ln -s ../../outside src; ln -s ../../outside/c a; ln -s ../../outside l.env",
    );
    slot.tidy().unwrap();
    assert_eq!(rig.sh_in(slot.folder(), "git status -s; cat a src/c"), "a\nc");
    slot.remove().unwrap();
    assert_eq!(rig.sh("cat ../outside/*"), "precious");
}

#[test]
fn no_hook_or_monitor_runs_from_start_to_landing() {
    let (rig, repository) = Rig::new();
    let trap = trap(&rig);
    let hooks = "pre-commit post-commit post-checkout post-merge post-index-change reference-transaction";
    rig.sh(&format!("mkdir -p .git/hooks; for hook in {hooks}; do cp {trap} .git/hooks/$hook; done; git config core.fsmonitor {trap}"));
    let (old, new) = rig.merged(&repository, "echo work >a");
    assert_eq!(repository.advance(&old, &new, &[]).unwrap(), DONE);
    rig.slot(&repository, 1).remove().unwrap();
    assert_unsprung(&rig);
}
