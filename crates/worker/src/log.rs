//! A job's log, in numbered segments. The first and the last two are kept, and an offset never changes meaning.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use maestro_rules::{Message, message};

use crate::folder::create_private;

const SEGMENT_BYTES: u64 = 2 << 20;
const TAIL_SEGMENTS: u64 = 2;
const LONGEST_CHARACTER: usize = 4;

/// Part of a log. Its text is as the job printed it, so it must be made inert before it is shown.
#[derive(Clone, Debug, PartialEq)]
pub struct LogPage {
    /// To be shown before `text`: says how much was left out here.
    pub omission: Option<Message>,
    /// Empty at the end of what has been written so far.
    pub text: String,
    /// The offset of the next page.
    pub next: u64,
}

/// Up to `limit` bytes of a job's log from `offset`, which is 0 or an earlier page's `next`.
pub fn read_log(folder: &Path, offset: u64, limit: usize) -> io::Result<LogPage> {
    let limit = limit.max(LONGEST_CHARACTER) as u64;
    let (mut start, mut bytes) = (offset, Vec::new());
    loop {
        let at = start + bytes.len() as u64;
        let room = limit - bytes.len() as u64;
        match File::open(segment(folder, at / SEGMENT_BYTES)) {
            Ok(mut file) => {
                file.seek(SeekFrom::Start(at % SEGMENT_BYTES))?;
                if file.take(room).read_to_end(&mut bytes)? == 0 {
                    break;
                }
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            Err(_) if !bytes.is_empty() => break,
            Err(_) => match kept_segments(folder).filter(|&index| index >= at / SEGMENT_BYTES).min() {
                Some(index) => start = at.max(index * SEGMENT_BYTES),
                None => break,
            },
        }
    }
    // A character that the page cuts in two is left for the next.
    let cut = bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
    if cut < bytes.len() {
        bytes.truncate(bytes.len() - cut);
    }
    Ok(LogPage {
        omission: (start > offset).then(|| message!("worker.log_omission", bytes = start - offset)),
        text: String::from_utf8_lossy(&bytes).into_owned(),
        next: start + bytes.len() as u64,
    })
}

fn segment(folder: &Path, index: u64) -> PathBuf {
    folder.join(format!("log.{index}"))
}

fn kept_segments(folder: &Path) -> impl Iterator<Item = u64> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.strip_prefix("log.")?.parse().ok())
}

pub(crate) struct Writer {
    folder: PathBuf,
    file: Option<File>,
    length: u64,
}

impl Writer {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), file: None, length: 0 }
    }

    pub fn append(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let mut file = match self.file.take() {
                Some(file) if !self.length.is_multiple_of(SEGMENT_BYTES) => file,
                _ => self.begin_segment()?,
            };
            let room = (SEGMENT_BYTES - self.length % SEGMENT_BYTES) as usize;
            let (now, later) = bytes.split_at(room.min(bytes.len()));
            file.write_all(now)?;
            self.length += now.len() as u64;
            self.file = Some(file);
            bytes = later;
        }
        Ok(())
    }

    fn begin_segment(&self) -> io::Result<File> {
        let index = self.length / SEGMENT_BYTES;
        if index > TAIL_SEGMENTS {
            fs::remove_file(segment(&self.folder, index - TAIL_SEGMENTS))?;
        }
        create_private(&segment(&self.folder, index))
    }

    /// All that is kept.
    pub fn text(&self) -> String {
        let page =
            |offset| read_log(&self.folder, offset, usize::MAX).ok().filter(|page| !page.text.is_empty());
        std::iter::successors(page(0), |last| page(last.next)).map(|page| page.text).collect()
    }

    /// Gives the log's space back to the disk.
    pub fn discard(&mut self) -> io::Result<()> {
        self.file = None;
        kept_segments(&self.folder).try_for_each(|index| fs::remove_file(segment(&self.folder, index)))
    }
}
