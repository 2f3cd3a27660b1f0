//! `config.toml`, which holds what is the same for every project. The field comments are the reference.

use std::io::ErrorKind;
use std::path::Path;

use indexmap::IndexMap;
use maestro_agents::{Agent, AgentConfig};
use maestro_rules::{Message, message};
use maestro_text::{Language, saved_text};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Notifications;
use crate::fault::{Document, suggestion};

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The daemon's port on loopback. 0, the default, picks a free one.
    pub port: u16,
    /// `en` or `zh-CN`, for messages, notifications and what agents write. By default the locale decides.
    #[schemars(with = "Option<String>")]
    pub language: Option<Language>,
    /// A table that says [where to be told](integrations.md#notifications) that something needs you or is done.
    pub notifications: Notifications,
    /// Your own agents, each a table with `kind`, `command` and `env`. One named like a built-in agent replaces it.
    #[schemars(with = "std::collections::BTreeMap<String, serde_json::Value>")]
    pub agents: IndexMap<String, AgentConfig>,
}

/// The file's `language`, or else the locale's. A fault in another key does not matter, so that it too is reported in
/// that language.
pub fn chosen_language(path: &Path, locale: Option<&str>) -> Language {
    #[derive(Deserialize)]
    struct Choice {
        language: Language,
    }
    let choice = open(path).and_then(|document| document.read::<Choice>());
    choice.map_or_else(|_| Language::of_locale(locale.unwrap_or_default()), |choice| choice.language)
}

fn open(path: &Path) -> Result<Document, Message> {
    let file = path.display().to_string();
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.map_err(|error| message!("config_file.unreadable", file = &file, cause = error))?,
    };
    Ok(Document::new(&saved_text(&file, &bytes)?))
}

impl Config {
    /// A missing file is the default.
    pub fn load(path: &Path) -> Result<Self, Message> {
        Self::read(&open(path)?)
            .map_err(|fault| message!("config_file.invalid", file = path.display(), cause = fault))
    }

    fn read(document: &Document) -> Result<Self, Message> {
        let config: Self = document.read()?;
        for name in config.agents.keys() {
            config.agent(name).map_err(|fault| document.at_key(&["agents", name], fault))?;
        }
        if config.notifications.webhook.as_ref().is_some_and(|address| !address.is_valid()) {
            return Err(document.at_key(&["notifications", "webhook"], message!("notify.bad_address")));
        }
        Ok(config)
    }

    pub fn agent(&self, name: &str) -> Result<Agent, Message> {
        if let Some(config) = self.agents.get(name) {
            return Agent::configured(name, config.clone());
        }
        Agent::built_in(name).ok_or_else(|| {
            let choices = suggestion(name, &self.agent_names().collect::<Vec<_>>());
            message!("config_file.unknown_agent", agent = name, choices = choices)
        })
    }

    /// Those in the file, in its order, then the built-in ones.
    pub fn agent_names(&self) -> impl Iterator<Item = &str> {
        let built_in = Agent::BUILT_IN.iter().copied().filter(|name| !self.agents.contains_key(*name));
        self.agents.keys().map(String::as_str).chain(built_in)
    }

    /// The agent for a project that names none.
    ///
    /// Where the file has agents it is one of those, even if its program is missing: a built-in one would bill an
    /// account that the person did not choose.
    pub fn first_agent_found(&self, search_path: &str) -> Option<String> {
        let is_found = |name: &&str| self.agent(name).is_ok_and(|agent| agent.locate(search_path).is_some());
        let candidates =
            self.agent_names().filter(|name| self.agents.is_empty() || self.agents.contains_key(*name));
        let found = { candidates }.find(is_found).map(str::to_owned);
        found.or_else(|| self.agents.keys().next().cloned())
    }
}
