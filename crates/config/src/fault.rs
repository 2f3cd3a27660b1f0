//! Reading TOML, and saying what is wrong with it: the line, the key, and what was probably meant.

use maestro_rules::{Message, message};
use maestro_text::unix_lines;
use serde::de::DeserializeOwned;
use toml::de::{DeTable, Deserializer};

/// A TOML text, with the line endings of a clean one.
pub(crate) struct Document(String);

impl Document {
    pub(crate) fn new(text: &str) -> Self {
        Self(unix_lines(text.trim_start_matches('\u{feff}')))
    }

    pub(crate) fn read<T: DeserializeOwned>(&self) -> Result<T, Message> {
        let at = |error: &toml::de::Error, fault| self.at(error.span().map(|span| span.start), fault);
        let parsed = Deserializer::parse(&self.0)
            .map_err(|error| at(&error, message!("bad_setting.syntax", cause = error.message())))?;
        serde_path_to_error::deserialize(parsed).map_err(|error| at(error.inner(), explain(&error)))
    }

    /// Adds the line of the key, if it is in this text.
    pub(crate) fn at_key(&self, path: &[&str], fault: Message) -> Message {
        let root = DeTable::parse(&self.0).ok();
        let (mut table, mut offset) = (root.as_ref().map(|root| root.get_ref()), None);
        for name in path {
            let entry = table.and_then(|table| table.get_key_value(*name));
            offset = entry.map(|(key, _)| key.span().start);
            table = entry.and_then(|(_, value)| value.get_ref().as_table());
        }
        self.at(offset, fault)
    }

    fn at(&self, offset: Option<usize>, fault: Message) -> Message {
        let Some(offset) = offset else { return fault };
        let line = self.0.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
        message!("bad_setting.at_line", line = line, cause = fault)
    }
}

/// Puts serde's complaint in a person's words.
pub(crate) fn explain(error: &serde_path_to_error::Error<toml::de::Error>) -> Message {
    // A role or a complexity is not a string, and so is a `?` in the path.
    let (key, text) = (error.path().to_string().replace(".?", ".*"), error.inner().message());
    let (found, expected) = text.rsplit_once(", expected ").unwrap_or((text, ""));
    let choices: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let named = |prefix| found.strip_prefix(prefix).map(|name: &str| name.trim_matches('`'));
    if let Some(name) = named("unknown field ") {
        return unknown_key(name, &choices);
    }
    if let Some(name) = named("unknown variant ") {
        let hint = suggestion(name, &choices);
        return message!("bad_setting.unknown_choice", key = key, value = name, choices = hint);
    }
    if let Some(name) = named("missing field ") {
        return message!("bad_setting.missing", key = key, name = name);
    }
    let expected = match expected {
        "u16" => message!("expected_setting.port"),
        "u32" | "u64" => message!("expected_setting.whole_number"),
        "f64" => message!("expected_setting.number"),
        "a boolean" => message!("expected_setting.flag"),
        "a sequence" => message!("expected_setting.list"),
        "a string" => message!("expected_setting.text"),
        table if table == "a map" || table.starts_with("struct ") => {
            message!("expected_setting.table", key = &key)
        }
        // TOML's own words for a choice that is not given as text.
        "" if text.starts_with("wanted ") => message!("expected_setting.text"),
        _ => return message!("bad_setting.refused", key = key, cause = text),
    };
    message!("bad_setting.wrong_type", key = key, expected = expected)
}

pub(crate) fn unknown_key(name: &str, known: &[&str]) -> Message {
    message!("bad_setting.unknown_key", key = name, choices = suggestion(name, known))
}

/// The choice that was probably meant, or else all of them.
pub(crate) fn suggestion(given: &str, choices: &[&str]) -> Message {
    const CLOSE_ENOUGH: f64 = 0.8;
    let given: String = given.chars().take(100).flat_map(char::to_lowercase).collect();
    let scored = choices.iter().map(|choice| (strsim::jaro_winkler(&given, choice), choice));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(score, _)| *score >= CLOSE_ENOUGH) {
        Some((_, choice)) => message!("bad_setting.closest", choice = choice),
        None => message!("bad_setting.choices", choices = choices.join("`, `")),
    }
}
