//! The git program, and what it can do before a repository is open.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::bytes::{path_line, text};
use crate::command::Command;
use crate::error::At;
use crate::{Error, Result};

const OLDEST: (u32, u32) = (2, 38);

#[derive(Clone, Debug)]
pub struct Git {
    pub(crate) command: Command,
    search_path: Option<OsString>,
}

pub(crate) struct Location {
    pub root: PathBuf,
    pub git_dir: PathBuf,
}

impl Git {
    /// Finds git. `env` is laid over this process's environment for every command; its `PATH` is searched.
    pub fn find(env: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>) -> Result<Self> {
        let env: Vec<(OsString, OsString)> =
            env.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let given = env.iter().rfind(|(name, _)| name == "PATH").map(|(_, value)| value.clone());
        let search_path = given.or_else(|| env::var_os("PATH"));
        let program = which::which_in("git", search_path.as_ref(), "/").map_err(|_| Error::NotInstalled)?;
        Ok(Self { command: Command::new(program, env), search_path })
    }

    /// The major and minor version, if they are new enough.
    pub fn version(&self) -> Result<(u32, u32)> {
        let said = self.command.git("version").line()?;
        let version = said.trim_start_matches("git version ");
        let mut numbers = version.split('.').map_while(|number| number.parse().ok());
        let found = numbers.next().zip(numbers.next());
        found.filter(|found| *found >= OLDEST).ok_or_else(|| Error::TooOld { version: version.into() })
    }

    /// The root of the main checkout of the repository that `folder` is in, from any subfolder or linked
    /// worktree. For a bare repository it is the git directory.
    pub fn discover(&self, folder: &Path) -> Result<PathBuf> {
        self.locate(folder).map(|location| location.root)
    }

    /// Makes `folder` a repository, unless it is one, and returns its root.
    pub fn init(&self, folder: &Path) -> Result<PathBuf> {
        fs::create_dir_all(folder).at(folder)?;
        if !folder.join(".git/HEAD").exists() {
            self.inside(folder)?.git("init --quiet").run()?;
        }
        self.discover(folder)
    }

    /// The branch checked out at `folder`, even one without commits. `None` when detached.
    pub fn current_branch(&self, folder: &Path) -> Result<Option<String>> {
        let name = self.inside(folder)?.git("symbolic-ref --quiet HEAD").answer()?;
        Ok(name.and_then(|name| text(&name).strip_prefix("refs/heads/").map(String::from)))
    }

    pub(crate) fn has_program(&self, name: &str) -> bool {
        which::which_in(name, self.search_path.as_ref(), "/").is_ok()
    }

    pub(crate) fn locate(&self, folder: &Path) -> Result<Location> {
        let here = self.inside(folder)?;
        let git_dir = match here.git("rev-parse --path-format=absolute --git-common-dir").run() {
            Err(Error::Failed { cause, .. }) if cause.contains("not a git repository") => {
                return Err(Error::NotARepository { folder: folder.into() });
            }
            found => path_line(&found?),
        };
        let root = match git_dir.parent() {
            Some(parent) if git_dir.file_name() == Some(OsStr::new(".git")) => parent.into(),
            _ => detached_root(&here, &git_dir)?,
        };
        Ok(Location { root: fs::canonicalize(&root).at(&root)?, git_dir })
    }

    fn inside(&self, folder: &Path) -> Result<Command> {
        let found = fs::canonicalize(folder).found_at(folder)?;
        let found = found.ok_or_else(|| Error::NotARepository { folder: folder.into() })?;
        Ok(self.command.clone().inside(&found))
    }
}

/// The root of a repository whose git directory is elsewhere: a submodule, a separate git directory, or bare.
fn detached_root(here: &Command, git_dir: &Path) -> Result<PathBuf> {
    if let Some(named) = here.git("config --local core.worktree").answer()? {
        return Ok(git_dir.join(path_line(&named)));
    }
    let is_main = path_line(&here.git("rev-parse --absolute-git-dir").run()?) == git_dir;
    if is_main && here.git("rev-parse --is-inside-work-tree").line()? == "true" {
        return Ok(path_line(&here.git("rev-parse --show-toplevel").run()?));
    }
    Ok(git_dir.into())
}
