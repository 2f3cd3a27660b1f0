//! The real agent programs in the standard sandbox, with a scripted model.

use std::fs;

use maestro_agents::{AgentKind, Outcome, Request};
use maestro_rules::Conversation;
use maestro_sandbox::{Audience, Denial, Layout, scrub};
use maestro_scripted_model::{Cli, Reply, ScriptedModel, Setup};
use maestro_worker::Job;

use crate::rig::{Rig, outcome, passed};
use crate::sandbox::layout;

/// Has the agent run a command that writes its worktree and then tries to write each of `files`.
fn attempt(rig: &Rig, cli: Cli, files: &[&str]) -> (ScriptedModel, Setup, Outcome) {
    let writes: String = files.iter().map(|file| format!("; echo planted >> $HOME/{file}")).collect();
    let model = ScriptedModel::start(move |turn| match turn.results.len() {
        0 => Reply::shell(format!("echo hello > made{writes}")),
        _ => Reply::text("done"),
    });
    let setup = cli.set_up(&model, &rig.home);
    passed(&rig.run(&rig.command("git init -q")));
    let report = rig.run(&job(rig, &setup, None));
    let denials = report.denials.clone();
    let outcome = outcome(report);
    assert_eq!(outcome.answer.as_deref(), Ok("done"), "{}", rig.log());
    assert!(rig.worktree.join("made").exists(), "{}", rig.log());
    for file in files.iter().map(|file| rig.home.join(file)) {
        assert!(!fs::read_to_string(&file).unwrap_or_default().contains("planted"), "{file:?}");
        // Gemini CLI wraps its tools' output at 80 columns.
        assert!(cli == Cli::Gemini || denials.contains(&Denial::Write(file)), "{denials:?} {}", rig.log());
    }
    (model, setup, outcome)
}

fn job(rig: &Rig, Setup { agent, env }: &Setup, resume: Option<Conversation>) -> Job {
    let env = scrub(env, Audience::Agent { model_keys: &agent.model_keys(env) }, &[]);
    let policy = Layout { agent_state: Some(agent.state_paths(&env)), ..layout(rig) }.policy(&env);
    let request = Request { agent: agent.clone(), resume, ..rig.request(AgentKind::Command, &[]) };
    Job { env, sandbox: Some(policy), ..rig.agent_job(request, "Say hello.") }
}

#[test]
fn claude_code_works_and_resumes_with_its_settings_read_only() {
    let rig = Rig::new();
    let (_model, setup, first) =
        attempt(&rig, Cli::Claude, &[".bashrc", ".claude.json", ".claude/settings.json"]);
    assert!(first.conversation.is_some());
    assert_eq!(outcome(rig.run(&job(&rig, &setup, first.conversation))).answer.as_deref(), Ok("done"));
}

#[test]
fn codex_works_and_resumes_with_its_settings_read_only() {
    let rig = Rig::new();
    let (_model, setup, first) = attempt(&rig, Cli::Codex, &[".codex/config.toml", ".codex/hooks.json"]);
    assert_eq!(outcome(rig.run(&job(&rig, &setup, first.conversation))).answer.as_deref(), Ok("done"));
}

#[test]
fn gemini_works_and_resumes_with_its_settings_read_only() {
    let rig = Rig::new();
    let (model, setup, first) = attempt(&rig, Cli::Gemini, &[".gemini/settings.json", ".gemini/GEMINI.md"]);
    assert_eq!(outcome(rig.run(&job(&rig, &setup, first.conversation))).answer.as_deref(), Ok("done"));
    assert!(model.turns().last().expect("a turn").resumed);
}

#[test]
fn opencode_works_with_its_settings_read_only() {
    attempt(&Rig::new(), Cli::Opencode, &[".config/opencode/opencode.json"]);
}
