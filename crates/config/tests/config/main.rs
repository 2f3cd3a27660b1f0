//! Settings, from the text a person writes to the words they get back.

mod detect;
mod file;
mod reference;
mod settings;

fn refusal<T: std::fmt::Debug>(result: Result<T, maestro_rules::Message>) -> String {
    maestro_text::Language::English.say(&result.expect_err("a refusal"))
}
