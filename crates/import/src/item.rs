//! One entry of a backlog in any format, before its dependencies are looked up.

use maestro_rules::{Complexity, Message, Priority, Scope, message};

use crate::MAX_ITEMS;

pub(crate) struct Item {
    /// Its line, row or position, for errors.
    pub place: Message,
    /// The tag or feature within which its id and title mean something.
    pub group: String,
    /// What other items call it.
    pub id: String,
    /// A name for it that holds beyond this file, if the format has one.
    pub key: Option<String>,
    pub title: String,
    pub body: String,
    pub status: Status,
    /// `None` lets a planner choose.
    pub complexity: Option<Complexity>,
    pub priority: Priority,
    pub scope: Scope,
    /// Each is an id, a title, or a list of them as typed into one cell.
    pub deps: Vec<String>,
    /// The places in the list of other items that it must come after.
    pub follows: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Open,
    Finished,
    /// Put off: it is not imported, and what depends on it cannot be.
    Deferred,
}

impl Item {
    pub fn at(place: Message) -> Self {
        Self {
            place,
            group: String::new(),
            id: String::new(),
            key: None,
            title: String::new(),
            body: String::new(),
            status: Status::Open,
            complexity: Some(Complexity::Easy),
            priority: Priority::NORMAL,
            scope: Scope::default(),
            deps: Vec::new(),
            follows: Vec::new(),
        }
    }

    pub fn error(&self, cause: Message) -> Message {
        message!("backlog.at", place = self.place.clone(), cause = cause)
    }

    pub fn add_paragraph(&mut self, text: &str) {
        if !self.body.is_empty() && !text.is_empty() {
            self.body.push_str("\n\n");
        }
        self.body.push_str(text);
    }
}

/// Checks that there is room for another item after `count`.
pub(crate) fn check_room(count: usize) -> Result<(), Message> {
    if count < MAX_ITEMS { Ok(()) } else { Err(message!("backlog.too_many", most = MAX_ITEMS)) }
}
