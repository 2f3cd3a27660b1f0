//! The gates that need only the list of changed files.

use std::cmp::Reverse;

use maestro_rules::{Argument, Message, is_lock_file, message};

use crate::bounded::Bounded;
use crate::{Change, ChangedFile};

pub(crate) fn out_of_scope(change: &Change<'_>) -> Vec<Message> {
    if change.scope.is_empty() {
        return Vec::new();
    }
    let covers = change.scope.matcher();
    let scope = Argument::list(change.scope.patterns());
    let paths = change.files.iter().flat_map(|file| file.renamed_from().into_iter().chain([&*file.path]));
    paths
        .filter(|path| !is_lock_file(path) && !covers(path))
        .map(|path| message!("diff_gate.out_of_scope", file = path, scope = scope.clone()))
        .collect::<Bounded<_>>()
        .into_problems()
}

pub(crate) fn oversize(change: &Change<'_>) -> Vec<Message> {
    let size = |file: &ChangedFile| file.added + file.removed;
    let is_counted = |file: &&ChangedFile| !(file.binary || file.generated || is_lock_file(&file.path));
    let mut counted: Vec<&ChangedFile> = change.files.iter().filter(is_counted).collect();
    let lines: u64 = counted.iter().map(|file| size(file)).sum();
    if lines <= change.max_diff_lines {
        return Vec::new();
    }
    counted.sort_by_key(|file| Reverse(size(file)));
    let largest =
        Argument::list(counted.iter().take(3).map(|file| format!("{} ({})", file.path, size(file))));
    vec![message!("diff_gate.too_large", lines = lines, most = change.max_diff_lines, largest = largest)]
}

pub(crate) fn nested_repositories(change: &Change<'_>) -> Vec<Message> {
    let problem = |path| message!("diff_gate.nested_repository", path = path);
    change.nested_repositories.iter().map(problem).collect::<Bounded<_>>().into_problems()
}
