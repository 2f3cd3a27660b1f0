//! One prompt and everything the agent says back, and what that amounts to once the process has ended.

use std::io::{BufReader, Read, Write};

use maestro_rules::{AgentFailure, Conversation, FailureKind, Usage};
use serde::{Deserialize, Serialize};

use crate::adapter::Wire;
use crate::event::excerpt;
use crate::{Env, Event, Request};

/// Delivers the prompt and reads until `stdout` ends, in bounded memory whatever the agent prints.
///
/// It never waits for the agent to read. `env` is the one given to [`launch`](crate::launch).
pub fn converse(
    request: &Request,
    env: &Env,
    prompt: &str,
    stdin: impl Write + Send + 'static,
    stdout: impl Read,
    mut on_event: impl FnMut(Event),
) -> Exchange {
    let stdout = &mut BufReader::with_capacity(64 * 1024, stdout);
    let wire = Wire { stdin: Box::new(stdin), stdout, on_event: &mut on_event };
    request.agent.adapter().converse(request, &request.agent.own_env(env), prompt.to_owned(), wire)
}

/// How the agent's process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut,
    /// Ended on request, or after [`Event::OverLimit`].
    Stopped,
    /// Ended by the caller because it lingered after [`Event::Answered`].
    AfterAnswer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Raw text, not yet checked against any schema.
    pub answer: Result<String, AgentFailure>,
    /// What this run alone used, even if it failed.
    pub usage: Usage,
    pub conversation: Option<Conversation>,
    /// The model that the agent says it used.
    pub model: Option<String>,
    /// The tool calls that the agent's own permission rules refused.
    pub denials: Vec<String>,
}

/// What was read from an agent. The default is that of an agent that said nothing.
#[derive(Debug, Default)]
pub struct Exchange {
    pub(crate) reply: Reply,
}

#[derive(Debug, Default)]
pub(crate) enum Reply {
    #[default]
    Missing,
    /// A `command` agent's output, which is an answer only if it exits 0.
    Output(String),
}

impl Exchange {
    pub fn conclude(self, ending: Ending, stderr_tail: &str) -> Outcome {
        let answer = match (self.reply, ending) {
            (Reply::Output(text), Ending::Exited(0)) => Ok(text),
            (_, Ending::TimedOut) => Err(AgentFailure::new(FailureKind::TimedOut, excerpt(stderr_tail))),
            (_, Ending::Stopped) => Err(AgentFailure::new(FailureKind::Stopped, "")),
            _ => Err(AgentFailure::new(FailureKind::Crashed, excerpt(stderr_tail))),
        };
        Outcome { answer, usage: Usage::default(), conversation: None, model: None, denials: Vec::new() }
    }
}
