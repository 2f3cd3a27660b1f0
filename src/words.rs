//! The catalogue's text, in the reader's language and safe for a terminal.

use std::sync::OnceLock;

use maestro_api::Home;
use maestro_config::chosen_language;
use maestro_rules::Message;
use maestro_text::{Language, inert, locale};

/// The words for a catalogue key. It takes what `message!` takes.
macro_rules! say {
    ($($message:tt)*) => {
        $crate::words::words(&maestro_rules::message!($($message)*))
    };
}

static LANGUAGE: OnceLock<Language> = OnceLock::new();

/// For output that programs read. It must be called before any word is said.
pub fn keep_to_english() {
    LANGUAGE.get_or_init(|| Language::English);
}

/// `config.toml` is read only once something is said.
pub fn language() -> Language {
    *LANGUAGE.get_or_init(|| {
        let config = Home::from_environment().map(|home| home.config_file()).unwrap_or_default();
        chosen_language(&config, locale().as_deref())
    })
}

pub fn words(message: &Message) -> String {
    inert(&language().say(message)).into_owned()
}

pub fn hint(message: &Message) -> Option<String> {
    language().hint(message).map(|hint| inert(&hint).into_owned())
}
