//! The gates that need only the list of changed files.

use std::cmp::Reverse;

use maestro_rules::{Argument, ChangedFile, Flag, FlagKind, MAX_DIFF_BYTES, Message, is_lock_file, message};

use crate::Change;
use crate::bounded::Bounded;

pub(crate) fn out_of_scope(change: &Change<'_>) -> Vec<Message> {
    if change.scope.is_empty() {
        return Vec::new();
    }
    let covers = change.scope.matcher();
    let scope = Argument::list(change.scope.patterns());
    let paths =
        change.files.iter().flat_map(|file| file.old_path.as_deref().into_iter().chain([&*file.path]));
    paths
        .filter(|path| !is_lock_file(path) && !covers(path))
        .map(|path| message!("diff_gate.out_of_scope", file = path, scope = scope.clone()))
        .collect::<Bounded<_>>()
        .into_problems()
}

pub(crate) fn oversize(change: &Change<'_>) -> Vec<Message> {
    let size = |file: &ChangedFile| file.added + file.removed;
    let mut counted: Vec<&ChangedFile> = change.files.iter().filter(|file| file.is_written()).collect();
    let lines: u64 = counted.iter().map(|file| size(file)).sum();
    if lines <= change.max_diff_lines {
        return Vec::new();
    }
    counted.sort_by_key(|file| Reverse(size(file)));
    let largest =
        Argument::list(counted.iter().take(3).map(|file| format!("{} ({})", file.path, size(file))));
    vec![message!("diff_gate.too_large", lines = lines, most = change.max_diff_lines, largest = largest)]
}

/// A few very long lines pass the `size` gate, and still push the rest of the change out of a reviewer's prompt.
pub(crate) fn too_long_to_review(written_bytes: usize) -> Option<Flag> {
    let message = message!("diff_flag.too_long", size = written_bytes / 1000, most = MAX_DIFF_BYTES / 1000);
    (written_bytes > MAX_DIFF_BYTES).then_some(Flag {
        kind: FlagKind::TooLong,
        file: None,
        line: None,
        message,
    })
}

pub(crate) fn nested_repositories(change: &Change<'_>) -> Vec<Message> {
    let problem = |path| message!("diff_gate.nested_repository", path = path);
    change.nested_repositories.iter().map(problem).collect::<Bounded<_>>().into_problems()
}
