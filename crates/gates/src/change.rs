//! What git says about a commit, and what the project allows it.

use maestro_rules::{DiffStat, Scope, is_lock_file};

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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangedFile {
    pub path: String,
    /// Where a renamed file was.
    pub old_path: Option<String>,
    pub status: FileStatus,
    pub added: u64,
    pub removed: u64,
    pub binary: bool,
    /// Marked `linguist-generated` on the target.
    pub generated: bool,
}

/// A copy is `Added`, and a change of mode or type is `Modified`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FileStatus {
    Added,
    #[default]
    Modified,
    Deleted,
    Renamed,
}

impl Change<'_> {
    pub(crate) fn stat(&self) -> DiffStat {
        DiffStat {
            files: self.files.len().try_into().unwrap_or(u32::MAX),
            added: self.files.iter().map(|file| file.added).sum(),
            removed: self.files.iter().map(|file| file.removed).sum(),
        }
    }
}

impl ChangedFile {
    /// Whether it is text that an author wrote, and a reviewer must read.
    pub fn is_written(&self) -> bool {
        !(self.binary || self.generated || is_lock_file(&self.path))
    }

    pub(crate) fn renamed_from(&self) -> Option<&str> {
        self.old_path.as_deref().filter(|_| self.status == FileStatus::Renamed)
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Empty if there is none.
pub(crate) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}
