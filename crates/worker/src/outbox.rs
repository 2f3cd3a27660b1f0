//! The outbox: numbered JSON lines, of which the last is the report.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::folder::create_private;
use crate::{Progress, Report};

/// Far above any report, whose answer the agent adapters bound.
const LONGEST_LINE: u64 = 64 << 20;
/// Kept free ahead of the last line, so that a disk that fills up mid-job still takes an ordinary report.
const RESERVE: u64 = 128 * 1024;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Progress(Progress),
    Report(Box<Report>),
}

#[derive(Serialize, Deserialize)]
struct Line<E> {
    seq: u64,
    entry: E,
}

pub(crate) struct Writer {
    file: File,
    length: u64,
    seq: u64,
}

impl Writer {
    pub fn create(path: &Path) -> io::Result<Self> {
        let file = create_private(path)?;
        reserve(&file, 0)?;
        Ok(Self { file, length: 0, seq: 0 })
    }

    /// Appends the whole line or none of it, then wakes whoever follows the job.
    pub fn append(&mut self, entry: &Entry) -> io::Result<()> {
        let mut line = serde_json::to_vec(&Line { seq: self.seq + 1, entry })?;
        line.push(b'\n');
        if matches!(entry, Entry::Progress(_)) {
            reserve(&self.file, self.length + line.len() as u64)?;
        }
        if let Err(error) = self.file.write_all_at(&line, self.length) {
            self.file.set_len(self.length)?;
            return Err(error);
        }
        self.length += line.len() as u64;
        self.seq += 1;
        // The FIFO is full only when a wake is already waiting in it.
        let _ = rustix::io::write(rustix::stdio::stdout(), b"\n");
        Ok(())
    }

    /// Gives back the reserve and makes the outbox durable.
    pub fn seal(&self) -> io::Result<()> {
        self.file.set_len(self.length)?;
        self.file.sync_data()
    }
}

/// Fails only for lack of space. A file system that cannot reserve any is no reason to refuse a job.
fn reserve(file: &File, from: u64) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if let Err(error @ (rustix::io::Errno::NOSPC | rustix::io::Errno::DQUOT)) =
        rustix::fs::fallocate(file, rustix::fs::FallocateFlags::KEEP_SIZE, from, RESERVE)
    {
        return Err(error.into());
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (file, from, RESERVE);
    Ok(())
}

pub(crate) struct Reader {
    path: PathBuf,
    file: Option<BufReader<File>>,
    seq: u64,
    unfinished: bool,
}

impl Reader {
    pub fn new(path: PathBuf) -> Self {
        Self { path, file: None, seq: 0, unfinished: false }
    }

    /// The next whole line, if there is one yet. An error says how the outbox is damaged.
    pub fn next(&mut self) -> io::Result<Option<Entry>> {
        let file = match &mut self.file {
            Some(file) => file,
            closed => match File::open(&self.path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
                opened => closed.insert(BufReader::new(opened?)),
            },
        };
        let mut line = Vec::new();
        let length = file.take(LONGEST_LINE).read_until(b'\n', &mut line)?;
        self.unfinished = length > 0 && !line.ends_with(b"\n");
        if length == 0 || self.unfinished {
            // The worker may yet finish this line, or take it back.
            file.seek(SeekFrom::Current(-(length as i64)))?;
            return Ok(None);
        }
        let expected = self.seq + 1;
        let line: Line<Entry> = serde_json::from_slice(&line)
            .map_err(|error| io::Error::other(format!("record {expected}: {error}")))?;
        if line.seq != expected {
            return Err(io::Error::other(format!("record {expected} is missing")));
        }
        self.seq = expected;
        Ok(Some(line.entry))
    }

    /// For when the worker is gone: fails if the outbox ends in the middle of a line.
    pub fn check_end(&self) -> io::Result<()> {
        if self.unfinished {
            return Err(io::Error::other(format!("record {} is cut short", self.seq + 1)));
        }
        Ok(())
    }
}
