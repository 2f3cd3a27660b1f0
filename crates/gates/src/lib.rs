//! The checks made on a diff. They read what they are given and touch nothing else.

mod bounded;
mod change;
mod dropped;
mod extent;
mod gate_files;
mod languages;
mod markers;
mod patch;
mod pattern;
mod secrets;
mod small_review;
mod weakened_tests;

use std::collections::HashMap;
use std::io::{self, BufRead};

use maestro_rules::{ChangedFile, DiffStat, Gate, GateResult, Inspection};

pub use change::Change;
pub use dropped::{MergedFile, dropped_changes};
pub use small_review::{ModuleFile, ModuleWork, review_module};

use gate_files::GateFiles;
use markers::Markers;
use patch::{Event, Patch};
use secrets::Secrets;
use weakened_tests::WeakenedTests;

/// Runs every gate that needs no command, and finds what should be flagged.
///
/// `patch` is the output of `git diff` with the usual `a/` and `b/` prefixes. It is read once, in
/// memory that does not depend on its size. A patch that is malformed or ends within a hunk is an error.
pub fn inspect(change: &Change<'_>, patch: impl BufRead) -> io::Result<Inspection> {
    let files: HashMap<&str, &ChangedFile> = change.files.iter().map(|file| (&*file.path, file)).collect();
    let mut secrets = Secrets::default();
    let mut markers = Markers::default();
    let mut tests = WeakenedTests::default();
    let mut gate_files = GateFiles::new(change.gate_commands);
    let (mut is_written, mut written_bytes) = (false, 0);

    let mut patch = Patch::new(patch);
    while let Some(event) = patch.next_event()? {
        match event {
            Event::File { path, is_new } => {
                secrets.start_file(&path, files.get(&*path).is_some_and(|file| file.generated));
                is_written = files.get(&*path).is_some_and(|file| file.is_written());
                markers.start_file(&path);
                tests.start_file(&path, is_new);
                gate_files.start_file(&path);
            }
            Event::Hunk => tests.start_hunk(),
            Event::Line(line) => {
                written_bytes += if is_written { line.text.len() } else { 0 };
                secrets.read(&line);
                if !line.is_continuation {
                    markers.read(&line);
                    tests.read(&line);
                    gate_files.read(&line);
                }
            }
        }
    }

    let gates = vec![
        GateResult::of(Gate::Scope, extent::out_of_scope(change)),
        GateResult::of(Gate::Size, extent::oversize(change)),
        GateResult::of(Gate::Secrets, secrets.into_problems()),
        GateResult::of(Gate::NestedRepositories, extent::nested_repositories(change)),
        GateResult::of(Gate::ConflictMarkers, markers.into_problems()),
    ];
    let mut flags = tests.into_flags(change.files);
    flags.extend(gate_files.into_flags(change.files));
    flags.extend(extent::too_long_to_review(written_bytes));
    Ok(Inspection { stat: DiffStat::of(change.files), gates, flags })
}

/// Runs the `secrets` gate alone, on a patch like that of [`inspect`].
pub fn adds_a_secret(patch: impl BufRead) -> io::Result<bool> {
    let (mut patch, mut secrets) = (Patch::new(patch), Secrets::default());
    while let Some(event) = patch.next_event()? {
        match event {
            Event::File { path, .. } => secrets.start_file(&path, false),
            Event::Hunk => {}
            Event::Line(line) => secrets.read(&line),
        }
    }
    Ok(!secrets.into_problems().is_empty())
}
