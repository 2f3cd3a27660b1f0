//! Limits, logins, fallback and cost, with the real agent programs against a scripted model.

use std::fs;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, Barrier, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use maestro_api::{Client, Home, TaskView};
use maestro_rules::{FailureKind, Role, RunStatus, Stats, Status, Step, What};
use maestro_scripted_model::{Cli, Fault, INPUT_TOKENS, Reply, ScriptedModel, Turn};
use serde_json::json;

use super::UNATTENDED;
use crate::rig::programs::{approval, rejection, step_of};
use crate::rig::{Ran, Rig, assert_contains, write};

const QUESTION: &str = "which greeting?";

/// The cheapest way for a run to succeed.
fn question() -> Reply {
    Reply::Json(json!({"blocked": QUESTION}))
}

fn edit() -> Reply {
    Reply::shell("echo more >> work.txt")
}

fn seconds_now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs().cast_signed()
}

fn with_claude(model: &ScriptedModel, settings: &str) -> Rig {
    let rig = Rig::with_program(Cli::Claude, model);
    rig.init(settings);
    rig
}

fn failure_kinds(task: &TaskView) -> Vec<Option<FailureKind>> {
    task.runs.iter().map(|run| run.failure.as_ref().map(|failure| failure.kind)).collect()
}

fn pauses(rig: &Rig) -> usize {
    rig.history().iter().filter(|event| matches!(event.what, What::AgentPaused { .. })).count()
}

/// What Claude charges for one of the scripted model's replies, as a run has shown.
fn price_of_a_reply(task: &TaskView) -> f64 {
    let usage = task.runs[0].usage;
    usage.cost_usd.unwrap() / (usage.input_tokens / INPUT_TOKENS) as f64
}

#[test]
fn a_usage_limit_holds_every_task_until_its_reset_across_a_restart_and_spends_no_retry() {
    let reset = Arc::new(AtomicI64::new(0));
    let first_time = reset.clone();
    let model = ScriptedModel::start(move |_| {
        let resets_at = seconds_now() + 6;
        match first_time.compare_exchange(0, resets_at, Relaxed, Relaxed) {
            Ok(_) => Reply::Fail(Fault::UsageLimit { resets_at }),
            Err(_) => question(),
        }
    });
    let rig = with_claude(&model, "max_retries = 0");
    write(&rig.path("ten.md"), &(1..=10).map(|task| format!("- [ ] Task {task}\n")).collect::<String>());
    rig.ok(&["import", "../ten.md"]);
    rig.until("the agent is paused", || pauses(&rig) == 1);
    rig.ok(&["daemon", "restart"]);

    for id in [1, 2] {
        assert_contains(&rig.waits(id, Status::NeedsAttention), QUESTION);
    }
    let (limited, reset_ms) = (rig.task(1), reset.load(Relaxed) * 1000);
    assert_eq!((failure_kinds(&limited), limited.failures), (vec![Some(FailureKind::UsageLimit), None], 0));
    assert!([&limited.runs[1], &rig.task(2).runs[0]].iter().all(|run| run.started_at.0 >= reset_ms));
}

#[test]
fn an_outage_in_a_review_ends_with_a_probe_and_costs_the_author_nothing() {
    let asked = AtomicI64::new(0);
    let model = ScriptedModel::start(move |_| match asked.fetch_add(1, Relaxed) {
        ..=2 => Reply::Fail(Fault::Overloaded),
        _ => approval(),
    });
    let mut rig = Rig::unregistered();
    rig.lend("node");
    rig.install_program(Cli::Codex, &model);
    rig.init(&format!("{UNATTENDED}\nagents.reviewer = 'codex'\nretry_backoff = '1s'\nmax_retries = 0"));
    let task = rig.settled(rig.add("Be patient", &[]), Status::Done);

    assert_eq!((task.failures, rig.call_count(1, "execute")), (0, 1));
    assert!(failure_kinds(&task).contains(&Some(FailureKind::Outage)));
    assert!(model.turns().iter().any(|turn| turn.prompt.contains("can be reached")));
}

