//! Where paths really lead. A policy names over a hundred, most of them missing and in the same few folders.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Asks the system about each step of a path once, and about nothing beneath a step that is missing.
#[derive(Default)]
pub(crate) struct RealPaths(HashMap<OsString, Option<PathBuf>>);

impl RealPaths {
    /// What [`Path::canonicalize`] gives.
    pub fn existing(&mut self, path: &Path) -> Option<PathBuf> {
        if let Some(known) = self.0.get(path.as_os_str()) {
            return known.clone();
        }
        let real = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) if path.is_absolute() => {
                let entry = self.existing(parent)?.join(name);
                match fs::read_link(&entry) {
                    Ok(_) => entry.canonicalize().ok(),
                    // It is there, and is no link.
                    Err(error) if error.kind() == ErrorKind::InvalidInput => Some(entry),
                    Err(_) => None,
                }
            }
            _ => path.canonicalize().ok(),
        };
        self.0.insert(path.into(), real.clone());
        real
    }

    /// The path with links followed as far as it exists.
    pub fn followed(&mut self, path: &Path) -> PathBuf {
        self.existing(path).unwrap_or_else(|| self.location(path))
    }

    /// Where the entry itself is, even if it is a link or is missing.
    pub fn location(&mut self, path: &Path) -> PathBuf {
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => self.followed(parent).join(name),
            _ => path.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn every_path_of_up_to_four_steps_leads_where_the_system_says() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("folder");
        fs::create_dir(&folder).and_then(|()| fs::write(folder.join("file"), "")).unwrap();
        let links = [("up", Path::new("..")), ("absolute", &folder), ("loop", "loop".as_ref())];
        for (name, destination) in links.into_iter().chain([("dangling", "missing".as_ref())]) {
            symlink(destination, folder.join(name)).unwrap();
        }
        let steps = ["folder", "file", "up", "absolute", "loop", "dangling", "missing", ".."];
        let (mut paths, mut real) = (vec![folder], RealPaths::default());
        for _ in 0..4 {
            paths = paths.iter().flat_map(|path| steps.map(|step| path.join(step))).collect();
            for path in &paths {
                assert_eq!(real.existing(path), path.canonicalize().ok(), "{path:?}");
            }
        }
    }
}
