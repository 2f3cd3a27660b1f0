//! Behaviour through the real binary, real git and real SQLite. Every agent here is scripted.

#![allow(clippy::unwrap_used)]

mod backlog;
mod command_line;
mod containment;
mod crashes;
mod faults;
mod forge;
mod growth;
mod locks;
mod main_job;
mod ordinary_work;
mod own_git_calls;
mod processes;
mod rig;