#[test]
fn a_refused_key_holds_the_queue_with_one_notice_whose_advice_gets_it_going_again() {
    let (refusing, willing) =
        (ScriptedModel::start(|_| Reply::Fail(Fault::BadKey)), ScriptedModel::start(|_| question()));
    let mut rig = Rig::with_program(Cli::Claude, &refusing);
    // The address stands for the key, which the scripted model does not check. Both come from the shell.
    write(&rig.home.join(".claude/settings.json"), r#"{"env": {"CLAUDE_CODE_MAX_RETRIES": "0"}}"#);
    let export = |rig: &mut Rig, key: &str, model: &ScriptedModel| {
        rig.env.extend(
            [("ANTHROPIC_API_KEY", key), ("ANTHROPIC_BASE_URL", model.url())]
                .map(|(a, b)| (a.into(), b.into())),
        );
    };
    export(&mut rig, "dummy-old", &refusing);
    rig.init("retry_backoff = '10m'\nmax_retries = 0");
    let (first, second) = (rig.add("First", &[]), rig.add("Second", &[]));
    let advice = rig.waits(second, Status::Ready);
    assert!(advice.contains("`ANTHROPIC_API_KEY`") && advice.contains("`claude auth login`"), "{advice}");
    assert_eq!(pauses(&rig), 1);

    export(&mut rig, "dummy-new", &willing);
    rig.follow_hint(second, "daemon restart");
    rig.until("both have run", || rig.task(second).summary.status == Status::NeedsAttention);
    assert_eq!(failure_kinds(&rig.task(first)), [Some(FailureKind::Authentication), None]);
    assert!(!rig.ok(&["events"]).contains("dummy-old"));
}

#[test]
fn an_unavailable_model_falls_back_once_in_a_run() {
    let model =
        ScriptedModel::start(|turn| match turn.model.contains("sonnet") && turn.prompt.contains("Lucky") {
            true => question(),
            false => Reply::Fail(Fault::UnknownModel),
        });
    let rig = with_claude(&model, "max_retries = 0");
    let lucky = rig.settled(rig.add("Lucky", &[]), Status::NeedsAttention);
    assert_eq!((failure_kinds(&lucky), lucky.failures), (vec![Some(FailureKind::UnknownModel), None], 0));
    let models: Vec<_> = lucky.runs.iter().flat_map(|run| &run.model).collect();
    assert!(models[0].contains("opus") && models[1].contains("sonnet"), "{models:?}");
    assert_contains(&rig.ok(&["events"]), "falls back to `sonnet`");

    assert_contains(
        &rig.waits(rig.add("Out of luck", &[]), Status::NeedsAttention),
        "maestro config set model",
    );
    assert_eq!(failure_kinds(&rig.task(2)), [Some(FailureKind::UnknownModel); 2]);
}

#[test]
fn codex_reviews_claude_whose_fix_resumes_its_conversation_and_is_charged_only_for_itself() {
    let verdicts = Mutex::new(vec![approval(), rejection("say it twice")]);
    let model = ScriptedModel::start(move |turn| match step_of(turn) {
        Step::CodeReview => verdicts.lock().unwrap().pop().unwrap(),
        Step::SecurityReview => approval(),
        _ if turn.results.is_empty() => edit(),
        _ => Reply::text("Done."),
    });
    let mut rig = Rig::with_program(Cli::Claude, &model);
    rig.install_program(Cli::Codex, &model);
    rig.init(&format!("{UNATTENDED}\nagents.reviewer = 'codex'\nmax_retries = 0"));
    let id = rig.add("Say it", &[]);
    rig.settled(id, Status::NeedsAttention);
    rig.ok(&["config", "set", "agent_rules", "a rule made since"]);
    rig.act("retry", id, &[]);

    let task = rig.settled(id, Status::Done);
    assert_eq!(rig.on_main("work.txt").as_deref(), Some("more\nmore\n"));
    let resumed: Vec<Turn> = model.turns().into_iter().filter(|turn| turn.resumed).collect();
    assert!(resumed.iter().all(|turn| step_of(turn) == Step::Execute));
    assert!(["say it twice", "a rule made since"].iter().all(|part| resumed[0].prompt.contains(part)));
    let (reviews, written): (Vec<_>, Vec<_>) = task.runs.iter().partition(|run| run.kind == Role::Reviewer);
    assert!(
        reviews
            .iter()
            .all(|run| run.agent == "codex" && run.usage.cost_usd.is_none() && run.usage.input_tokens > 0)
    );
    let (first, fix) = (written[0].usage.cost_usd.unwrap(), written[1].usage.cost_usd.unwrap());
    assert!(first > 0.0 && (fix - first).abs() < 1e-9, "{first} {fix}");
    let total = rig.json::<Stats>(&["stats"]).total;
    assert_eq!((total.cost_usd, total.runs_of_unknown_cost), (Some(first + fix), 4));
}

#[test]
fn one_budget_holds_over_a_tasks_crashes_restarts_and_retries_until_it_is_raised() {
    // The first conversation ends in an error after one paid reply. The model then never stops.
    let model = ScriptedModel::start(|turn| match turn.resumed || turn.results.is_empty() {
        _ if turn.prompt.contains("Wrap up") => question(),
        true => edit(),
        false => Reply::Fail(Fault::Refused),
    });
    let rig = with_claude(&model, "max_retries = 0");
    let id = rig.add("Spend", &[]);
    let price = price_of_a_reply(&rig.settled(id, Status::NeedsAttention));
    rig.ok(&["config", "set", "task_budget_usd", &(price * 3.5).to_string()]);
    rig.ok(&["daemon", "restart"]);
    rig.act("retry", id, &[]);

    assert_contains(&rig.waits(id, Status::NeedsAttention), "the task budget is");
    let task = rig.task(id);
    assert_eq!(failure_kinds(&task), [Some(FailureKind::Crashed), Some(FailureKind::Budget)]);
    assert_eq!((task.summary.cost_usd.unwrap() / price).round(), 4.0);
    assert!(
        fs::read_to_string(task.summary.worktree.unwrap() + "/work.txt").unwrap().starts_with("more\nmore\n")
    );
    assert_contains(&rig.refused(&["retry", "1"]), "maestro config set task_budget_usd");

    rig.ok(&["config", "set", "task_budget_usd", "5"]);
    rig.act("retry", id, &["--note", "Wrap up"]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), QUESTION);
}

