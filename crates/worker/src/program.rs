//! Finds an agent's program before it is started, so that a failure can name what is missing.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::JobFailure;

const LONGEST_SHEBANG: u64 = 512;

pub fn locate(program: &str, search_path: &str, directory: &Path) -> Result<PathBuf, JobFailure> {
    let find = |name: &str| which::which_in(name, Some(search_path), directory).ok();
    let (program, search_path) = (program.to_owned(), search_path.to_owned());
    let Some(found) = find(&program) else {
        return Err(JobFailure::MissingProgram { program, search_path });
    };
    match interpreter(&found).filter(|name| find(name).is_none()) {
        Some(interpreter) => Err(JobFailure::MissingInterpreter { interpreter, program, search_path }),
        None => Ok(found),
    }
}

/// What a script's first line asks for, looking through a plain `env`.
fn interpreter(script: &Path) -> Option<String> {
    let mut line = String::new();
    BufReader::new(File::open(script).ok()?.take(LONGEST_SHEBANG)).read_line(&mut line).ok()?;
    let mut words = line.strip_prefix("#!")?.split_whitespace();
    let first = words.next()?;
    if !first.ends_with("/env") {
        return Some(first.to_owned());
    }
    words
        .find(|word| *word != "-S")
        .filter(|word| !word.starts_with('-') && !word.contains('='))
        .map(str::to_owned)
}
