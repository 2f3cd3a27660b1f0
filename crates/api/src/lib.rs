//! The HTTP API's wire types, and how to find and call the daemon. No rule lives here.
//!
//! Every path is under `/api` and needs `Authorization: Bearer TOKEN`. Each type names its route.

mod change;
mod daemon;
mod home;
mod project;
mod stream;
mod task;

pub use change::*;
pub use daemon::*;
pub use home::Home;
pub use project::*;
pub use stream::*;
pub use task::*;
