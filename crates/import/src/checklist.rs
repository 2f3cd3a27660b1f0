//! A Markdown checklist. Whatever is nested under an entry, further boxes included, is its body.

use std::ops::Range;
use std::sync::LazyLock;

use maestro_rules::{Message, message};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use regex::Regex;

use crate::item::{Item, Status, check_room};

/// A longer first line is kept whole in the body.
const MOST_TITLE_CHARS: usize = 200;
const TAB_WIDTH: usize = 4;

/// Looser than Markdown, which would take `- []` or `-[ ]` for prose and so drop a task without a word.
static BOX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:[-*+•]|[0-9]+[.)])?\s*\[\s*([xX✓✔✅/~!?<>*-]?)\x{fe0f}?\s*\](\s.*|[^(\[:].*|)$")
        .expect("a valid pattern")
});

pub(crate) struct Entry<'a> {
    pub line: usize,
    pub is_ticked: bool,
    /// The rest of the line after the box.
    pub text: &'a str,
    /// The nearest heading above, with its line.
    pub heading: (usize, &'a str),
    indent: usize,
    nested: Vec<&'a str>,
}

pub(crate) fn has_entry(text: &str) -> bool {
    text.lines().any(|line| line.trim() != "[]" && BOX.is_match(line))
}

pub(crate) fn entries(text: &str) -> Result<Vec<Entry<'_>>, Message> {
    let mut inert = inert_ranges(text).peekable();
    let (mut entries, mut open, mut heading, mut end) = (Vec::new(), None::<Entry<'_>>, (0, ""), 0);
    for (line, number) in text.split('\n').zip(1..) {
        end += line.len() + 1;
        while inert.next_if(|range| range.end < end - 1).is_some() {}
        let is_inert = inert.peek().is_some_and(|range| range.start < end - line.trim_start().len());
        let line = line.trim_end();
        if let Some(entry) = open.as_mut().filter(|entry| entry.continues_with(line)) {
            entry.nested.push(line);
            continue;
        }
        entries.extend(open.take());
        if is_inert {
            continue;
        }
        if let Some((_, [mark, text])) = BOX.captures(line).map(|found| found.extract()) {
            check_room(entries.len())?;
            let (text, indent) = (text.trim(), indent(line));
            let is_ticked = is_ticked(mark, text).map_err(|cause| at_line(number).error(cause))?;
            open = Some(Entry { line: number, is_ticked, text, heading, indent, nested: Vec::new() });
        } else if line.starts_with('#') {
            heading = (number, line.trim_start_matches('#').trim());
        }
    }
    entries.extend(open);
    if entries.is_empty() {
        return Err(message!("backlog.no_checklist"));
    }
    entries.retain(|entry| !entry.text.is_empty() || !entry.body().is_empty());
    Ok(entries)
}

/// Tools differ on most marks: `~` is "begun" to some, and "does not apply" to others.
fn is_ticked(mark: &str, text: &str) -> Result<bool, Message> {
    let inside_strike = text.strip_prefix("~~").and_then(|rest| rest.strip_suffix("~~"));
    match mark {
        _ if inside_strike.is_some_and(|inside| !inside.contains("~~")) => Ok(true),
        "" | "/" => Ok(false),
        "x" | "X" | "✓" | "✔" | "✅" | "-" => Ok(true),
        _ => Err(message!("backlog.mark", mark = mark)),
    }
}

fn at_line(number: usize) -> Item {
    Item::at(message!("backlog.line", number = number))
}

/// Fenced code and comments, where a box is only an example.
fn inert_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    Parser::new(text).into_offset_iter().filter_map(|(event, range)| match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => Some(range),
        Event::Start(Tag::HtmlBlock) if text[range.clone()].trim_start().starts_with("<!--") => Some(range),
        _ => None,
    })
}

fn indent(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { TAB_WIDTH } else { 1 }).sum()
}

impl Entry<'_> {
    fn continues_with(&self, line: &str) -> bool {
        let wraps =
            self.nested.last().is_none_or(|last| !last.is_empty()) && line.starts_with(char::is_alphabetic);
        // One stray space does not nest an entry under the one before.
        let least = self.indent + if BOX.is_match(line) { 2 } else { 1 };
        line.is_empty() || indent(line) >= least || wraps
    }

    fn body(&self) -> String {
        let margin =
            self.nested.iter().map(|line| indent(line)).filter(|indent| *indent > 0).min().unwrap_or(0);
        let dedent = |line: &&str| " ".repeat(indent(line).saturating_sub(margin)) + line.trim_start();
        self.nested.iter().map(dedent).collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
    }

    /// `title` is the entry's text, less any labels.
    pub fn item(&self, title: &str) -> Item {
        let mut item = at_line(self.line);
        item.status = if self.is_ticked { Status::Finished } else { Status::Open };
        item.title = title.to_owned();
        if let Some((cut, _)) = title.char_indices().nth(MOST_TITLE_CHARS) {
            item.title = format!("{}…", &title[..cut]);
            item.add_paragraph(title);
        }
        item.add_paragraph(&self.body());
        item
    }
}
