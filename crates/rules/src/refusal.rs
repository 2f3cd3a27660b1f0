//! Why a request was not carried out. A refused request changes nothing.

use crate::Message;

#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub kind: RefusalKind,
    pub message: Message,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    NotFound,
    /// It could never be carried out as given.
    Invalid,
    /// It cannot be carried out as things stand.
    Conflict,
}

impl Refusal {
    pub fn not_found(message: Message) -> Self {
        Self { kind: RefusalKind::NotFound, message }
    }

    pub fn invalid(message: Message) -> Self {
        Self { kind: RefusalKind::Invalid, message }
    }

    pub fn conflict(message: Message) -> Self {
        Self { kind: RefusalKind::Conflict, message }
    }
}
