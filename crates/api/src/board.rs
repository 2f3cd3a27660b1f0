//! What the board needs beyond the rest of the API.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{ProjectView, TaskSummary};

/// `POST /board/codes`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SignInCode {
    /// Signs one browser in, once. It goes in the address's fragment, as `#code=CODE`.
    pub code: String,
    pub valid_minutes: u64,
}

/// `GET /board/catalogue`: what turns a `Message` into words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Catalogue {
    /// The `language` of `config.toml`.
    pub language: Option<String>,
    /// By locale, then by key. `%{name}` stands for an argument, and `KEY_hint` says what to do about `KEY`.
    pub texts: BTreeMap<String, BTreeMap<String, String>>,
}

/// `GET /projects/{id}/watch` is a stream of server-sent events. Unnamed ones carry this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct WatchNotification {
    pub project: ProjectView,
    /// At first all the project's tasks, and from then on those that changed. `waiting` is left `null`, as
    /// `waiting_message` says the same.
    pub tasks: Vec<TaskSummary>,
}
