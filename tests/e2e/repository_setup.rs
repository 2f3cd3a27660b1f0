//! Repositories as people have them, and worktrees that are ready to use.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;

use maestro_api::GcResponse;
use maestro_rules::Status;

use crate::rig::{Rig, assert_contains, text, write};

#[test]
fn copy_and_setup_come_first_and_what_they_leave_is_never_committed() {
    let rig = Rig::new(
        "copy = ['.env', 'link']
         setup = 'cat .env > installed && ln -sf .env linked && echo rewritten >> README.md'
         verify = 'cat .env link installed linked'",
    );
    rig.commit(".gitignore", ".env\nlink\n");
    write(&rig.repo.join(".env"), "MODE=test\n");
    symlink(".env", rig.repo.join("link")).unwrap();
    rig.script("execute", "cat installed && : > .gitignore");

    let task = rig.land(rig.add("Ignore nothing", &[]));

    assert_contains(&task.attempts[0].report, "MODE=test");
    assert_eq!(rig.git(&["diff", "--name-only", "main^", "main"]), ".gitignore");
}

#[test]
fn a_failing_setup_starts_no_agent_and_spends_no_retry() {
    let rig = Rig::new("setup = 'echo the registry is down; exit 3'");
    let id = rig.add("Write a file", &[]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "the registry is down");
    assert_eq!((rig.calls(id).len(), rig.task(id).failures), (0, 0));

    rig.ok(&["config", "set", "setup", "true"]);
    rig.act("retry", id, &[]);
    rig.land(id);
}

#[test]
fn setup_runs_again_only_when_a_lock_file_changes() {
    let rig = Rig::new(
        "setup = 'echo >> $SHARED/setups; cp yarn.lock installed'\nverify = 'cmp yarn.lock installed'",
    );
    rig.commit("yarn.lock", "one\n");
    let setups = || fs::read_to_string(rig.shared.join("setups")).unwrap().len();
    let (tasks_worktree, landing_worktree) = (1, 1);

    rig.land(rig.add("First", &[]));
    rig.land(rig.add("Second", &[]));
    assert_eq!(setups(), tasks_worktree + landing_worktree);

    rig.script("execute", "echo two > yarn.lock");
    rig.land(rig.add("Upgrade", &[]));
    assert_eq!(setups(), 2 * (tasks_worktree + landing_worktree));
}

fn with_submodule(settings: &str) -> Rig {
    let rig = Rig::unregistered();
    let library = text(&rig.path("library"));
    rig.git(&["clone", "-q", ".", &library]);
    rig.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &library, "vendor/library"]);
    rig.git(&["commit", "-qm", "Add the library"]);
    rig.init(settings);
    rig
}

#[test]
fn a_submodule_is_populated_keeps_its_pointer_and_is_cleaned_up() {
    let rig = with_submodule("verify = 'cat vendor/library/README.md'");
    rig.land(rig.add("Write a file", &[]));
    assert_eq!(rig.git(&["diff", "--name-only", "main^", "main"]), "task-1.txt");

    let cleanup: GcResponse = rig.json(&["gc"]);
    assert_eq!((cleanup.removed.len(), cleanup.kept.len()), (2, 0));
    assert_eq!(rig.git(&["status", "--porcelain"]), "");
    assert!(rig.repo.join("vendor/library/README.md").exists());

    rig.ok(&["config", "set", "submodules", "false"]);
    assert_contains(&rig.waits(rig.add("Do without", &[]), Status::NeedsAttention), "README.md");
}

#[test]
fn an_edit_inside_a_submodule_fails_a_gate_and_is_saved() {
    let rig = with_submodule("max_retries = 0");
    rig.script("execute", "echo x > file; echo a fine patch > vendor/library/README.md");
    let id = rig.add("Patch the library", &[]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "vendor/library is a submodule");

    rig.act("cancel", id, &[]);
    rig.ok(&["gc"]);

    let events = rig.ok(&["events"]);
    let saved = events.split_whitespace().find(|word| word.starts_with("refs/maestro/saved/")).unwrap();
    assert_eq!(rig.git(&["show", &format!("{saved}:README.md")]), "a fine patch");
}

#[test]
fn tasks_that_verify_at_once_each_serve_on_a_port_of_their_own() {
    let rig = Rig::new("concurrency = 3\ngate_retries = 0\nverify = 'node serve.js'");
    rig.lend("node");
    rig.commit(
        "serve.js",
        "const fs = require('fs'), net = require('net');
         const { MAESTRO_PORT: port, MAESTRO_TASK: task, SHARED: shared } = process.env;
         if (task) net.createServer(peer => peer.end(task)).listen(port, '127.0.0.1', async () => {
             fs.writeFileSync(`${shared}/port.${task}`, port);
             while (![1, 2, 3].every(id => fs.existsSync(`${shared}/port.${id}`))) await new Promise(go => setTimeout(go, 20));
             net.connect(port, '127.0.0.1').on('data', id => process.exit(id == task ? 0 : 1));
         });",
    );
    let ids = ["One", "Two", "Three"].map(|title| rig.add(title, &[]));
    ids.iter().for_each(|&id| assert_eq!(rig.settled(id, Status::ExecReview).attempts.len(), 1));
    let ports = ids.map(|id| fs::read_to_string(rig.shared.join(format!("port.{id}"))).unwrap());
    assert_eq!(BTreeSet::from(ports).len(), 3);
}

