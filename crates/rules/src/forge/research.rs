//! What a search for similar products found.

use serde::{Deserialize, Serialize};
use strum::Display;
use utoipa::ToSchema;

use crate::{Message, message};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Search {
    pub source: Source,
    pub query: String,
    /// Why the source was not searched, or not to the end.
    pub fault: Option<Message>,
    pub found: Vec<Competitor>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schema(as = ResearchSource)]
pub enum Source {
    GitHub,
    ProductHunt,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Competitor {
    pub name: String,
    pub url: String,
    pub screening: Screening,
    /// A stranger's words. Empty if they were dangerous.
    pub text: String,
}

/// What the sentinel made of a text, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Screening {
    Safe,
    /// The sentinel failed.
    Unscreened,
    Suspicious,
    Dangerous,
}

impl Search {
    /// What goes in the log: each text that was dropped.
    pub(super) fn notes(&self) -> impl Iterator<Item = Message> {
        let dropped = self.found.iter().filter(|competitor| competitor.screening == Screening::Dangerous);
        dropped.map(|competitor| message!("research.dropped", url = &competitor.url))
    }

    pub fn usable(&self) -> impl Iterator<Item = &Competitor> {
        self.found.iter().filter(|competitor| competitor.screening != Screening::Dangerous)
    }
}