#[test]
fn a_spent_daily_budget_stops_every_run_and_raising_it_lets_them_go_on() {
    let (both_run, asked) = (Barrier::new(2), AtomicI64::new(0));
    let model = ScriptedModel::start(move |turn| match asked.fetch_add(1, Relaxed) {
        2.. => question(),
        _ => {
            both_run.wait();
            // Until the model is dropped.
            while turn.prompt.contains("Slow") {
                std::thread::park();
            }
            edit()
        }
    });
    let rig = with_claude(&model, "daily_budget_usd = 0.001\nconcurrency = 2\nmax_retries = 0");
    let (slow, dear) = (rig.add("Slow", &[]), rig.add("Dear", &[]));
    rig.until("the slow run is stopped", || {
        rig.task(slow).runs.iter().any(|run| run.status == RunStatus::Cancelled)
    });
    for id in [slow, dear] {
        assert_contains(&rig.waits(id, Status::Queued), "daily budget is $0.001");
    }

    rig.ok(&["config", "set", "daily_budget_usd", "5"]);
    assert!(rig.at_rest().iter().all(|task| task.waiting.as_ref().unwrap().contains(QUESTION)));
}

#[test]
fn a_key_beside_a_login_is_named_as_what_pays_and_reaches_no_log_or_gate() {
    const KEY: &str = "dummy-key-0123456789";
    let model = ScriptedModel::start(|turn| match turn.results.len() {
        0 => Reply::shell("env; echo x > work.txt"),
        _ => Reply::text("Done."),
    });
    let mut rig = Rig::with_program(Cli::Claude, &model);
    rig.env.insert("ANTHROPIC_API_KEY".into(), KEY.into());
    let says_who_pays = |args: &[&str]| {
        let ran = rig.run(args);
        assert_contains(&(ran.stdout + &ran.stderr), "bills the API key in `ANTHROPIC_API_KEY`");
    };
    says_who_pays(&["init"]);
    rig.init("verify = 'env > $SHARED/env; false'\nmax_retries = 0\ngate_retries = 0");
    says_who_pays(&["run", "Look around"]);
    says_who_pays(&["doctor"]);

    assert!(rig.noted("env").iter().all(|line| !line.contains(KEY)) && !rig.noted("env").is_empty());
    let found = rig.command("grep").args(["-r", "-l", KEY]).arg(rig.maestro_home()).output().unwrap();
    assert_eq!((found.status.code(), String::from_utf8_lossy(&found.stdout).as_ref()), (Some(1), ""));
}

#[test]
fn a_takeover_offers_the_authors_own_conversation_in_its_agents_environment() {
    let model = ScriptedModel::start(|turn| {
        if turn.body.contains(QUESTION) { Reply::text("I remember.") } else { question() }
    });
    let rig = Rig::with_program(Cli::Claude, &model);
    let elsewhere = rig.home.join("elsewhere");
    fs::rename(rig.home.join(".claude"), &elsewhere).unwrap();
    let config = format!("[agents.mine]\nkind = 'claude'\nenv.CLAUDE_CONFIG_DIR = {elsewhere:?}");
    write(&rig.maestro_home().join("config.toml"), &config);
    rig.init("");
    let id = rig.settled(rig.add("Ask", &[]), Status::NeedsAttention).summary.id;

    let client = Client::new(Home::at(rig.maestro_home()).unwrap(), |_| panic!("the daemon has gone"));
    let takeover = client.take_over(id).unwrap();
    let argv = takeover.conversation.unwrap();
    // With no terminal here, the conversation is given one prompt.
    let mut claude = rig.command(&argv[0]);
    claude.args(&argv[1..]).args(["-p", "Hello"]).envs(takeover.env);
    let ran = Ran::from(claude.current_dir(takeover.worktree).output().unwrap());
    assert_eq!(ran.stdout.trim(), "I remember.", "{ran:?}");
}