#[test]
fn work_starts_from_the_local_target_whatever_it_is_called() {
    for target in ["master", "trunk", "release/1.x"] {
        let rig = Rig::unregistered();
        rig.git(&["branch", "-m", target]);
        // A tag of the same name must not be taken for it.
        rig.git(&["tag", target]);
        let branch = format!("refs/heads/{target}");
        assert_contains(&rig.ok(&["init"]), target);
        rig.init("");
        rig.land(rig.add("With no remote", &[]));

        let remote = text(&rig.path("remote.git"));
        rig.git(&["clone", "-q", "--bare", ".", &remote]);
        rig.git(&["remote", "add", "origin", &remote]);
        rig.git(&["fetch", "-q", "origin"]);
        let pushed = rig.git(&["ls-remote", "origin"]);
        rig.commit("unpushed", "");
        let ahead = rig.git(&["rev-parse", &branch]);
        let task = rig.land(rig.add("Ahead of the remote", &[]));

        assert_eq!((task.target.as_str(), task.base.unwrap().as_str()), (target, ahead.as_str()));
        assert_eq!(task.landed.unwrap().as_str(), rig.git(&["rev-parse", &branch]));
        assert_contains(&rig.act("show", 2, &[]), target);
        assert_eq!(rig.git(&["ls-remote", "origin"]), pushed);
    }
}

#[test]
fn a_repository_with_no_commit_or_an_empty_one_works_and_keeps_what_is_staged() {
    for has_commit in [false, true] {
        let rig = Rig::empty();
        rig.git(&["init", "-q"]);
        if has_commit {
            rig.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
        }
        write(&rig.repo.join("draft"), "mine\n");
        rig.git(&["add", "draft"]);
        rig.init("verify = 'test -f task-1.txt'");
        rig.land(rig.add("Write a file", &[]));
        assert!(rig.repo.join("task-1.txt").exists());
        assert_eq!(rig.git(&["status", "--porcelain"]), "A  draft");
    }
}

#[test]
fn a_subfolder_and_a_tasks_worktree_both_stand_for_their_repository() {
    let rig = Rig::unregistered();
    rig.commit("deep/er/file", "");
    let project: serde_json::Value = rig.json(&["-C", "deep/er", "init"]);
    assert_eq!(project["root"], text(&rig.repo));
    rig.init("");
    let id = rig.add("Write a file", &[]);
    rig.settled(id, Status::ExecReview);
    assert_contains(&rig.ok(&["-C", &text(&rig.worktree(id)), "list"]), "Write a file");
}

/// Signs while the file `mood` is empty, and otherwise does as that says.
fn with_signer() -> Rig {
    let rig = Rig::new("");
    let (signer, mood) = (rig.path("signer"), rig.path("mood"));
    let script = format!(
        "#!/bin/sh\ncat > /dev/null\n. {mood:?}\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2
         printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nscripted\\n-----END PGP SIGNATURE-----\\n'\n"
    );
    rig.executable(&signer, &script);
    rig.git(&["config", "gpg.program", &text(&signer)]);
    rig.git(&["config", "commit.gpgSign", "true"]);
    rig
}

#[test]
fn a_failing_signer_is_named_at_the_commit_and_at_the_merge_and_nothing_lands_unsigned() {
    let rig = with_signer();
    let mood = |script: &str| write(&rig.path("mood"), script);
    mood("echo the key is locked >&2; exit 2");
    let id = rig.add("Write a file", &[]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "the key is locked");

    mood("");
    rig.act("retry", id, &[]);
    rig.settled(id, Status::ExecReview);
    mood("echo the key is gone >&2; exit 2");
    rig.act("approve", id, &[]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "the key is gone");
    assert_eq!(rig.merges().len(), 0);

    mood("");
    rig.act("retry", id, &[]);
    assert_eq!(rig.settled(id, Status::Done).runs.len(), 3);
    ["main", "main^2"]
        .iter()
        .for_each(|commit| assert_contains(&rig.git(&["cat-file", "-p", commit]), "gpgsig"));
}

#[test]
fn a_hanging_signer_is_given_up_on_and_the_work_is_kept() {
    let rig = with_signer();
    write(&rig.path("mood"), "exec sleep 600");
    let id = rig.add("Write a file", &[]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "not signed within");
    assert!(rig.worktree(id).join("task-1.txt").exists());
}

#[test]
fn a_missing_identity_is_named_before_a_run_is_paid_for() {
    let rig = Rig::new("");
    rig.git(&["config", "--global", "--remove-section", "user"]);
    let id = rig.add("Write a file", &[]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "user.email");
    assert_eq!(rig.calls(id).len(), 0);

    rig.git(&["config", "user.name", "Someone"]);
    rig.git(&["config", "user.email", "someone@example.invalid"]);
    rig.act("retry", id, &[]);
    rig.land(id);
    assert_eq!(rig.git(&["log", "--format=%an", "main^..main"]), "Someone\nSomeone");
}
