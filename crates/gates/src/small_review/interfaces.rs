//! Whether a declared signature is in the code, in any language.
//!
//! It goes by the name and the number of parameters, and gives the code the benefit of every doubt: a false alarm
//! costs a run, and the module review reads the types.

use maestro_rules::{Message, message};

use super::is_comment;

const TYPE_WORDS: &[&str] = &["class", "struct", "enum", "trait", "interface", "type", "record", "module"];
const OTHER_WORDS: &[&str] = &[
    "pub", "export", "default", "const", "static", "let", "var", "val", "public", "async", "def", "fn",
    "func", "fun", "function", "GET", "POST", "PUT", "PATCH", "DELETE",
];
const RECEIVERS: &[&str] = &["self", "cls", "this"];
const LONGEST_PARAMETERS_BYTES: usize = 2000;

pub(super) fn problem(item: &str, signature: &str, sources: &[&str]) -> Option<Message> {
    let (name, declared) = declaration(signature)?;
    let found: Vec<Option<usize>> = sources.iter().flat_map(|source| uses(source, name)).collect();
    let has_too_few =
        |count: &Option<usize>| count.zip(declared).is_some_and(|(count, declared)| count < declared);
    if found.is_empty() {
        Some(message!("small_review.missing_interface", item = item, signature = signature, name = name))
    } else {
        found
            .iter()
            .all(has_too_few)
            .then(|| message!("small_review.fewer_parameters", item = item, signature = signature))
    }
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c| !is_word(c)).filter(|word| !word.is_empty())
}

/// The name that a signature declares, and how many parameters if it is of a function.
fn declaration(signature: &str) -> Option<(&str, Option<usize>)> {
    let is_name = |word: &&str| !OTHER_WORDS.contains(word) && !TYPE_WORDS.contains(word);
    let head = signature.split(['(', '{', '=']).next().unwrap_or_default();
    if words(head).any(|word| TYPE_WORDS.contains(&word)) {
        return Some((words(head).skip_while(|word| !TYPE_WORDS.contains(word)).find(is_name)?, None));
    }
    // The first parenthesis with a name before it, which passes over `pub(crate)` and a Go receiver.
    let callable = signature.match_indices('(').find_map(|(at, _)| {
        let before = signature[..at].rsplit(')').next()?.split(['=', '<', '[']).next()?;
        let before = before.split(": ").next()?;
        Some((words(before).next_back().filter(is_name)?, parameters(&signature[at..])))
    });
    callable.or_else(|| Some((words(signature).find(is_name)?, None)))
}

/// For each place outside comments where the name stands, the number of parameters after it if that can be told.
fn uses<'a>(source: &'a str, name: &'a str) -> impl Iterator<Item = Option<usize>> + 'a {
    source.match_indices(name).filter_map(move |(at, _)| {
        let (before, after) = (&source[..at], &source[at + name.len()..]);
        let near = &before[before.floor_char_boundary(at.saturating_sub(LONGEST_PARAMETERS_BYTES))..];
        let is_whole = !before.ends_with(is_word) && !after.starts_with(is_word);
        let is_code = !is_comment(near.rsplit('\n').next().unwrap_or_default());
        // A shell function has parameters and declares none.
        let may_be_shell =
            after.starts_with("() {") && near.rsplit('\n').next().is_some_and(|line| line.is_empty());
        (is_whole && is_code)
            .then(|| Some(after).filter(|after| after.starts_with('(') && !may_be_shell).and_then(parameters))
    })
}

/// Counts those in the parenthesis that `text` starts with. `None` if it takes any number, or does not close.
fn parameters(text: &str) -> Option<usize> {
    let (mut depth, mut start, mut count, mut previous) = (0, 1, 0, ' ');
    for (at, c) in text.char_indices().take_while(|(at, _)| *at < LONGEST_PARAMETERS_BYTES) {
        match c {
            '(' | '[' | '{' | '<' => depth += 1,
            '>' if matches!(previous, '-' | '=') => {}
            ')' | ']' | '}' | '>' => depth -= 1,
            _ => {}
        }
        if depth == 0 || depth == 1 && c == ',' {
            let parameter = text[start..at].trim();
            if parameter.contains("...") || parameter.starts_with('*') && parameter.len() > 1 {
                return None;
            }
            let is_receiver =
                words(parameter).find(|word| *word != "mut").is_none_or(|word| RECEIVERS.contains(&word));
            (start, count) = (at + 1, count + usize::from(!is_receiver));
        }
        if depth == 0 {
            return Some(count);
        }
        previous = c;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signatures_are_found_across_languages() {
        for (signature, source) in [
            (
                "def split(total: int, people: list[str]) -> dict[str, int]",
                "def split(\n    cents,\n    names,\n):",
            ),
            ("Ledger.add(self, bill)", "class Ledger:\n    def add(self, bill, note=None):"),
            ("class LedgerError(Exception)", "class LedgerError(ValueError):"),
            ("pub(crate) fn load<P: AsRef<Path>>(path: P) -> Result<(), E>", "fn load<P>(path: P) {}"),
            (
                "func (s *Store) Save(m map[string]int, n int) error",
                "func (s *Store) Save(m M, n int) error {",
            ),
            (
                "export const parse = (text: string, f: (a, b) => c) => Bill",
                "export function parse(text, f) {",
            ),
            ("split_bill(total, people)", "split_bill() {\n"),
            ("MAX_PEOPLE: int = 50", "MAX_PEOPLE = 50"),
            ("main(argv)", "def main(*args):"),
        ] {
            assert_eq!(problem("t", signature, &[source]), None, "{signature}");
        }
    }

    #[test]
    fn a_comment_a_longer_name_and_a_lost_parameter_do_not_count() {
        let key = |source| problem("t", "def split(total, people)", &[source]).unwrap().key;
        assert_eq!(
            key("# split(total, people) comes later\ndef splitter(a, b):"),
            "small_review.missing_interface"
        );
        assert_eq!(key("def split(total):"), "small_review.fewer_parameters");
    }
}
