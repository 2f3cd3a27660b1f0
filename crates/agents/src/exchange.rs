//! One prompt and everything the agent says back, and what that amounts to once the process has ended.

use std::io::{BufReader, Read, Write};

use maestro_rules::{AgentFailure, Conversation, FailureKind, Usage};
use serde::{Deserialize, Serialize};

use crate::adapter::Wire;
use crate::event::{excerpt, one_line};
use crate::{Activity, Env, Event, Request};

/// How much is kept of the end of an answer that arrives in pieces, as a `command` agent's does.
pub const MAX_ANSWER_BYTES: usize = 1024 * 1024;
const MAX_DENIALS: usize = 50;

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
    let (adapter, env) = (request.agent.adapter(), request.agent.own_env(env));

    let (mut denials, mut conversation_id) = (Vec::new(), None);
    let on_event = &mut |event| {
        match &event {
            Event::Activity(Activity::Denial { summary }) if denials.len() < MAX_DENIALS => {
                denials.push(summary.clone());
            }
            Event::Conversation(id) if !is_conversation_id(id) || conversation_id.as_ref() == Some(id) => {
                return;
            }
            Event::Conversation(id) => conversation_id = Some(id.clone()),
            _ => {}
        }
        on_event(event);
    };
    let stdout = &mut BufReader::with_capacity(64 * 1024, stdout);
    let exchange = adapter.converse(request, &env, prompt, Wire { stdin: Box::new(stdin), stdout, on_event });
    let resumed = request.resume.as_ref().map(|conversation| conversation.id.clone());
    Exchange { denials, conversation_id: conversation_id.or(resumed), ..exchange }
}

/// An id comes back as an argument of a later command line, where it must not read as a flag.
fn is_conversation_id(id: &str) -> bool {
    id.len() <= 200 && id.starts_with(char::is_alphanumeric) && id.chars().all(|c| c.is_ascii_graphic())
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
    /// The first tool calls that the agent's own permission rules refused.
    pub denials: Vec<String>,
}

/// What was read from an agent. The default is that of an agent that said nothing.
#[derive(Default)]
pub struct Exchange {
    pub(crate) reply: Reply,
    pub(crate) spending: Spending,
    pub(crate) model: Option<String>,
    /// The cap that [`Event::OverLimit`] was about.
    pub(crate) over_limit: Option<FailureKind>,
    /// What the program writes to stderr when it fails before its first event, and what that means.
    pub(crate) stderr_signs: &'static [(&'static str, FailureKind)],
    pub(crate) conversation_id: Option<String>,
    pub(crate) denials: Vec<String>,
}

#[derive(Default)]
pub(crate) enum Reply {
    #[default]
    Missing,
    /// A `command` agent's output, which is an answer only if it exits 0.
    Output(String),
    Answer(String),
    Failure(AgentFailure),
}

impl Reply {
    pub fn failure(kind: FailureKind, detail: &str) -> Self {
        Self::Failure(AgentFailure::new(kind, excerpt(detail)))
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Spending {
    pub run: Usage,
    /// Since the conversation began.
    pub total: Usage,
}

impl Spending {
    /// For an agent that counts this run's tokens, but the whole conversation's cost.
    pub fn with_total_cost(tokens: Usage, total_cost: Option<f64>, request: &Request) -> Self {
        let mut total = earlier(request);
        // A total that fell was counted afresh.
        let own = |cost| cost - total.cost_usd.filter(|&before| before <= cost).unwrap_or(0.0);
        // Tokens are not free: a total of zero means that the agent has no price for the model.
        let total_cost = total_cost.filter(|&cost| cost > 0.0 || (cost == 0.0 && tokens.input_tokens == 0));
        let run = Usage { cost_usd: total_cost.map(own), ..tokens };
        total += tokens;
        total.cost_usd = total_cost.or(total.cost_usd);
        Self { run, total }
    }

    /// For an agent that counts the whole conversation's tokens, and no cost.
    pub fn with_total_tokens(total: Option<Usage>, request: &Request) -> Self {
        let before = earlier(request);
        let total = total.unwrap_or(before);
        let own = |now: u64, before| now.checked_sub(before).unwrap_or(now);
        let input_tokens = own(total.input_tokens, before.input_tokens);
        let output_tokens = own(total.output_tokens, before.output_tokens);
        Self { run: Usage { input_tokens, output_tokens, cost_usd: None }, total }
    }
}

fn earlier(request: &Request) -> Usage {
    request.resume.as_ref().map(|conversation| conversation.reported).unwrap_or_default()
}

impl Exchange {
    pub fn conclude(self, ending: Ending, stderr_tail: &str) -> Outcome {
        let answer = self.answer(ending, stderr_tail);
        let lost = answer.as_ref().is_err_and(|failure| failure.kind == FailureKind::ConversationLost);
        let conversation = self.conversation_id.filter(|_| !lost);
        Outcome {
            answer,
            usage: self.spending.run,
            conversation: conversation.map(|id| Conversation { id, reported: self.spending.total }),
            model: self.model.as_deref().map(one_line).filter(|model| !model.is_empty()),
            denials: self.denials,
        }
    }

    fn answer(&self, ending: Ending, stderr: &str) -> Result<String, AgentFailure> {
        use Ending::{AfterAnswer, Exited, Signalled, Stopped, TimedOut};
        let kind = match (&self.reply, ending) {
            (Reply::Output(text), Exited(0)) | (Reply::Answer(text), Exited(0) | AfterAnswer | TimedOut) => {
                return Ok(text.clone());
            }
            // It finished before the stop took effect.
            (Reply::Answer(text), Stopped) if self.over_limit.is_some() => return Ok(text.clone()),
            (Reply::Failure(failure), _) if failure.kind != FailureKind::Crashed => {
                return Err(failure.clone());
            }
            (_, _) if let Some(cap) = self.over_limit => return Err(AgentFailure::new(cap, "")),
            (_, Stopped) => return Err(AgentFailure::new(FailureKind::Stopped, "")),
            (_, TimedOut) => return Err(AgentFailure::new(FailureKind::TimedOut, excerpt(stderr))),
            // The shell's codes for a program, here an interpreter, that is missing or cannot be run.
            (Reply::Missing, Exited(126 | 127)) => FailureKind::CannotStart,
            (Reply::Output(text), Exited(126 | 127)) if text.is_empty() => FailureKind::CannotStart,
            (Reply::Missing, _) => {
                let sign = self.stderr_signs.iter().find(|(sign, _)| stderr.contains(sign));
                sign.map_or(FailureKind::Crashed, |&(_, kind)| kind)
            }
            _ => FailureKind::Crashed,
        };
        let said = match &self.reply {
            Reply::Failure(failure) => &failure.detail,
            Reply::Output(text) if stderr.trim().is_empty() => text,
            _ => "",
        };
        let status = match ending {
            Exited(code) => format!("(exit {code})"),
            Signalled(signal) => format!("(signal {signal})"),
            _ => String::new(),
        };
        let parts: Vec<_> =
            [said.trim(), stderr.trim(), &status].into_iter().filter(|part| !part.is_empty()).collect();
        Err(AgentFailure::new(kind, excerpt(&parts.join("\n"))))
    }
}
