//! The message catalogue: turns a [`Message`] into words, and makes foreign text safe to show.

mod inert;
mod language;
mod saved;

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use maestro_rules::{Argument, Message, Timestamp};

pub use inert::{escape_markup, inert, inert_line};
pub use language::{Language, locale};
pub use saved::{saved_text, unix_lines};

rust_i18n::i18n!("locales", fallback = "en");

impl Language {
    /// The message in words. A key that the catalogue lacks is shown as it is.
    pub fn say(self, message: &Message) -> String {
        self.fill(&message.key, message).unwrap_or_else(|| message.key.to_string())
    }

    /// What a person can do about the message: the hints of the messages inside it, then its own entry `KEY_hint`.
    pub fn hint(self, message: &Message) -> Option<String> {
        let inner = message.args.values().filter_map(|argument| match argument {
            Argument::Message(cause) => self.hint(cause),
            _ => None,
        });
        let hints: Vec<String> = inner.chain(self.fill(&format!("{}_hint", message.key), message)).collect();
        (!hints.is_empty()).then(|| hints.join(self.semicolon()))
    }

    /// The message and its hint as one line of prose.
    pub fn say_with_hint(self, message: &Message) -> String {
        match self.hint(message) {
            Some(hint) => [self.say(message), hint].join(self.semicolon()),
            None => self.say(message),
        }
    }

    fn fill(self, key: &str, message: &Message) -> Option<String> {
        let template = _rust_i18n_try_translate(self.code(), key)?;
        let names: Vec<&str> = message.args.keys().map(AsRef::as_ref).collect();
        let values: Vec<String> = message.args.values().map(|argument| self.argument(argument)).collect();
        Some(rust_i18n::replace_patterns(&template, &names, &values))
    }

    fn argument(self, argument: &Argument) -> String {
        match argument {
            Argument::Text(text) => text.clone(),
            Argument::Time(time) => local_time(*time),
            Argument::Message(message) => self.say(message),
        }
    }
}

/// Every entry, by locale and then by key, for a reader that fills them in itself.
pub fn catalogue() -> BTreeMap<String, BTreeMap<String, String>> {
    let entries = |locale: &str| {
        let entries = _RUST_I18N_BACKEND.messages_for_locale(locale).into_iter().flatten();
        entries.map(|(key, text)| (key.into_owned(), text.into_owned())).collect()
    };
    _RUST_I18N_BACKEND
        .available_locales()
        .iter()
        .map(|locale| (locale.to_string(), entries(locale)))
        .collect()
}

/// A moment in this machine's time zone, to the second.
pub fn local_time(time: Timestamp) -> String {
    let moment = jiff::Timestamp::from_millisecond(time.0).unwrap_or(jiff::Timestamp::MAX);
    moment.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S %Z").to_string()
}
