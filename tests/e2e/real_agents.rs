//! The real agent programs through the whole engine. The model behind them is scripted.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use maestro_rules::{FailureKind, RunStatus, Status, Step};
use maestro_scripted_model::{Cli, Fault, INPUT_TOKENS, OUTPUT_TOKENS, Reply, ScriptedModel, Turn};
use serde_json::json;

use crate::rig::programs::{approval, rejection, step_of};
use crate::rig::{Rig, assert_contains};

const VERIFY: &str = "verify = 'grep -q hello greeting.txt'";

/// Writes the file that `VERIFY` wants, and approves it.
fn willing(turn: &Turn) -> Reply {
    match (step_of(turn), turn.results.len()) {
        (Step::Execute, 0) => Reply::shell("echo hello > greeting.txt"),
        (Step::Execute, _) => Reply::text("Wrote the greeting."),
        _ => approval(),
    }
}

fn is_edited_rejected_fixed_and_landed(cli: Cli, chosen_model: &str) {
    let model = ScriptedModel::start(|turn| match step_of(turn) {
        Step::Execute if turn.prompt.contains("greet the world") && turn.results.is_empty() => {
            Reply::shell("echo world >> greeting.txt")
        }
        Step::CodeReview if !turn.prompt.contains("+world") => rejection("greet the world"),
        _ => willing(turn),
    });
    let rig = Rig::with_program(cli, &model);
    rig.commit("CLAUDE.md", "Marker of the first file.\n");
    rig.commit("AGENTS.md", "Marker of the second file.\n");
    rig.init(&format!("{VERIFY}\nmodel = '{chosen_model}'"));

    let task = rig.land(rig.add("Greet", &[]));

    assert_eq!(rig.on_main("greeting.txt").as_deref(), Some("hello\nworld\n"));
    assert_eq!(rig.git(&["diff", "--name-only", "main^", "main"]), "greeting.txt");
    assert_eq!(rig.merges().len(), 1);
    let verdicts = task.attempts.iter().map(|attempt| (attempt.is_verified(), attempt.rejections().count()));
    assert_eq!(verdicts.collect::<Vec<_>>(), [(true, 1), (true, 0)]);
    for run in &task.runs {
        let requests = if run.step == Step::Execute { 2 } else { 1 };
        assert_eq!((run.agent.as_str(), run.status), (cli.name(), RunStatus::Succeeded));
        assert_eq!(run.usage.input_tokens, requests * INPUT_TOKENS, "{run:?}");
        assert_eq!(run.usage.output_tokens, requests * OUTPUT_TOKENS, "{run:?}");
        assert_eq!(run.usage.cost_usd.map(|cost| cost > 0.0), (cli == Cli::Claude).then_some(true));
        assert_eq!(run.model.as_deref() == Some(chosen_model), run.step == Step::Execute, "{run:?}");
    }
    let shown: serde_json::Value = rig.json(&["show", "1"]);
    assert_eq!(shown.get("cost_usd").unwrap().is_null(), cli != Cli::Claude);
    for turn in model.turns() {
        let is_author = step_of(&turn) == Step::Execute;
        assert_eq!(turn.model == chosen_model, is_author, "reviews are never downgraded");
        assert_eq!(turn.resumed, is_author && turn.prompt.contains("greet the world"));
        assert_eq!(turn.body.matches("Marker of the first file").count(), 1);
        assert_eq!(turn.body.matches("Marker of the second file").count(), 1);
    }
    assert_contains(&rig.act("logs", 1, &[]), "echo world >> greeting.txt");
}

fn holds_on_a_bad_key_and_goes_on_after_a_login(cli: Cli) {
    let logged_in = Arc::new(AtomicBool::new(false));
    let seen = logged_in.clone();
    let model = ScriptedModel::start(move |_| {
        if seen.load(Ordering::Relaxed) {
            Reply::Json(json!({"blocked": "which greeting?"}))
        } else {
            Reply::Fail(Fault::BadKey)
        }
    });
    let rig = Rig::with_program(cli, &model);

    let ran = rig.run(&["run", "Greet"]);

    assert_eq!(ran.code, Some(3), "{ran:?}");
    assert_contains(&(ran.stdout + &ran.stderr), &format!("log in again with {}", cli.name()));
    let task = rig.task(1);
    assert_eq!(task.runs[0].failure.as_ref().unwrap().kind, FailureKind::Authentication);
    assert_eq!(task.failures, 0);

    logged_in.store(true, Ordering::Relaxed);
    rig.ok(&["resume"]);
    assert_contains(&rig.waits(1, Status::NeedsAttention), "which greeting?");
}

