//! Random text, and files that only the user can read.

use std::fs;
use std::io::Write;
use std::path::Path;

use maestro_rules::message;

use crate::{Error, Result};

/// The random text in a private file, which is made if need be.
pub fn secret(file: &Path) -> Result<String> {
    match fs::read_to_string(file) {
        Ok(secret) if !secret.trim().is_empty() => Ok(secret.trim().to_owned()),
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(Error::at(file)(error)),
        _ => {
            let secret = random_hex(32)?;
            write_private(file, secret.as_bytes()).map(|()| secret)
        }
    }
}

/// Replaces the file in one step. Only the user can read it.
pub fn write_private(file: &Path, contents: &[u8]) -> Result<()> {
    let write = || {
        let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
        draft.write_all(contents)?;
        draft.as_file().sync_all()?;
        draft.persist(file).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(Error::at(file))
}

pub fn random_hex(bytes: usize) -> Result<String> {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random)
        .map_err(|cause| Error::failed(message!("daemon.no_randomness", cause = cause)))?;
    Ok(hex::encode(random))
}
