use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use maestro_agents::{Agent, AgentKind, Ending, Env, Outcome, Request};
use maestro_sandbox::Layout;
use maestro_worker::{Job, JobResult, LocalRunner, Report, Runner, Work, read_log};
use rustix::process::Pid;
use tempfile::TempDir;

pub struct Rig {
    _root: TempDir,
    pub home: PathBuf,
    pub worktree: PathBuf,
    pub folder: PathBuf,
    pub runner: LocalRunner,
}

impl Rig {
    pub fn new() -> Self {
        let root = TempDir::new().expect("a temporary folder");
        let home = root.path().canonicalize().expect("a real path");
        let (worktree, folder) = (home.join(".maestro/worktrees/1"), home.join(".maestro/state/jobs/1"));
        fs::create_dir_all(&worktree).expect("a worktree");
        let runner = LocalRunner::new(env!("CARGO_BIN_EXE_maestro").into(), vec!["worker".into()]);
        Self { _root: root, home, worktree, folder, runner }
    }

    pub fn command(&self, script: &str) -> Job {
        let env =
            [("PATH", "/usr/bin:/bin"), ("HOME", &self.home.to_string_lossy()), ("GIT_CONFIG_NOSYSTEM", "1")]
                .map(|(name, value)| (name.to_owned(), value.to_owned()));
        let (directory, timeout) = (self.worktree.clone(), Duration::from_secs(60));
        Job { directory, env: env.into(), timeout, sandbox: None, work: Work::Command(script.to_owned()) }
    }

    /// The repository is in the cache folder, the hardest place to protect it.
    pub fn layout(&self) -> Layout {
        Layout {
            worktree: self.worktree.clone(),
            writes: true,
            protected: vec![self.home.join(".cache/repo"), self.home.join(".maestro")],
            hidden: vec![self.home.join(".maestro/state")],
            ..Layout::default()
        }
    }

    pub fn request(&self, kind: AgentKind, command: &[&str]) -> Request {
        let command = command.iter().map(|&word| word.to_owned()).collect();
        Request {
            agent: Agent { name: "scripted".to_owned(), kind, command, env: Env::new() },
            worktree: self.worktree.clone(),
            writes: true,
            sandboxed: true,
            model: None,
            fallback_model: None,
            max_turns: 10,
            budget_usd: None,
            schema: None,
            resume: None,
        }
    }

    pub fn agent_job(&self, request: Request, prompt: &str) -> Job {
        Job {
            work: Work::Agent { request: Box::new(request), prompt: prompt.to_owned() },
            ..self.command("")
        }
    }

    pub fn agent(&self, script: &str, prompt: &str) -> Job {
        self.agent_job(self.request(AgentKind::Command, &["sh", "-c", script]), prompt)
    }

    pub fn start(&self, job: &Job) {
        self.runner.start(&self.folder, job).expect("a worker");
    }

    pub fn stop(&self) {
        self.runner.stop(&self.folder).expect("a request to stop");
    }

    pub fn follow(&self) -> Report {
        self.runner.follow(&self.folder, &mut drop)
    }

    /// Runs a job in a fresh folder.
    pub fn run(&self, job: &Job) -> Report {
        let _ = fs::remove_dir_all(&self.folder);
        self.start(job);
        self.follow()
    }

    pub fn log(&self) -> String {
        read_log(&self.folder, 0, usize::MAX).expect("a log").text
    }

    /// Writes an executable file under the home folder.
    pub fn write(&self, path: &str, text: &str) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().expect("a parent")).expect("a folder");
        fs::write(&path, text).expect("a file");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).expect("a mode");
        path
    }

    /// Waits for the job to write a pid to a file in the worktree.
    pub fn pid(&self, file: &str) -> Pid {
        let read = || Pid::from_raw(fs::read_to_string(self.worktree.join(file)).ok()?.trim().parse().ok()?);
        wait_for(|| read().is_some());
        read().expect("a pid")
    }
}

pub fn wait_for(condition: impl Fn() -> bool) {
    let give_up = Instant::now() + Duration::from_secs(30);
    while !condition() {
        assert!(Instant::now() < give_up, "the condition never held");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn alive(pid: Pid) -> bool {
    let ps = Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().expect("ps");
    ps.stdout.trim_ascii().first().is_some_and(|&state| state != b'Z')
}

pub fn ended(report: &Report) -> (Ending, &str) {
    let JobResult::Command { ending, tail } = &report.result else {
        panic!("not a command's report: {report:?}")
    };
    (*ending, tail)
}

/// The output of a command that must have succeeded.
#[track_caller]
pub fn passed(report: &Report) -> &str {
    let (ending, tail) = ended(report);
    assert_eq!(ending, Ending::Exited(0), "{tail}");
    tail
}

pub fn outcome(report: Report) -> Outcome {
    let JobResult::Agent(outcome) = report.result else { panic!("not an agent's report: {report:?}") };
    outcome
}
