//! Jobs, their outboxes and process supervision.
//!
//! The daemon hands a [`Job`] to a [`Runner`]. [`LocalRunner`] starts a detached process that calls [`work`],
//! and from then on the two share only the job's folder, so either can die without harming the other.

mod awake;
mod folder;
mod job;
mod log;
mod outbox;
mod program;
mod recorder;
mod redact;
mod report;
mod runner;
mod supervisor;
mod tree;
mod work;

pub use job::{Job, Work};
pub use log::{LogPage, read_log};
pub use program::locate;
pub use report::{JobFailure, JobResult, Progress, Report};
pub use runner::{LocalRunner, Runner};
pub use work::{detach, work};
