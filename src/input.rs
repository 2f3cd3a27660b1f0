//! Files that a person names on the command line. `-` is standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use maestro_rules::{MAX_BODY_BYTES, Message, message};
use maestro_text::{saved_text, unix_lines};

/// Reads no further than it takes to know that the file is too large.
pub fn read_bytes(path: &Path, most: usize) -> Result<Vec<u8>, Message> {
    let read = || {
        let source: Box<dyn Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        source.take(most as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = read().map_err(|cause| message!("cli.unreadable", file = path.display(), cause = cause))?;
    if bytes.len() > most {
        return Err(message!("cli.file_too_large", file = path.display(), most = most >> 20));
    }
    Ok(bytes)
}

pub fn read_text(path: &Path) -> Result<String, Message> {
    let bytes = read_bytes(path, MAX_BODY_BYTES)?;
    Ok(unix_lines(&saved_text(&path.to_string_lossy(), &bytes)?))
}
