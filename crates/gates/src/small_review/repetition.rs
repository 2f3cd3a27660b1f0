//! Blocks of code that stand in more than three places.

use std::collections::{BTreeSet, HashMap};

use maestro_rules::{Argument, Message, message};

use super::{ModuleFile, ModuleWork, is_comment};
use crate::languages::Language;
use crate::patch::fingerprint;

const MOST_PLACES: usize = 3;
/// Fewer lines than this are an idiom.
const BLOCK_LINES: usize = 5;

/// A file, and a position among its lines that count.
type Place = (usize, usize);

/// Each line's number and fingerprint. Imports, comments and bare punctuation repeat in any code.
fn lines_that_count(file: &ModuleFile) -> Vec<(usize, u64)> {
    let is_import = |line: &str| {
        ["import ", "from ", "use ", "using ", "#include"].iter().any(|start| line.starts_with(start))
    };
    let counts = |line: &str| line.contains(char::is_alphanumeric) && !is_comment(line) && !is_import(line);
    let numbered = (1..).zip(file.text.lines());
    numbered
        .filter(|(_, line)| counts(line))
        .map(|(number, line)| (number, fingerprint(line.as_bytes())))
        .collect()
}

/// Tests are left out: spelling each case out in full is good practice there.
pub(super) fn problems(work: &ModuleWork<'_>) -> Vec<Message> {
    let is_code = |file: &&ModuleFile| Language::of(&file.path).is_some() && !file.is_test();
    let files: Vec<&ModuleFile> = work.files.iter().filter(is_code).collect();
    let lines: Vec<Vec<(usize, u64)>> = files.iter().map(|file| lines_that_count(file)).collect();
    let mut blocks: HashMap<[u64; BLOCK_LINES], Vec<Place>> = HashMap::new();
    for (file, lines) in lines.iter().enumerate() {
        for (at, window) in lines.windows(BLOCK_LINES).enumerate() {
            let places = blocks.entry(std::array::from_fn(|offset| window[offset].1)).or_default();
            if places.last().is_none_or(|&(other, start)| other != file || start + BLOCK_LINES <= at) {
                places.push((file, at));
            }
        }
    }
    let mut repeated: Vec<Vec<Place>> =
        blocks.into_values().filter(|places| places.len() > MOST_PLACES).collect();
    repeated.sort();

    let changed: BTreeSet<&str> = work.changed.iter().map(String::as_str).collect();
    let (mut problems, mut reported_until) = (Vec::new(), (0, 0));
    for places in repeated {
        // A long block is many overlapping short ones, and is reported once.
        let (first, is_more_of_the_last) = (places[0], places[0] < reported_until);
        reported_until = (first.0, first.1 + BLOCK_LINES);
        if is_more_of_the_last {
            continue;
        }
        let shown = Argument::list(
            places.iter().map(|&(file, at)| format!("{}:{}", files[file].path, lines[file][at].0)),
        );
        let at_fault: BTreeSet<&str> = places.iter().map(|&(file, _)| &*files[file].path).collect();
        problems.extend(at_fault.intersection(&changed).map(|file| {
            message!("small_review.repeated", file = file, count = places.len(), places = shown.clone())
        }));
    }
    problems
}
