//! Puts other people's text into a prompt: bounded in size, and in a block that it cannot close.

use std::hash::{DefaultHasher, Hash, Hasher};

/// At most `most` bytes from the start, and a note if there was more.
pub(crate) fn start(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.to_owned();
    }
    let kept = &text[..text.floor_char_boundary(most)];
    format!("{kept}\n[truncated: the rest is left out]")
}

/// At most `most` bytes from the end, where a command says what went wrong, and a note if there was more.
pub(crate) fn end(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.to_owned();
    }
    let kept = &text[text.ceil_char_boundary(text.len() - most)..];
    format!("[truncated: the start is left out]\n{kept}")
}

/// The text, unchanged, between tags whose name does not occur in it.
pub(crate) fn block(text: &str, name: &str) -> String {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    loop {
        let tag = format!("{name}-{:08x}", hasher.finish() >> 32);
        if !text.contains(&tag) {
            let newline = if text.ends_with('\n') { "" } else { "\n" };
            return format!("<{tag}>\n{text}{newline}</{tag}>");
        }
        tag.hash(&mut hasher);
    }
}
