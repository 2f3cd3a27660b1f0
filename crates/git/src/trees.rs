//! Looks into trees, at a cost that follows what changed and not the size of the repository.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::iter;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use maestro_rules::{CommitId, LOCK_FILES, TreeId};

use crate::bytes::{fields, path, records};
use crate::repository::lock;
use crate::{Error, Repository, Result};

const FOLDER: u32 = 0o40000;
pub(crate) const SUBMODULE: u32 = 0o160000;
pub(crate) const SYMLINK: u32 = 0o120000;
const TREES_REMEMBERED: usize = 50_000;

/// What a tree or an index holds at a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Content {
    pub mode: u32,
    pub id: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub path: PathBuf,
    pub content: Content,
}

/// The files that differ between two trees, each before and after.
pub(crate) type Changes = BTreeMap<PathBuf, [Option<Content>; 2]>;

#[derive(Clone, Copy, PartialEq)]
struct RawEntry<'a> {
    mode: u32,
    name: &'a [u8],
    id: &'a [u8],
}

impl RawEntry<'_> {
    fn content(&self) -> Content {
        Content { mode: self.mode, id: hex::encode(self.id) }
    }
}

impl Entry {
    pub fn is_named(&self, name: &str) -> bool {
        self.path.file_name() == Some(OsStr::new(name))
    }

    /// A record for `update-index -z --index-info`.
    pub fn index_info(path: &Path, content: &Content) -> Vec<u8> {
        [format!("{:o} {}\t", content.mode, content.id).as_bytes(), path.as_os_str().as_bytes(), b"\0"]
            .concat()
    }
}

pub(crate) fn mode(octal: &str) -> u32 {
    u32::from_str_radix(octal, 8).unwrap_or_default()
}

fn entries<'a>(tree_id: &str, mut object: &'a [u8]) -> impl Iterator<Item = RawEntry<'a>> + use<'a> {
    let id_length = tree_id.len() / 2;
    iter::from_fn(move || {
        let end = object.iter().position(|&byte| byte == 0)?;
        let ([octal], name) = fields(&object[..end]);
        let (id, rest) = object[end + 1..].split_at_checked(id_length)?;
        object = rest;
        Some(RawEntry { mode: mode(octal), name, id })
    })
}

fn is_landmark(entry: &RawEntry) -> bool {
    let mut names = [".gitattributes", ".gitignore"].iter().chain(LOCK_FILES);
    entry.mode == SUBMODULE || names.any(|name| name.as_bytes() == entry.name)
}

impl Repository {
    /// A file's bytes as committed, or `None` if the commit has no file there.
    pub fn read_file(&self, commit: &CommitId, path: &Path, most: u64) -> Result<Option<Vec<u8>>> {
        let found = self.content_at(&self.tree_of(commit)?, path)?;
        let Some(file) = found.filter(|found| ![FOLDER, SUBMODULE].contains(&found.mode)) else {
            return Ok(None);
        };
        if self.look_up(&file.id)?.is_some_and(|header| header.size > most) {
            return Err(Error::FileTooLarge { path: path.into(), most });
        }
        self.read_object(&file.id).map(Some)
    }

    /// Every file in a commit.
    pub fn all_files(&self, commit: &CommitId) -> Result<Vec<PathBuf>> {
        let listed = self.git("ls-tree -r -z --name-only --full-tree").arg(commit.as_str()).run()?;
        Ok(records(&listed).map(path).collect())
    }

    /// Every lock file in a commit, at any depth, with its blob id.
    pub fn lock_files(&self, commit: &CommitId) -> Result<Vec<(PathBuf, String)>> {
        let landmarks = self.landmarks(self.tree_of(commit)?.as_str())?;
        let found = landmarks.iter().filter(|entry| LOCK_FILES.iter().any(|name| entry.is_named(name)));
        Ok(found.map(|entry| (entry.path.clone(), entry.content.id.clone())).collect())
    }

    pub(crate) fn content_at(&self, tree: &TreeId, path: &Path) -> Result<Option<Content>> {
        let mut here = Some(Content { mode: FOLDER, id: tree.to_string() });
        for name in path {
            let Some(folder) = here.filter(|here| here.mode == FOLDER) else { return Ok(None) };
            let object = self.read_object(&folder.id)?;
            here = entries(&folder.id, &object)
                .find(|entry| entry.name == name.as_bytes())
                .map(|entry| entry.content());
        }
        Ok(here)
    }

    /// The attribute, ignore and lock files and the submodules in a tree. Subtrees seen before are not read again.
    pub(crate) fn landmarks(&self, tree: &str) -> Result<Arc<[Entry]>> {
        if let Some(known) = lock(&self.0.objects.landmarks).get(tree) {
            return Ok(known.clone());
        }
        let (object, mut found) = (self.read_object(tree)?, Vec::new());
        // Git never checks such a name out, and joined to a path it would lead somewhere else.
        let is_plain =
            |entry: &RawEntry| !matches!(entry.name, b"." | b".." | b".git") && !entry.name.contains(&b'/');
        for entry in entries(tree, &object).filter(is_plain) {
            if entry.mode == FOLDER {
                let (folder, inner) = (path(entry.name), self.landmarks(&entry.content().id)?);
                found.extend(
                    inner.iter().map(|inner| Entry { path: folder.join(&inner.path), ..inner.clone() }),
                );
            } else if is_landmark(&entry) {
                found.push(Entry { path: path(entry.name), content: entry.content() });
            }
        }
        let mut known = lock(&self.0.objects.landmarks);
        if known.len() >= TREES_REMEMBERED {
            known.clear();
        }
        Ok(known.entry(tree.into()).or_insert(found.into()).clone())
    }

    pub(crate) fn changes(&self, old: &CommitId, new: &CommitId) -> Result<Changes> {
        let trees = [Some(self.tree_of(old)?.to_string()), Some(self.tree_of(new)?.to_string())];
        let (mut changes, mut folders) = (Changes::new(), vec![(PathBuf::new(), trees)]);
        while let Some((folder, trees)) = folders.pop() {
            let read = |id: &Option<String>| id.as_ref().map_or(Ok(Vec::new()), |id| self.read_object(id));
            let objects = [read(&trees[0])?, read(&trees[1])?];
            let mut pairs = BTreeMap::<_, [Option<RawEntry>; 2]>::new();
            for side in 0..2 {
                for entry in entries(trees[side].as_deref().unwrap_or_default(), &objects[side]) {
                    pairs.entry((entry.name, entry.mode == FOLDER)).or_default()[side] = Some(entry);
                }
            }
            for ((name, is_folder), pair) in pairs.into_iter().filter(|(_, [old, new])| old != new) {
                let (path, pair) =
                    (folder.join(path(name)), pair.map(|entry| entry.map(|entry| entry.content())));
                if is_folder {
                    folders.push((path, pair.map(|tree| tree.map(|tree| tree.id))));
                } else {
                    changes.insert(path, pair);
                }
            }
        }
        Ok(changes)
    }
}
