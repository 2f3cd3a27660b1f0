//! The places where a branch is checked out, and how one follows it without harm to a person's edits.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use maestro_rules::{Argument, CommitId, Message, message};

use crate::bytes::{fields, nul_separated, path, path_line, records, text};
use crate::command::Command;
use crate::files::{children, inspect, read};
use crate::refs::full_name;
use crate::slot::OWNER_FILE;
use crate::trees::{Changes, Content, Entry, SUBMODULE, mode};
use crate::{Error, Repository, Result};

/// What HEAD's file holds when refs are kept in a reftable.
pub(crate) const REFTABLE_HEAD: &str = "ref: refs/heads/.invalid";

/// Why a checkout cannot follow the target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub checkout: PathBuf,
    /// The person's files that the change would overwrite. Empty when an operation is in the way.
    pub files: Vec<PathBuf>,
    pub operation: Option<Operation>,
}

/// Something a person has started on the target and not finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Rebase,
    Bisect,
    Merge,
    CherryPick,
    Revert,
    ApplyMail,
}

impl Obstacle {
    pub fn message(&self) -> Message {
        let checkout = self.checkout.display();
        let Some(operation) = self.operation else {
            let files = Argument::list(self.files.iter().map(|file| file.display()));
            return message!("git.edits_in_the_way", checkout = checkout, files = files);
        };
        let command = match operation {
            Operation::Rebase => "rebase",
            Operation::Bisect => "bisect",
            Operation::Merge => "merge",
            Operation::CherryPick => "cherry-pick",
            Operation::Revert => "revert",
            Operation::ApplyMail => "am",
        };
        message!("git.operation_in_the_way", checkout = checkout, command = command)
    }
}

pub(crate) struct Checkout<'a> {
    repository: &'a Repository,
    pub git_dir: PathBuf,
    pub folder: PathBuf,
    operation: Option<Operation>,
}

#[derive(Default)]
struct Index {
    entries: BTreeMap<PathBuf, Content>,
    /// Left out of a sparse checkout, or hidden with `--skip-worktree`.
    skipped: BTreeSet<PathBuf>,
    unmerged: BTreeSet<PathBuf>,
}

/// How a checkout's files stand to a change.
struct Survey {
    in_the_way: BTreeSet<PathBuf>,
    /// Files that hold the old or the new content, which the index may not know.
    harmless: Vec<PathBuf>,
    /// Whether the index has the old content for every changed file.
    is_behind: bool,
}

impl Repository {
    /// The full name of the branch that a worktree's HEAD is on.
    pub(crate) fn head_branch(&self, git_dir: &Path) -> Result<Option<String>> {
        let head = text(&read(&git_dir.join("HEAD"))?.unwrap_or_default());
        if head == REFTABLE_HEAD {
            return Ok(self
                .git("symbolic-ref --quiet HEAD")
                .env("GIT_DIR", git_dir)
                .answer()?
                .map(|name| text(&name)));
        }
        Ok(head.strip_prefix("ref: ").map(String::from))
    }

    /// The worktrees that are on a branch, or are rebasing or bisecting it.
    pub(crate) fn checkouts_using(&self, branch: &str) -> Result<Vec<Checkout<'_>>> {
        let (name, mut checkouts) = (full_name(branch)?, Vec::new());
        let main = (self.root() != self.git_dir()).then(|| self.git_dir().to_owned());
        for git_dir in main.into_iter().chain(children(&self.git_dir().join("worktrees"))?) {
            let is_on_branch = self.head_branch(&git_dir)?.as_ref() == Some(&name);
            let operation = operation_on(&git_dir, branch, is_on_branch)?;
            if !is_on_branch && operation.is_none() {
                continue;
            }
            let folder = match read(&git_dir.join("gitdir"))?.filter(|_| git_dir != self.git_dir()) {
                Some(link) => git_dir.join(path_line(&link)).parent().map(Path::to_owned),
                None => (git_dir == self.git_dir() && !self.config()?.is_on("core.bare"))
                    .then(|| self.root().into()),
            };
            if let Some(folder) = folder.filter(|folder| folder.join(".git").exists()) {
                checkouts.push(Checkout { repository: self, git_dir, folder, operation });
            }
        }
        Ok(checkouts)
    }
}

