//! File operations that follow no symlink and leave nothing half-written.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags, mkdirat, open, openat, unlinkat};
use rustix::io::Errno;
use tempfile::TempDir;

use crate::error::At;
use crate::{Error, Result};

/// A short name that stays the same across versions and machines (FNV-1a).
pub fn fingerprint(bytes: impl AsRef<[u8]>) -> String {
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.as_ref().iter().fold(0xcbf2_9ce4_8422_2325, mix))
}

/// What is at `path` itself, if anything.
pub(crate) fn inspect(path: &Path) -> Result<Option<fs::Metadata>> {
    fs::symlink_metadata(path).found_at(path)
}

/// What a folder holds. One that does not exist holds nothing.
pub(crate) fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).found_at(folder)?.into_iter().flatten();
    entries.map(|entry| entry.map(|entry| entry.path()).at(folder)).collect()
}

pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    fs::read(path).found_at(path)
}

pub(crate) fn delete(path: &Path) -> Result<()> {
    fs::remove_file(path).found_at(path).map(drop)
}

/// Lets the owner into every folder from `root` down, as far as that is possible.
pub(crate) fn unlock_folders(root: &Path) {
    let mut unread = vec![root.to_owned()];
    while let Some(path) = unread.pop() {
        let Some(folder) = inspect(&path).ok().flatten().filter(fs::Metadata::is_dir) else { continue };
        let mode = folder.permissions().mode();
        if mode & 0o700 != 0o700 {
            fs::set_permissions(&path, fs::Permissions::from_mode(mode | 0o700)).ok();
        }
        unread.extend(children(&path).unwrap_or_default());
    }
}

/// Replaces whatever file or link is at `path`, all at once.
pub(crate) fn replace(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut builder = tempfile::Builder::new();
    let folder = path.parent().unwrap_or(path);
    let mut draft = builder.permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder).at(folder)?;
    draft.write_all(contents.as_ref()).at(path)?;
    draft.persist(path).map(drop).at(path)
}

/// Replaces the file at `relative` all at once, and makes its folders. No link on the way is followed.
pub fn replace_beneath(root: &Path, relative: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    replace(&Beneath::reach(root, relative)?.path, contents)
}

/// Gives a finished folder its name, unless another got there first.
pub(crate) fn publish(draft: TempDir, name: &Path) -> Result<()> {
    fs::set_permissions(draft.path(), fs::Permissions::from_mode(0o755)).at(name)?;
    fs::rename(draft.path(), name).or_else(|error| if name.exists() { Ok(()) } else { Err(error) }).at(name)
}

/// A name in an open folder, reached from a root without following any link.
pub(crate) struct Beneath {
    pub folder: OwnedFd,
    pub name: OsString,
    pub path: PathBuf,
}

impl Beneath {
    /// Makes the folders on the way that are missing.
    pub fn reach(root: &Path, relative: &Path) -> Result<Self> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let (mut folder, mut path) = (open(root, flags, Mode::empty()).at(root)?, root.to_owned());
        let mut name: Option<&OsStr> = None;
        for component in relative.components() {
            let Component::Normal(next) = component else { return Err(Error::NotAFolder { path }) };
            if let Some(parent) = name.replace(next) {
                let made = mkdirat(&folder, parent, Mode::from_raw_mode(0o777));
                folder = match openat(&folder, parent, flags, Mode::empty()) {
                    Err(Errno::LOOP | Errno::NOTDIR) => return Err(Error::NotAFolder { path }),
                    Err(error) => return Err(made.err().unwrap_or(error)).at(&path),
                    Ok(inner) => inner,
                };
            }
            path.push(next);
        }
        Ok(Self { folder, name: name.unwrap_or_default().into(), path })
    }

    /// Deletes the file or link, if there is one.
    pub fn unlink(&self) -> Result<()> {
        unlinkat(&self.folder, &self.name, AtFlags::empty()).found_at(&self.path).map(drop)
    }
}
