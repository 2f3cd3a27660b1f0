//! Streams recorded from the real programs, each talking to a scripted model.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use maestro_agents::Ending::{self, *};
use maestro_agents::{Activity, Agent, Event};
use maestro_rules::FailureKind::{self, *};
use maestro_rules::Usage;

use crate::replay::{Run, request};

fn recording(name: &str) -> String {
    fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/agents/streams/{name}.jsonl")),
    )
    .unwrap()
}

fn hear(agent: &str, stream: impl Read, ending: Ending) -> Run {
    Run::of(&request(Agent::built_in(agent).unwrap()), stream, ending)
}

fn tool_calls(run: &Run) -> Vec<&str> {
    let calls = run.events.iter().filter_map(|event| match event {
        Event::Activity(Activity::ToolCall { summary }) => Some(summary.as_str()),
        _ => None,
    });
    calls.collect()
}

fn replay(name: &str, ending: Ending) -> Run {
    hear(name.split('-').next().unwrap(), recording(name).as_bytes(), ending)
}

#[test]
fn a_success_gives_activity_an_answer_and_usage() {
    let claude = replay("claude-success", Exited(0));
    assert_eq!(tool_calls(&claude)[..2], ["Read a.txt", "Edit a.txt"]);
    assert_eq!(claude.outcome.usage, Usage { input_tokens: 4000, output_tokens: 200, cost_usd: Some(0.015) });
    let codex = replay("codex-success", Exited(0));
    assert_eq!(tool_calls(&codex), ["Edit a.txt", "$ git add -A && git commit -m T-1"]);
    assert_eq!(codex.outcome.usage, Usage { input_tokens: 3000, output_tokens: 150, cost_usd: None });
    for run in [claude, codex] {
        assert_eq!(run.answer(), "done");
        let id = run.outcome.conversation.unwrap().id;
        assert_eq!(
            (run.events.first(), run.events.last()),
            (Some(&Event::Conversation(id)), Some(&Event::Answered))
        );
    }
}

#[test]
fn each_failure_has_its_kind_even_if_the_program_exits_0() {
    let cases = [
        ("claude-401-default-retries", Authentication),
        ("claude-no-credentials", Authentication),
        ("claude-no-credit", Billing),
        ("claude-429", UsageLimit),
        ("claude-500", Outage),
        ("claude-529", Outage),
        ("claude-connection-refused-default-retries", Outage),
        ("claude-max-budget", Budget),
        ("claude-prompt-too-long", PromptTooLong),
        ("claude-sigint", Crashed),
        ("claude-sigterm", Crashed),
        ("codex-no-credentials", Authentication),
        ("codex-quota", Billing),
        ("codex-429", UsageLimit),
        ("codex-usage-limit", UsageLimit),
        ("codex-500", Outage),
        ("codex-503", Outage),
        ("codex-529-default-retries", Outage),
        ("codex-connection-refused", Outage),
    ];
    for (name, kind) in cases {
        for code in [0, 1] {
            replay(name, Exited(code)).assert_failed(kind);
        }
    }
}

#[test]
fn a_limit_that_is_only_mentioned_is_no_failure() {
    assert!(replay("claude-usage-allowed", Exited(0)).outcome.answer.is_ok());
    let prose = "You've hit your usage limit. unexpected status 401";
    for agent in ["claude", "codex"] {
        let stream = recording(&format!("{agent}-success")).replace("\"done\"", &format!("{prose:?}"));
        assert_eq!(hear(agent, stream.as_bytes(), Exited(0)).answer(), prose);
        hear(agent, stream.as_bytes(), Exited(1)).assert_failed(Crashed);
    }
}

#[test]
fn without_its_rollout_file_the_reset_time_comes_from_the_message_of_codex() {
    assert!(replay("codex-usage-limit", Exited(1)).outcome.answer.unwrap_err().resets_at.is_some());
}

#[test]
fn an_interrupted_run_keeps_its_conversation_and_what_is_known_of_its_usage() {
    let interrupted = replay("claude-sigint", Ending::TimedOut);
    interrupted.assert_failed(FailureKind::TimedOut);
    assert_eq!(interrupted.outcome.usage.cost_usd, Some(0.00375));
    let terminated = replay("claude-sigterm", Ending::Stopped);
    terminated.assert_failed(FailureKind::Stopped);
    assert_eq!((terminated.outcome.usage.input_tokens, terminated.outcome.usage.cost_usd), (1000, None));
    assert!(terminated.outcome.conversation.is_some());
}

#[test]
fn an_answer_counts_when_the_program_lingered_after_it() {
    assert_eq!(replay("claude-success", AfterAnswer).answer(), "done");
}

#[test]
fn denials_fallbacks_and_retries_are_reported() {
    assert_eq!(
        replay("claude-permission-denied", Exited(0)).outcome.denials,
        ["$ git log > o4", "$ git log; touch o5"]
    );
    assert_eq!(replay("claude-fallback-404", Exited(0)).outcome.model.unwrap(), "claude-sonnet-4-6");
    for (name, count) in [("claude-401-default-retries", 10), ("codex-529-default-retries", 5)] {
        let events = replay(name, Exited(1)).events;
        assert_eq!(
            events.iter().filter(|event| matches!(event, Event::Activity(Activity::Retry { .. }))).count(),
            count
        );
    }
}

#[test]
fn lines_that_are_not_events_are_skipped_however_long() {
    let noise = &b"a banner\n\xff\n[1]\n{\"type\":7}\n{\"cut\n"[..];
    let events = format!("\n{}", recording("claude-success")).replace('\n', "\r\n");
    let stream = noise.chain(io::repeat(b'{').take(20 << 20)).chain(events.as_bytes());
    assert_eq!(hear("claude", stream, Exited(0)).answer(), "done");
}

#[test]
fn an_id_that_would_read_as_a_flag_is_not_a_conversation() {
    let stream = r#"{"type":"thread.started","thread_id":"--help"}"#;
    assert_eq!(hear("codex", stream.as_bytes(), Exited(1)).outcome.conversation, None);
}
