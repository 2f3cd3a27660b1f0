//! Why the database could not be used.

use std::io;
use std::path::{Path, PathBuf};

use maestro_rules::{Message, message};
use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{path} is locked by another program")]
    Busy { path: PathBuf },
    #[error("there is no room to write {path}")]
    DiskFull { path: PathBuf },
    #[error("{path} has schema version {found}, and the newest known is {known}")]
    Newer { path: PathBuf, found: usize, known: usize },
    #[error("{path} belongs to another program")]
    Foreign { path: PathBuf },
    #[error("{path} is damaged: {cause}")]
    Damaged { path: PathBuf, cause: String },
    #[error("{path} could not be migrated: {cause}")]
    Migration { path: PathBuf, backup: PathBuf, cause: String },
    #[error("{path} could not be used: {cause}")]
    Other { path: PathBuf, cause: String },
}

impl StoreError {
    pub fn message(&self) -> Message {
        match self {
            Self::Busy { path } => message!("store.busy", file = path.display()),
            Self::DiskFull { path } => message!("store.disk_full", file = path.display()),
            Self::Newer { path, found, known } => {
                message!("store.newer", file = path.display(), found = found, known = known)
            }
            Self::Foreign { path } => message!("store.foreign", file = path.display()),
            Self::Damaged { path, cause } => message!("store.damaged", file = path.display(), cause = cause),
            Self::Migration { path, backup, cause } => {
                message!("store.migration", file = path.display(), backup = backup.display(), cause = cause)
            }
            Self::Other { path, cause } => message!("store.other", file = path.display(), cause = cause),
        }
    }

    /// Whether the same call may succeed later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Busy { .. } | Self::DiskFull { .. })
    }

    pub(crate) fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// Says which database a failure is about.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T, StoreError>;
}

impl<T> InFile<T> for rusqlite::Result<T> {
    fn in_file(self, path: &Path) -> Result<T, StoreError> {
        use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType};
        self.map_err(|error| match (error.sqlite_error_code(), &error) {
            (Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked), _) => {
                StoreError::Busy { path: path.to_owned() }
            }
            (Some(ErrorCode::DiskFull), _) => StoreError::DiskFull { path: path.to_owned() },
            (Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase), _)
            | (_, FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..)) => {
                StoreError::damaged(path, error)
            }
            _ => StoreError::Other { path: path.to_owned(), cause: error.to_string() },
        })
    }
}

impl<T> InFile<T> for io::Result<T> {
    fn in_file(self, path: &Path) -> Result<T, StoreError> {
        self.map_err(|error| match error.kind() {
            io::ErrorKind::StorageFull => StoreError::DiskFull { path: path.to_owned() },
            _ => StoreError::Other { path: path.to_owned(), cause: error.to_string() },
        })
    }
}
