//! What a branch changed, under the target's attributes.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Mutex;

use maestro_rules::{ChangedFile, CommitId, FileStatus, is_lock_file};

use crate::bytes::{fields, nul_separated, path};
use crate::command::Command;
use crate::repository::lock;
use crate::{Repository, Result};

const GENERATED: &str = "linguist-generated";
/// Fewer are counted again in no time. The most is for all summaries together.
const REMEMBERED_FILES: RangeInclusive<usize> = 100..=20_000;
const SUMMARY: [&str; 3] = ["-z", "--raw", "--numstat"];

/// From the merge base of two commits to the second.
pub struct Diff {
    base: CommitId,
    head: CommitId,
    place: Command,
    marks_generated: bool,
    repository: Repository,
}

/// Counting the lines of a large change is slow, and the gates have done it by the time a person looks.
#[derive(Default)]
pub(crate) struct Summaries(Mutex<VecDeque<(Command, Summary)>>);

impl Summaries {
    fn find(&self, command: &Command) -> Option<Summary> {
        lock(&self.0).iter().find(|(asked, _)| asked == command).map(|(_, summary)| summary.clone())
    }

    fn keep(&self, command: Command, summary: &Summary) {
        if !REMEMBERED_FILES.contains(&summary.files.len()) {
            return;
        }
        let (mut kept, mut files) = (lock(&self.0), 0);
        kept.push_front((command, summary.clone()));
        kept.retain(|(_, summary)| {
            files += summary.files.len();
            files <= *REMEMBERED_FILES.end()
        });
    }
}

/// The changed files, in the order of the patch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub files: Vec<ChangedFile>,
    /// For each file its name, after its old one if it was renamed, in bytes that need not be UTF-8.
    names: Vec<Vec<PathBuf>>,
}

/// Which part of a diff to print.
#[derive(Clone, Copy, Debug)]
pub struct Patch<'a> {
    /// All when empty. Give both names of a renamed file.
    pub files: &'a [PathBuf],
    pub context: u32,
    pub most_bytes: u64,
}

impl Summary {
    /// The names that select the `wanted` files in a [`Patch`].
    pub fn names(&self, wanted: impl Fn(&ChangedFile) -> bool) -> Vec<PathBuf> {
        let files = self.files.iter().zip(&self.names);
        files.filter(|(file, _)| wanted(file)).flat_map(|(_, names)| names.clone()).collect()
    }
}

impl Repository {
    /// Once `head` has landed this is empty, so pass the target as it was before.
    pub fn diff(&self, target: &CommitId, head: &CommitId) -> Result<Diff> {
        let attributes = self.attributes()?;
        Ok(Diff {
            base: self.merge_base(target, head)?,
            head: head.clone(),
            place: self
                .following(&attributes)?
                .config(["core.quotePath=false", "diff.suppressBlankEmpty=false"]),
            marks_generated: attributes.mention(GENERATED),
            repository: self.clone(),
        })
    }
}

impl Diff {
    pub fn base(&self) -> &CommitId {
        &self.base
    }

    pub fn summary(&self) -> Result<Summary> {
        let (command, summaries) = (self.command(&SUMMARY), &self.repository.0.summaries);
        if let Some(known) = summaries.find(&command) {
            return self.mark_generated(known);
        }
        let summary = command.stream(&[0], read_summary)?.stdout;
        summaries.keep(command, &summary);
        self.mark_generated(summary)
    }

    /// Gives `read` the summary and a stream of the whole patch, both from one process.
    pub fn inspect<T>(
        &self,
        context: u32,
        read: impl FnOnce(Summary, &mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T> {
        let command = self.command(&[&SUMMARY[..], &[&format!("--unified={context}")]].concat());
        let output = command.stream(&[0], |stdout| {
            let summary = read_summary(stdout)?;
            self.repository.0.summaries.keep(self.command(&SUMMARY), &summary);
            match self.mark_generated(summary) {
                Ok(summary) => read(summary, stdout).map(Ok),
                Err(error) => Ok(Err(error)),
            }
        });
        output?.stdout
    }

    /// Writes the patch to `out`, and says whether it was cut short at the cap.
    pub fn patch(&self, part: Patch, out: &mut dyn Write) -> Result<bool> {
        let command = self.command(&[&format!("--unified={}", part.context)]).args(part.files);
        let mut stdout = command.start()?;
        let copied = io::copy(&mut stdout.by_ref().take(part.most_bytes), out);
        if !copied.and_then(|_| stdout.fill_buf()).map_err(|error| command.interrupted(&error))?.is_empty() {
            return Ok(true);
        }
        match stdout.into_inner().finish().map_err(|error| command.interrupted(&error))? {
            (Some(0), _) => Ok(false),
            (_, stderr) => Err(command.failure(&stderr)),
        }
    }

    fn command(&self, format: &[&str]) -> Command {
        self.place
            .git("diff-tree -r --find-renames --no-ext-diff --no-textconv --ignore-submodules=none")
            .args(format)
            .args([self.base.as_str(), self.head.as_str(), "--"])
    }

    fn mark_generated(&self, mut summary: Summary) -> Result<Summary> {
        if self.marks_generated && !summary.files.is_empty() {
            let paths = nul_separated(summary.names.iter().filter_map(|names| names.last()));
            let answers = self.place.git("check-attr -z --stdin").arg(GENERATED).input(paths).run()?;
            let answers: Vec<_> = answers.split(|&byte| byte == 0).collect();
            for (file, answer) in summary.files.iter_mut().zip(answers.chunks_exact(3)) {
                file.generated |= matches!(answer[2], b"set" | b"true");
            }
        }
        Ok(summary)
    }
}

/// Reads a raw record for each file, then a line count for each, then the NUL that ends them.
fn read_summary(stdout: &mut dyn BufRead) -> io::Result<Summary> {
    let mut summary = Summary::default();
    while stdout.fill_buf()?.first() == Some(&b':') {
        let raw = read_record(stdout)?;
        let ([_, _, _, _], letter) = fields(&raw[1..]);
        let status = match letter.first() {
            Some(b'A') => FileStatus::Added,
            Some(b'D') => FileStatus::Deleted,
            Some(b'R') => FileStatus::Renamed,
            _ => FileStatus::Modified,
        };
        let old_name = if status == FileStatus::Renamed { Some(path(&read_record(stdout)?)) } else { None };
        let name = path(&read_record(stdout)?);
        let text = |name: &PathBuf| name.to_string_lossy().into_owned();
        let (path, old_path) = (text(&name), old_name.as_ref().map(text));
        let generated = is_lock_file(&path);
        summary.files.push(ChangedFile { path, old_path, status, generated, ..ChangedFile::default() });
        summary.names.push(old_name.into_iter().chain([name]).collect());
    }
    for file in &mut summary.files {
        let counts = read_record(stdout)?;
        let ([added, removed], _) = fields(&counts);
        file.binary = added == "-";
        (file.added, file.removed) = (added.parse().unwrap_or(0), removed.parse().unwrap_or(0));
        if file.old_path.is_some() {
            stdout.skip_until(0)?;
            stdout.skip_until(0)?;
        }
    }
    stdout.skip_until(0)?;
    Ok(summary)
}

fn read_record(stdout: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let mut record = Vec::new();
    stdout.read_until(0, &mut record)?;
    if record.pop() == Some(0) { Ok(record) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
