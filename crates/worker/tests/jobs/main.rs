//! Jobs run by real workers.

mod lifecycle;
mod output;
mod rig;
#[cfg(target_os = "linux")]
mod sandbox;
mod supervision;
