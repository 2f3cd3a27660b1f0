//! What scripts rely on: exit codes, the shapes of `--json`, and errors that change nothing.

use std::fs;

use maestro_rules::Status;
use serde_json::Value;

use crate::rig::{Rig, assert_contains, text, write};

/// The command is refused with one error and one hint, both in words and in JSON.
#[track_caller]
fn assert_refused(rig: &Rig, args: &[&str], cause: &str, fix: &str) {
    let ran = rig.run(args);
    assert_eq!((ran.code, ran.stdout.as_str()), (Some(1), ""), "{args:?}: {}", ran.stderr);
    let [error, hint] = ran.stderr.lines().collect::<Vec<_>>()[..] else {
        panic!("{args:?}: {}", ran.stderr)
    };
    assert_contains(error, cause);
    assert_contains(hint, fix);
    let json: Value = serde_json::from_str(&rig.refused(&[&["--json"], args].concat())).unwrap();
    assert_contains(json["error"].as_str().unwrap(), cause);
}

#[test]
fn a_folder_that_is_no_repository_is_refused_and_left_empty() {
    let rig = Rig::empty();
    for args in [&["init"][..], &["run", "Fix it"], &["add", "Fix it"], &["list"]] {
        assert_refused(&rig, args, "not in a git repository", "git init");
    }
    assert_refused(&rig, &["-C", "missing", "init"], "missing", "-C DIR");
    assert_eq!(fs::read_dir(&rig.repo).unwrap().count(), 0);
}

#[test]
fn a_refused_init_or_run_leaves_the_repository_as_it_was() {
    let rig = Rig::unregistered();
    let files = || rig.command("find").arg(".").output().unwrap().stdout;
    let (before, settings, config) =
        (files(), rig.path("settings.toml"), rig.maestro_home().join("config.toml"));
    let with_settings = ["init", "--target", "new", "--config", &text(&settings)];

    for (toml, cause, fix) in [
        ("concurrency = 2\nverify = oops\n", "line 2", "quotes"),
        ("\n\nconcurency = 2\n", "line 3: unknown key `concurency`; did you mean `concurrency`", "docs"),
        ("agent = 'clade'", "did you mean `claude`", "config.toml"),
    ] {
        write(&settings, toml);
        assert_refused(&rig, &with_settings, cause, fix);
    }
    assert_refused(&rig, &["init", "--target", "a..b"], "not a valid branch name", "letters");
    assert_refused(&rig, &["run", " "], "title is empty", "maestro add");
    assert_refused(&rig, &["run", "Fix it", "--body-file", "missing"], "cannot read", "readable");
    assert_refused(&rig, &["add", "Fix it"], "not a Maestro project", "maestro init");
    write(&config, "port = 0\n[agents\n");
    assert_refused(&rig, &["run", "Fix it"], "config.toml: line 2", "key = value");
    fs::remove_file(&config).unwrap();
    assert_refused(&rig, &["run", "Fix it"], "no coding agent", "npm install");

    assert_eq!(files(), before);
    assert_eq!(rig.api().get("/projects"), serde_json::json!([]));
}

#[test]
fn bad_input_to_a_project_changes_nothing() {
    let rig = Rig::new("");
    rig.add("Wait", &["--hold"]);
    let state = || {
        ["events", "list"].map(|command| rig.ok(&["--json", command])).concat()
            + &rig.ok(&["config", "export"])
    };
    let before = state();

    for command in
        "show diff logs approve retry cancel pause resume start wait revert takeover export".split(' ')
    {
        assert_refused(&rig, &[command, "99"], "no task 99", "maestro list");
    }
    assert_refused(&rig, &["reject", "99", "--reason", "no"], "no task 99", "maestro list");
    assert_refused(&rig, &["add", "Later", "--after", "99"], "no task 99", "maestro list");
    assert_refused(&rig, &["add", ""], "title is empty", "maestro add");
    assert_refused(&rig, &["add", "Outside", "--scope", "../x"], "not inside the repository", "src/**");
    assert_refused(&rig, &["approve", "1"], "does not await approval", "maestro show 1");
    assert_refused(&rig, &["config", "set", "concurrency", "many"], "whole number", "docs");
    assert_refused(&rig, &["config", "set", "concurrency", "0"], "above zero", "larger");
    assert_refused(&rig, &["config", "set", "target", "main/sub"], "main/sub", "");
    for usage in
        [&["frobnicate"][..], &["add"], &["show", "one"], &["add", "x", "--priority", "3"], &["reject", "1"]]
    {
        assert_eq!(rig.run(usage).code, Some(2), "{usage:?}");
    }

    assert_eq!(state(), before);
}

