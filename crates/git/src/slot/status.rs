//! What differs between a worktree's files and its HEAD.

use std::collections::BTreeSet;
use std::path::PathBuf;

use maestro_rules::TreeId;

use super::Worktree;
use crate::Result;
use crate::bytes::{fields, nul_separated, path, records};
use crate::command::Command;
use crate::trees::{SUBMODULE, mode};

#[derive(Debug, Default)]
pub(super) struct Status {
    /// Whether any tracked path differs, if only in the index.
    pub has_edits: bool,
    pub edited: Vec<PathBuf>,
    pub deleted: Vec<PathBuf>,
    pub unmerged: Vec<PathBuf>,
    pub untracked: Vec<PathBuf>,
    /// Repositories that are not submodules.
    pub nested: Vec<PathBuf>,
    /// New in the index, each with whether it is a repository.
    added: Vec<(PathBuf, bool)>,
}

impl Status {
    /// Never looks inside a submodule or a nested clone, since that would obey its config.
    pub fn read(place: &Command) -> Result<Self> {
        // The index is ours, and writing back what was learnt spares the next command from hashing files again.
        let command = place
            .git("status --porcelain=v2 -z --no-renames --untracked-files=all --ignore-submodules=dirty")
            .env("GIT_OPTIONAL_LOCKS", "1");
        let mut status = Self::default();
        for record in records(&run_missing_nothing(&command)?) {
            match record {
                [b'?', b' ', name @ .., b'/'] => status.nested.push(path(name)),
                [b'?', b' ', name @ ..] => status.untracked.push(path(name)),
                [b'u', ..] => {
                    let ([_, _, _, _, ours, _, file, _, _, _], name) = fields(record);
                    status.unmerged.push(path(name));
                    status.note("UU", ours, file, path(name));
                }
                [b'1', ..] => {
                    let ([_, sides, _, _, staged, file, _, _], name) = fields(record);
                    status.note(sides, staged, file, path(name));
                }
                _ => {}
            }
        }
        Ok(status)
    }

    fn note(&mut self, sides: &str, staged: &str, file: &str, path: PathBuf) {
        let (was_repository, is_repository) = (mode(staged) == SUBMODULE, mode(file) == SUBMODULE);
        if sides.starts_with('A') || sides.ends_with('A') {
            self.added.push((path.clone(), is_repository));
        }
        // A submodule that is checked out at another commit does not move the pointer.
        let is_submodule = was_repository && is_repository && sides != "UU";
        self.has_edits |= !(is_submodule && sides.starts_with('.'));
        if is_submodule || sides.ends_with('.') {
            return;
        }
        if is_repository && !was_repository {
            self.nested.push(path.clone());
            self.deleted.push(path);
        } else if mode(file) == 0 {
            self.deleted.push(path);
        } else {
            self.edited.push(path);
        }
    }

    pub fn has_work(&self) -> bool {
        self.has_edits || !self.untracked.is_empty()
    }

    /// Stages exactly these files, so the cost follows their number, and returns the resulting tree.
    pub fn stage(&self, place: &Command) -> Result<TreeId> {
        unstage(place, &self.deleted)?;
        let present = nul_separated(self.edited.iter().chain(&self.untracked));
        if !present.is_empty() {
            run_missing_nothing(
                &place.git("update-index --add --remove --replace -z --stdin").input(present),
            )?;
        }
        place.git("write-tree").line().map(TreeId::new)
    }
}

fn unstage(place: &Command, paths: &[PathBuf]) -> Result<()> {
    if !paths.is_empty() {
        place.git("update-index --force-remove -z --stdin").input(nul_separated(paths)).run()?;
    }
    Ok(())
}

/// Git only warns of files that it cannot read or name, which would make them look like no change.
fn run_missing_nothing(command: &Command) -> Result<Vec<u8>> {
    let output = command.output(&[0])?;
    let is_miss = |line: &&str| {
        line.starts_with("Ignoring path")
            || line.starts_with("warning: could not open directory")
            || (line.ends_with("Permission denied") && !line.starts_with("warning: unable to access"))
    };
    match output.stderr.lines().find(is_miss) {
        Some(line) => Err(command.failure(line)),
        None => Ok(output.stdout),
    }
}

impl Worktree<'_> {
    /// The status without sheltered files.
    pub(super) fn status(&self) -> Result<Status> {
        let (mut status, sheltered): (_, BTreeSet<_>) = (Status::read(&self.place)?, self.sheltered()?);
        // An unsandboxed agent's `git add` takes in both. In a merge, what is new came from the other side.
        let unwanted =
            status.added.iter().filter(|(path, is_repository)| *is_repository || sheltered.contains(path));
        let unwanted: Vec<_> = unwanted.map(|(path, _)| path.clone()).collect();
        if !unwanted.is_empty() && !self.is_merging() {
            unstage(&self.place, &unwanted)?;
            status = Status::read(&self.place)?;
        }
        status.untracked.retain(|path| !sheltered.contains(path));
        status.nested.retain(|path| !sheltered.contains(path));
        Ok(status)
    }
}
