//! A throwaway user: their own HOME, repository, daemon and scripted agent, and a PATH with no other agent on it.

mod agent;
mod api;
pub mod programs;
mod repository;
pub mod system;
mod tasks;
pub mod terminal;
mod user;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use tempfile::TempDir;

pub const PATIENCE: Duration = Duration::from_secs(90);

/// All that is on a rig's PATH, unless a test lends it more.
const TOOLS: &str = "awk basename bash cat chmod cmp cp cut date dd diff dirname env false find git grep head id kill ln ls \
    mkdir mkfifo mktemp mv nohup printf readlink rm rmdir sed seq setsid sh sleep sort tail tee test touch tr true uname uniq \
    wc xargs yes";

pub struct Rig {
    folder: TempDir,
    /// The user's HOME. Maestro's home is `.maestro` in it.
    pub home: PathBuf,
    pub repo: PathBuf,
    /// Scripts know it as `$SHARED`. Runs and gates may write there.
    pub shared: PathBuf,
    /// The whole environment of every command, and so of the daemon.
    pub env: BTreeMap<String, String>,
}

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Rig {
    /// With an empty folder in place of the repository.
    pub fn empty() -> Self {
        let folder = tempfile::Builder::new().prefix("rig").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let [home, repo, shared, bin] = ["home", "repo", "shared", "bin"].map(|name| root.join(name));
        let env = [("HOME", &home), ("PATH", &bin), ("SHARED", &shared)]
            .map(|(name, path)| (name.to_owned(), text(path)));
        [&home, &repo, &shared, &bin].iter().for_each(|folder| fs::create_dir(folder).unwrap());
        let mut rig = Self { folder, home, repo, shared, env: env.into() };
        rig.env.insert("GIT_CONFIG_NOSYSTEM".into(), "1".into());
        TOOLS.split_whitespace().filter(|tool| which::which(tool).is_ok()).for_each(|tool| rig.lend(tool));
        let identity = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n";
        write(&rig.home.join(".gitconfig"), identity);
        rig.install_agent();
        rig
    }

    /// With a repository that has one commit on `main`, and is not registered.
    pub fn unregistered() -> Self {
        let rig = Self::empty();
        rig.git(&["init", "-q"]);
        rig.commit("README.md", "# A project\n");
        rig
    }

    /// Registered with these settings, as TOML.
    pub fn new(settings: &str) -> Self {
        let rig = Self::unregistered();
        rig.init(settings);
        rig
    }

    pub fn init(&self, settings: &str) {
        let file = self.path("settings.toml");
        write(&file, &format!("sandbox_write = [{:?}]\n{settings}\n", self.shared));
        self.ok(&["init", "--config", &text(&file)]);
    }

    /// A path beside the home and the repository.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home.with_file_name(name)
    }

    pub fn maestro_home(&self) -> PathBuf {
        self.home.join(".maestro")
    }

    /// Puts one of this machine's programs on the rig's PATH.
    pub fn lend(&self, tool: &str) {
        let program = which::which(tool).unwrap_or_else(|_| panic!("the tests need `{tool}` on the PATH"));
        symlink(program, self.path("bin").join(tool)).unwrap();
    }

    /// Written by a child, since a file that this process has had open for writing may be too busy to run.
    pub fn executable(&self, file: &Path, script: &str) {
        let save = "printf %s \"$1\" > \"$0\" && chmod +x \"$0\"";
        assert!(self.command("sh").args(["-c", save, &text(file), script]).status().unwrap().success());
    }

    /// A program as this user would start it in their repository.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        let folder = if self.repo.exists() { &self.repo } else { self.folder.path() };
        command.env_clear().envs(&self.env).current_dir(folder).stdin(Stdio::null());
        command
    }

    pub fn maestro(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_maestro"));
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.maestro(args).output().unwrap().into()
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let ran = self.run(args);
        assert_eq!(ran.code, Some(0), "maestro {args:?}\n{}{}", ran.stdout, ran.stderr);
        ran.stdout
    }

    /// The error of a command that must be refused.
    #[track_caller]
    pub fn refused(&self, args: &[&str]) -> String {
        let ran = self.run(args);
        assert_eq!(ran.code, Some(1), "maestro {args:?}\n{}{}", ran.stdout, ran.stderr);
        ran.stderr
    }

    #[track_caller]
    pub fn json<T: DeserializeOwned>(&self, args: &[&str]) -> T {
        serde_json::from_str(&self.ok(&[&["--json"], args].concat())).unwrap()
    }

    /// Waits for something that no command can wait for.
    #[track_caller]
    pub fn until(&self, what: &str, mut holds: impl FnMut() -> bool) {
        let began = Instant::now();
        while !holds() {
            assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = fs::read_to_string(self.maestro_home().join("state/daemon.log")).unwrap_or_default();
            let events = self.run(&["events"]).stdout;
            let last_events = &events[events.ceil_char_boundary(events.len().saturating_sub(8000))..];
            eprintln!(
                "--- events\n{last_events}--- tasks\n{}--- daemon log\n{log}",
                self.run(&["list"]).stdout
            );
        }
        if self.maestro_home().join("state/jobs").exists() {
            // Only a daemon can end the jobs that a killed one left.
            self.env.remove("MAESTRO_CRASH_AT");
            self.run(&["daemon", "start"]);
        }
        self.run(&["daemon", "stop", "--kill"]);
    }
}

pub fn text(path: &Path) -> String {
    path.to_str().unwrap().to_owned()
}

/// Also makes the folders on the way.
pub fn write(file: &Path, contents: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, contents).unwrap();
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}
