//! The git layer against real git, found on the PATH.

#![allow(clippy::unwrap_used)]

mod diffs;
mod distrust;
mod landing;
mod repositories;
mod rig;
mod setup;
mod slots;
mod syncing;
