//! A job's folder: all that the daemon and the worker share.

use std::ffi::CString;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::fs::OFlags;

use crate::JobFailure;

/// The path of a Unix socket may have about 100 bytes, and tools put theirs in the temporary folder.
const LONGEST_TEMP_PARENT: usize = 32;

pub(crate) struct Folder(PathBuf);

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        path.canonicalize().map(Self)
    }

    pub fn create(path: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        Self::open(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The job, prompt and keys included. The worker removes it as soon as it has read it.
    pub fn job(&self) -> PathBuf {
        self.0.join("job.json")
    }

    /// Made by the worker before it runs anything, so it also says that the job has started.
    pub fn outbox(&self) -> PathBuf {
        self.0.join("outbox")
    }

    /// Locked for as long as the worker lives.
    pub fn lock(&self) -> PathBuf {
        self.0.join("lock")
    }

    /// A FIFO that the worker writes after each record, and that ends when the worker does.
    pub fn wake(&self) -> PathBuf {
        self.0.join("wake")
    }

    /// Exists once the job has been asked to stop.
    pub fn stop(&self) -> PathBuf {
        self.0.join("stop")
    }

    /// A FIFO that tells a running worker to stop.
    pub fn control(&self) -> PathBuf {
        self.0.join("control")
    }

    /// Notes why nothing can be recorded. A short link needs no disk block, so this works on a full disk.
    pub fn leave_fault(&self, error: &io::Error) -> io::Result<()> {
        symlink(error.raw_os_error().unwrap_or(libc::EIO).to_string(), self.0.join("fault"))
    }

    pub fn fault(&self) -> Option<JobFailure> {
        let code = fs::read_link(self.0.join("fault")).ok()?.to_str()?.parse().ok()?;
        let cause = io::Error::from_raw_os_error(code).to_string();
        Some(JobFailure::CannotRecord { cause, disk_full: [libc::ENOSPC, libc::EDQUOT].contains(&code) })
    }

    /// Makes the job's private temporary folder, and links to it so that it is found even if the worker dies.
    pub fn make_temp(&self, preferred_parent: Option<&str>) -> io::Result<PathBuf> {
        let usable = |parent: &&str| parent.len() <= LONGEST_TEMP_PARENT && parent.starts_with('/');
        let parent = preferred_parent.filter(usable).unwrap_or("/tmp");
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let temp = tempfile::Builder::new().prefix("maestro-").permissions(private).tempdir_in(parent)?;
        symlink(temp.path(), self.0.join("temp"))?;
        Ok(temp.keep())
    }

    /// If something in it cannot be removed, the link stays and says where it is.
    pub fn remove_temp(&self) {
        let link = self.0.join("temp");
        let Ok(temp) = fs::read_link(&link) else { return };
        // Some tools, Go among them, leave read-only folders.
        let removed = fs::remove_dir_all(&temp).or_else(|_| {
            let mut chmod = Command::new("/bin/chmod");
            let _ =
                chmod.args(["-R", "u+rwx"]).arg(&temp).stdin(Stdio::null()).stdout(Stdio::null()).status();
            fs::remove_dir_all(&temp)
        });
        let _ = removed.and_then(|()| fs::remove_file(link));
    }
}

/// Opens both ends, so that neither opening nor writing ever depends on another process.
pub(crate) fn make_fifo(path: &Path, flags: OFlags) -> io::Result<File> {
    let name = CString::new(path.as_os_str().as_bytes())?;
    // SAFETY: `name` is a C string that outlives the call.
    #[allow(unsafe_code)]
    let made = unsafe { libc::mkfifo(name.as_ptr(), 0o600) } == 0;
    let error = io::Error::last_os_error();
    if !made && error.kind() != io::ErrorKind::AlreadyExists {
        return Err(error);
    }
    open_fifo(path, OFlags::RDWR | flags)
}

pub(crate) fn open_fifo(path: &Path, flags: OFlags) -> io::Result<File> {
    Ok(rustix::fs::open(path, flags | OFlags::CLOEXEC, rustix::fs::Mode::empty())?.into())
}

/// Creates or empties a file that only its owner can read.
pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(path)
}
