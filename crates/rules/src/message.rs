//! Text for people, as a catalogue key and its arguments. Whoever shows it picks the language.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Timestamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Message {
    pub key: Cow<'static, str>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schema(value_type = BTreeMap<String, Argument>, no_recursion)]
    pub args: BTreeMap<Cow<'static, str>, Argument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum Argument {
    Text(String),
    /// Shown in the reader's time zone.
    Time(Timestamp),
    Message(Message),
}

impl<T: Display> From<T> for Argument {
    fn from(value: T) -> Self {
        Self::Text(value.to_string())
    }
}

impl From<Message> for Argument {
    fn from(message: Message) -> Self {
        Self::Message(message)
    }
}

impl From<Timestamp> for Argument {
    fn from(time: Timestamp) -> Self {
        Self::Time(time)
    }
}

impl Argument {
    /// The first few items with commas between, and how many more there are.
    pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> Self {
        const SHOWN: usize = 8;
        let mut items = items.into_iter();
        let shown: Vec<_> = items.by_ref().take(SHOWN).map(|item| item.to_string()).collect();
        match items.count() {
            0 => Self::Text(shown.join(", ")),
            more => Self::Text(format!("{}, … (+{more})", shown.join(", "))),
        }
    }
}

/// Builds a [`Message`] from a literal key and `name = value` arguments.
///
/// A test in `maestro-text` checks every use against the catalogue.
#[macro_export]
macro_rules! message {
    ($key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::Message {
            key: ::std::borrow::Cow::Borrowed($key),
            args: ::std::collections::BTreeMap::from([
                $((::std::borrow::Cow::Borrowed(stringify!($name)), $crate::Argument::from($value))),*
            ]),
        }
    };
}
