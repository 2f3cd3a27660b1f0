//! What a script sees and what it can reply, whatever the protocol.

use maestro_agents::PROMPT_OPENING;
use serde_json::Value;

/// What every reply says it used.
pub const INPUT_TOKENS: u64 = 1000;
pub const OUTPUT_TOKENS: u64 = 50;

/// One request for the model's next move.
#[derive(Clone, Debug, Default)]
pub struct Turn {
    pub model: String,
    /// The last prompt that Maestro sent in this conversation.
    pub prompt: String,
    /// Whether another prompt came before it.
    pub resumed: bool,
    /// The output of each tool call since that prompt.
    pub results: Vec<String>,
    /// The names of the tools on offer.
    pub tools: Vec<String>,
    /// The whole request as JSON text, with all that the agent program added.
    pub body: String,
}

impl Turn {
    pub(crate) fn hear(&mut self, user_text: &str) {
        if let Some((_, prompt)) = user_text.split_once(PROMPT_OPENING) {
            self.resumed = !self.prompt.is_empty();
            self.prompt = prompt.to_owned();
            self.results.clear();
        }
    }

    pub(crate) fn offers(&self, tool: &str) -> bool {
        self.tools.iter().any(|name| name == tool)
    }
}

#[derive(Clone, Debug)]
pub enum Reply {
    Shell(String),
    /// Creates a file, by a path relative to the worktree, with the program's own tool for that.
    Write {
        path: String,
        content: String,
    },
    /// Calls a tool by the name that it is offered under, such as one of an MCP server.
    Call(String, Value),
    /// A final message.
    Text(String),
    /// A final structured answer, given the way the program asked for it.
    Json(Value),
    Fail(Fault),
}

impl Reply {
    pub fn shell(command: impl Into<String>) -> Self {
        Self::Shell(command.into())
    }

    pub fn write(path: impl Into<String>, content: impl Into<String>) -> Self {
        Self::Write { path: path.into(), content: content.into() }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }
}

/// An HTTP error, worded as each service documents it.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    BadKey,
    UnknownModel,
    /// A subscription's limit, which ends at these seconds since the Unix epoch.
    UsageLimit {
        resets_at: i64,
    },
    Overloaded,
    /// An error that is no limit, login or outage.
    Refused,
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a string, or of a list of text blocks.
pub(crate) fn text(value: &Value) -> String {
    let blocks = items(value).iter().map(|block| &block["text"]);
    blocks.chain([value]).filter_map(Value::as_str).collect()
}
