//! Behaviour through the real binary, real git and real SQLite. Every agent here is scripted.

#![allow(clippy::unwrap_used)]

mod backlog;
mod agent_io;
mod bad_merges;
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
mod environment;
mod false_done;
mod interface;
mod local_api;
mod lost_work;
mod main_job;
mod real_agents;
mod repository_setup;
mod rig;
