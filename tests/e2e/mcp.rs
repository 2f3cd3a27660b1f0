//! `maestro mcp`, with the real Claude Code and Codex as its clients and a scripted model behind them.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use maestro_rules::Status;
use maestro_scripted_model::{Cli, Reply, ScriptedModel};
use serde_json::{Value, json};

use crate::rig::{Ran, Rig, assert_contains};

const MAESTRO: &str = env!("CARGO_BIN_EXE_maestro");

/// The client is set up as the manual says, adds a task, and asks what is going on.
fn adds_a_task_and_asks(cli: Cli, set_up: &[&str], ask: &[&str]) {
    let model = ScriptedModel::start(|turn| match turn.results.len() {
        0 => Reply::Call(
            "mcp__maestro__add_task".into(),
            json!({"title": "From the chat", "body": "Details", "after": [1]}),
        ),
        1 => Reply::Call("mcp__maestro__status".into(), json!({})),
        _ => Reply::text("done"),
    });
    let mut rig = Rig::new("");
    rig.lend("node");
    rig.install_program(cli, &model);
    rig.settled(rig.add("Earlier", &[]), Status::ExecReview);
    for arguments in [set_up, ask] {
        let ran = Ran::from(rig.command(cli.name()).args(arguments).output().unwrap());
        assert_eq!(ran.code, Some(0), "{ran:?}");
    }

    let results = model.turns().pop().unwrap().results;
    assert_contains(&results[0], "it depends on task 1");
    assert_contains(&results[1], "maestro approve 1");
    let task = rig.task(2);
    assert_eq!((task.summary.title.as_str(), task.body.as_str()), ("From the chat", "Details"));
}

#[test]
fn claude_code_adds_a_task_and_asks_what_is_going_on() {
    let ask = ["-p", "Add a task", "--allowedTools", "mcp__maestro"];
    adds_a_task_and_asks(
        Cli::Claude,
        &["mcp", "add", "--scope", "user", "maestro", "--", MAESTRO, "mcp"],
        &ask,
    );
}

#[test]
fn codex_adds_a_task_and_asks_what_is_going_on() {
    let ask = [
        "exec",
        "-c",
        "mcp_servers.maestro.required=true",
        "-c",
        "mcp_servers.maestro.default_tools_approval_mode='approve'",
        "Add a task",
    ];
    adds_a_task_and_asks(Cli::Codex, &["mcp", "add", "maestro", "--", MAESTRO, "mcp"], &ask);
}

struct Session {
    server: Child,
    answers: BufReader<ChildStdout>,
}

impl Session {
    fn open(rig: &Rig) -> Self {
        let mut server = rig.maestro(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut session = Self { answers: BufReader::new(server.stdout.take().unwrap()), server };
        let client = json!({"name": "test", "version": "1"});
        session.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        session.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        session
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        serde_json::from_str(&(&mut self.answers).lines().next().unwrap().unwrap()).unwrap()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let answer = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        match answer["result"]["content"][0]["text"].as_str() {
            Some(text) if answer["result"]["isError"] != true => Ok(serde_json::from_str(text).unwrap()),
            _ => Err(answer.to_string()),
        }
    }
}

#[test]
fn no_tool_approves_waives_or_changes_settings() {
    let rig = Rig::new("");
    let id = rig.add("Wait for a person", &[]);
    rig.settled(id, Status::ExecReview);
    let mut session = Session::open(&rig);
    let listed = session.request("tools/list", json!({}));
    let names: Vec<_> =
        listed["result"]["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["add_task", "status", "list_tasks", "show_task", "start_forge", "forge_status"]);

    assert_contains(&session.call("approve", json!({"id": id})).unwrap_err(), "only the user can approve");
    let forced = session.call("add_task", json!({"title": "Now", "release": "started"}));
    assert_contains(&forced.unwrap_err(), "unknown field `release`");
    let shown = session.call("show_task", json!({"id": id})).unwrap();
    assert_eq!(shown["status"], "exec_review");
    assert_eq!(shown["latest_attempt"]["reviews"].as_array().unwrap().len(), 2);
    assert_eq!(session.call("list_tasks", json!({})).unwrap()["count"], 1);
}

#[test]
fn another_repositorys_tasks_are_not_shown() {
    let rig = Rig::new("");
    rig.git(&["clone", "-q", ".", "../other"]);
    rig.ok(&["-C", "../other", "init"]);
    rig.ok(&["-C", "../other", "add", "Not for this chat", "--hold"]);
    let refusal = Session::open(&rig).call("show_task", json!({"id": 1})).unwrap_err();
    assert_contains(&refusal, "task 1 belongs to another repository");
}

#[test]
fn a_session_outlasts_the_daemon_and_ends_with_its_client() {
    let rig = Rig::unregistered();
    let mut session = Session::open(&rig);
    assert!(!rig.maestro_home().join("state").exists(), "nothing starts before a tool is called");
    assert_contains(&session.call("add_task", json!({"title": "Too early"})).unwrap_err(), "maestro init");

    rig.init("");
    rig.ok(&["daemon", "stop"]);
    assert_eq!(
        session.call("add_task", json!({"title": "In time", "hold": true, "priority": 0})).unwrap()["id"],
        1
    );
    assert!(session.server.wait().unwrap().success());
}

#[test]
fn a_forge_is_started_and_then_waits_for_the_person() {
    let rig = Rig::for_forge("core", "");
    let mut session = Session::open(&rig);
    let wish = json!({"idea": "a CLI that splits bills", "depth": "hands-off", "no_research": true});
    assert_eq!(session.call("start_forge", wish).unwrap()["phase"], "clarify");
    rig.until("it pauses", || {
        session.call("status", json!({})).unwrap()["forge"]["outlook"] == "needs_person"
    });
    let status = session.call("forge_status", json!({})).unwrap();
    assert_contains(status["waiting"].as_str().unwrap(), "maestro forge continue");
    assert_eq!(status["documents"], json!(["docs/features.md"]));
}
