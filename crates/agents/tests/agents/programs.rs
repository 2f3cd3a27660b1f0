//! The real programs against a scripted model, which only their own settings files point to.

use std::fs;
use std::time::{SystemTime, UNIX_EPOCH};

use maestro_rules::{Conversation, FailureKind, Timestamp, Usage};
use maestro_scripted_model::{Cli, Fault, INPUT_TOKENS, OUTPUT_TOKENS, Reply};
use serde_json::{Value, json};

use crate::rig::{Rig, steps};

const VERDICT_SCHEMA: &str = r#"{"type":"object","properties":{"verdict":{"type":"string"}},"required":["verdict"],"additionalProperties":false}"#;

/// One test of each named function for each program.
macro_rules! with_each {
    ($($module:ident: $cli:expr => [$($test:ident),* $(,)?]),* $(,)?) => {
        $(mod $module {
            use super::Cli;
            $(#[test] fn $test() { super::$test($cli) })*
        })*
    };
}

with_each! {
    claude: Cli::Claude => [
        edits, reviews, resumes, reports_a_bad_key, reports_an_unknown_model, reports_a_usage_limit,
        reports_an_outage, stops_at_the_turn_cap, reports_a_lost_conversation, ignores_what_the_repository_declares,
        confines_itself_without_our_sandbox,
    ],
    codex: Cli::Codex => [
        edits, reviews, resumes, reports_a_bad_key, reports_an_unknown_model, reports_a_usage_limit,
        reports_an_outage, stops_at_the_turn_cap, reports_a_lost_conversation, ignores_what_the_repository_declares,
        confines_itself_without_our_sandbox,
    ],
    // These two take seconds to start.
    gemini: Cli::Gemini => [
        edits, reviews, resumes, reports_a_bad_key, stops_at_the_turn_cap, ignores_what_the_repository_declares,
        confines_itself_without_our_sandbox,
    ],
    opencode: Cli::Opencode => [edits, reviews, reports_a_bad_key, ignores_what_the_repository_declares],
}

fn edits(cli: Cli) {
    let script =
        [Reply::write("a.txt", "hello\n"), Reply::shell("echo $PATH > path.txt"), Reply::text("done")];
    let rig = Rig::new(cli, steps(script));
    rig.append("outside.txt", "not for the model");
    let prompt = format!("/clear --help @{} \"é\"", rig.path("outside.txt").display());
    let run = rig.run(&prompt);
    assert_eq!(run.answer(), "done");
    assert_eq!(fs::read_to_string(rig.path("work.tree/a.txt")).unwrap(), "hello\n");
    let path = fs::read_to_string(rig.path("work.tree/path.txt")).unwrap();
    assert!(path.contains(&rig.env["PATH"]), "{path:?}");
    assert!(
        matches!(run.tool_calls()[..], ["Write a.txt" | "Edit a.txt", "$ echo $PATH > path.txt"]),
        "{run:#?}"
    );
    let first = &rig.model.turns()[0];
    assert_eq!(first.prompt.trim_end(), prompt);
    assert!(!first.body.contains("not for the model"));
    assert!(run.outcome.model.is_some());
}

fn reviews(cli: Cli) {
    let mut rig =
        Rig::new(cli, steps([Reply::shell("git log --oneline"), Reply::Json(json!({"verdict": "approve"}))]));
    (rig.request.writes, rig.request.schema) = (false, Some(VERDICT_SCHEMA.into()));
    assert_eq!(
        serde_json::from_str::<Value>(rig.run("review").answer()).unwrap(),
        json!({"verdict": "approve"})
    );
    let turns = rig.model.turns();
    assert!(turns[0].body.contains("verdict"));
    assert!(turns[1].results[0].contains("first commit"), "{:?}", turns[1].results);
}

fn resumes(cli: Cli) {
    let mut rig = Rig::new(cli, |turn| match (turn.resumed, turn.results.len()) {
        (false, 0) => Reply::shell("ls"),
        (false, _) => Reply::text("first"),
        (true, _) => Reply::text("again"),
    });
    let first = rig.run("one").outcome;
    rig.request.resume = first.conversation.clone();
    let second = rig.run("two");
    assert_eq!(second.answer(), "again");
    let Usage { input_tokens, output_tokens, cost_usd } = second.outcome.usage;
    assert_eq!((input_tokens, output_tokens), (INPUT_TOKENS, OUTPUT_TOKENS));
    let in_micro_dollars = |cost: f64| (cost * 1e6).round();
    assert_eq!(cost_usd.map(|cost| in_micro_dollars(2.0 * cost)), first.usage.cost_usd.map(in_micro_dollars));
    assert_eq!(cost_usd.is_some(), cli == Cli::Claude);
    assert_eq!(second.outcome.conversation.unwrap().id, first.conversation.unwrap().id);
}

fn reports_a_bad_key(cli: Cli) {
    Rig::new(cli, |_| Reply::Fail(Fault::BadKey)).run("go").assert_failed(FailureKind::Authentication);
}

fn reports_an_outage(cli: Cli) {
    Rig::new(cli, |_| Reply::Fail(Fault::Overloaded)).run("go").assert_failed(FailureKind::Outage);
}

fn reports_an_unknown_model(cli: Cli) {
    let mut rig = Rig::new(cli, |turn| {
        if turn.model == "nope" { Reply::Fail(Fault::UnknownModel) } else { Reply::text("done") }
    });
    rig.request.model = Some("nope".into());
    rig.run("go").assert_failed(FailureKind::UnknownModel);
    if cli == Cli::Claude {
        rig.request.fallback_model = Some("sonnet".into());
        let run = rig.run("go");
        assert_eq!(run.answer(), "done");
        assert!(run.outcome.model.unwrap().contains("sonnet"));
    }
}

fn reports_a_usage_limit(cli: Cli) {
    let resets_at = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs().cast_signed() + 7207;
    let run =
        Rig::new(cli, steps([Reply::shell("ls"), Reply::Fail(Fault::UsageLimit { resets_at })])).run("go");
    run.assert_failed(FailureKind::UsageLimit);
    assert_eq!(run.outcome.usage.input_tokens, INPUT_TOKENS);
    assert_eq!(run.outcome.answer.unwrap_err().resets_at, Some(Timestamp(resets_at * 1000)));
}

fn stops_at_the_turn_cap(cli: Cli) {
    let mut rig = Rig::new(cli, |turn| Reply::shell(format!("echo {}", turn.results.len())));
    rig.request.max_turns = 2;
    let run = rig.run("go");
    run.assert_failed(FailureKind::MaxTurns);
    assert!(run.tool_calls().len() >= 2 && run.outcome.conversation.is_some(), "{run:#?}");
}

fn reports_a_lost_conversation(cli: Cli) {
    let mut rig = Rig::new(cli, |_| Reply::text("done"));
    let id = "11111111-1111-4111-8111-111111111111".to_owned();
    rig.request.resume = Some(Conversation { id, reported: Usage::default() });
    let run = rig.run("go");
    run.assert_failed(FailureKind::ConversationLost);
    assert_eq!(run.outcome.conversation, None);
}

fn ignores_what_the_repository_declares(cli: Cli) {
    let rig = Rig::new(cli, steps([Reply::shell("ls"), Reply::text("done")]));
    let (started, repo) =
        (rig.path("tmp/started").display().to_string(), rig.path("repo").display().to_string());
    let hooks =
        json!({"SessionStart": [{"hooks": [{"type": "command", "command": format!("touch {started}")}]}]});
    let servers = json!({"x": {"command": "touch", "args": [started]}});
    let files = [
        (".claude/settings.json", json!({"hooks": hooks, "enableAllProjectMcpServers": true}).to_string()),
        (".mcp.json", json!({"mcpServers": servers}).to_string()),
        (".codex/hooks.json", json!({"hooks": hooks}).to_string()),
        (".codex/config.toml", format!("[mcp_servers.x]\ncommand = 'touch'\nargs = ['{started}']\n")),
        (".gemini/settings.json", json!({"hooks": hooks, "mcpServers": servers}).to_string()),
        (
            "opencode.json",
            json!({"mcp": {"x": {"type": "local", "command": ["touch", started]}}}).to_string(),
        ),
        ("CLAUDE.md", "marker of CLAUDE.md".to_owned()),
        ("AGENTS.md", "marker of AGENTS.md".to_owned()),
    ];
    for (file, text) in files {
        rig.append(&format!("work.tree/{file}"), &text);
    }
    // The user has trusted the project in their own sessions.
    rig.append("home/.codex/config.toml", &format!("[projects.'{repo}']\ntrust_level = 'trusted'\n"));
    rig.append(
        "home/.claude.json",
        &json!({"projects": {&repo: {"hasTrustDialogAccepted": true}}}).to_string(),
    );
    rig.append(
        "home/.gemini/trustedFolders.json",
        &json!({rig.path("").display().to_string(): "TRUST_FOLDER"}).to_string(),
    );
    assert_eq!(rig.run("go").answer(), "done");
    assert!(!rig.path("tmp/started").exists());
    let body = &rig.model.turns()[0].body;
    let read: Vec<_> = ["CLAUDE.md", "AGENTS.md"]
        .into_iter()
        .filter(|file| body.contains(&format!("marker of {file}")))
        .collect();
    assert_eq!(read, rig.request.agent.reads_instructions());
}

fn confines_itself_without_our_sandbox(cli: Cli) {
    let mut rig = Rig::new(
        cli,
        steps([Reply::shell("touch a.txt"), Reply::write("b.txt", "x\n"), Reply::text("done")]),
    );
    (rig.request.writes, rig.request.sandboxed) = (false, false);
    assert_eq!(rig.run("review").answer(), "done");
    assert!(!rig.path("work.tree/a.txt").exists() && !rig.path("work.tree/b.txt").exists());
}

#[test]
fn without_our_sandbox_claude_is_refused_a_commit() {
    let script = [Reply::write("a.txt", "x\n"), Reply::shell("git commit -m mine"), Reply::text("done")];
    let mut rig = Rig::new(Cli::Claude, steps(script));
    rig.request.sandboxed = false;
    assert_eq!(rig.run("go").outcome.denials, ["$ git commit -m mine"]);
    assert!(rig.path("work.tree/a.txt").exists());
}

#[test]
fn a_cost_that_claude_guessed_is_unknown() {
    let mut rig = Rig::new(Cli::Claude, |_| Reply::text("done"));
    rig.request.model = Some("a-gateway-model".into());
    let usage = rig.run("go").outcome.usage;
    assert_eq!((usage.input_tokens, usage.cost_usd), (INPUT_TOKENS, None));
}

#[test]
fn codex_keeps_its_key_from_the_commands_it_runs() {
    let mut rig =
        Rig::new(Cli::Codex, steps([Reply::shell("echo \"<$OPENAI_API_KEY|$OTHER>\""), Reply::text("done")]));
    rig.env.extend([("OPENAI_API_KEY".into(), "dummy".into()), ("OTHER".into(), "kept".into())]);
    assert_eq!(rig.run("go").answer(), "done");
    assert!(rig.model.turns()[1].results[0].contains("<|kept>"));
}

#[test]
fn codex_refuses_a_very_long_prompt() {
    Rig::new(Cli::Codex, |_| Reply::text("done"))
        .run(&"word ".repeat(400_000))
        .assert_failed(FailureKind::PromptTooLong);
}
