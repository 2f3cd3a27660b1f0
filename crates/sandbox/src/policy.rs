//! The policy as plain data, and what its paths really name.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Env, LentLogin};

/// Anything may be read and nothing written, except as listed. Paths are absolute and cover all beneath them.
///
/// The longest matching path decides. Among equals, `protected` and `hidden` beat `writable`, and `readable`
/// beats `hidden`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    /// Also the only places where a Unix socket can be reached.
    pub writable: Vec<PathBuf>,
    /// Read-only even beneath a writable path. One that is missing cannot be created.
    pub protected: Vec<PathBuf>,
    /// Neither readable nor writable. Landlock still lets the names in a hidden folder be listed.
    pub hidden: Vec<PathBuf>,
    /// Exceptions to `hidden`.
    pub readable: Vec<PathBuf>,
    /// For the run's environment. They point its agent at places that it may write.
    pub variables: Env,
    /// To be reconciled before, during and after the run.
    pub login: Option<LentLogin>,
    /// Gemini CLI's folder, which the run gets as links in its temporary one.
    pub mirrored: Option<PathBuf>,
}

impl Policy {
    /// The same policy with links followed, since both backends judge a file by where it really is.
    pub(crate) fn resolved(&self) -> Self {
        let located = |paths: &[PathBuf]| -> Vec<(PathBuf, PathBuf)> {
            paths.iter().filter_map(|path| Some((path.clone(), path.canonicalize().ok()?))).collect()
        };
        let writable = located(&self.writable);
        let open: Vec<PathBuf> = writable.iter().map(|(_, real)| real.clone()).collect();
        let grants = |paths: Vec<(PathBuf, PathBuf)>| -> Vec<PathBuf> {
            let honest =
                paths.into_iter().filter(|(path, real)| real == path || !through_plantable_link(path, &open));
            honest.map(|(_, real)| real).collect()
        };
        let readable = grants(located(&self.readable));
        let hidden = self.hidden.iter().filter_map(|path| path.canonicalize().ok());
        let mut protected: Vec<PathBuf> =
            self.protected.iter().flat_map(|path| [location(path), real_path(path)]).collect();
        protected.dedup();
        Self {
            writable: grants(writable),
            protected,
            hidden: hidden.filter(|path| !readable.contains(path)).collect(),
            readable,
            ..self.clone()
        }
    }
}

/// Whether the way to `path` takes a link in a writable folder. An earlier run may have put it there, so
/// following it would let that run choose what the next may touch.
fn through_plantable_link(path: &Path, writable: &[PathBuf]) -> bool {
    let plantable = |link: &Path| {
        link.parent()
            .map(real_path)
            .is_some_and(|folder| writable.iter().any(|open| folder.starts_with(open)))
    };
    path.ancestors().any(|step| step.is_symlink() && plantable(step))
}

/// The path with links followed as far as it exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| location(path))
}

/// Where the entry itself is, even if it is a link or is missing.
fn location(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real_path(parent).join(name),
        _ => path.to_owned(),
    }
}
