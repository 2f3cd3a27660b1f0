//! Lets a person add work and ask about it from inside a coding agent.
//!
//! Whatever calls these tools is a model, so none approves, waives, releases, confirms or changes a setting.

mod forge;
mod server;
mod tasks;
mod tool;

use maestro_api::{Caller, Client, LookupQuery, ProjectView};
use maestro_rules::Message;

pub use server::serve;

/// Where the server was started.
pub struct Place {
    pub client: Client,
    pub caller: Caller,
    /// What screens the texts that a forge finds, if the user has named a program.
    pub sentinel: Option<String>,
}

impl Place {
    /// Looked up for each call, as the repository may be registered while the server runs.
    fn project(&self) -> Result<ProjectView, Message> {
        Ok(self.client.lookup(&LookupQuery { path: self.caller.path.clone() })?)
    }
}
