//! Has an adapter read what an agent printed, with no process.

use std::io::{self, Read};

use maestro_agents::{Agent, Ending, Env, Event, Outcome, Request, converse};
use maestro_rules::FailureKind;

pub fn request(agent: Agent) -> Request {
    Request {
        agent,
        worktree: "/project/wt".into(),
        writes: true,
        sandboxed: true,
        model: None,
        fallback_model: None,
        max_turns: 10,
        budget_usd: None,
        schema: None,
        resume: None,
    }
}

#[derive(Debug)]
pub struct Run {
    pub outcome: Outcome,
    pub events: Vec<Event>,
}

impl Run {
    pub fn of(request: &Request, stdout: impl Read, ending: Ending) -> Self {
        let mut events = Vec::new();
        let exchange = converse(request, &Env::new(), "", io::sink(), stdout, |event| events.push(event));
        Self { outcome: exchange.conclude(ending, ""), events }
    }

    #[track_caller]
    pub fn answer(&self) -> &str {
        self.outcome.answer.as_ref().unwrap_or_else(|_| panic!("{self:#?}"))
    }

    #[track_caller]
    pub fn assert_failed(&self, kind: FailureKind) {
        assert_eq!(self.outcome.answer.as_ref().map_err(|failure| failure.kind), Err(kind), "{self:#?}");
    }
}
