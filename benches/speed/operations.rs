//! Every command and route that is not forge's or the daemon's own, each timed through both where it has both.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::api::Api;
use crate::maestro::{Maestro, program};
use crate::timing::{Figures, median, median_of, show, time};

const RUNS: usize = 7;

/// The task that an operation is done to.
#[derive(Clone, Copy, PartialEq)]
enum Given {
    /// Task 1, which awaits approval and stays so.
    First,
    New,
    Paused,
    Awaiting,
    /// By the scope gate, which can be waived.
    Parked,
    Landed,
}

use Given::*;

/// The command line and the call, either of which may be empty. `ID` is the task and `ROOT` the repository.
const OPERATIONS: &[(Given, &str, &str)] = &[
    (First, "--version", "GET /daemon"),
    (First, "-C .", "GET /projects/1"),
    (First, "list", "GET /projects/1/watch"),
    (First, "list --json", "GET /tasks"),
    (First, "show ID", "GET /tasks/ID"),
    (First, "diff ID --stat", "GET /tasks/ID/diff"),
    (First, "diff ID", "GET /tasks/ID/patch"),
    (First, "logs ID", "GET /logs/2"),
    (First, "export ID", "GET /tasks/ID/export"),
    (First, "events", "GET /events?follow=false"),
    (First, "events --tail 100", "GET /events?follow=false&tail=100"),
    (First, "stats", "GET /projects/1/stats"),
    (First, "wait", "POST /projects/1/wait {}"),
    (First, "init", r#"POST /projects {"path": "ROOT"}"#),
    (First, "config export", "GET /projects/1/settings"),
    (First, "config get verify", "GET /projects/1/settings/verify"),
    (
        First,
        "config set agent_rules None",
        r#"PATCH /projects/1/settings {"key": "agent_rules", "value": "a"}"#,
    ),
    (First, "config edit --file ../settings.toml", "PUT /projects/1/settings SETTINGS"),
    (First, "pause", "POST /projects/1/pause"),
    (First, "resume", "POST /projects/1/resume"),
    (First, "doctor", "GET /doctor?project=1"),
    (First, "gc --dry-run", r#"POST /projects/1/gc {"dry_run": true}"#),
    (First, "board --no-open", "POST /board/codes"),
    (First, "completions zsh", "GET /board/catalogue"),
    (First, "man ../man", "GET /projects"),
    (First, "daemon status", "GET /projects/lookup?path=ROOT"),
    (First, "add Write", r#"POST /tasks {"project": 1, "task": {"title": "Write"}}"#),
    (First, "", r#"POST /projects/1/import {"tasks": [{"title": "Write"}]}"#),
    (New, "edit ID --priority 0", r#"PATCH /tasks/ID {"priority": 0}"#),
    (New, "start ID", "POST /tasks/ID/start"),
    (New, "pause ID", "POST /tasks/ID/pause"),
    (Paused, "resume ID", "POST /tasks/ID/resume"),
    (New, "cancel ID", "POST /tasks/ID/cancel"),
    (Awaiting, "approve ID", r#"POST /approvals {"ids": [ID]}"#),
    (Awaiting, "reject ID --reason No", r#"POST /tasks/ID/reject {"reason": "No"}"#),
    (Awaiting, "takeover ID --shell", "POST /tasks/ID/takeover"),
    (Parked, "waive ID", "POST /tasks/ID/waive {}"),
    (Parked, "retry ID", "POST /tasks/ID/retry {}"),
    (Landed, "revert ID", "POST /tasks/ID/revert"),
    (New, "run Write", ""),
];

/// The figures of the commands, and those of the routes.
pub fn measure(maestro: &Maestro<'_>) -> [Figures; 2] {
    let (api, root) = (Api::of(maestro), maestro.site.repo.to_str().unwrap());
    let settings = String::from_utf8(api.call("GET /projects/1/settings")).unwrap();
    let (mut commands, mut routes) = (Figures::new(), Figures::new());
    for &(given, command, call) in OPERATIONS {
        if !command.is_empty() {
            let run = |id: &str| drop(maestro.run(&command.replace("ID", id).split(' ').collect::<Vec<_>>()));
            commands.push((
                format!("`maestro {}`", command.replace(" ../", " ")),
                show(median_for(maestro, &api, given, run)),
            ));
        }
        if !call.is_empty() {
            let fill = |id: &str| call.replace("ID", id).replace("ROOT", root).replace("SETTINGS", &settings);
            let taken = median_for(maestro, &api, given, |id| drop(api.call(&fill(id))));
            routes
                .push((format!("`{}`", call.split(' ').take(2).collect::<Vec<_>>().join(" ")), show(taken)));
        }
    }
    commands.push((
        "`mcp`, to the answer of `list_tasks`".to_owned(),
        show(median_of(RUNS, || ask_mcp(maestro))),
    ));
    [commands, routes]
}

fn ask_mcp(maestro: &Maestro<'_>) {
    let mut command = maestro.site.command(program());
    let mut server = command.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let client = json!({"name": "bench", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "list_tasks"}}),
    ] {
        writeln!(server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }
    let answer = BufReader::new(server.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
    assert!(answer.contains("Write a file"), "{answer}");
    server.wait().unwrap();
}

fn median_for(maestro: &Maestro<'_>, api: &Api, given: Given, operate: impl Fn(&str)) -> Duration {
    let once = |_| {
        let id = provide(maestro, given);
        let taken = time(|| operate(&id));
        if given != First {
            clear_away(api);
        }
        taken
    };
    median((0..RUNS).map(once).collect())
}

fn provide(maestro: &Maestro<'_>, given: Given) -> String {
    let id = match given {
        First => return "1".to_owned(),
        Parked => maestro.add(&["--scope", "elsewhere"]),
        _ => maestro.add(&[]),
    };
    let steps: &[&str] = match given {
        First | New => &[],
        Paused => &["pause"],
        Awaiting | Parked => &["start", "wait"],
        Landed => &["start", "wait", "approve", "wait"],
    };
    steps.iter().for_each(|step| drop(maestro.run(&[step, &id])));
    id
}

/// Waits for what an operation set off, and cancels what would otherwise keep a worktree.
fn clear_away(api: &Api) {
    let settle =
        || serde_json::from_slice::<maestro_api::WaitResponse>(&api.call("POST /projects/1/wait {}"));
    let holders: Vec<_> =
        settle().unwrap().unfinished.into_iter().filter(|task| task.worktree.is_some()).skip(1).collect();
    for task in &holders {
        api.call(&format!("POST /tasks/{}/cancel", task.id));
    }
    if !holders.is_empty() {
        settle().unwrap();
    }
}
