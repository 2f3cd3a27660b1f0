//! Why a request or an effect did not succeed.

use std::io;
use std::path::Path;

use maestro_rules::{Message, Refusal, RefusalKind, message};
use maestro_store::StoreError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: Message,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Refused(RefusalKind),
    /// The same may succeed later, with nobody to blame.
    Transient,
    Failed,
}

impl Error {
    pub fn invalid(message: Message) -> Self {
        Refusal::invalid(message).into()
    }

    pub fn failed(message: Message) -> Self {
        Self { kind: ErrorKind::Failed, message }
    }

    fn of(is_transient: bool, message: Message) -> Self {
        Self { kind: if is_transient { ErrorKind::Transient } else { ErrorKind::Failed }, message }
    }

    pub(crate) fn transient(message: Message) -> Self {
        Self::of(true, message)
    }

    /// For `map_err`.
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| {
            let is_full = matches!(cause.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded);
            Self::of(is_full, message!("daemon.io", path = path.display(), cause = cause))
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self { kind: ErrorKind::Refused(refusal.kind), message: refusal.message }
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::of(error.is_transient(), error.message())
    }
}

impl From<maestro_git::Error> for Error {
    fn from(error: maestro_git::Error) -> Self {
        match error {
            maestro_git::Error::NotARepository { .. } | maestro_git::Error::InvalidBranch { .. } => {
                Self::invalid(error.message())
            }
            _ => Self::of(error.is_transient(), error.message()),
        }
    }
}
