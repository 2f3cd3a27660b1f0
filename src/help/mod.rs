//! Help and usage errors in the reader's language.
//!
//! The English is the commands' own comments, and clap has no translations. So the Chinese is looked up by the English,
//! in what clap has rendered, and a command that parses pays nothing for it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use clap::CommandFactory;
use maestro_text::Language;

use crate::cli::Cli;
use crate::exit::Exit;
use crate::output;
use crate::words::language;

#[derive(Default, serde::Deserialize)]
struct Translations {
    /// clap's own phrases.
    clap: BTreeMap<String, String>,
    /// Each paragraph of our help.
    help: BTreeMap<String, String>,
}

impl Translations {
    fn chinese() -> Self {
        toml::from_str(include_str!("zh-CN.toml")).unwrap_or_default()
    }

    fn apply(self, text: String) -> String {
        let mut pairs: Vec<_> = self.help.into_iter().chain(self.clap).collect();
        pairs.sort_by_key(|(english, _)| Reverse(english.len()));
        pairs.iter().fold(text, |text, (english, chinese)| text.replace(english, chinese))
    }
}

/// Prints what clap has to say in place of running a command.
pub fn show(error: clap::Error) -> Exit {
    if language() == Language::English {
        error.exit();
    }
    // Unwrapped, so that each paragraph is whole.
    let error = Cli::command().term_width(0).try_get_matches().err().unwrap_or(error);
    let text = Translations::chinese().apply(error.render().ansi().to_string());
    if error.use_stderr() {
        output::note_text(&text);
        return Exit::Usage;
    }
    output::text(&text).map_or_else(|error| error.report(false), |()| Exit::Done)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn paragraphs(command: &clap::Command) -> BTreeSet<String> {
        let mut texts = vec![
            command.get_about().cloned(),
            command.get_long_about().cloned(),
            command.get_after_help().cloned(),
        ];
        for argument in command.get_arguments().filter(|argument| !argument.is_hide_set()) {
            texts.extend([argument.get_help().cloned(), argument.get_long_help().cloned()]);
            texts.extend(argument.get_possible_values().iter().map(|value| value.get_help().cloned()));
        }
        let own = texts.into_iter().flatten().map(|text| text.to_string()).collect::<Vec<_>>().join("\n\n");
        let below = command.get_subcommands().filter(|command| !command.is_hide_set()).flat_map(paragraphs);
        own.split("\n\n").map(str::to_owned).chain(below).collect()
    }

    #[test]
    fn the_chinese_help_is_in_step_with_the_english() {
        let (english, translated) =
            (paragraphs(&Cli::command()), Translations::chinese().help.into_keys().collect());
        let (missing, stale): (Vec<_>, Vec<_>) =
            (english.difference(&translated).collect(), translated.difference(&english).collect());
        assert!(
            missing.is_empty() && stale.is_empty(),
            "src/help/zh-CN.toml lacks {missing:#?}, and need not have {stale:#?}"
        );
    }
}
