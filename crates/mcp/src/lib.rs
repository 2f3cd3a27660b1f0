//! Lets a person add work and ask about it from inside a coding agent.
//!
//! Whatever calls these tools is a model, so none approves, waives, releases, confirms or changes a setting.

mod server;
mod tasks;
mod tool;

use maestro_api::{Client, LookupQuery, ProjectView};
use maestro_rules::Message;

pub use server::serve;

/// Where the server was started.
pub struct Place {
    pub client: Client,
    pub folder: String,
}

impl Place {
    /// Looked up for each call, as the repository may be registered while the server runs.
    fn project(&self) -> Result<ProjectView, Message> {
        Ok(self.client.lookup(&LookupQuery { path: self.folder.clone() })?)
    }
}
