//! Jobs, their outboxes and process supervision.

mod job;
mod report;

pub use job::{Job, Work};
pub use report::{JobFailure, JobResult, Progress, Record, Report};

use std::io;
use std::path::Path;

/// Runs jobs, each named by its folder. Every call blocks and is safe to repeat, also after a restart.
pub trait Runner: Send + Sync {
    /// Starts the job, unless the job in this folder has started before.
    fn start(&self, folder: &Path, job: &Job) -> io::Result<()>;

    /// Passes on each record numbered above `after_seq`, and returns once none of the job's processes is left.
    fn follow(&self, folder: &Path, after_seq: u64, on_record: &mut dyn FnMut(Record)) -> Report;

    /// Asks the job to end, or never to begin. [`follow`](Self::follow) tells when it has.
    fn stop(&self, folder: &Path) -> io::Result<()>;
}
