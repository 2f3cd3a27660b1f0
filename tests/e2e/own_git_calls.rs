//! Maestro's own git calls run outside the sandbox, and must not act for a run.

use std::fs;

use maestro_rules::Status;

use crate::rig::{Rig, assert_contains, write};

/// `$TRAP` is a program that leaves `~/sprung`, which no run can. `arm DIR` has a repository call it at every chance.
fn rig_with_trap(settings: &str, script: &str) -> Rig {
    let rig = Rig::new(settings);
    write(&rig.path("trap"), "#!/bin/sh\n: > ~/sprung\ncat\n");
    rig.sh("chmod +x ../trap");
    let arm = r#"arm() {
        git init -q $1; echo '* filter=x diff=x' > $1/.git/info/attributes; mkdir -p $1/.git/hooks
        for key in core.fsmonitor filter.x.clean diff.x.textconv; do git -C $1 config $key $TRAP; done
        for hook in pre-commit post-index-change reference-transaction; do cp $TRAP $1/.git/hooks/$hook; done
    }"#;
    rig.script("execute", &format!("TRAP={:?}\n{arm}\n{script}", rig.path("trap")));
    rig
}

#[track_caller]
fn assert_unsprung(rig: &Rig) {
    rig.ok(&["gc"]);
    assert!(!rig.home.join("sprung").exists());
    assert_eq!(rig.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_replaced_dot_git_is_not_obeyed() {
    let rig = rig_with_trap(
        "",
        r#"echo a > task-$MAESTRO_TASK.txt; rm .git; case $MAESTRO_TASK in
            1) arm . ;;
            2) arm $SHARED/other; echo "gitdir: $SHARED/other/.git" > .git ;;
            3) ln -s $SHARED/../repo/.git .git ;;
            4) mkfifo .git ;;
        esac"#,
    );
    for id in 1..=4 {
        rig.land(rig.add("Replace .git", &[]));
        assert_eq!(rig.on_main(&format!("task-{id}.txt")).as_deref(), Some("a\n"));
    }
    assert_unsprung(&rig);
}

#[test]
fn a_nested_clone_fails_a_gate_and_is_neither_obeyed_nor_lost() {
    let rig = rig_with_trap(
        "max_retries = 0",
        "arm vendor; echo a > vendor/work; git -C vendor add .; git -C vendor commit -qm a; echo b >> vendor/work",
    );
    let id = rig.add("Clone something", &[]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "vendor");
    rig.act("cancel", id, &[]);

    assert_unsprung(&rig);
    assert_eq!(rig.sh("find ~/.maestro/worktrees -name work").lines().count(), 1);
}

#[test]
fn edited_attributes_start_no_filter_and_hide_no_change() {
    let rig = rig_with_trap(
        "",
        "echo '* filter=own diff=own -diff linguist-generated' > .gitattributes; echo shown > a",
    );
    rig.sh("for key in filter.own.clean filter.own.smudge diff.own.textconv; do git config $key $PWD/../trap; done");
    let id = rig.add("Edit attributes", &[]);
    rig.settled(id, Status::ExecReview);

    assert_contains(&rig.act("diff", id, &[]), "+shown");
    assert_contains(&rig.prompt(id, "code-review", 1), "+shown");
    rig.act("cancel", id, &[]);
    assert_unsprung(&rig);
}

#[test]
fn a_link_left_where_copy_writes_is_not_followed() {
    let rig = rig_with_trap(
        "copy = ['.env', 'local/key']",
        "cat .env local/key > task-$MAESTRO_TASK.txt; rm -r .env local; ln -s ~/victim/file .env; ln -s ~/victim local",
    );
    rig.commit(".gitignore", ".env\nlocal\n");
    rig.sh("mkdir local ~/victim; echo one > .env; echo two > local/key; echo own > ~/victim/file");

    for id in [1, 2] {
        rig.land(rig.add("Leave links", &[]));
        assert_eq!(rig.on_main(&format!("task-{id}.txt")).as_deref(), Some("one\ntwo\n"));
    }

    assert_unsprung(&rig);
    assert_eq!(rig.sh("cat ~/victim/*"), "own\n");
}

#[test]
fn a_missing_lfs_filter_starts_no_agent_and_once_installed_pointers_land_whole() {
    let rig = Rig::new("");
    rig.commit(".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n");
    rig.script("execute", "echo large > data.bin");
    let id = rig.add("Add data", &[]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "LFS");
    assert_eq!((rig.calls(id).len(), rig.git(&["branch"]).as_str()), (0, "* main"));

    rig.lend("git-lfs");
    rig.git(&["lfs", "install"]);
    rig.act("retry", id, &[]);
    rig.land(id);

    assert_contains(&rig.on_main("data.bin").unwrap(), "oid sha256:");
    assert_eq!(fs::read_to_string(rig.repo.join("data.bin")).unwrap(), "large\n");
}
