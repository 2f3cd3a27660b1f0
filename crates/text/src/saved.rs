//! Files as people save them.

use std::borrow::Cow;

use maestro_rules::{Message, message};

/// The text of a file saved as UTF-8, or as UTF-16 with a byte-order mark. The mark is dropped, and line
/// endings are kept. `name` is for the error.
pub fn saved_text<'a>(name: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>, Message> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if !malformed && !text.contains('\0') {
        return Ok(text);
    }
    let readable = text.chars().take_while(|c| !matches!(*c, char::REPLACEMENT_CHARACTER | '\0'));
    Err(message!("saved.not_text", file = name, line = readable.filter(|c| *c == '\n').count() + 1))
}

/// With CRLF and a lone CR as `\n`.
pub fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_chooses_the_encoding_and_is_dropped() {
        let marked = || "\u{feff}任务 é\r\n".encode_utf16();
        let little: Vec<u8> = marked().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = marked().flat_map(u16::to_be_bytes).collect();
        for bytes in ["任务 é\r\n".as_bytes(), "\u{feff}任务 é\r\n".as_bytes(), &little, &big] {
            assert_eq!(saved_text("a.txt", bytes).unwrap(), "任务 é\r\n");
        }
    }

    #[test]
    fn any_other_encoding_is_refused_at_its_line() {
        assert_eq!(saved_text("a", b"one\ncaf\xe9"), Err(message!("saved.not_text", file = "a", line = 2)));
        assert_eq!(saved_text("a", b"h\0i\0"), Err(message!("saved.not_text", file = "a", line = 1)));
    }
}
