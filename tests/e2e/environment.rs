//! Odd paths, and shells that differ from the one that started the daemon.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use maestro_api::GcResponse;
use maestro_rules::Status;

use crate::rig::{Rig, assert_contains, text, write};

/// An agent whose interpreter is in a folder that is not on the PATH, with a daemon already running.
fn with_interpreter_elsewhere() -> (Rig, String) {
    let rig = Rig::unregistered();
    let (program, tools) = (rig.path("bin/my-agent"), rig.path("tools"));
    rig.executable(
        &program,
        &format!("#!/usr/bin/env odd-shell\nexec sh {:?}\n", rig.path("agent/agent.sh")),
    );
    fs::create_dir(&tools).unwrap();
    symlink("/bin/sh", tools.join("odd-shell")).unwrap();
    write(
        &rig.maestro_home().join("config.toml"),
        "[agents.mine]\nkind = 'command'\ncommand = ['my-agent']\n",
    );
    let full_path = format!("{}:{}", rig.env["PATH"], text(&tools));
    (rig, full_path)
}

#[test]
fn runs_get_the_path_of_init_whichever_shell_started_the_daemon() {
    let (mut rig, full_path) = with_interpreter_elsewhere();
    let start_bare = |rig: &Rig| {
        assert!(rig.maestro(&["daemon", "start"]).env("PATH", "/nowhere").output().unwrap().status.success());
    };
    start_bare(&rig);
    rig.env.insert("PATH".into(), full_path);
    rig.init("verify = 'odd-shell -c true'");
    rig.ok(&["daemon", "stop"]);
    start_bare(&rig);

    rig.commit("deep/file", "");
    assert_eq!(rig.ok(&["-C", "deep", "add", "Write a file"]), "1\n");
    let worktree = text(&rig.path("linked"));
    rig.git(&["worktree", "add", "-q", "--detach", &worktree]);
    assert_contains(&rig.ok(&["-C", &worktree, "list"]), "Write a file");
    rig.land(1);
    rig.ok(&["doctor"]);
}

#[test]
fn a_missing_interpreter_is_named_before_any_retry_is_spent() {
    let (rig, full_path) = with_interpreter_elsewhere();
    rig.init("");
    assert_contains(&rig.run(&["doctor"]).stdout, "odd-shell");
    let id = rig.add("Write a file", &[]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "odd-shell");
    assert_eq!(rig.task(id).failures, 0);

    rig.ok(&["config", "set", "env.PATH", &full_path]);
    rig.act("retry", id, &[]);
    rig.land(id);
}

/// Root can delete anything, unless it gives that up.
fn start_without_privilege(rig: &Rig) {
    if fs::metadata(&rig.home).unwrap().uid() == 0 {
        rig.lend("setpriv");
        let mut start = rig.command("setpriv");
        start.args([
            "--bounding-set=-dac_override,-dac_read_search",
            env!("CARGO_BIN_EXE_maestro"),
            "daemon",
            "start",
        ]);
        assert!(start.output().unwrap().status.success());
    }
}

#[test]
fn long_paths_and_what_cannot_be_deleted_hold_no_task_up_and_are_not_counted_as_freed() {
    let rig = Rig::unregistered();
    start_without_privilege(&rig);
    rig.init("verify = 'mkdir -p output && touch output/file && chmod 555 output'");
    let long = vec!["d".repeat(99); 3].join("/");
    rig.script(
        "execute",
        &format!("mkdir -p {long} && echo $MAESTRO_TASK > {long}/file && chmod 555 {long}"),
    );
    let id = rig.add("Go deep", &[]);
    rig.settled(id, Status::ExecReview);
    let worktree = rig.worktree(id);
    rig.land(id);
    rig.land(rig.add("Go deep again", &[]));
    assert_eq!(fs::read_to_string(rig.repo.join(&long).join("file")).unwrap(), "2\n");

    let allow = |mode| fs::set_permissions(worktree.parent().unwrap(), Permissions::from_mode(mode)).unwrap();
    allow(0o555);
    let cleanup: GcResponse = rig.json(&["gc"]);
    assert_eq!((cleanup.removed.len(), cleanup.freed_bytes), (0, 0));
    assert!(cleanup.kept.iter().all(|kept| kept.problem.is_some()));
    assert_contains(&rig.ok(&["doctor"]), &text(&worktree));

    allow(0o755);
    assert_eq!(rig.json::<GcResponse>(&["gc"]).kept, []);
    assert!(!worktree.exists());
}