/// Why the task is parked, after a run that failed in this way. It is a planner's, which has few turns.
fn parked_by(kind: FailureKind, cli: Cli, settings: &str, script: fn(&Turn) -> Reply) -> String {
    let model = ScriptedModel::start(script);
    let rig = Rig::with_program(cli, &model);
    rig.init(settings);
    let task = rig.settled(rig.add("Greet", &["--complexity", "auto"]), Status::NeedsAttention);
    let failures: Vec<_> = task.runs.iter().map(|run| run.failure.as_ref().map(|it| it.kind)).collect();
    assert_eq!(failures, [Some(kind)]);
    task.summary.waiting.unwrap()
}

fn parks_at_once_on_an_unknown_model(cli: Cli) {
    let why =
        parked_by(FailureKind::UnknownModel, cli, "model = 'nope'", |_| Reply::Fail(Fault::UnknownModel));
    assert_contains(&why, "nope");
    assert_contains(&why, "maestro config set model");
}

fn parks_when_its_turns_are_used_up(cli: Cli) {
    let endless = |turn: &Turn| Reply::shell(format!("echo {}", turn.results.len()));
    let why = parked_by(FailureKind::MaxTurns, cli, "max_retries = 0", endless);
    assert_contains(&why, "max turns");
    assert_contains(&why, "split the task");
}

fn plans_writes_and_reviews(cli: Cli) {
    let model = ScriptedModel::start(|turn| match step_of(turn) {
        Step::Spec => Reply::Json(json!({"spec": "Say hello.", "acceptance": ["It says hello."]})),
        _ => willing(turn),
    });
    let rig = Rig::with_program(cli, &model);
    rig.init(VERIFY);
    let id = rig.add("Greet", &["--complexity", "medium"]);
    rig.settled(id, Status::SpecReview);
    rig.act("approve", id, &[]);

    let task = rig.land(id);

    assert_eq!(rig.git(&["diff", "--name-only", "main^", "main"]), "greeting.txt");
    let runs: Vec<_> = task.runs.iter().map(|run| (run.agent.as_str(), run.status)).collect();
    assert_eq!(runs, [(cli.name(), RunStatus::Succeeded); 4]);
}

/// The scripted agent has every other role.
fn resolves_a_conflict(cli: Cli) {
    let model = ScriptedModel::start(|turn| match turn.results.len() {
        0 => Reply::shell("echo both > task-1.txt"),
        _ => Reply::text("Kept both."),
    });
    let mut rig = Rig::unregistered();
    rig.lend("node");
    rig.install_program(cli, &model);
    rig.init(&format!("agents.conflict = '{}'", cli.name()));
    rig.settled(rig.add("Write a file", &[]), Status::ExecReview);
    rig.commit("task-1.txt", "the target's\n");
    rig.act("approve", 1, &[]);
    rig.until("it conflicts", || rig.run(&["show", "2"]).code == Some(0));

    let run = &rig.land(2).runs[0];

    assert_eq!((run.agent.as_str(), run.step), (cli.name(), Step::Resolve));
    assert_eq!(rig.on_main("task-1.txt").as_deref(), Some("both\n"));
}

macro_rules! for_program {
    ($module:ident, $cli:expr, $model:expr) => {
        mod $module {
            use super::Cli;

            #[test]
            fn a_task_is_edited_rejected_once_fixed_and_landed() {
                super::is_edited_rejected_fixed_and_landed($cli, $model);
            }

            #[test]
            fn a_bad_key_holds_the_task_until_a_login() {
                super::holds_on_a_bad_key_and_goes_on_after_a_login($cli);
            }

            #[test]
            fn an_unknown_model_parks_the_task_at_once() {
                super::parks_at_once_on_an_unknown_model($cli);
            }

            #[test]
            fn a_run_that_uses_up_its_turns_fails() {
                super::parks_when_its_turns_are_used_up($cli);
            }
        }
    };
}

for_program!(claude, Cli::Claude, "claude-sonnet-4-6");
for_program!(codex, Cli::Codex, "a-gateway-model");

#[test]
fn gemini_plans_writes_and_reviews() {
    plans_writes_and_reviews(Cli::Gemini);
}

#[test]
fn opencode_plans_writes_and_reviews() {
    plans_writes_and_reviews(Cli::Opencode);
}

#[test]
fn gemini_resolves_a_conflict() {
    resolves_a_conflict(Cli::Gemini);
}

#[test]
fn opencode_resolves_a_conflict() {
    resolves_a_conflict(Cli::Opencode);
}
