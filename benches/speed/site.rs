//! A throwaway user with a generated repository. Every contestant gets a fresh one.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const FILE_BYTES: usize = 4096;
const FILES_IN_A_FOLDER: usize = 100;

pub struct Site {
    folder: TempDir,
    pub repo: PathBuf,
}

impl Site {
    fn empty() -> Self {
        let folder =
            tempfile::Builder::new().prefix("bench").tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let site = Self { repo: folder.path().canonicalize().unwrap().join("repo"), folder };
        for name in ["repo", "home", "shared"] {
            fs::create_dir(site.path(name)).unwrap();
        }
        site.write("home/.gitconfig", "[user]\nname = Bench\nemail = bench@example.invalid\n");
        site.git(&["init", "-q", "-b", "main"]);
        site
    }

    /// With this project's own files and history.
    pub fn cloned() -> Self {
        let site = Self::empty();
        site.git(&["pull", "-q", env!("CARGO_MANIFEST_DIR"), "HEAD"]);
        site.aged()
    }

    /// With this many text files, in one pack.
    pub fn new(files: usize) -> Self {
        let site = Self::empty();
        let mut import =
            site.command("git").args(["fast-import", "--quiet"]).stdin(Stdio::piped()).spawn().unwrap();
        let mut stream = std::io::BufWriter::new(import.stdin.take().unwrap());
        write!(
            stream,
            "commit refs/heads/main\ncommitter Bench <bench@example.invalid> 0 +0000\ndata 5\nStart\n"
        )
        .unwrap();
        for file in 0..files {
            let lines = (0..).map(|line| format!("line {line} of file {file}\n"));
            let text: Vec<u8> = lines.flat_map(String::into_bytes).take(FILE_BYTES).collect();
            writeln!(
                stream,
                "M 100644 inline src/{}/{file}.txt\ndata {FILE_BYTES}",
                file / FILES_IN_A_FOLDER
            )
            .unwrap();
            stream.write_all(&text).unwrap();
        }
        drop(stream);
        assert!(import.wait().unwrap().success());
        site.git(&["reset", "-q", "--hard"]);
        site.aged()
    }

    /// A person's checkout is older than a second. Git reads every file of a younger one again and again.
    fn aged(self) -> Self {
        std::thread::sleep(std::time::Duration::from_millis(1100));
        self.git(&["status", "--short"]);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.repo.with_file_name("").join(name)
    }

    pub fn write(&self, name: &str, contents: &str) -> PathBuf {
        let file = self.folder.path().canonicalize().unwrap().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, contents).unwrap();
        file
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", self.path("home")).env("PATH", std::env::var_os("PATH").unwrap());
        for name in ["CARGO_HOME", "RUSTUP_HOME"] {
            command.envs(std::env::var_os(name).map(|folder| (name, folder)));
        }
        command.current_dir(&self.repo).stdin(Stdio::null());
        command
    }

    /// The output of a program that must end with one of these codes.
    #[track_caller]
    pub fn run(&self, program: impl AsRef<OsStr>, args: &[&str], codes: &[i32]) -> String {
        let output = self.command(program).args(args).output().unwrap();
        let is_expected = output.status.code().is_some_and(|code| codes.contains(&code));
        assert!(is_expected, "{args:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.run("git", args, &[0])
    }

    /// How many tasks' files `main` has. No contestant is taken at its word.
    pub fn landed(&self) -> usize {
        self.git(&["ls-tree", "--name-only", "main"]).lines().filter(|name| name.starts_with("task-")).count()
    }

    /// A test suite that counts its runs.
    pub fn suite(&self, tests: &str) -> String {
        format!("echo >> {}; {tests}", self.path("shared/test-runs").display())
    }

    pub fn test_runs(&self) -> usize {
        fs::read(self.path("shared/test-runs")).map_or(0, |marks| marks.len())
    }
}

/// The end of a shell command that makes it take this long.
pub fn pause(seconds: u32) -> String {
    if seconds == 0 { String::new() } else { format!("; sleep {seconds}") }
}
