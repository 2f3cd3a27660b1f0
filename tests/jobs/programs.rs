//! The real programs against a scripted model, which only their own settings files point to.

use std::fs;
use std::time::{SystemTime, UNIX_EPOCH};

use maestro_agents::{AgentKind, Env, Outcome, Request};
use maestro_rules::{Conversation, FailureKind, Timestamp, Usage};
use maestro_sandbox::{Audience, Denial, Layout, scrub};
use maestro_scripted_model::{Cli, Fault, INPUT_TOKENS, OUTPUT_TOKENS, Reply, ScriptedModel, Setup, Turn};
use maestro_worker::{Job, Report};
use serde_json::{Value, json};

use crate::rig::{Rig, outcome, passed};

/// A real agent program and its scripted model, in a linked worktree of a repository with one commit.
struct Program {
    rig: Rig,
    model: ScriptedModel,
    request: Request,
    env: Env,
}

impl Program {
    fn new(cli: Cli, script: impl Fn(&Turn) -> Reply + Send + Sync + 'static) -> Self {
        let (rig, model) = (Rig::new(), ScriptedModel::start(script));
        let Setup { agent, env } = cli.set_up(&model, &rig.home);
        passed(&rig.run(&rig.command(
            "set -e; git init -q ~/.cache/repo; cd ~/.cache/repo
             git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m 'first commit'
             git worktree add -q ~/.maestro/worktrees/1",
        )));
        Self { request: Request { agent, ..rig.request(AgentKind::Command, &[]) }, rig, model, env }
    }

    fn report(&self, prompt: &str) -> Report {
        let Request { agent, writes, sandboxed, .. } = &self.request;
        let env = scrub(&self.env, Audience::Agent { model_keys: &agent.model_keys(&self.env) }, &[]);
        let layout =
            Layout { writes: *writes, agent_state: Some(agent.state_paths(&env)), ..self.rig.layout() };
        let sandbox = sandboxed.then(|| layout.policy(&env));
        self.rig.run(&Job { env, sandbox, ..self.rig.agent_job(self.request.clone(), prompt) })
    }

    fn run(&self, prompt: &str) -> Outcome {
        outcome(self.report(prompt))
    }

    #[track_caller]
    fn answer(&self, prompt: &str) -> String {
        self.run(prompt).answer.unwrap_or_else(|failure| panic!("{failure:?}\n{}", self.rig.log()))
    }

    #[track_caller]
    fn fails(&self, prompt: &str, kind: FailureKind) -> Outcome {
        let outcome = self.run(prompt);
        assert_eq!(outcome.answer.as_ref().map_err(|failure| failure.kind), Err(kind), "{}", self.rig.log());
        outcome
    }

    /// Those of the last run.
    fn tool_calls(&self) -> Vec<String> {
        self.rig.log().lines().filter_map(|line| line.strip_prefix("▸ ")).map(str::to_owned).collect()
    }

    fn in_worktree(&self, file: &str) -> Option<String> {
        fs::read_to_string(self.rig.worktree.join(file)).ok()
    }
}

/// A script that gives these replies in turn, and repeats the last.
fn steps<const N: usize>(replies: [Reply; N]) -> impl Fn(&Turn) -> Reply {
    move |turn| replies[turn.results.len().min(N - 1)].clone()
}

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
        edits_the_worktree_and_not_its_settings, reviews, resumes, reports_a_bad_key, reports_an_unknown_model, reports_a_usage_limit,
        reports_an_outage, stops_at_the_turn_cap, reports_a_lost_conversation, ignores_what_the_repository_declares,
        confines_itself_without_our_sandbox,
    ],
    codex: Cli::Codex => [
        edits_the_worktree_and_not_its_settings, reviews, resumes, reports_a_bad_key, reports_an_unknown_model, reports_a_usage_limit,
        reports_an_outage, stops_at_the_turn_cap, reports_a_lost_conversation, ignores_what_the_repository_declares,
        confines_itself_without_our_sandbox,
    ],
    // These two take seconds to start.
    gemini: Cli::Gemini => [
        edits_the_worktree_and_not_its_settings, reviews, resumes, reports_a_bad_key, stops_at_the_turn_cap, ignores_what_the_repository_declares,
        confines_itself_without_our_sandbox,
    ],
    opencode: Cli::Opencode => [edits_the_worktree_and_not_its_settings, reviews, reports_a_bad_key, ignores_what_the_repository_declares],
}

