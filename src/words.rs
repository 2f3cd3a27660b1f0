//! The catalogue's text, in the reader's language and safe for a terminal.

use maestro_rules::Message;
use maestro_text::{Language, inert};

/// The words for a catalogue key. It takes what `message!` takes.
macro_rules! say {
    ($($message:tt)*) => {
        $crate::words::words(&maestro_rules::message!($($message)*))
    };
}

pub fn language() -> Language {
    Language::English
}

pub fn words(message: &Message) -> String {
    inert(&language().say(message)).into_owned()
}

pub fn hint(message: &Message) -> Option<String> {
    language().hint(message).map(|hint| inert(&hint).into_owned())
}
