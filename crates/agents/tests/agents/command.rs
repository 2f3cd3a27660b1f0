//! Any program as an agent.

use std::io::{self, Read};

use maestro_agents::{Activity, Agent, AgentKind, Ending, Env, Event, MAX_ANSWER_BYTES};
use maestro_rules::FailureKind;

use crate::replay::{Run, request};

fn hear(stdout: impl Read, ending: Ending) -> Run {
    let agent = Agent { name: "mine".into(), kind: AgentKind::Command, command: Vec::new(), env: Env::new() };
    Run::of(&request(agent), stdout, ending)
}

#[test]
fn a_failure_says_what_the_program_said_and_is_never_typed_from_its_prose() {
    let crashed = hear("usage limit reached\n".as_bytes(), Ending::Exited(3));
    crashed.assert_failed(FailureKind::Crashed);
    assert_eq!(crashed.outcome.answer.unwrap_err().detail, "usage limit reached\n(exit 3)");
    hear(io::empty(), Ending::Exited(127)).assert_failed(FailureKind::CannotStart);
    hear("half".as_bytes(), Ending::Signalled(9)).assert_failed(FailureKind::Crashed);
}

#[test]
fn of_a_flood_the_tail_is_the_answer_and_events_are_few_and_short() {
    for byte in [b'x', b'\n', 0xff] {
        let run = hear(io::repeat(byte).take(5 << 20).chain("\nthe end".as_bytes()), Ending::Exited(0));
        let answer = run.answer();
        assert_eq!((answer.chars().count(), answer.ends_with("\nthe end")), (MAX_ANSWER_BYTES, true));
        let is_short = |event: &Event| matches!(event, Event::Activity(Activity::Message { text }) if text.len() <= 8 * 1024);
        assert!(run.events.len() < 100 && run.events.iter().all(is_short));
    }
}
