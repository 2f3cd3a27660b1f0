//! Jobs run by real workers.

#[cfg(target_os = "linux")]
mod agents;
mod lifecycle;
mod output;
mod rig;
#[cfg(target_os = "linux")]
mod sandbox;
mod supervision;
