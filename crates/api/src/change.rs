//! A task's change: the files, and the patch.

use maestro_rules::{ChangedFile, CommitId, DiffStat};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DiffQuery {
    /// An earlier commit of the task to compare with. Its base, if left out.
    pub from: Option<String>,
    /// The commit to show. The task's head, if left out.
    pub to: Option<String>,
    /// Only this file. For the patch alone.
    pub file: Option<String>,
    /// With `file`, the name it had before a rename.
    pub old_file: Option<String>,
}

/// `GET /tasks/{id}/diff`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DiffResponse {
    pub from: CommitId,
    pub to: CommitId,
    pub stat: DiffStat,
    pub files: Vec<ChangedFile>,
}

/// `GET /tasks/{id}/patch`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PatchResponse {
    pub from: CommitId,
    pub to: CommitId,
    /// A unified diff.
    pub patch: String,
    /// Whether it was cut short for its size. Single files can still be asked for.
    pub truncated: bool,
}
