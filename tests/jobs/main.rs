//! Jobs run by real workers.

#![allow(clippy::unwrap_used)]

mod lifecycle;
mod output;
mod programs;
mod rig;
#[cfg(target_os = "linux")]
mod sandbox;
mod supervision;