fn operation_on(git_dir: &Path, branch: &str, is_on_branch: bool) -> Result<Option<Operation>> {
    let naming_the_branch = [
        ("rebase-merge/head-name", Operation::Rebase),
        ("rebase-apply/head-name", Operation::Rebase),
        ("BISECT_START", Operation::Bisect),
    ];
    for (file, operation) in naming_the_branch {
        if read(&git_dir.join(file))?
            .is_some_and(|name| text(&name).trim_start_matches("refs/heads/") == branch)
        {
            return Ok(Some(operation));
        }
    }
    let on_head = [
        ("MERGE_HEAD", Operation::Merge),
        ("CHERRY_PICK_HEAD", Operation::CherryPick),
        ("REVERT_HEAD", Operation::Revert),
        ("rebase-apply", Operation::ApplyMail),
    ];
    Ok(on_head
        .into_iter()
        .find(|(file, _)| is_on_branch && git_dir.join(file).exists())
        .map(|(_, operation)| operation))
}

impl Checkout<'_> {
    pub fn is_slot(&self) -> bool {
        self.git_dir.join(OWNER_FILE).exists()
    }

    pub fn obstacle(&self, changes: &Changes) -> Result<Option<Obstacle>> {
        let files = if self.operation.is_some() { BTreeSet::new() } else { self.survey(changes)?.in_the_way };
        Ok(self.blocked_by(files))
    }

    /// Updates the index and the files as a fast-forward would, or changes nothing and says why.
    pub fn follow(&self, old: &CommitId, new: &CommitId, changes: &Changes) -> Result<Option<Obstacle>> {
        if self.operation.is_some() {
            return self.obstacle(changes);
        }
        let place = self.place()?;
        let fast_forward = place.git("read-tree -m -u").args([old.as_str(), new.as_str()]);
        // Git refuses to overwrite edits by itself, but not ignored files or a deletion.
        if self.has_just_the_old_files(changes)? {
            match fast_forward.run() {
                Err(Error::Failed { .. }) => {}
                outcome => return outcome.map(|_| None),
            }
        }
        let survey = self.survey(changes)?;
        if let Some(obstacle) = self.blocked_by(survey.in_the_way) {
            return Ok(Some(obstacle));
        }
        place
            .git("update-index --add --remove --replace -z --stdin")
            .input(nul_separated(&survey.harmless))
            .run()?;
        fast_forward.run().map(|_| None)
    }

    /// Follows a branch that has already moved, if the checkout was left wholly behind.
    pub fn catch_up(&self, old: &CommitId, new: &CommitId, changes: &Changes) -> Result<()> {
        if self.operation.is_none() && self.survey(changes)?.is_behind {
            self.follow(old, new, changes)?;
        }
        Ok(())
    }

    fn place(&self) -> Result<Command> {
        if self.is_slot() {
            return self.repository.distrusting(&self.git_dir, &self.folder);
        }
        Ok(self.repository.0.guarded.clone().worktree(&self.git_dir, &self.folder))
    }

    fn blocked_by(&self, files: BTreeSet<PathBuf>) -> Option<Obstacle> {
        let (checkout, operation) = (self.folder.clone(), self.operation);
        (operation.is_some() || !files.is_empty()).then(|| Obstacle {
            checkout,
            files: files.into_iter().collect(),
            operation,
        })
    }

    fn has_just_the_old_files(&self, changes: &Changes) -> Result<bool> {
        for (path, [old, _]) in changes {
            let is_file = inspect(&self.folder.join(path))?.map(|found| !found.is_dir());
            if is_file != old.as_ref().map(|_| true) || self.file_above(path)?.is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A file or link that stands where one of the folders of `path` belongs.
    fn file_above<'p>(&self, path: &'p Path) -> Result<Option<&'p Path>> {
        let folders: Vec<_> = path.ancestors().skip(1).collect();
        for folder in folders.into_iter().rev().skip(1) {
            if inspect(&self.folder.join(folder))?.is_some_and(|found| !found.is_dir()) {
                return Ok(Some(folder));
            }
        }
        Ok(None)
    }

    fn files_below(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let (mut files, mut unread) = (Vec::new(), vec![self.folder.join(folder)]);
        while let Some(next) = unread.pop() {
            if inspect(&next)?.is_some_and(|found| found.is_dir()) {
                unread.extend(children(&next)?);
            } else {
                files.extend(next.strip_prefix(&self.folder).map(Path::to_owned));
            }
        }
        Ok(files)
    }

    fn survey(&self, changes: &Changes) -> Result<Survey> {
        let place = self.place()?;
        let index = read_index(&place)?;
        let (mut in_the_way, mut files) = (index.unmerged.clone(), Vec::new());
        let is_submodule = |side: &Option<Content>| side.as_ref().is_some_and(|side| side.mode == SUBMODULE);
        for (path, [_, new]) in changes {
            let occupants = match (self.file_above(path)?, inspect(&self.folder.join(path))?) {
                (Some(above), _) => vec![above.to_owned()],
                (None, Some(found)) if !found.is_dir() => {
                    files.push(path);
                    continue;
                }
                (None, Some(_)) if new.is_some() && !is_submodule(new) => self.files_below(path)?,
                (None, _) => continue,
            };
            in_the_way.extend(occupants.into_iter().filter(|occupant| !changes.contains_key(occupant)));
        }
        let on_disk = self.hash(place, &files, &index)?;
        let (mut harmless, mut is_behind) = (Vec::new(), true);
        for (path, [old, new]) in changes {
            let (staged, file) = (index.entries.get(path), on_disk.get(path));
            let has_no_file = index.skipped.contains(path) || is_submodule(old) || is_submodule(new);
            is_behind &= staged == old.as_ref();
            if staged == new.as_ref() || (staged == old.as_ref() && file.is_none() && has_no_file) {
                continue;
            }
            if staged != old.as_ref() || (file != old.as_ref() && file != new.as_ref()) {
                in_the_way.insert(path.clone());
            } else if file.is_some() {
                harmless.push(path.clone());
            }
        }
        Ok(Survey { in_the_way, harmless, is_behind })
    }

    /// What these files would be staged as. The real entries come first, since modes and line ends depend on them.
    fn hash(&self, place: Command, files: &[&PathBuf], index: &Index) -> Result<BTreeMap<PathBuf, Content>> {
        if files.is_empty() {
            return Ok(BTreeMap::new());
        }
        let scratch = self.repository.scratch()?;
        let place = place
            .env("GIT_INDEX_FILE", scratch.path().join("index"))
            .config(["core.splitIndex=false", "core.sparseCheckout=false"]);
        let known = files.iter().filter_map(|file| Some(Entry::index_info(file, index.entries.get(*file)?)));
        place.git("update-index -z --index-info").input(known.flatten().collect::<Vec<_>>()).run()?;
        place.git("update-index --add --info-only -z --stdin").input(nul_separated(files)).run()?;
        Ok(read_index(&place)?.entries)
    }
}

fn read_index(place: &Command) -> Result<Index> {
    let mut index = Index::default();
    for record in records(&place.git("ls-files --stage -t -z").run()?) {
        let ([tag, octal, id, stage], name) = fields(record);
        if stage != "0" {
            index.unmerged.insert(path(name));
        } else if tag == "S" {
            index.skipped.insert(path(name));
        }
        index.entries.insert(path(name), Content { mode: mode(octal), id: id.into() });
    }
    Ok(index)
}
