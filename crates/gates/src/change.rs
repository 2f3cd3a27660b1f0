//! What git says about a commit, and what the project allows it.

use maestro_rules::{ChangedFile, Scope};

#[derive(Clone, Copy, Debug)]
pub struct Change<'a> {
    pub files: &'a [ChangedFile],
    /// Folders of the worktree that are repositories of their own, and not submodules.
    pub nested_repositories: &'a [String],
    /// An empty scope allows every file.
    pub scope: &'a Scope,
    pub max_diff_lines: u64,
    /// The shell commands of `checks` and `verify`.
    pub gate_commands: &'a [String],
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Empty if there is none.
pub(crate) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}
