//! The HTTP API's wire types, and how to find and call the daemon. No rule lives here.
//!
//! Every path is under `/api` and needs `Authorization: Bearer TOKEN`. Each type names its route.

mod board;
mod change;
mod client;
mod daemon;
mod events;
mod forge;
mod forge_client;
mod home;
mod presence;
mod project;
mod stream;
mod task;

pub use board::*;
pub use change::*;
pub use client::{Client, ClientError};
pub use daemon::*;
pub use events::{Events, Notification};
pub use forge::*;
pub use home::Home;
pub use presence::Presence;
pub use project::*;
pub use stream::*;
pub use task::*;
