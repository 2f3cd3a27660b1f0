//! Behaviour through the real binary, real git and real SQLite. Every agent here is scripted.

#![allow(clippy::unwrap_used)]

mod backlog;
mod command_line;
mod main_job;
mod rig;
