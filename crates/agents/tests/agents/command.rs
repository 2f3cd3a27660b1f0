//! Any program as an agent.

use std::io::{self, Read};

use maestro_agents::{Activity, Agent, AgentKind, Ending, Env, Event, MAX_ANSWER_BYTES, Request, converse};
use maestro_rules::FailureKind;
use tempfile::TempDir;

use crate::rig::{self, Run};

fn shell_agent(script: &str) -> Agent {
    let command = ["/bin/sh", "-c", script].map(str::to_owned).into();
    Agent { name: "mine".into(), kind: AgentKind::Command, command, env: Env::new() }
}

fn run_with(script: &str, prompt: &str, change: impl FnOnce(&mut Request)) -> Run {
    let folder = TempDir::new().unwrap();
    let mut request = rig::request(shell_agent(script), folder.path());
    change(&mut request);
    rig::run(&request, &Env::from([("PATH".into(), "/usr/bin:/bin".into())]), prompt, folder.path())
}

fn run(script: &str, prompt: &str) -> Run {
    run_with(script, prompt, |_| {})
}

#[test]
fn it_gets_the_prompt_the_model_and_the_schema() {
    let run =
        run_with(r#"cat - "$MAESTRO_ANSWER_SCHEMA"; echo " $MAESTRO_MODEL""#, "--do 'it' ", |request| {
            (request.model, request.schema) = (Some("small".into()), Some("{}".into()));
        });
    assert_eq!(run.answer(), "--do 'it' {} small\n");
    assert_eq!(run.outcome.usage.cost_usd, None);
}

#[test]
fn a_long_prompt_reaches_an_agent_that_prints_heavily_first_and_does_not_block_one_that_never_reads() {
    let prompt = "x".repeat(2_000_000);
    assert!(run("head -c 3000000 /dev/zero; wc -c", &prompt).answer().ends_with("2000000\n"));
    assert_eq!(run("echo done", &prompt).answer(), "done\n");
}

#[test]
fn a_failure_says_what_the_program_said_and_is_never_typed_from_its_prose() {
    let crashed = run("echo 'usage limit reached'; exit 3", "");
    crashed.assert_failed(FailureKind::Crashed);
    assert_eq!(crashed.outcome.answer.unwrap_err().detail, "usage limit reached\n(exit 3)");
    run("exec no-such-interpreter", "").assert_failed(FailureKind::CannotStart);
    run("echo half; kill -KILL $$", "").assert_failed(FailureKind::Crashed);
}

#[test]
fn of_a_flood_the_tail_is_the_answer_and_events_are_few_and_short() {
    for byte in [b'x', b'\n', 0xff] {
        let output = io::repeat(byte).take(5 << 20).chain("\nthe end".as_bytes());
        let mut lengths = Vec::new();
        let request = rig::request(shell_agent(""), "/".as_ref());
        let exchange = converse(&request, &Env::new(), "", io::sink(), output, |event| {
            let Event::Activity(Activity::Message { text }) = event else { panic!("{event:?}") };
            lengths.push(text.len());
        });
        let answer = exchange.conclude(Ending::Exited(0), "").answer.unwrap();
        assert_eq!((answer.chars().count(), answer.ends_with("\nthe end")), (MAX_ANSWER_BYTES, true));
        assert!(lengths.len() < 100 && lengths.iter().all(|&length| length <= 8 * 1024), "{lengths:?}");
    }
}
