//! The files that a commit changes, and their sum.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ChangedFile {
    pub path: String,
    /// Set for a rename.
    pub old_path: Option<String>,
    pub status: FileStatus,
    pub added: u64,
    pub removed: u64,
    pub binary: bool,
    /// A lock file, or marked `linguist-generated`.
    pub generated: bool,
}

/// A copy is added, and a change of mode or type is modified.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    Added,
    #[default]
    Modified,
    Deleted,
    Renamed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DiffStat {
    pub files: u32,
    pub added: u64,
    pub removed: u64,
}

impl ChangedFile {
    /// Whether it is text that an author wrote, and a reviewer must read.
    pub fn is_written(&self) -> bool {
        !(self.binary || self.generated)
    }
}

impl DiffStat {
    pub fn of(files: &[ChangedFile]) -> Self {
        Self {
            files: files.len().try_into().unwrap_or(u32::MAX),
            added: files.iter().map(|file| file.added).sum(),
            removed: files.iter().map(|file| file.removed).sum(),
        }
    }
}
