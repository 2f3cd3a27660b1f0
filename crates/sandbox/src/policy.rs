//! The policy as plain data, and what its paths really name.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::real_paths::RealPaths;
use crate::{Env, LentLogin};

/// Any file may be read and nothing written, except as listed. Paths are absolute and cover all beneath them.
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
    /// Its four lists with links followed, since both backends judge a file by where it really is.
    pub(crate) fn resolved(&self) -> Self {
        let real = &mut RealPaths::default();
        let open: Vec<PathBuf> = self.writable.iter().filter_map(|path| real.existing(path)).collect();
        let mut grant = |path: &PathBuf| {
            real.existing(path).filter(|found| found == path || !through_plantable_link(path, &open, real))
        };
        let writable = self.writable.iter().filter_map(&mut grant).collect();
        let readable: Vec<PathBuf> = self.readable.iter().filter_map(grant).collect();
        let hidden = self.hidden.iter().filter_map(|path| real.existing(path));
        let hidden = hidden.filter(|path| !readable.contains(path)).collect();
        let mut protected: Vec<PathBuf> =
            self.protected.iter().flat_map(|path| [real.location(path), real.followed(path)]).collect();
        protected.dedup();
        Self { writable, protected, hidden, readable, ..Self::default() }
    }
}

/// Whether the way to `path` takes a link in a writable folder. An earlier run may have put it there, so
/// following it would let that run choose what the next may touch.
fn through_plantable_link(path: &Path, writable: &[PathBuf], real: &mut RealPaths) -> bool {
    let folders = path.ancestors().filter(|step| step.is_symlink()).filter_map(Path::parent);
    folders
        .map(|folder| real.followed(folder))
        .any(|folder| writable.iter().any(|open| folder.starts_with(open)))
}
