//! What an agent is doing, in terms common to all of them.

use std::path::Path;

use serde::{Deserialize, Serialize};

const MAX_TEXT_BYTES: usize = 8 * 1024;
const MAX_SUMMARY_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Activity(Activity),
    /// The id of the conversation, as soon as it is known.
    Conversation(String),
    /// The final result, good or bad, was seen. The process should now end by itself.
    Answered,
    /// The run passed a cap that the agent cannot enforce. The caller should stop it.
    OverLimit,
}

/// One entry of a transcript. A text has at most 8 KiB, and a summary is one line of at most 200 bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Activity {
    Message {
        text: String,
    },
    /// As in `Edit src/a.rs` or `$ cargo test`.
    ToolCall {
        summary: String,
    },
    ToolResult {
        text: String,
        failed: bool,
    },
    /// A tool call that the agent's own permission rules refused.
    Denial {
        summary: String,
    },
    /// The agent program is trying its model again, or another one.
    Retry {
        text: String,
    },
}

impl Event {
    pub(crate) fn message(text: &str) -> Self {
        Self::Activity(Activity::Message { text: excerpt(text) })
    }

    pub(crate) fn tool_call(summary: &str) -> Self {
        Self::Activity(Activity::ToolCall { summary: one_line(summary) })
    }

    pub(crate) fn tool_result(text: &str, failed: bool) -> Self {
        Self::Activity(Activity::ToolResult { text: excerpt(text), failed })
    }

    pub(crate) fn denial(summary: &str) -> Self {
        Self::Activity(Activity::Denial { summary: one_line(summary) })
    }

    pub(crate) fn retry(text: &str) -> Self {
        Self::Activity(Activity::Retry { text: excerpt(text) })
    }
}

/// A path as a summary shows it: relative to the worktree if it is inside.
pub(crate) fn short_path<'a>(path: &'a str, worktree: &Path) -> &'a str {
    Path::new(path).strip_prefix(worktree).ok().and_then(Path::to_str).unwrap_or(path)
}

/// The text, without its middle if it is long: causes tend to come first and conclusions last.
pub(crate) fn excerpt(text: &str) -> String {
    const GAP: &str = "\n…\n";
    let text = text.trim_end();
    if text.len() <= MAX_TEXT_BYTES {
        return text.to_owned();
    }
    let half = (MAX_TEXT_BYTES - GAP.len()) / 2;
    [&text[..text.floor_char_boundary(half)], GAP, &text[text.ceil_char_boundary(text.len() - half)..]]
        .concat()
}

/// The start of the text's first line.
pub(crate) fn one_line(text: &str) -> String {
    let text = text.trim();
    let line = text.lines().next().unwrap_or_default();
    if line.len() == text.len() && line.len() <= MAX_SUMMARY_BYTES {
        return line.to_owned();
    }
    format!("{}…", &line[..line.floor_char_boundary(MAX_SUMMARY_BYTES - '…'.len_utf8())])
}
