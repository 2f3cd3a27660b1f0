//! Finds the JSON in an agent's text. Only the last candidate counts, whatever is wrong with it.

use std::ops::Range;

use maestro_rules::{Message, message};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use serde::de::IgnoredAny;

pub(crate) struct JsonBlock<'a> {
    pub json: &'a str,
    /// What the agent wrote after it.
    pub after: &'a str,
}

struct Fence {
    whole: Range<usize>,
    content: Range<usize>,
    language: String,
}

/// All of the text if it is JSON, and otherwise its last fenced JSON block.
pub(crate) fn find(text: &str) -> Result<JsonBlock<'_>, Message> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let whole = JsonBlock { json: text, after: "" };
    if serde_json::from_str::<IgnoredAny>(text).is_ok() {
        return Ok(whole);
    }
    let mut last = None;
    for Fence { whole, content, language } in fences(text) {
        let json = text[content.clone()].trim();
        let closing = text[content.end..whole.end].trim();
        if !(closing.ends_with("```") || closing.ends_with("~~~")) {
            return Err(message!("answer.cut_off"));
        }
        if language.starts_with("json") || language.is_empty() && json.starts_with('{') {
            last = Some(JsonBlock { json, after: text[whole.end..].trim() });
        }
    }
    match last {
        Some(block) if holds_json(block.after) => Err(message!("answer.unfenced")),
        Some(block) => Ok(block),
        None if text.starts_with('{') => Ok(whole),
        None => Err(message!("answer.missing")),
    }
}

fn holds_json(prose: &str) -> bool {
    prose.contains("```json") || prose.lines().any(|line| line.trim_start().starts_with('{'))
}

/// The fenced blocks, but for those in a quotation, which are somebody else's words.
fn fences(text: &str) -> Vec<Fence> {
    let (mut fences, mut open, mut quotes) = (Vec::new(), None, 0);
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::BlockQuote(_)) => quotes += 1,
            Event::End(TagEnd::BlockQuote(_)) => quotes -= 1,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) if quotes == 0 => {
                let start = text[range.clone()].find('\n').map_or(range.end, |at| range.start + at + 1);
                open = Some(Fence { whole: range, content: start..start, language: language.to_lowercase() });
            }
            Event::Text(_) => open.iter_mut().for_each(|fence| fence.content.end = range.end),
            Event::End(TagEnd::CodeBlock) => fences.extend(open.take()),
            _ => {}
        }
    }
    fences
}
