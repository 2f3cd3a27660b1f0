//! The daemon's HTTP API: routes, authentication, and the life of the process that serves them.

mod app;
mod board;
mod failure;
mod guard;
mod heap;
mod routes;
mod serve;

pub use routes::openapi;
pub use serve::{ServeError, serve};