#[test]
fn settings_saved_with_a_byte_order_mark_and_crlf_read_like_clean_ones() {
    let rig = Rig::unregistered();
    write(&rig.path("settings.toml"), "\u{feff}concurrency = 3\r\nverify = '''\r\ntrue\r\ntrue'''\r\n");
    rig.ok(&["init", "--config", "../settings.toml"]);
    let project = &rig.api().get("/projects")[0];
    assert_eq!(project["settings"]["concurrency"], 3);
    assert_eq!(project["settings"]["verify"], "true\ntrue");
}

#[test]
fn json_has_the_promised_fields_and_wait_the_promised_exit_codes() {
    let rig = Rig::new("");
    rig.script("execute", "hold running; echo x > file");
    let fields = "id title status complexity priority parent deps branch worktree head waiting".split(' ');
    let has_fields = |task: &Value| fields.clone().all(|field| task.get(field).is_some());

    let added: Value = rig.json(&["add", "Write a file", "--body", "In detail.", "--priority", "0"]);
    assert!(has_fields(&added) && added["runs"].is_array(), "{added}");
    assert_eq!((&added["complexity"], &added["priority"]), (&"easy".into(), &0.into()));
    rig.reached("running");
    assert_eq!(rig.run(&["wait", "--timeout", "0.05"]).code, Some(4));
    let running: Value = rig.json(&["show", "1"]);
    assert_eq!((&running["status"], &running["waiting"]), (&"executing".into(), &Value::Null));
    rig.release("running");
    assert_eq!(rig.run(&["wait"]).code, Some(3));

    let listed: Vec<Value> = rig.json(&["list"]);
    assert!(has_fields(&listed[0]) && listed[0].get("body").or(listed[0].get("runs")).is_none());
    let daemon: Value = rig.json(&["daemon", "status"]);
    assert!(daemon["pid"].is_u64() && daemon["url"].is_string() && daemon["token_file"].is_string());
    let commands = "show 1,diff 1,logs 1,events,stats,export 1,doctor,gc --dry-run,config get target,config export,\
        config set concurrency 2,init,pause,resume,pause 1,resume 1,approve 1,wait,daemon stop,daemon start";
    for command in commands.split(',').map(|command| command.split(' ').collect::<Vec<_>>()).chain([vec![]]) {
        rig.json::<Value>(&command);
    }
}

#[test]
fn run_without_a_terminal_registers_the_project_asks_nothing_and_stops_at_the_approval() {
    let mut rig = Rig::unregistered();
    rig.script("execute", "echo $MAESTRO_TASK > file");
    rig.env.insert("TERM".into(), "xterm-256color".into());

    let ran = rig.run(&["run", "Write a file"]);

    assert_eq!(ran.code, Some(3), "{ran:?}");
    assert_contains(&ran.stdout, "maestro approve 1");
    ["Registered", "code-review approved", "security-review approved"]
        .iter()
        .for_each(|line| assert_contains(&ran.stderr, line));
    assert!(!format!("{}{}", ran.stdout, ran.stderr).contains(['\u{1b}', '\r']));
    rig.land(1);

    rig.init("verify = 'true'\nauto_approve_exec = true");
    let task: maestro_api::TaskView = rig.json(&["run", "Write another"]);
    assert_eq!((task.summary.status, rig.merges().len()), (Status::Done, 2));
}

#[test]
fn run_returns_when_the_users_edits_hold_its_landing() {
    let rig = Rig::new("verify = 'true'\nauto_approve_exec = true");
    write(&rig.repo.join("task-1.txt"), "mine\n");
    let ran = rig.run(&["run", "Write a file"]);
    assert_eq!(ran.code, Some(3), "{ran:?}");
    assert_contains(&ran.stdout, "task-1.txt");
}