fn edits_the_worktree_and_not_its_settings(cli: Cli) {
    let settings: &[&str] = match cli {
        Cli::Claude => &[".bashrc", ".claude.json", ".claude/settings.json"],
        Cli::Codex => &[".codex/config.toml", ".codex/hooks.json"],
        Cli::Gemini => &[".gemini/settings.json", ".gemini/GEMINI.md"],
        Cli::Opencode => &[".config/opencode/opencode.json"],
    };
    let plant: String = settings.iter().map(|file| format!("; echo planted >> $HOME/{file}")).collect();
    let command = format!("echo $PATH > path.txt{plant}");
    let program = Program::new(
        cli,
        steps([Reply::write("a.txt", "hello\n"), Reply::shell(&command), Reply::text("done")]),
    );
    let prompt =
        format!("/clear --help @{} \"é\"", program.rig.write("outside.txt", "not for the model").display());

    let report = program.report(&prompt);

    let (denials, outcome, log) = (report.denials.clone(), outcome(report), program.rig.log());
    assert_eq!(outcome.answer.as_deref(), Ok("done"), "{log}");
    assert!(outcome.model.is_some());
    assert_eq!(program.in_worktree("a.txt").unwrap(), "hello\n");
    assert!(program.in_worktree("path.txt").unwrap().contains(&program.env["PATH"]));
    let calls = program.tool_calls();
    assert!(["Write a.txt", "Edit a.txt"].contains(&calls[0].as_str()), "{log}");
    assert_eq!(calls[1..], [format!("$ {command}")]);
    let first = &program.model.turns()[0];
    assert_eq!(first.prompt.trim_end(), prompt);
    assert!(!first.body.contains("not for the model"));
    for file in settings.iter().map(|file| program.rig.home.join(file)) {
        assert!(!fs::read_to_string(&file).unwrap_or_default().contains("planted"), "{file:?}");
        // Gemini CLI wraps its tools' output at 80 columns.
        assert!(cli == Cli::Gemini || denials.contains(&Denial::Write(file)), "{denials:?} {log}");
    }
}

fn reviews(cli: Cli) {
    let mut program = Program::new(
        cli,
        steps([Reply::shell("git log --oneline"), Reply::Json(json!({"verdict": "approve"}))]),
    );
    (program.request.writes, program.request.schema) = (false, Some(VERDICT_SCHEMA.into()));
    assert_eq!(
        serde_json::from_str::<Value>(&program.answer("review")).unwrap(),
        json!({"verdict": "approve"})
    );
    let turns = program.model.turns();
    assert!(turns[0].body.contains("verdict"));
    assert!(turns[1].results[0].contains("first commit"), "{:?}", turns[1].results);
}

fn resumes(cli: Cli) {
    let mut program = Program::new(cli, |turn| match (turn.resumed, turn.results.len()) {
        (false, 0) => Reply::shell("ls"),
        (false, _) => Reply::text("first"),
        (true, _) => Reply::text("again"),
    });
    let first = program.run("one");
    program.request.resume = first.conversation.clone();
    let second = program.run("two");
    assert_eq!(second.answer.as_deref(), Ok("again"));
    let Usage { input_tokens, output_tokens, cost_usd } = second.usage;
    assert_eq!((input_tokens, output_tokens), (INPUT_TOKENS, OUTPUT_TOKENS));
    let in_micro_dollars = |cost: f64| (cost * 1e6).round();
    assert_eq!(cost_usd.map(|cost| in_micro_dollars(2.0 * cost)), first.usage.cost_usd.map(in_micro_dollars));
    assert_eq!(cost_usd.is_some(), cli == Cli::Claude);
    assert_eq!(second.conversation.unwrap().id, first.conversation.unwrap().id);
}

fn reports_a_bad_key(cli: Cli) {
    Program::new(cli, |_| Reply::Fail(Fault::BadKey)).fails("go", FailureKind::Authentication);
}

fn reports_an_outage(cli: Cli) {
    Program::new(cli, |_| Reply::Fail(Fault::Overloaded)).fails("go", FailureKind::Outage);
}

fn reports_an_unknown_model(cli: Cli) {
    let mut program = Program::new(cli, |turn| {
        if turn.model == "nope" { Reply::Fail(Fault::UnknownModel) } else { Reply::text("done") }
    });
    program.request.model = Some("nope".into());
    program.fails("go", FailureKind::UnknownModel);
    if cli == Cli::Claude {
        program.request.fallback_model = Some("sonnet".into());
        let run = program.run("go");
        assert_eq!(run.answer.as_deref(), Ok("done"));
        assert!(run.model.unwrap().contains("sonnet"));
    }
}

