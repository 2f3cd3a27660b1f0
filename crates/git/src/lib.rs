//! Repositories, pooled worktrees and merges, through the git CLI.
//!
//! Start from [`Git`], which finds and opens a [`Repository`]; a repository hands out [`Slot`]s and [`Diff`]s.
//! Every call blocks, and may be made from any thread. One slot takes one call at a time.
//!
//! What must stay true:
//! - Nothing in a slot is trusted. Commands name the recorded git directory, run no hooks, fsmonitor or diff
//!   drivers, and take attributes from the target.
//! - Every operation is safe to repeat from any half-done state.
//! - Work is saved under `refs/maestro/saved/` before it is reset or removed.
//! - The repository's config and stash are never written, and a lock is never deleted.

mod advance;
mod attributes;
mod bytes;
mod checkout;
mod command;
mod commit;
mod config;
mod corners;
mod diff;
mod discover;
mod error;
mod files;
mod history;
mod label;
mod merge;
mod objects;
mod process;
mod refs;
mod repository;
mod slot;
mod trees;

pub use advance::Advance;
pub use checkout::{Obstacle, Operation};
pub use commit::Snapshot;
pub use corners::Corners;
pub use diff::{Diff, Patch, Summary};
pub use discover::Git;
pub use error::{Error, Result};
pub use files::{fingerprint, replace_beneath};
pub use merge::Merge;
pub use refs::{Refs, check_branch_name};
pub use repository::{Options, Repository};
pub use slot::{Acquired, Committed, OnConflict, Position, Removed, Saved, Slot, Synced};
