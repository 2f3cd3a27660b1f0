//! The adapters, against recorded streams, shell scripts and the real programs with a scripted model.
#![allow(clippy::unwrap_used)]

mod acp;
mod command;
mod programs;
mod recorded;
mod rig;
mod settings;
