//! Reads git's unified patch as a stream of files, hunks and lines.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, Read};

/// A longer line is delivered in pieces.
const PIECE_BYTES: usize = 64 * 1024;
/// Each piece repeats this much of the one before, so that no token is seen only in halves.
const OVERLAP_BYTES: usize = 512;

pub(crate) enum Event<'a> {
    /// The path is the new one, unless the file is deleted.
    File {
        path: String,
        is_new: bool,
    },
    /// A run of changed lines may begin. Unchanged lines part runs as hunks do, whatever the context.
    Hunk,
    Line(Line<'a>),
}

pub(crate) struct Line<'a> {
    pub is_added: bool,
    /// In the new file. For a removed line, the line that now stands where it was.
    pub number: u32,
    pub text: &'a [u8],
    /// Whether this is a later piece of a very long line.
    pub is_continuation: bool,
}

/// Identifies a line that may have been moved or indented differently, without keeping it.
pub(crate) fn fingerprint(text: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.iter().filter(|byte| !byte.is_ascii_whitespace()).for_each(|byte| byte.hash(&mut hasher));
    hasher.finish()
}

pub(crate) struct Patch<R> {
    reader: R,
    piece: Vec<u8>,
    /// Whether the line that `piece` is part of goes on.
    is_cut: bool,
    /// The side and number of that line, if it is a changed one.
    current: Option<(bool, u32)>,
    old_path: Option<String>,
    /// What the hunk's header promised. Counting is what tells `+++ b/x` as content from a header.
    old_left: u32,
    new_left: u32,
    next_number: u32,
}

impl<R: BufRead> Patch<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader,
            piece: Vec::new(),
            is_cut: false,
            current: None,
            old_path: None,
            old_left: 0,
            new_left: 0,
            next_number: 0,
        }
    }

    pub fn next_event(&mut self) -> io::Result<Option<Event<'_>>> {
        loop {
            let is_continuation = self.is_cut;
            let in_hunk = self.old_left > 0 || self.new_left > 0;
            if !self.read_piece()? {
                return if in_hunk { Err(malformed("it ends within a hunk")) } else { Ok(None) };
            }
            if !is_continuation {
                self.current = None;
                if in_hunk {
                    self.count_line()?;
                    if self.piece[0] == b' ' {
                        return Ok(Some(Event::Hunk));
                    }
                } else if let Some(event) = self.read_header()? {
                    return Ok(Some(event));
                }
            }
            if let Some((is_added, number)) = self.current {
                let text = self.piece[usize::from(!is_continuation)..].trim_ascii_end();
                return Ok(Some(Event::Line(Line { is_added, number, text, is_continuation })));
            }
        }
    }

    fn read_piece(&mut self) -> io::Result<bool> {
        let kept = if self.is_cut { OVERLAP_BYTES } else { 0 };
        self.piece.drain(..self.piece.len() - kept);
        let read = self.reader.by_ref().take(PIECE_BYTES as u64).read_until(b'\n', &mut self.piece)?;
        self.is_cut = read == PIECE_BYTES && !self.piece.ends_with(b"\n");
        Ok(read > 0)
    }

    fn count_line(&mut self) -> io::Result<()> {
        let (old, new) = match self.piece[0] {
            b'+' => (0, 1),
            b'-' => (1, 0),
            b' ' | b'\n' => (1, 1),
            b'\\' => (0, 0),
            _ => return Err(malformed("a hunk is shorter than its header says")),
        };
        let left = self.old_left.checked_sub(old).zip(self.new_left.checked_sub(new));
        (self.old_left, self.new_left) = left.ok_or_else(too_long)?;
        self.current = (old != new).then_some((new == 1, self.next_number));
        self.next_number = self.next_number.saturating_add(new);
        Ok(())
    }

    fn read_header(&mut self) -> io::Result<Option<Event<'static>>> {
        if let Some(name) = self.piece.strip_prefix(b"--- ") {
            self.old_path = path(name);
        } else if let Some(name) = self.piece.strip_prefix(b"+++ ") {
            let is_new = self.old_path.is_none();
            let path = path(name).or(self.old_path.take()).ok_or_else(|| malformed("a file has no name"))?;
            return Ok(Some(Event::File { path, is_new }));
        } else if self.piece.starts_with(b"@@") {
            let mut ranges = self.piece.split(|byte| *byte == b' ').skip(1).map(range);
            let ranges = ranges.next().flatten().zip(ranges.next().flatten());
            let ((_, old_lines), (start, new_lines)) =
                ranges.ok_or_else(|| malformed("a bad hunk header"))?;
            (self.old_left, self.new_left) = (old_lines, new_lines);
            // An empty range names the line before it.
            self.next_number = start.saturating_add(u32::from(new_lines == 0));
            return Ok(Some(Event::Hunk));
        } else if matches!(self.piece[0], b'+' | b'-') {
            return Err(too_long());
        } else if self.piece[0] == 0x1b {
            return Err(malformed("it is coloured"));
        }
        Ok(None)
    }
}

fn malformed(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("cannot read git's patch: {cause}"))
}

fn too_long() -> io::Error {
    malformed("a hunk is longer than its header says")
}

/// The start and length in `-12,3` or `+12`.
fn range(text: &[u8]) -> Option<(u32, u32)> {
    let text = str::from_utf8(text).ok()?.get(1..)?;
    let (start, length) = text.split_once(',').unwrap_or((text, "1"));
    start.parse().ok().zip(length.parse().ok())
}

/// The path in a `---` or `+++` line. Git ends one that holds a space with a tab.
fn path(name: &[u8]) -> Option<String> {
    let name = name.split(|byte| matches!(byte, b'\t' | b'\n')).next()?;
    let name = name.strip_prefix(b"\"").map_or_else(|| name.to_vec(), unquote);
    let unprefixed = name.strip_prefix(b"a/").or(name.strip_prefix(b"b/")).unwrap_or(&name);
    (name != b"/dev/null").then(|| String::from_utf8_lossy(unprefixed).into_owned())
}

/// Undoes C-style quoting, given what follows the opening quote.
fn unquote(mut rest: &[u8]) -> Vec<u8> {
    let mut name = Vec::new();
    loop {
        let (byte, after) = match rest {
            [] | [b'"', ..] => return name,
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', after @ ..] => {
                ((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), after)
            }
            [b'\\', letter, after @ ..] => {
                let control = b"abtnvfr".iter().zip(7..).find(|(known, _)| *known == letter);
                (control.map_or(*letter, |(_, code)| code), after)
            }
            [byte, after @ ..] => (*byte, after),
        };
        name.push(byte);
        rest = after;
    }
}
