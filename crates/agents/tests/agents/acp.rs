//! The protocol's edges, with an agent whose every line is scripted.

use maestro_agents::{Agent, Ending, Event, Request};
use maestro_rules::{Conversation, FailureKind, Usage};
use serde_json::{Value, json};

use crate::replay::{Run, request};

fn hear(lines: &[Value], ending: Ending, change: impl FnOnce(&mut Request)) -> Run {
    let mut request = request(Agent::built_in("opencode").unwrap());
    change(&mut request);
    let hello =
        json!({"id": 1, "result": {"protocolVersion": 1, "agentCapabilities": {"loadSession": true}}});
    let output = [&hello].into_iter().chain(lines).map(Value::to_string).collect::<Vec<_>>().join("\n");
    Run::of(&request, output.as_bytes(), ending)
}

fn opened() -> Value {
    json!({"id": 2, "result": {"sessionId": "s1"}})
}

fn update(update: Value) -> Value {
    json!({"method": "session/update", "params": {"sessionId": "s1", "update": update}})
}

fn says(text: &str) -> Value {
    update(json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}))
}

fn costs(amount: f64) -> Value {
    update(
        json!({"sessionUpdate": "usage_update", "used": 1, "size": 2, "cost": {"amount": amount, "currency": "USD"}}),
    )
}

fn stops(reason: &str) -> Value {
    json!({"id": 3, "result": {"stopReason": reason}})
}

fn resume(request: &mut Request) {
    let reported = Usage { cost_usd: Some(2.0), ..Usage::default() };
    (request.resume, request.budget_usd) = (Some(Conversation { id: "s1".into(), reported }), Some(1.0));
}

#[test]
fn a_replayed_conversation_is_no_part_of_the_answer_or_the_cost() {
    let lines = [says("approve"), opened(), says("re"), says("ject"), costs(2.5), stops("end_turn")];
    let run = hear(&lines, Ending::Exited(0), resume);
    assert_eq!((run.answer(), run.outcome.usage.cost_usd), ("reject", Some(0.5)));
    assert!(!run.events.contains(&Event::OverLimit));
}

#[test]
fn passing_the_budget_asks_for_a_stop() {
    let run = hear(&[opened(), costs(3.5)], Ending::Stopped, resume);
    assert!(run.events.contains(&Event::OverLimit));
    run.assert_failed(FailureKind::Budget);
}

#[test]
fn an_unfinished_turn_is_not_an_answer() {
    for last in [says("."), stops("max_tokens"), stops("refusal"), stops("cancelled"), stops("new reason")] {
        hear(&[opened(), says("approve"), last], Ending::Exited(0), |_| {})
            .assert_failed(FailureKind::Crashed);
    }
}

#[test]
fn an_error_is_typed_by_its_code_its_text_or_what_was_asked() {
    let error =
        |id: u8, code: i32, message: &str| json!({"id": id, "error": {"code": code, "message": message}});
    let ended = Ending::Exited(0);
    hear(&[error(2, -32000, "no")], ended, |_| {}).assert_failed(FailureKind::Authentication);
    hear(&[error(2, -32603, "no")], ended, resume).assert_failed(FailureKind::ConversationLost);
    let choose = |request: &mut Request| request.model = Some("nope".into());
    hear(&[opened(), error(3, -32601, "no")], ended, choose).assert_failed(FailureKind::UnknownModel);
    let cases = [
        (500, "Requested entity was not found.", FailureKind::UnknownModel),
        (500, "a bug", FailureKind::Crashed),
        (503, "later", FailureKind::Outage),
        (429, "later", FailureKind::UsageLimit),
    ];
    for (code, message, kind) in cases {
        hear(&[opened(), error(3, code, message)], ended, |_| {}).assert_failed(kind);
    }
}
