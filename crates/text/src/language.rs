//! The languages of the catalogue, and how a person names one.

use std::env;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    /// Also the language of JSON output and of everything an agent reads.
    #[default]
    #[serde(rename = "en", alias = "en-US", alias = "en_US", alias = "English")]
    English,
    #[serde(
        rename = "zh-CN",
        alias = "zh",
        alias = "zh_CN",
        alias = "zh-cn",
        alias = "zh-Hans",
        alias = "中文"
    )]
    Chinese,
}

impl Language {
    /// As in `config.toml` and in the catalogue's file names.
    pub fn code(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh-CN",
        }
    }

    /// What an agent is asked to write in. English needs no asking.
    pub fn for_agents(self) -> Option<&'static str> {
        (self == Self::Chinese).then_some("Simplified Chinese")
    }

    /// The language of a locale such as `zh_CN.UTF-8`. One that has no catalogue gets English.
    pub fn of_locale(locale: &str) -> Self {
        let locale = locale.to_ascii_lowercase();
        match locale.split(['_', '-', '.', '@']).collect::<Vec<_>>()[..] {
            ["zh", "tw" | "hk" | "mo" | "hant", ..] => Self::English,
            ["zh", ..] => Self::Chinese,
            _ => Self::English,
        }
    }

    /// What stands between the parts of a line of prose.
    pub(crate) fn semicolon(self) -> &'static str {
        match self {
            Self::English => "; ",
            Self::Chinese => "；",
        }
    }
}

/// This process's locale for messages.
pub fn locale() -> Option<String> {
    ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().flat_map(env::var).find(|locale| !locale.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_simplified_chinese_locale_gets_chinese() {
        for locale in ["zh_CN.UTF-8", "zh_SG", "zh", "zh-Hans-TW", "zh.utf8"] {
            assert_eq!(Language::of_locale(locale), Language::Chinese, "{locale}");
        }
        for locale in ["", "C.UTF-8", "en_US.UTF-8", "de_DE@euro", "zh_TW.UTF-8", "zh-Hant", "zha"] {
            assert_eq!(Language::of_locale(locale), Language::English, "{locale}");
        }
    }
}
