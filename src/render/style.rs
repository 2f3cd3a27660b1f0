//! Colours, marks and indentation.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use console::Term;
use maestro_rules::{Message, Status};
use maestro_text::inert;

use crate::words::{hint, words};

fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn good(text: impl Display) -> String {
    paint(AnsiColor::Green.on_default(), text)
}

pub fn bad(text: impl Display) -> String {
    paint(AnsiColor::Red.on_default(), text)
}

pub fn warning(text: impl Display) -> String {
    paint(AnsiColor::Yellow.on_default(), text)
}

pub fn notable(text: impl Display) -> String {
    paint(AnsiColor::Cyan.on_default(), text)
}

pub fn bold(text: impl Display) -> String {
    paint(Style::new().bold(), text)
}

pub fn dim(text: impl Display) -> String {
    paint(Style::new().dimmed(), text)
}

/// What a line starts with. Each can be told from the others without colour.
#[derive(Clone, Copy)]
pub enum Mark {
    Passed,
    Failed,
    Caution,
    Started,
    Plain,
}

impl Mark {
    pub fn before(self, text: impl Display) -> String {
        let mark = match self {
            Self::Passed => good('✓'),
            Self::Failed => bad('✗'),
            Self::Caution => warning('!'),
            Self::Started => notable('▸'),
            Self::Plain => dim('·'),
        };
        format!("{mark} {}", hang(&text.to_string(), 2))
    }
}

pub fn status(status: Status) -> String {
    match status {
        Status::Done => good(status),
        Status::Failed | Status::NeedsAttention => bad(status),
        Status::PlanReview | Status::SpecReview | Status::ExecReview | Status::Paused => warning(status),
        Status::Analyzing | Status::Speccing | Status::Executing | Status::Landing => notable(status),
        Status::Cancelled => dim(status),
        Status::Init | Status::Decomposed | Status::Ready | Status::Queued => status.to_string(),
    }
}

/// On a terminal, breaks an agent's long lines between words, leaving room for a margin.
pub fn prose(text: &str) -> String {
    const MARGIN: usize = 10;
    let text = inert(text.trim());
    match Term::stdout().size_checked().filter(|_| Term::stderr().is_term()) {
        Some((_, columns)) => {
            let width = usize::from(columns).saturating_sub(MARGIN).clamp(30, 110);
            textwrap::fill(&text, width)
        }
        None => text.into_owned(),
    }
}

/// Indents every line but the first.
pub fn hang(text: &str, columns: usize) -> String {
    text.trim_end().replace('\n', &format!("\n{:columns$}", ""))
}

pub fn indent(text: &str) -> String {
    format!("  {}", hang(text, 2))
}

pub fn section(heading: impl Display, body: &str) -> String {
    format!("{}\n{}", bold(heading), indent(body))
}

pub fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().collect::<Vec<_>>().join("\n")
}

/// A message, with its hint on the line below.
pub fn with_hint(message: &Message) -> String {
    lines([words(message)].into_iter().chain(hint(message).map(|hint| format!("{} {hint}", notable('→')))))
}
