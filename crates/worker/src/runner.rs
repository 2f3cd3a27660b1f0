//! The daemon's side of a job: starting its worker, following it and stopping it.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use rustix::fs::OFlags;

use crate::folder::{Folder, create_private, make_fifo, open_fifo};
use crate::outbox::{Entry, Reader};
use crate::{Job, JobFailure, Progress, Report, tree};

/// Runs jobs, each named by its folder. Every call blocks and is safe to repeat, also after a restart.
pub trait Runner: Send + Sync {
    /// Starts the job, unless the job in this folder has started before.
    fn start(&self, folder: &Path, job: &Job) -> io::Result<()>;

    /// Whether there is anything to follow. A start that was cut short can simply be made again.
    fn has_started(&self, folder: &Path) -> bool;

    /// Passes on all its progress from the start, and returns once none of the job's processes is left.
    fn follow(&self, folder: &Path, on_progress: &mut dyn FnMut(Progress)) -> Report;

    /// Asks the job to end, or never to begin. [`follow`](Self::follow) tells when it has.
    fn stop(&self, folder: &Path) -> io::Result<()>;
}

/// Runs each job in a detached process on this machine.
#[derive(Clone, Debug)]
pub struct LocalRunner {
    program: PathBuf,
    arguments: Vec<OsString>,
}

impl LocalRunner {
    /// A worker is `program`, given `arguments` and then the folder that it must pass to [`work`](crate::work).
    pub fn new(program: PathBuf, arguments: Vec<OsString>) -> Self {
        Self { program, arguments }
    }

    /// A worker is this program, run as `maestro worker FOLDER`.
    pub fn this_program() -> io::Result<Self> {
        // The link still leads to this very version after an upgrade has replaced the file.
        let program =
            if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        Ok(Self::new(program, vec!["worker".into()]))
    }

    /// Whether the job has begun and its worker still lives.
    pub fn is_at_work(folder: &Path) -> bool {
        let is_held = |lock: File| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock));
        // The outbox comes first, as `start` would take this look at the lock for a worker.
        Folder::open(folder)
            .is_ok_and(|job| job.outbox().exists() && File::open(job.lock()).is_ok_and(is_held))
    }

    fn spawn(&self, folder: &Folder, job: &Job, lock: File, wake: File) -> io::Result<()> {
        create_private(&folder.job())?.write_all(&serde_json::to_vec(job)?)?;
        let mut command = Command::new(&self.program);
        command.arg0("maestro").args(&self.arguments).arg(folder.path()).env_clear();
        let mut worker = command.stdin(lock).stdout(wake).stderr(Stdio::null()).spawn()?;
        thread::spawn(move || worker.wait());
        Ok(())
    }
}

impl Runner for LocalRunner {
    fn start(&self, folder: &Path, job: &Job) -> io::Result<()> {
        let folder = Folder::create(folder)?;
        if folder.outbox().try_exists()? {
            return Ok(());
        }
        let wake = make_fifo(&folder.wake(), OFlags::NONBLOCK)?;
        let lock = create_private(&folder.lock())?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => Ok(()),
            Err(TryLockError::Error(error)) => Err(error),
            // A worker may have come and gone since the first look.
            Ok(()) if folder.outbox().try_exists()? => Ok(()),
            Ok(()) => {
                self.spawn(&folder, job, lock, wake).inspect_err(|_| drop(fs::remove_file(folder.job())))
            }
        }
    }

    fn has_started(&self, folder: &Path) -> bool {
        let Ok(folder) = Folder::open(folder) else { return false };
        let is_free = |lock: File| lock.try_lock_shared().is_ok() && lock.unlock().is_ok();
        // The lock first, since a worker makes the rest before it lets go.
        File::open(folder.lock()).is_ok_and(|lock| !is_free(lock))
            || [folder.outbox(), folder.control(), folder.stop()].iter().any(|file| file.exists())
    }

    fn follow(&self, folder: &Path, on_progress: &mut dyn FnMut(Progress)) -> Report {
        let Ok(folder) = Folder::open(folder) else { return JobFailure::WorkerLost.into() };
        let failure = match read_report(&folder, on_progress) {
            Ok(Some(report)) => return report,
            Ok(None) => folder.fault().unwrap_or(JobFailure::WorkerLost),
            Err(error) => {
                // Its report could not be trusted, so a worker that is still alive has no reason to go on.
                let _ = self.stop(folder.path()).and_then(|()| wait_for_worker(&folder));
                JobFailure::DamagedOutbox { cause: error.to_string() }
            }
        };
        clear_up(&folder);
        failure.into()
    }

    fn stop(&self, folder: &Path) -> io::Result<()> {
        let folder = Folder::create(folder)?;
        let started = folder.outbox().exists();
        let noted = create_private(&folder.stop()).map(drop);
        match open_fifo(&folder.control(), OFlags::WRONLY | OFlags::NONBLOCK) {
            Ok(mut control) => {
                // This fails only if the worker has just ended, or has many such requests waiting.
                let _ = control.write(b"\n");
                Ok(())
            }
            Err(error) if started && error.raw_os_error() == Some(libc::ENXIO) => {
                clear_up(&folder);
                Ok(())
            }
            Err(_) => noted,
        }
    }
}

/// Reads the outbox as it grows. `None` means that the worker is gone and left no report.
fn read_report(folder: &Folder, on_progress: &mut dyn FnMut(Progress)) -> io::Result<Option<Report>> {
    // Opening must not wait for a writer, but reading must.
    let mut wake = open_fifo(&folder.wake(), OFlags::RDONLY | OFlags::NONBLOCK)
        .ok()
        .filter(|wake| rustix::fs::fcntl_setfl(wake, OFlags::empty()).is_ok());
    let mut outbox = Reader::new(folder.outbox());
    let mut gone = false;
    loop {
        while let Some(entry) = outbox.next()? {
            match entry {
                Entry::Report(report) => return Ok(Some(*report)),
                Entry::Progress(progress) => on_progress(progress),
            }
        }
        if gone {
            return outbox.check_end().map(|()| None);
        }
        match wake.as_mut().map(|wake| wake.read(&mut [0; 4096])) {
            Some(Ok(1..)) => {}
            Some(Err(error)) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => {
                wait_for_worker(folder)?;
                gone = true;
            }
        }
    }
}

fn wait_for_worker(folder: &Folder) -> io::Result<()> {
    let lock = match File::open(folder.lock()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    while let Err(error) = lock.lock_shared() {
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    // Closing would not be enough while another thread's child, not yet executed, has a copy.
    lock.unlock()
}

/// Does what a worker that died could not.
fn clear_up(folder: &Folder) {
    tree::kill_marked(folder.path());
    folder.remove_temp();
    let _ = fs::remove_file(folder.job());
}
