//! An open repository.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::bytes::path_line;
use crate::command::{Command, Watch};
use crate::config::Config;
use crate::diff::Summaries;
use crate::error::At;
use crate::files::{children, fingerprint};
use crate::objects::Objects;
use crate::process::Session;
use crate::refs::check_branch_name;
use crate::{Error, Git, Result};

#[derive(Clone, Debug)]
pub struct Options {
    /// The branch that work lands on, and whose attributes are trusted.
    pub target: String,
    /// Marks the worktrees of this installation as its own.
    pub installation: String,
    pub signing_timeout: Duration,
}

/// Cheap to clone. Keep it: it holds a running object reader and what that has learnt.
#[derive(Clone)]
pub struct Repository(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub git: Git,
    pub version: (u32, u32),
    pub options: Options,
    pub watch: Watch,
    /// Names no git directory yet.
    pub guarded: Command,
    /// For refs and objects.
    pub command: Command,
    pub objects: Objects,
    pub summaries: Summaries,
    /// A running `update-ref`, and since when.
    pub ref_writer: Mutex<Option<(Session, Instant)>>,
    pub config: Mutex<Option<Arc<Config>>>,
}

impl Git {
    /// Opens the repository whose root [`Git::discover`] gave, and never one that encloses it.
    pub fn open(&self, root: &Path, options: Options) -> Result<Repository> {
        let version = self.version()?;
        check_branch_name(&options.target)?;
        let location = match self.locate(root) {
            Ok(location) if fs::canonicalize(root).is_ok_and(|root| root == location.root) => location,
            Ok(_) | Err(Error::NotARepository { .. }) => {
                return Err(Error::RepositoryMissing { root: root.into() });
            }
            Err(error) => return Err(error),
        };
        let running =
            location.git_dir.join(format!("maestro/running-{}", fingerprint(&options.installation)));
        let watch = Watch { root: location.root, git_dir: location.git_dir, running };
        let guarded = self.command.clone().guarded().watching(watch.clone());
        let command = guarded.clone().inside(&watch.root).env("GIT_DIR", &watch.git_dir);
        let (git, objects, config) = (self.clone(), Objects::new(&command), Mutex::default());
        let repository = Repository(Arc::new(Shared {
            git,
            version,
            options,
            watch,
            guarded,
            command,
            objects,
            summaries: Summaries::default(),
            ref_writer: Mutex::default(),
            config,
        }));
        repository.own_folder()?;
        let running = &repository.0.watch.running;
        File::options().append(true).create(true).open(running).at(running)?;
        Ok(repository)
    }
}

impl Repository {
    pub fn root(&self) -> &Path {
        &self.0.watch.root
    }

    /// The git directory that all worktrees share. Runs need to read it.
    pub fn git_dir(&self) -> &Path {
        &self.0.watch.git_dir
    }

    pub fn target(&self) -> &str {
        &self.0.options.target
    }

    /// Waits for git commands that a killed daemon left running, and clears its scratch folders. Call it before any other work.
    pub fn wait_for_orphans(&self, limit: Duration) -> Result<()> {
        let (lock, started) = (&self.0.watch.running, Instant::now());
        let file = File::open(lock).at(lock)?;
        loop {
            match file.try_lock() {
                Ok(()) => return file.unlock().at(lock).and_then(|()| self.clear_scratch()),
                Err(TryLockError::WouldBlock) if started.elapsed() < limit => {
                    thread::sleep(Duration::from_millis(10))
                }
                Err(TryLockError::WouldBlock) => return Err(Error::Locked { lock: lock.clone() }),
                Err(TryLockError::Error(error)) => return Err(error).at(lock),
            }
        }
    }

    /// Checks that commits can be made: git has an identity, and the target's filters are installed.
    pub fn check_ready(&self) -> Result<()> {
        *lock(&self.0.config) = None;
        for role in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
            self.git("var").config(["user.useConfigOnly=true"]).arg(role).run()?;
        }
        self.check_filters()
    }

    /// The hooks that the user's own git would run. Each one's file name says when.
    pub fn hooks(&self) -> Result<Vec<PathBuf>> {
        let folder = self.unguarded().git("rev-parse --path-format=absolute --git-path hooks").run()?;
        let is_executable = |file: fs::Metadata| file.is_file() && file.permissions().mode() & 0o111 != 0;
        let mut hooks = children(&path_line(&folder))?;
        hooks.retain(|hook| hook.extension().is_none() && fs::metadata(hook).is_ok_and(is_executable));
        hooks.sort();
        Ok(hooks)
    }

    pub(crate) fn git(&self, words: &'static str) -> Command {
        self.0.command.git(words)
    }

    /// For reading the user's settings as they are.
    pub(crate) fn unguarded(&self) -> Command {
        let command = self.0.git.command.clone().watching(self.0.watch.clone());
        command.inside(self.root()).env("GIT_DIR", self.git_dir())
    }

    pub(crate) fn require_present(&self) -> Result<()> {
        let found = fs::metadata(self.git_dir()).found_at(self.git_dir())?;
        found.map(drop).ok_or_else(|| Error::RepositoryMissing { root: self.root().into() })
    }

    /// Our own files live in the git directory, where no run can write.
    pub(crate) fn own_folder(&self) -> Result<PathBuf> {
        self.require_present()?;
        let folder = self.git_dir().join("maestro");
        fs::create_dir_all(&folder).at(&folder)?;
        Ok(folder)
    }

    pub(crate) fn scratch(&self) -> Result<TempDir> {
        let folder = self.own_folder()?;
        TempDir::with_prefix_in(self.scratch_prefix(), &folder).at(&folder)
    }

    fn scratch_prefix(&self) -> String {
        format!("scratch-{}-", fingerprint(&self.0.options.installation))
    }

    fn clear_scratch(&self) -> Result<()> {
        let prefix = self.scratch_prefix();
        let is_ours =
            |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&prefix));
        // One that cannot be removed is in nobody's way.
        children(&self.own_folder()?)?
            .into_iter()
            .filter(is_ours)
            .for_each(|path| drop(fs::remove_dir_all(path)));
        Ok(())
    }
}

/// These mutexes guard caches, which a panic elsewhere cannot leave wrong.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
