//! The API answers only the user, and text from tasks and agents stays text.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;

use maestro_rules::Status;

use crate::rig::{Rig, assert_contains};

const APPROVAL: &str = r#"{"ids": [1]}"#;
const JSON: (&str, &str) = ("Content-Type", "application/json");

fn awaiting_approval() -> Rig {
    let rig = Rig::new("");
    rig.settled(rig.add("Write a file", &[]), Status::ExecReview);
    rig
}

#[test]
fn every_documented_route_needs_the_token_which_only_its_owner_can_read() {
    let rig = awaiting_approval();
    let (api, before) = (rig.api(), rig.ok(&["--json", "events"]));
    assert!(api.daemon.url.starts_with("http://127.0.0.1:"));
    assert_eq!(fs::metadata(&api.daemon.token_file).unwrap().permissions().mode() & 0o077, 0);

    let document = api.get("/openapi.json");
    let paths = document["paths"].as_object().unwrap();
    assert!(["/tasks", "/events", "/approvals"].iter().all(|path| paths.contains_key(*path)));
    let wrong =
        [&[][..], &[("Authorization", "Bearer ")], &[("Authorization", &api.bearer[..api.bearer.len() - 1])]];
    for (path, methods) in paths {
        for method in methods.as_object().unwrap().keys() {
            for headers in wrong {
                let response = api.send(
                    &method.to_uppercase(),
                    &path.replace("{id}", "1").replace(['{', '}'], ""),
                    headers,
                    "",
                );
                assert_eq!(response.status(), 401, "{method} {path}");
            }
        }
    }
    for reference in document.to_string().split("\"#/").skip(1) {
        let pointer = format!("/{}", reference.split('"').next().unwrap());
        assert!(document.pointer(&pointer).is_some(), "{pointer}");
    }
    assert_eq!(rig.ok(&["--json", "events"]), before);
    assert_eq!(api.get("/tasks")[0]["status"], "exec_review");
}

#[test]
fn an_agent_cannot_approve_with_what_it_is_given() {
    let rig = awaiting_approval();
    let (maestro, api) = (env!("CARGO_BIN_EXE_maestro"), rig.api());
    let attempt = format!(
        "env; cat $PROMPT; cat {}; {maestro} approve 1; echo approve exited with $?",
        api.daemon.token_file
    );
    rig.script("execute", &format!("{{ {attempt}; }} > $SHARED/seen 2>&1; echo x > file"));
    rig.act("reject", 1, &["--reason", "again"]);

    assert_eq!(rig.settled(1, Status::ExecReview).approvals.len(), 1);

    let seen = fs::read_to_string(rig.shared.join("seen")).unwrap();
    assert_contains(&seen, "Permission denied");
    assert_contains(&seen, "approve exited with 1");
    assert!(!seen.contains(api.bearer.trim_start_matches("Bearer ")));
}

