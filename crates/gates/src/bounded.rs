//! Keeps the first few problems or flags, and counts the rest.

use maestro_rules::{Flag, FlagKind, Message, message};

const KEPT: usize = 20;

pub(crate) struct Bounded<T> {
    kept: Vec<T>,
    left_out: usize,
}

impl<T> Default for Bounded<T> {
    fn default() -> Self {
        Self { kept: Vec::new(), left_out: 0 }
    }
}

impl<T> Bounded<T> {
    pub fn push(&mut self, item: T) {
        if self.kept.len() < KEPT {
            self.kept.push(item);
        } else {
            self.left_out += 1;
        }
    }

    fn rest(&self) -> Option<Message> {
        (self.left_out > 0).then(|| message!("diff_gate.more", count = self.left_out))
    }
}

impl<T> FromIterator<T> for Bounded<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut bounded = Self::default();
        items.into_iter().for_each(|item| bounded.push(item));
        bounded
    }
}

impl Bounded<Message> {
    pub fn into_problems(mut self) -> Vec<Message> {
        self.kept.extend(self.rest());
        self.kept
    }
}

/// A flag, short of its kind.
pub(crate) struct Sighting {
    pub file: String,
    pub line: Option<u32>,
    pub message: Message,
}

impl Bounded<Sighting> {
    pub fn into_flags(self, kind: FlagKind) -> Vec<Flag> {
        let rest = self.rest().map(|message| Flag { kind, file: None, line: None, message });
        let flag = |Sighting { file, line, message }| Flag { kind, file: Some(file), line, message };
        self.kept.into_iter().map(flag).chain(rest).collect()
    }
}
