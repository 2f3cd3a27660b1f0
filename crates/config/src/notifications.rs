//! The `[notifications]` table of `config.toml`. The field comments are the reference.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Notifications {
    /// Whether to show them on this machine's desktop. Off by default.
    pub desktop: bool,
    /// The address of an ntfy topic, or of a Slack incoming webhook.
    pub webhook: Option<Address>,
    /// `ntfy` or `slack`. By default it is `slack` for an address at `hooks.slack.com`, and `ntfy` for any other.
    pub format: Option<Format>,
    /// Which of `needs_person`, `parked` and `done` to tell. All by default.
    pub on: Vec<Occasion>,
}

impl Default for Notifications {
    fn default() -> Self {
        let on = vec![Occasion::NeedsPerson, Occasion::Parked, Occasion::Done];
        Self { desktop: false, webhook: None, format: None, on }
    }
}

/// Most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    NeedsPerson,
    Parked,
    Done,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Ntfy,
    Slack,
}

/// Whoever knows it can post as the user, so it has no `Display` and `Debug` hides it.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Address(String);

impl Address {
    pub fn reveal(&self) -> &str {
        self.0.trim()
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.host().is_some_and(|host| !host.is_empty())
            && !self.reveal().contains(|c: char| c.is_whitespace() || c.is_control() || c == '#')
    }

    pub fn usual_format(&self) -> Format {
        let is_slack = self.host().is_some_and(|host| host.eq_ignore_ascii_case("hooks.slack.com"));
        if is_slack { Format::Slack } else { Format::Ntfy }
    }

    fn host(&self) -> Option<&str> {
        let rest = ["https://", "http://"].iter().find_map(|scheme| self.reveal().strip_prefix(scheme))?;
        rest.split(['/', '?']).next()
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Address(..)")
    }
}
