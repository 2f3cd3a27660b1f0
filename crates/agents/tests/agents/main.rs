//! The adapters, against recorded and scripted output. `tests/jobs` has them run the real programs.
#![allow(clippy::unwrap_used)]

mod acp;
mod command;
mod recorded;
mod replay;
mod settings;