#[test]
fn spaces_quotes_and_other_scripts_work_in_every_path() {
    let mut rig = Rig::unregistered();
    let (repo, home) = (rig.path("my \"repo\": it's 中文 [1]"), rig.path("a home, é: $HOME"));
    fs::rename(&rig.repo, &repo).unwrap();
    fs::rename(rig.maestro_home(), &home).unwrap();
    symlink(&home, rig.path("link")).unwrap();
    rig.repo = repo;
    rig.env.insert("MAESTRO_HOME".into(), "../link".into());
    rig.init("verify = 'git status'");
    rig.script(
        "execute",
        r#"for name in -rf '*' ':(top)x' 'a "b"' 中文 "$(printf 'new\nline')"; do echo x > "./$name"; done"#,
    );

    rig.land(rig.add("修复日期解析", &[]));

    assert_eq!(rig.git(&["ls-files"]).lines().count(), 7);
    assert_eq!(rig.git(&["status", "--porcelain"]), "");
}

#[test]
fn the_variables_of_a_git_hook_or_a_proxy_in_the_starting_shell_mislead_nothing() {
    let rig = Rig::unregistered();
    let decoy = rig.path("decoy");
    rig.git(&["init", "-q", &text(&decoy)]);
    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = format!("http://{}", proxy.local_addr().unwrap());
    let mut init = rig.maestro(&["init"]);
    init.env("GIT_DIR", decoy.join(".git"))
        .env("GIT_WORK_TREE", &decoy)
        .env("GIT_INDEX_FILE", decoy.join("index"));
    assert!(init.env("http_proxy", &proxy).env("ALL_PROXY", &proxy).output().unwrap().status.success());
    rig.init("verify = 'git ls-files --error-unmatch README.md'");

    rig.land(rig.add("Write a file", &[]));

    assert_eq!(fs::read_dir(&decoy).unwrap().count(), 1);
    assert_eq!(rig.git(&["-C", &text(&decoy), "for-each-ref"]), "");
}

#[test]
fn a_repository_that_has_moved_is_followed_with_its_tasks() {
    let mut rig = Rig::new("verify = 'git status'");
    let id = rig.add("Write a file", &[]);
    rig.settled(id, Status::ExecReview);
    let moved = rig.path("moved");
    fs::rename(&rig.repo, &moved).unwrap();
    rig.repo = moved;

    assert_contains(&rig.ok(&["list"]), "Write a file");
    rig.act("reject", id, &["--reason", "again"]);
    rig.land(id);
    assert_eq!(rig.on_main("task-1.txt").as_deref(), Some("call 2\n"));
}

#[test]
fn a_daemon_whose_program_was_replaced_on_disk_still_starts_runs() {
    let rig = Rig::unregistered();
    let installed = rig.path("bin/maestro");
    fs::copy(env!("CARGO_BIN_EXE_maestro"), &installed).unwrap();
    // Another test's child may briefly hold the new file open.
    rig.until("it starts", || rig.command(&installed).args(["daemon", "start"]).output().is_ok());
    fs::remove_file(&installed).unwrap();
    rig.init("");
    rig.land(rig.add("Write a file", &[]));
}

#[test]
fn a_cancelled_tasks_file_in_a_read_only_folder_does_not_land_with_the_next() {
    let rig = Rig::unregistered();
    start_without_privilege(&rig);
    rig.init("");
    rig.script(
        "execute",
        "mkdir task-$MAESTRO_TASK && touch task-$MAESTRO_TASK/file && chmod 555 task-$MAESTRO_TASK",
    );
    rig.settled(rig.add("Unwanted", &[]), Status::ExecReview);
    rig.act("cancel", 1, &[]);
    rig.land(rig.add("Wanted", &[]));
    assert_eq!(rig.git(&["ls-files"]), "README.md\ntask-2/file");
    rig.ok(&["gc"]);
}

#[test]
fn a_folder_that_cannot_be_read_is_named_and_never_taken_for_no_change() {
    let rig = Rig::unregistered();
    start_without_privilege(&rig);
    rig.init("");
    rig.script("execute", "mkdir closed && touch closed/file && chmod 0 closed");
    let id = rig.add("Hide a file", &[]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "closed/");

    fs::set_permissions(rig.worktree(id).join("closed"), Permissions::from_mode(0o755)).unwrap();
    rig.act("retry", id, &[]);
    rig.land(id);
    assert_eq!((rig.on_main("closed/file").as_deref(), rig.call_count(id, "execute")), (Some(""), 1));
}
