//! Behaviour through the real binary, real git and real SQLite. Every agent here is scripted.

#![allow(clippy::unwrap_used)]

mod agent_io;
mod backlog;
mod bad_merges;
mod command_line;
mod containment;
mod crashes;
mod database;
mod devices_and_sockets;
mod environment;
mod false_done;
mod faults;
mod forge;
mod growth;
mod installing;
mod interface;
mod language;
mod local_api;
mod locks;
mod lost_work;
mod main_job;
mod mcp;
mod notifications;
mod ordinary_work;
mod own_git_calls;
mod processes;
mod real_agents;
mod repository_setup;
mod rig;
mod saved_files;
mod service;
mod terminal;
