//! What can go wrong, and whether waiting can fix it.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use maestro_rules::{Argument, Message, message};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    NotInstalled,
    TooOld {
        version: String,
    },
    NotARepository {
        folder: PathBuf,
    },
    /// The repository was moved or deleted, or its disk is not mounted.
    RepositoryMissing {
        root: PathBuf,
    },
    Locked {
        lock: PathBuf,
    },
    DiskFull,
    NoIdentity,
    FilterMissing {
        filter: String,
    },
    SigningFailed {
        cause: String,
    },
    SigningTimedOut {
        seconds: u64,
    },
    InvalidBranch {
        name: String,
    },
    NoSuchBranch {
        name: String,
    },
    BranchMoved {
        name: String,
    },
    BranchInUse {
        name: String,
        checkout: PathBuf,
    },
    NoSuchObject {
        id: String,
    },
    Unrelated {
        one: String,
        other: String,
    },
    FileTooLarge {
        path: PathBuf,
        most: u64,
    },
    /// The slot's path holds something this installation did not make.
    ForeignFolder {
        folder: PathBuf,
    },
    /// The slot has no worktree, or none on a branch. Acquiring it makes one.
    NotAcquired {
        folder: PathBuf,
    },
    Undeletable {
        folder: PathBuf,
        files: Vec<PathBuf>,
    },
    NotAFolder {
        path: PathBuf,
    },
    Submodule {
        path: PathBuf,
        cause: Box<Error>,
    },
    TimedOut {
        command: String,
        seconds: u64,
    },
    Failed {
        command: String,
        cause: String,
    },
    Io {
        path: PathBuf,
        cause: String,
    },
}

impl Error {
    /// Whether the same call may succeed later, with nobody to blame.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Submodule { cause, .. } => cause.is_transient(),
            _ => matches!(self, Self::Locked { .. } | Self::DiskFull | Self::RepositoryMissing { .. }),
        }
    }

    pub fn message(&self) -> Message {
        match self {
            Self::NotInstalled => message!("git.not_installed"),
            Self::TooOld { version } => message!("git.too_old", version = version),
            Self::NotARepository { folder } => message!("git.not_a_repository", folder = folder.display()),
            Self::RepositoryMissing { root } => message!("git.repository_missing", root = root.display()),
            Self::Locked { lock } => message!("git.locked", lock = lock.display()),
            Self::DiskFull => message!("git.disk_full"),
            Self::NoIdentity => message!("git.no_identity"),
            Self::FilterMissing { filter } if filter == "lfs" => message!("git.lfs_missing"),
            Self::FilterMissing { filter } => message!("git.filter_missing", filter = filter),
            Self::SigningFailed { cause } => message!("git.signing_failed", cause = cause),
            Self::SigningTimedOut { seconds } => message!("git.signing_timed_out", seconds = seconds),
            Self::InvalidBranch { name } => message!("git.invalid_branch", name = name),
            Self::NoSuchBranch { name } => message!("git.no_such_branch", name = name),
            Self::BranchMoved { name } => message!("git.branch_moved", name = name),
            Self::BranchInUse { name, checkout } => {
                message!("git.branch_in_use", name = name, checkout = checkout.display())
            }
            Self::NoSuchObject { id } => message!("git.no_such_object", id = id),
            Self::Unrelated { one, other } => message!("git.unrelated", one = one, other = other),
            Self::FileTooLarge { path, most } => {
                message!("git.file_too_large", path = path.display(), most = most)
            }
            Self::ForeignFolder { folder } => message!("git.foreign_folder", folder = folder.display()),
            Self::NotAcquired { folder } => message!("git.not_acquired", folder = folder.display()),
            Self::Undeletable { folder, files } => {
                let files = Argument::list(files.iter().map(|file| file.display()));
                message!("git.undeletable", folder = folder.display(), files = files)
            }
            Self::NotAFolder { path } => message!("git.not_a_folder", path = path.display()),
            Self::Submodule { path, cause } => {
                message!("git.submodule", path = path.display(), cause = cause.message())
            }
            Self::TimedOut { command, seconds } => {
                message!("git.timed_out", command = command, seconds = seconds)
            }
            Self::Failed { command, cause } => message!("git.failed", command = command, cause = cause),
            Self::Io { path, cause } => message!("git.io", path = path.display(), cause = cause),
        }
    }

    /// Git has one exit code for all of these, so they are told apart by its untranslated words.
    pub(crate) fn from_stderr(command: &str, stderr: &str) -> Self {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| stderr.contains(phrase));
        let held = stderr
            .split_once("': File exists")
            .and_then(|(before, _)| before.split_once("Unable to create '"));
        if let Some((_, lock)) = held {
            Self::Locked { lock: lock.into() }
        } else if says(&["No space left on device", "Disk quota exceeded", "Out of diskspace"]) {
            Self::DiskFull
        } else if says(&["Please tell me who you are", "empty ident name"]) {
            Self::NoIdentity
        } else {
            Self::Failed { command: command.into(), cause: stderr.trim().into() }
        }
    }
}

/// For logs. People are shown [`Error::message`].
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

impl std::error::Error for Error {}

/// Names the path in a failed file operation.
pub(crate) trait At<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T>;

    /// As [`At::at`], but a path that does not exist is `None`.
    fn found_at(self, path: impl AsRef<Path>) -> Result<Option<T>>;
}

impl<T, E: Into<io::Error>> At<T> for std::result::Result<T, E> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(Into::into).map_err(|error| match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Error::DiskFull,
            _ => Error::Io { path: path.as_ref().into(), cause: error.to_string() },
        })
    }

    fn found_at(self, path: impl AsRef<Path>) -> Result<Option<T>> {
        match self.map_err(Into::into) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Ok(None)
            }
            other => other.map(Some).at(path),
        }
    }
}
