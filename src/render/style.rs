//! Colours, marks and indentation.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use console::Term;
use maestro_rules::{Message, Status};
use maestro_text::inert;
use textwrap::{Options, WordSplitter};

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

/// The width to break lines at on a terminal, leaving room for a margin.
fn prose_width() -> Option<usize> {
    const MARGIN: usize = 10;
    let (_, columns) = Term::stdout().size_checked().filter(|_| Term::stderr().is_term())?;
    Some(usize::from(columns).saturating_sub(MARGIN).clamp(30, 110))
}

/// An agent's text, with its long lines broken between words on a terminal.
pub fn prose(text: &str) -> String {
    let text = inert(text.trim());
    prose_width().map_or_else(|| text.to_string(), |width| textwrap::fill(&text, width))
}

/// As [`prose`], for a message. A path or a command in backticks stays on one line, so that it can be copied.
pub fn wrapped(text: &str) -> String {
    // A noncharacter, one column wide like the space it stands for.
    const GLUE: &str = "\u{fdd0}";
    let Some(width) = prose_width() else { return text.to_owned() };
    let parts = text.split('`').zip([" ", GLUE].into_iter().cycle());
    let glued = parts.map(|(part, space)| part.replace(' ', space)).collect::<Vec<_>>().join("`");
    let options = Options::new(width).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(&glued, options).replace(GLUE, " ")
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
    let hint = hint(message).map(|hint| format!("{} {}", notable('→'), wrapped(&hint).replace('\n', "\n  ")));
    lines([wrapped(&words(message))].into_iter().chain(hint))
}
