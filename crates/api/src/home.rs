//! Where an installation keeps its files. Another tool uses `~/.maestro` too, so only these names are ours.

use std::fs::{self, DirBuilder, Permissions};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{env, io};

use maestro_rules::{EffectId, ProjectId, SlotId};

#[derive(Clone, Debug, PartialEq)]
pub struct Home(PathBuf);

impl Home {
    pub fn at(path: impl AsRef<Path>) -> io::Result<Self> {
        std::path::absolute(path).map(Self)
    }

    /// `MAESTRO_HOME`, or `~/.maestro`.
    pub fn from_environment() -> io::Result<Self> {
        let named = env::var_os("MAESTRO_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = named.or_else(|| env::home_dir().map(|home| home.join(".maestro")));
        Self::at(path.ok_or(io::ErrorKind::NotFound)?)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn config_file(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    pub fn rules_file(&self) -> PathBuf {
        self.0.join("rules.md")
    }

    /// Private to the user, and hidden from every run and gate.
    pub fn state(&self) -> PathBuf {
        self.0.join("state")
    }

    /// Makes that folder if it is missing, and private if it is not.
    pub fn make_state(&self) -> io::Result<()> {
        fs::create_dir_all(&self.0)?;
        DirBuilder::new().recursive(true).mode(0o700).create(self.state())?;
        fs::set_permissions(self.state(), Permissions::from_mode(0o700))
    }

    pub fn database(&self) -> PathBuf {
        self.state().join("maestro.db")
    }

    pub fn token_file(&self) -> PathBuf {
        self.state().join("token")
    }

    /// Locked by the daemon for as long as it lives.
    pub fn daemon_lock(&self) -> PathBuf {
        self.state().join("daemon.lock")
    }

    /// A [`DaemonInfo`](crate::DaemonInfo). It counts only while the lock is held, and is there once the daemon listens.
    pub fn daemon_file(&self) -> PathBuf {
        self.state().join("daemon.json")
    }

    pub fn daemon_log(&self) -> PathBuf {
        self.state().join("daemon.log")
    }

    /// What the browser is told to open, so that no sign-in code is in a command line.
    pub fn board_launcher(&self) -> PathBuf {
        self.state().join("board.html")
    }

    pub fn jobs(&self) -> PathBuf {
        self.state().join("jobs")
    }

    pub fn job(&self, id: EffectId) -> PathBuf {
        self.jobs().join(id.to_string())
    }

    pub fn worktrees(&self) -> PathBuf {
        self.0.join("worktrees")
    }

    pub fn worktree(&self, project: ProjectId, slot: SlotId) -> PathBuf {
        self.worktrees().join(format!("{project}/{slot}"))
    }
}