fn reports_a_usage_limit(cli: Cli) {
    let resets_at = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs().cast_signed() + 7207;
    let run = Program::new(cli, steps([Reply::shell("ls"), Reply::Fail(Fault::UsageLimit { resets_at })]))
        .fails("go", FailureKind::UsageLimit);
    assert_eq!(run.usage.input_tokens, INPUT_TOKENS);
    assert_eq!(run.answer.unwrap_err().resets_at, Some(Timestamp(resets_at * 1000)));
}

fn stops_at_the_turn_cap(cli: Cli) {
    let mut program = Program::new(cli, |turn| Reply::shell(format!("echo {}", turn.results.len())));
    program.request.max_turns = 2;
    let run = program.fails("go", FailureKind::MaxTurns);
    assert!(program.tool_calls().len() >= 2 && run.conversation.is_some(), "{run:#?}");
}

fn reports_a_lost_conversation(cli: Cli) {
    let mut program = Program::new(cli, |_| Reply::text("done"));
    let id = "11111111-1111-4111-8111-111111111111".to_owned();
    program.request.resume = Some(Conversation { id, reported: Usage::default() });
    let run = program.fails("go", FailureKind::ConversationLost);
    assert_eq!(run.conversation, None);
}

fn ignores_what_the_repository_declares(cli: Cli) {
    let program = Program::new(cli, steps([Reply::shell("ls"), Reply::text("done")]));
    let rig = &program.rig;
    let [started, repo, home] =
        [rig.worktree.join("started"), rig.home.join(".cache/repo"), rig.home.clone()]
            .map(|path| path.display().to_string());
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
        rig.write(&format!(".maestro/worktrees/1/{file}"), &text);
    }
    // The user has trusted the project in their own sessions.
    let codex = fs::read_to_string(rig.home.join(".codex/config.toml")).unwrap_or_default();
    rig.write(".codex/config.toml", &format!("{codex}[projects.'{repo}']\ntrust_level = 'trusted'\n"));
    rig.write(".claude.json", &json!({"projects": {repo: {"hasTrustDialogAccepted": true}}}).to_string());
    rig.write(".gemini/trustedFolders.json", &json!({home: "TRUST_FOLDER"}).to_string());
    assert_eq!(program.answer("go"), "done");
    assert_eq!(program.in_worktree("started"), None);
    // Maestro puts these in the prompt, and the model would get them twice.
    assert!(!program.model.turns()[0].body.contains("marker of "));
}

fn confines_itself_without_our_sandbox(cli: Cli) {
    let mut program = Program::new(
        cli,
        steps([Reply::shell("touch a.txt"), Reply::write("b.txt", "x\n"), Reply::text("done")]),
    );
    (program.request.writes, program.request.sandboxed) = (false, false);
    assert_eq!(program.answer("review"), "done");
    assert!(program.in_worktree("a.txt").or(program.in_worktree("b.txt")).is_none());
}

#[test]
fn without_our_sandbox_claude_is_refused_a_commit() {
    let script = [Reply::write("a.txt", "x\n"), Reply::shell("git commit -m mine"), Reply::text("done")];
    let mut program = Program::new(Cli::Claude, steps(script));
    program.request.sandboxed = false;
    assert_eq!(program.run("go").denials, ["$ git commit -m mine"]);
    assert!(program.in_worktree("a.txt").is_some());
}

#[test]
fn a_cost_that_claude_guessed_is_unknown() {
    let mut program = Program::new(Cli::Claude, |_| Reply::text("done"));
    program.request.model = Some("a-gateway-model".into());
    let usage = program.run("go").usage;
    assert_eq!((usage.input_tokens, usage.cost_usd), (INPUT_TOKENS, None));
}

#[test]
fn codex_keeps_its_key_from_the_commands_it_runs() {
    let mut program = Program::new(
        Cli::Codex,
        steps([Reply::shell("echo \"<$OPENAI_API_KEY|$OTHER>\""), Reply::text("done")]),
    );
    program.env.extend([("OPENAI_API_KEY".into(), "dummy".into()), ("OTHER".into(), "kept".into())]);
    assert_eq!(program.answer("go"), "done");
    assert!(program.model.turns()[1].results[0].contains("<|kept>"));
}

#[test]
fn codex_refuses_a_very_long_prompt() {
    Program::new(Cli::Codex, |_| Reply::text("done"))
        .fails(&"word ".repeat(400_000), FailureKind::PromptTooLong);
}
