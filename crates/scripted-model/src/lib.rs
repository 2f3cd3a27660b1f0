//! For tests: a scripted model on loopback, and the real agent programs set up to use it.
//!
//! A script is a function from a [`Turn`] to a [`Reply`]. It names no program's tools, so one script
//! drives them all:
//!
//! ```text
//! let model = ScriptedModel::start(|turn| match turn.results.len() {
//!     0 => Reply::write("greeting.txt", "hello\n"),
//!     _ => Reply::text("done"),
//! });
//! let setup = Cli::Codex.set_up(&model, &home);
//! ```

mod anthropic;
mod cli;
mod gemini;
mod responses;
mod script;
mod server;
pub mod web;

pub use cli::{Cli, Setup};
pub use script::{Fault, INPUT_TOKENS, OUTPUT_TOKENS, Reply, Turn};
pub use server::ScriptedModel;
