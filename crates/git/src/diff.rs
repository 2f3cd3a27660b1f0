//! What a branch changed, under the target's attributes.

use std::collections::HashSet;
use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use maestro_rules::{CommitId, DiffStat};

use crate::command::{Command, fields, nul_separated, path};
use crate::trees::mode;
use crate::{Repository, Result};

const GENERATED: &str = "linguist-generated";

/// From the merge base of two commits to the second.
pub struct Diff {
    base: CommitId,
    head: CommitId,
    place: Command,
    marks_generated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Added,
    Modified,
    Deleted,
    Renamed,
    /// Became a link, a submodule or a plain file. Its patch has two sections: a deletion and an addition.
    Retyped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    pub path: PathBuf,
    pub old_path: Option<PathBuf>,
    pub change: Change,
    pub added: u64,
    pub removed: u64,
    pub binary: bool,
    /// Git's modes, such as `0o100755` and `0o160000` for a submodule; 0 where there is no file.
    pub old_mode: u32,
    pub mode: u32,
    pub generated: bool,
}

/// The changed files, in the order of the patch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub files: Vec<FileChange>,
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
    pub fn stat(&self) -> DiffStat {
        DiffStat {
            files: self.files.len() as u32,
            added: self.files.iter().map(|file| file.added).sum(),
            removed: self.files.iter().map(|file| file.removed).sum(),
        }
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
        })
    }
}

impl Diff {
    pub fn base(&self) -> &CommitId {
        &self.base
    }

    pub fn summary(&self) -> Result<Summary> {
        let files = self.command(&["-z", "--raw", "--numstat"]).stream(&[0], read_summary)?.stdout;
        self.summarise(files)
    }

    /// Gives `read` the summary and a stream of the whole patch, both from one process.
    pub fn inspect<T>(
        &self,
        context: u32,
        read: impl FnOnce(Summary, &mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T> {
        let command = self.command(&["-z", "--raw", "--numstat", &format!("--unified={context}")]);
        let output = command.stream(&[0], |stdout| match self.summarise(read_summary(stdout)?) {
            Ok(summary) => read(summary, stdout).map(Ok),
            Err(error) => Ok(Err(error)),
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

    fn summarise(&self, mut files: Vec<FileChange>) -> Result<Summary> {
        if self.marks_generated && !files.is_empty() {
            let paths = nul_separated(files.iter().map(|file| &file.path));
            let answers = self.place.git("check-attr -z --stdin").arg(GENERATED).input(paths).run()?;
            let answers: Vec<_> = answers.split(|&byte| byte == 0).collect();
            let marked = answers.chunks_exact(3).filter(|answer| matches!(answer[2], b"set" | b"true"));
            let marked: HashSet<_> = marked.map(|answer| path(answer[0])).collect();
            files.iter_mut().for_each(|file| file.generated = marked.contains(&file.path));
        }
        Ok(Summary { files })
    }
}

/// Reads a raw record for each file, then a line count for each, then the NUL that ends them.
fn read_summary(stdout: &mut dyn BufRead) -> io::Result<Vec<FileChange>> {
    let mut files = Vec::new();
    while stdout.fill_buf()?.first() == Some(&b':') {
        let raw = read_record(stdout)?;
        let ([old_mode, new_mode, _, _], status) = fields(&raw[1..]);
        let change = match status.first() {
            Some(b'A') => Change::Added,
            Some(b'D') => Change::Deleted,
            Some(b'R') => Change::Renamed,
            Some(b'T') => Change::Retyped,
            _ => Change::Modified,
        };
        let old_path = if change == Change::Renamed { Some(path(&read_record(stdout)?)) } else { None };
        let (path, old_mode, mode) = (path(&read_record(stdout)?), mode(old_mode), mode(new_mode));
        files.push(FileChange {
            path,
            old_path,
            change,
            added: 0,
            removed: 0,
            binary: false,
            old_mode,
            mode,
            generated: false,
        });
    }
    for file in &mut files {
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
    Ok(files)
}

fn read_record(stdout: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let mut record = Vec::new();
    stdout.read_until(0, &mut record)?;
    if record.pop() == Some(0) { Ok(record) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
