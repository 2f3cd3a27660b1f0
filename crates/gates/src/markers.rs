//! Conflict markers left in added lines.

use maestro_rules::{Message, message};

use crate::bounded::Bounded;
use crate::change::extension;
use crate::patch::Line;

const WIDTH: usize = 7;
const PROSE: &[&str] = &["", "md", "mdx", "markdown", "rst", "txt", "adoc", "asciidoc", "org", "rdoc"];

#[derive(Default)]
pub(crate) struct Markers {
    /// The file being read, until its first marker is found.
    path: Option<String>,
    is_prose: bool,
    /// Whether the last line was short enough for `=======` to be its underline, as in a docstring.
    after_heading: bool,
    problems: Bounded<Message>,
}

impl Markers {
    pub fn start_file(&mut self, path: &str) {
        self.path = Some(path.to_owned());
        self.is_prose = PROSE.iter().any(|prose| extension(path).eq_ignore_ascii_case(prose));
        self.after_heading = false;
    }

    pub fn read(&mut self, line: &Line<'_>) {
        if !line.is_added {
            return;
        }
        let is_marker = match line.text.split_at_checked(WIDTH) {
            Some((b"<<<<<<<" | b">>>>>>>", [] | [b' ', ..])) => true,
            // Git labels the base, and bare bars are an empty row of a table.
            Some((b"|||||||", [b' ', ..])) => true,
            Some((b"=======", [])) => !self.is_prose && !self.after_heading,
            _ => false,
        };
        self.after_heading =
            line.text.len() <= WIDTH && line.text.first().is_some_and(u8::is_ascii_uppercase);
        if let Some(path) = self.path.take_if(|_| is_marker) {
            self.problems.push(message!("diff_gate.conflict_marker", file = path, line = line.number));
        }
    }

    pub fn into_problems(self) -> Vec<Message> {
        self.problems.into_problems()
    }
}
