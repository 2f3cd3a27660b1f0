//! What goes into an agent and what comes out, however badly it behaves.

use std::fs;

use maestro_rules::{FailureKind, Status};

use crate::rig::{Rig, assert_contains, text, write};

/// Claude Code's last line.
const RESULT: &str =
    r#"{"type":"result","subtype":"success","is_error":false,"result":"Done.","session_id":"s"}"#;

/// A project whose author is this script, in place of a program of that kind.
fn with_author(kind: &str, script: &str, settings: &str) -> Rig {
    let rig = Rig::unregistered();
    let (program, config) = (rig.path("author"), rig.maestro_home().join("config.toml"));
    rig.executable(&program, &format!("#!/bin/sh\n{script}\n"));
    let agents = fs::read_to_string(&config).unwrap();
    write(&config, &format!("{agents}[agents.author]\nkind = {kind:?}\ncommand = [{program:?}]\n"));
    rig.init(&format!("agent = 'scripted'\nagents.executor = 'author'\n{settings}"));
    rig
}

#[test]
fn an_agent_that_hangs_after_its_result_is_ended_and_the_task_goes_on() {
    let rig = with_author("claude", &format!("echo x > file; echo '{RESULT}'; exec sleep 600"), "");
    let task = rig.land(rig.add("Write a file", &[]));
    assert_eq!((task.attempts[0].report.as_str(), task.runs.len()), ("Done.", 3));
}

#[test]
fn a_child_that_holds_the_pipes_of_an_agent_or_a_gate_holds_nothing_up() {
    let rig = Rig::new("verify = 'sleep 600 & true'");
    rig.script("execute", "echo x > file; sleep 600 & echo Done.");
    rig.script("review", "sleep 600 & approve");
    assert_eq!(rig.land(rig.add("Write a file", &[])).runs.len(), 3);
}

#[test]
fn a_silent_agent_times_out_and_the_next_attempt_builds_on_its_edits() {
    let rig = Rig::new("timeout = '2s'\nmax_retries = 0");
    rig.script("execute", "echo $CALL >> notes; [ $CALL = 2 ] || exec sleep 600");
    let id = rig.add("Take notes", &[]);

    let task = rig.settled(id, Status::NeedsAttention);
    assert_eq!(task.runs[0].failure.as_ref().unwrap().kind, FailureKind::TimedOut);
    assert_contains(&task.summary.waiting.unwrap(), "maestro config set timeout");

    rig.ok(&["config", "set", "timeout", "1h"]);
    rig.act("retry", id, &[]);
    rig.land(id);
    assert_eq!(rig.on_main("notes").as_deref(), Some("1\n2\n"));
}

#[test]
fn a_quiet_tool_call_that_outlasts_every_grace_is_no_hang() {
    let call = r#"{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{"command":"make"}}]}}"#;
    let rig = with_author("claude", &format!("echo '{call}'; sleep 6; echo x > file; echo '{RESULT}'"), "");
    let id = rig.add("Build", &[]);
    rig.until("the call is shown", || rig.task(id).summary.activity.as_deref() == Some("$ make"));
    assert_eq!(rig.land(id).runs.len(), 3);
}

#[test]
fn a_huge_task_arrives_whole_on_stdin_at_an_agent_that_writes_before_it_reads() {
    let rig = with_author(
        "command",
        "seq 200000; seq 200000 >&2; cat > $SHARED/prompt; : > $SHARED/reached.read
         until [ -e $SHARED/released.read ]; do sleep 0.02; done; echo x > file",
        "",
    );
    let line = "--a-marker-of-the-body \"double\" 'single' `touch pwned` $(touch pwned) {{ x }} \\n é中\n";
    let (body, file) = (line.repeat((2 << 20) / line.len()), rig.path("body"));
    write(&file, &body);
    let id = rig.add("--dash \"and\" 'quotes'", &["--body-file", &text(&file)]);
    rig.reached("read");

    rig.lend("ps");
    let processes = rig.command("ps").args(["-A", "-ww", "-o", "args"]).output().unwrap().stdout;
    let processes = String::from_utf8_lossy(&processes);
    assert!(processes.contains(&text(&rig.path("author"))) && !processes.contains("a-marker-of-the-body"));
    let prompt = fs::read_to_string(rig.shared.join("prompt")).unwrap();
    assert!(prompt.contains(body.trim_end()) && prompt.contains("--dash \"and\" 'quotes'"));
    rig.release("read");
    rig.land(id);
    assert_eq!(rig.git(&["ls-files"]), "README.md\nfile");
}

#[test]
fn an_agent_that_never_reads_and_prints_what_is_not_text_is_still_heard() {
    let rig = with_author("command", r"echo x > file; printf 'Done \377\000 here.\r\n'", "");
    let task = rig.land(rig.add("Write a file", &["--body", &"long ".repeat(20_000)]));
    assert_contains(&task.attempts[0].report, "here.");
}

#[test]
fn a_plan_is_read_from_amid_prose_and_a_faulty_one_is_asked_for_once_more_and_never_guessed() {
    let rig = Rig::new("max_retries = 0");
    let plan = |deps: [u8; 2]| {
        let [first, second] = deps.map(|dep| if dep == 0 { String::new() } else { dep.to_string() });
        format!(
            r#"{{"plan": "In two.", "subtasks": [{{"title": "A", "complexity": "easy", "deps": [{first}]}}, {{"title": "B", "complexity": "easy", "deps": [{second}]}}]}}"#
        )
    };
    let fenced =
        |json: &str| format!("echo 'My plan:'; echo '```json'; echo '{json}'; echo '```'; echo Enjoy.");
    let faults =
        [(plan([0, 1])[..90].to_owned(), "EOF"), (plan([2, 1]), "cycle"), (plan([0, 9]), "position 9")];
    for (answer, fault) in &faults {
        rig.script("decompose", &fenced(answer));
        let id = rig.add("Split it", &["--complexity", "hard"]);
        assert_contains(&rig.waits(id, Status::NeedsAttention), fault);
        assert_eq!(rig.calls(id), ["decompose"; 2]);
        assert_contains(&rig.prompt(id, "decompose", 2), fault);
    }
    assert_eq!(rig.json::<Vec<serde_json::Value>>(&["list"]).len(), faults.len());

    rig.script("decompose", &fenced(&plan([0, 1])));
    let task = rig.settled(rig.add("Split it", &["--complexity", "hard"]), Status::PlanReview);
    assert_eq!((task.plan.unwrap().subtasks.len(), task.runs.len()), (2, 1));
}

#[test]
fn what_an_agent_cannot_commit_is_committed_for_it() {
    let rig = Rig::new("");
    rig.script("execute", "echo x > file; git add file && git commit -qm mine || echo 'I could not commit.'");
    let task = rig.land(rig.add("Write a file", &[]));
    assert_contains(&task.attempts[0].report, "I could not commit.");
    assert_eq!(rig.git(&["log", "--format=%s", "main^..main^2"]), "Write a file (task 1)");
}
