//! Text from users and agents must not steer a terminal or reorder what a reader sees.

use std::borrow::Cow;

/// The text with every control character but newline and tab replaced by a visible stand-in.
pub fn inert(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| is_control(c) && !matches!(c, '\n' | '\t');
    if !text.contains(is_active) {
        return Cow::Borrowed(text);
    }
    text.replace("\r\n", "\n").chars().map(|c| if is_active(c) { stand_in(c) } else { c }).collect()
}

/// As [`inert`], and on one line.
pub fn inert_line(text: &str) -> String {
    inert(text).replace(['\n', '\t'], " ")
}

/// For the text of XML, of a Slack message or of a Linux desktop's notification, which all take these escapes.
pub fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn is_control(c: char) -> bool {
    let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || reorders
}

fn stand_in(c: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    let picture = (c < ' ').then(|| char::from_u32(CONTROL_PICTURES + u32::from(c))).flatten();
    picture.unwrap_or(char::REPLACEMENT_CHARACTER)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_reordering_marks_become_visible() {
        assert_eq!(inert("a\x1b[2Jb\u{9b}c\u{202e}d\re"), "a␛[2Jb\u{fffd}c\u{fffd}d␍e");
    }

    #[test]
    fn ordinary_text_and_line_ends_pass() {
        assert_eq!(inert("修复\tit\r\nnow\n"), "修复\tit\nnow\n");
        assert_eq!(inert_line("one\ntwo"), "one two");
    }
}
