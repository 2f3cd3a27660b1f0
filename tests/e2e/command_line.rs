//! What the command line itself answers for: starting the daemon, its output, and the files it reads.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::net::TcpListener;
use std::process::{Child, Stdio};

use maestro_api::{DaemonInfo, EventNotification, Home, Presence, TaskSummary};
use maestro_rules::{MAX_BODY_BYTES, Status};

use crate::rig::{Ran, Rig, assert_contains, text, write};

fn spawn(rig: &Rig, args: &[&str]) -> Child {
    rig.maestro(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

fn daemon(rig: &Rig) -> DaemonInfo {
    rig.json(&["daemon", "status"])
}

fn kill(rig: &Rig, signal: &str, pid: u32) {
    assert!(rig.command("sh").args(["-c", &format!("kill -{signal} {pid}")]).status().unwrap().success());
}

fn home(rig: &Rig) -> Home {
    Home::at(rig.maestro_home()).unwrap()
}

#[test]
fn commands_that_start_together_share_one_daemon() {
    let rig = Rig::empty();
    let starting: Vec<_> = (0..8).map(|_| spawn(&rig, &["daemon", "start", "--json"])).collect();
    let answers: Vec<_> = starting.into_iter().map(finish).collect();
    for ran in answers {
        assert_eq!(serde_json::from_str(&ran.stdout).ok(), Some(daemon(&rig)), "{}", ran.stderr);
    }
}

#[test]
fn status_and_stop_start_no_daemon_and_a_failed_start_says_why() {
    let rig = Rig::empty();
    assert_contains(&rig.refused(&["daemon", "status"]), "Hint: start it with `maestro daemon start`");
    rig.ok(&["daemon", "stop"]);
    assert!(!home(&rig).state().exists());
    write(&home(&rig).config_file(), "prot = 1\n");
    assert_contains(&rig.refused(&["list"]), "config.toml: line 1: unknown key `prot`");
}

#[test]
fn kill_reaches_the_jobs_of_a_daemon_that_was_stopped_before() {
    let rig = Rig::new("");
    rig.script("execute", "echo $$ > $SHARED/pid; hold writing");
    rig.add("greet", &[]);
    rig.reached("writing");
    rig.ok(&["daemon", "stop"]);
    assert_contains(&rig.ok(&["daemon", "stop", "--kill"]), "and its jobs");
    let probe = rig.command("sh").args(["-c", "kill -0 $(cat $SHARED/pid)"]).output().unwrap();
    assert!(!probe.status.success());
    assert_contains(&rig.ok(&["daemon", "stop", "--kill"]), "was not running");
}

#[test]
fn the_token_never_goes_to_a_dead_daemons_address() {
    let rig = Rig::new("");
    let dead = daemon(&rig);
    kill(&rig, "KILL", dead.pid);
    rig.until("the lock is free", || home(&rig).presence().unwrap() == Presence::Died);
    let newcomer = TcpListener::bind("127.0.0.1:0").unwrap();
    let stale = DaemonInfo { url: format!("http://{}", newcomer.local_addr().unwrap()), ..dead };
    write(&home(&rig).daemon_file(), &serde_json::to_string(&stale).unwrap());

    rig.refused(&["daemon", "status"]);
    rig.ok(&["list"]);
    newcomer.set_nonblocking(true).unwrap();
    assert!(newcomer.accept().is_err());
}

#[test]
fn a_daemon_of_another_build_is_replaced_while_its_job_and_its_watchers_carry_on() {
    let rig = Rig::new("");
    rig.script("execute", "hold writing; echo hello > hello.txt");
    let id = rig.add("greet", &[]);
    rig.reached("writing");
    let waiting = spawn(&rig, &["wait"]);
    let mut watching = spawn(&rig, &["events", "--follow", "--json"]);
    let lines = BufReader::new(watching.stdout.take().unwrap()).lines();
    let mut heard = lines.map(|line| serde_json::from_str::<EventNotification>(&line.unwrap()).unwrap());
    let first = heard.next().unwrap();

    let old = DaemonInfo { build: "older".to_owned(), ..daemon(&rig) };
    write(&home(&rig).daemon_file(), &serde_json::to_string(&old).unwrap());
    rig.ok(&["list"]);
    assert_ne!(daemon(&rig).pid, old.pid);
    rig.release("writing");

    assert_eq!(finish(waiting).code, Some(3));
    assert_eq!((rig.task(id).summary.status, rig.call_count(id, "execute")), (Status::ExecReview, 1));
    let all: Vec<EventNotification> = rig.json(&["events"]);
    assert_eq!([first].into_iter().chain(heard).take(all.len()).collect::<Vec<_>>(), all);
    watching.kill().unwrap();
    watching.wait().unwrap();
}

#[test]
fn run_follows_subtasks_and_without_a_terminal_stops_at_an_approval() {
    let rig = Rig::new("auto_approve_plan = true");
    rig.script(
        "decompose",
        r#"echo '{"plan": "p", "subtasks": [{"title": "a part", "complexity": "easy"}]}'"#,
    );
    let ran = rig.run(&["run", "a whole", "--complexity", "hard"]);
    assert_eq!(ran.code, Some(3), "{}", ran.stderr);
    assert_contains(&ran.stderr, "#2  ✓ security-review approved");
    assert_contains(&ran.stdout, "not verified");
    assert_contains(&ran.stdout, "`maestro approve 2`");
}

#[test]
fn interrupting_run_leaves_the_task_running() {
    let rig = Rig::new("");
    rig.script("execute", "hold writing; echo hello > hello.txt");
    let mut running = spawn(&rig, &["run", "greet"]);
    let mut progress = BufReader::new(running.stderr.take().unwrap());
    progress.by_ref().lines().find(|line| line.as_ref().unwrap().contains("▸ execute")).unwrap().unwrap();
    assert_eq!(rig.run(&["wait", "--timeout", "0.05"]).code, Some(4));
    kill(&rig, "INT", running.id());
    assert_contains(&std::io::read_to_string(progress).unwrap(), "Task 1 carries on");
    assert_eq!(running.wait().unwrap().code(), Some(130));
    rig.release("writing");
    rig.settled(1, Status::ExecReview);
}

#[test]
fn a_task_that_would_be_refused_registers_nothing() {
    let rig = Rig::unregistered();
    let large = rig.path("large.txt");
    write(&large, &"x".repeat(MAX_BODY_BYTES + 1));
    assert_contains(&rig.refused(&["run", " "]), "the title is empty");
    assert_contains(&rig.refused(&["run", "a", "--scope", "../x"]), "not inside the repository");
    assert_contains(&rig.refused(&["run", "a", "--body-file", &text(&large)]), "larger than 8 MiB");
    rig.refused(&["run", "a", "--after", "7"]);
    let error: serde_json::Value = serde_json::from_str(&rig.refused(&["add", "a", "--json"])).unwrap();
    assert_contains(error["hint"].as_str().unwrap(), "maestro init");
}

#[test]
fn text_arrives_as_it_was_meant_and_cannot_steer_a_terminal() {
    let rig = Rig::new("");
    let body = rig.path("body.md");
    write(&body, "\u{feff}- one\r\n- \x1b[2Jtwo\r\n");
    rig.script("execute", r"printf 'a\033[2J' | tee a.txt");
    let id = rig.add("--force \x1b[2J", &["--body-file", &text(&body)]);
    assert_eq!(rig.settled(id, Status::ExecReview).body, "- one\n- \x1b[2Jtwo\n");
    for command in
        [&["list"][..], &["show", "1"], &["diff", "1"], &["logs", "1"], &["events"], &["stats"], &[]]
    {
        let shown = rig.ok(command);
        assert!(shown.contains("␛[2J") && !shown.contains('\x1b'), "{command:?}: {shown}");
    }
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let rig = Rig::new("");
    rig.add("a", &["--hold"]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = Ran::from(rig.maestro(&["list"]).stdout(writer).output().unwrap());
    assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""));
}

#[test]
fn settings_that_are_refused_after_editing_are_kept() {
    let mut rig = Rig::new("");
    rig.env.insert("TMPDIR".into(), text(&rig.shared));
    rig.env.insert("EDITOR".into(), "sed -i.old 's/^concurrency.*/concurrency = 0/'".into());
    let error = rig.refused(&["config", "edit"]);
    let kept = error.split("--file ").nth(1).unwrap().trim_end().trim_end_matches('`');
    write(kept.as_ref(), &fs::read_to_string(kept).unwrap().replace("concurrency = 0", "concurrency = 3"));
    rig.ok(&["config", "edit", "--file", kept]);
    assert_eq!(rig.ok(&["config", "get", "concurrency"]), "3\n");
}

#[test]
fn the_demo_repairs_and_lands_everything_and_leaves_nothing_behind() {
    let mut rig = Rig::empty();
    fs::remove_dir_all(&rig.home).unwrap();
    rig.env.insert("TMPDIR".into(), text(&rig.shared));
    let ran = rig.run(&["demo", "--json"]);
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    for part in ["scripted", "✗ verify failed", "✗ security-review rejected"] {
        assert_contains(&ran.stderr, part);
    }
    let result: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    let tasks: Vec<TaskSummary> = serde_json::from_value(result["tasks"].clone()).unwrap();
    assert_eq!(tasks.iter().map(|task| task.status).collect::<Vec<_>>(), [Status::Done; 4]);
    assert_eq!(result["tests"], "12 passed, 0 failed\n");
    assert!(!rig.home.exists());
    assert_eq!(fs::read_dir(&rig.shared).unwrap().count(), 0);
}

#[test]
fn a_takeover_with_no_terminal_and_no_commands_is_refused_and_stops_nothing() {
    let rig = Rig::new("");
    rig.script("execute", "hold writing; echo hello > hello.txt");
    let id = rig.add("greet", &[]);
    rig.reached("writing");
    let (ended, writer) = std::io::pipe().unwrap();
    drop(writer);
    for input in [Stdio::null(), ended.into()] {
        let ran = Ran::from(rig.maestro(&["takeover", "1"]).stdin(input).output().unwrap());
        assert_eq!(ran.code, Some(2));
        assert_contains(&ran.stderr, "no terminal to take task 1 over in");
    }
    rig.release("writing");
    assert_eq!(rig.settled(id, Status::ExecReview).runs.len(), 3);
}

#[test]
fn a_diff_can_be_of_some_files_or_of_what_changed_since_a_rejection() {
    let rig = Rig::new("");
    rig.script("execute", "echo first > a.txt; echo other > b.txt; [ $CALL = 1 ] || echo second >> a.txt");
    let id = rig.add("Write two files", &[]);
    let rejected = rig.settled(id, Status::ExecReview).summary.head.unwrap();
    rig.act("reject", id, &["--reason", "more"]);
    rig.settled(id, Status::ExecReview);

    let added = |flags: &[&str]| {
        let patch = rig.act("diff", id, flags);
        ["+first", "+second", "+other"].map(|line| patch.contains(line))
    };
    assert_eq!(added(&["b.txt"]), [false, false, true]);
    assert_eq!(added(&["b.txt", "a.txt"]), [true; 3]);
    assert_eq!(added(&["--since", rejected.as_str()]), [false, true, false]);
}
