//! Builds and runs one git command.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Child, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::bytes::text;
use crate::error::At;
use crate::process::{Running, Session};
use crate::{Error, Result};

/// Long enough for a first checkout that downloads LFS files and submodules.
const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);
const LOCK_WAIT: Duration = Duration::from_secs(1);

/// Variables that would point git at another repository or change what it prints. A daemon started from a
/// hook or an alias inherits them.
const NOT_INHERITED: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_AUTHOR_DATE",
    "GIT_COMMITTER_DATE",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIFF_OPTS",
    "GIT_DIR",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

const ALWAYS_SET: [(&str, &str); 5] = [
    ("LC_ALL", "C"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
];

/// Nothing runs that was not asked for.
const GUARDS: [&str; 5] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "submodule.recurse=false",
];

/// Where and how git runs. [`Command::git`] derives the commands to run from it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Command {
    program: PathBuf,
    env: Vec<(OsString, OsString)>,
    options: Vec<OsString>,
    args: Vec<OsString>,
    input: Option<Vec<u8>>,
    limit: Duration,
    repository: Option<Watch>,
}

/// What a command needs to know of the repository it serves.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Watch {
    pub root: PathBuf,
    pub git_dir: PathBuf,
    /// Running commands hold a shared lock on this file.
    pub running: PathBuf,
}

pub(crate) struct Output<T = Vec<u8>> {
    pub code: i32,
    pub stdout: T,
    pub stderr: String,
}

impl Command {
    pub fn new(program: PathBuf, env: Vec<(OsString, OsString)>) -> Self {
        let (options, args) = (Vec::new(), Vec::new());
        let command = Self { program, env, options, args, input: None, limit: TIME_LIMIT, repository: None };
        ALWAYS_SET.into_iter().fold(command, |command, (name, value)| command.env(name, value))
    }

    pub fn guarded(self) -> Self {
        self.config(GUARDS)
    }

    pub fn watching(self, repository: Watch) -> Self {
        Self { repository: Some(repository), ..self }
    }

    pub fn inside(mut self, folder: &Path) -> Self {
        self.options.extend(["-C".into(), folder.into()]);
        self
    }

    /// Names both folders, so that git looks for no `.git`.
    pub fn worktree(self, git_dir: &Path, folder: &Path) -> Self {
        self.inside(folder).env("GIT_DIR", git_dir).env("GIT_WORK_TREE", folder)
    }

    pub fn config(mut self, settings: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.options.extend(settings.into_iter().flat_map(|setting| ["-c".into(), setting.into()]));
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.into(), value.as_ref().into()));
        self
    }

    /// A subcommand and its fixed arguments, separated by spaces.
    pub fn git(&self, words: &'static str) -> Self {
        self.clone().args(words.split(' '))
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().into()));
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: Some(input.into()), ..self }
    }

    pub fn limit(self, limit: Duration) -> Self {
        Self { limit, ..self }
    }

    pub fn run(&self) -> Result<Vec<u8>> {
        Ok(self.output(&[0])?.stdout)
    }

    pub fn line(&self) -> Result<String> {
        Ok(text(&self.run()?))
    }

    /// The output of a command that exits with 1 to say "none" or "no".
    pub fn answer(&self) -> Result<Option<Vec<u8>>> {
        self.output(&[0, 1]).map(|output| (output.code == 0).then_some(output.stdout))
    }

    pub fn output(&self, accepted: &[i32]) -> Result<Output> {
        patiently(|| {
            self.stream(accepted, |stdout| {
                let mut all = Vec::new();
                stdout.read_to_end(&mut all).map(|_| all)
            })
        })
    }

    /// Hands stdout to `read`. What it leaves unread is skipped, so that the exit code is always checked.
    pub fn stream<T>(
        &self,
        accepted: &[i32],
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<Output<T>> {
        let mut running = self.start()?;
        let stdout = read(&mut running);
        let (code, stderr) = running.into_inner().finish().map_err(|error| self.interrupted(&error))?;
        match code.filter(|code| accepted.contains(code)) {
            Some(code) => {
                Ok(Output { code, stdout: stdout.map_err(|error| self.interrupted(&error))?, stderr })
            }
            None => Err(self.failure(&stderr)),
        }
    }

    /// Starts the command. Dropping the reader ends it.
    pub fn start(&self) -> Result<BufReader<Running<'_>>> {
        let stdin = if self.input.is_some() { Stdio::piped() } else { self.presence() };
        let running = Running::new(self.spawn(stdin)?, self.input.as_deref().unwrap_or_default(), self.limit);
        Ok(BufReader::with_capacity(32 * 1024, running.at(&self.program)?))
    }

    pub fn session(&self) -> Result<Session> {
        self.spawn(Stdio::piped()).map(Session::new)
    }

    pub fn failure(&self, stderr: &str) -> Error {
        match &self.repository {
            Some(watch) if !watch.git_dir.exists() => Error::RepositoryMissing { root: watch.root.clone() },
            _ => Error::from_stderr(&self.name(), stderr),
        }
    }

    pub fn interrupted(&self, error: &io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::TimedOut => {
                Error::TimedOut { command: self.name(), seconds: self.limit.as_secs() }
            }
            _ => self.failure(&error.to_string()),
        }
    }

    fn name(&self) -> String {
        self.args.first().map(|name| name.to_string_lossy().into_owned()).unwrap_or_default()
    }

    /// An empty stdin that is also a lock, held for as long as the command lives, even if we do not.
    fn presence(&self) -> Stdio {
        let file = self.repository.as_ref().and_then(|watch| File::open(&watch.running).ok());
        file.filter(|file| file.lock_shared().is_ok()).map_or_else(Stdio::null, Stdio::from)
    }

    fn spawn(&self, stdin: Stdio) -> Result<Child> {
        let mut command = process::Command::new(&self.program);
        for name in NOT_INHERITED {
            command.env_remove(name);
        }
        command.envs(self.env.iter().map(|(name, value)| (name, value)));
        command.args(&self.options).args(&self.args).current_dir("/").process_group(0);
        command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().at(&self.program)
    }
}

/// Tries again for a moment while someone else holds a lock. Git's locks are files with no way to wait on them.
pub(crate) fn patiently<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let (started, mut pause) = (Instant::now(), Duration::from_millis(2));
    loop {
        match attempt() {
            Err(Error::Locked { .. }) if started.elapsed() < LOCK_WAIT => thread::sleep(pause),
            outcome => return outcome,
        }
        pause = (pause * 2).min(Duration::from_millis(100));
    }
}