#[test]
fn a_foreign_host_or_origin_and_a_form_are_refused_even_with_the_token() {
    let rig = awaiting_approval();
    let (api, before) = (rig.api(), rig.ok(&["--json", "events"]));
    let token = ("Authorization", api.bearer.as_str());
    let rebound = api.daemon.url.replace("http://127.0.0.1", "127.0.0.1.example.invalid");
    let foreign = [
        ("Host", "example.invalid"),
        ("Host", &rebound),
        ("Origin", "https://example.invalid"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
    ];
    for header in foreign {
        assert_eq!(api.send("POST", "/approvals", &[token, JSON, header], APPROVAL).status(), 403);
        let stream = api.send("GET", "/events", &[token, header, ("Accept", "text/event-stream")], "");
        assert_eq!(stream.status(), 403, "{header:?}");
        assert!(!stream.headers().contains_key("access-control-allow-origin"));
    }
    for form in ["application/x-www-form-urlencoded", "multipart/form-data; boundary=x", "text/plain"] {
        for path in ["/approvals", "/tasks/1/cancel"] {
            assert_eq!(api.send("POST", path, &[token, ("Content-Type", form)], APPROVAL).status(), 415);
        }
    }
    assert_eq!(rig.ok(&["--json", "events"]), before);

    assert_eq!(
        api.send("POST", "/approvals", &[token, JSON, ("Origin", &api.daemon.url)], APPROVAL).status(),
        200
    );
    rig.settled(1, Status::Done);
}

#[test]
fn a_faulty_request_gets_an_error_in_json_and_the_daemon_carries_on() {
    let rig = awaiting_approval();
    let api = rig.api();
    let document = api.get("/openapi.json");
    let with_ids = document["paths"].as_object().unwrap().iter().filter(|(path, _)| path.contains("{id}"));
    let mut requests = vec![
        ("GET".to_owned(), "/nowhere".to_owned(), ""),
        ("DELETE".into(), "/tasks".into(), ""),
        ("GET".into(), "/tasks?project=9".into(), ""),
        ("GET".into(), "/tasks/one".into(), ""),
        ("POST".into(), "/approvals".into(), "{"),
        ("POST".into(), "/approvals".into(), r#"{"ids": [1, 0]}"#),
        ("POST".into(), "/projects/1/wait".into(), r#"{"ids": [99]}"#),
        ("POST".into(), "/tasks".into(), r#"{"project": 9, "task": {"title": "x"}}"#),
    ];
    for (path, methods) in with_ids {
        for (method, id) in
            methods.as_object().unwrap().keys().flat_map(|method| [(method, "0"), (method, "999")])
        {
            requests.push((method.to_uppercase(), path.replace("{id}", id).replace(['{', '}'], ""), "{}"));
        }
    }
    for (method, path, body) in requests {
        let response = api.send(&method, &path, &[("Authorization", &api.bearer), JSON], body);
        assert!(response.status().is_client_error(), "{method} {path}: {}", response.status());
        let error: serde_json::Value = serde_json::from_reader(response.into_body().into_reader()).unwrap();
        assert!(error["error"].is_string(), "{method} {path}");
    }
    assert_eq!(rig.api().daemon.pid, api.daemon.pid);
    assert_eq!(rig.task(1).summary.status, Status::ExecReview);
}

#[test]
fn events_replay_after_the_last_one_seen_across_a_restart_and_then_follow() {
    let rig = awaiting_approval();
    let ids =
        || rig.json::<Vec<serde_json::Value>>(&["events"]).into_iter().map(|event| event["id"].to_string());
    let earlier: Vec<_> = ids().collect();
    rig.ok(&["daemon", "stop"]);
    rig.ok(&["daemon", "start"]);
    let api = rig.api();

    let stream =
        api.send("GET", "/events", &[("Authorization", &api.bearer), ("Last-Event-ID", &earlier[2])], "");
    assert_eq!(stream.headers()["content-type"], "text/event-stream");
    rig.land(1);

    let missed: Vec<_> = ids().skip(3).collect();
    assert!(missed.len() > earlier.len() - 3);
    let lines = BufReader::new(stream.into_body().into_reader()).lines();
    let heard = lines.filter_map(|line| Some(line.unwrap().strip_prefix("id:")?.trim().to_owned()));
    assert_eq!(heard.take(missed.len()).collect::<Vec<_>>(), missed);
}

#[test]
fn markup_and_terminal_escapes_are_shown_as_text() {
    let rig = Rig::new(r#"verify = 'printf "gate\033]0;x\007\033[2J"; test -e second'"#);
    let markup = "<img src=x onerror=alert(1)> \"q\" '; DROP TABLE tasks; --";
    rig.script(
        "execute",
        r#"text=$(printf 'agent\033]0;x\007\033[2J\302\233\rmore'); echo "$text" | tee "file$text"; echo "$text" >&2; [ $CALL = 1 ] || touch second"#,
    );
    rig.script("review", r#"printf '%s' '{"verdict": "approve", "summary": "review\u001b[2J", "findings": [{"severity": "suggestion", "problem": "\u001b]0;x\u0007", "file": "\u001b[2J"}]}'"#);
    let title = format!("{markup}\u{1b}]0;x\u{7}\u{1b}[2J");
    let mut shown = Vec::new();
    let commands: [&[&str]; 10] = [
        &["run", &title, "--body", &title],
        &[],
        &["list"],
        &["show", "1"],
        &["diff", "1"],
        &["diff", "1", "--stat"],
        &["logs", "1"],
        &["events"],
        &["wait"],
        &["approve", "1"],
    ];
    for command in commands {
        // With colour on, nothing strips escapes on the way out.
        let output = rig.maestro(command).env("CLICOLOR_FORCE", "1").output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 3)), "{command:?}: {output:?}");
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        for escape in ["\u{1b}]", "\u{1b}[2J", "\u{7}", "\u{9b}", "\r"] {
            assert!(!text.contains(escape), "{command:?} printed {escape:?}: {text:?}");
        }
        shown.push(text);
    }
    assert_contains(&shown[3], markup);
    rig.settled(1, Status::Done);
    assert!(!rig.git(&["log", "--format=%B", "main"]).contains('\u{1b}'));
}
