//! The rig's processes, and namespaces in which a test can be another user or mount a small disk.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use maestro_api::{Client, Home, Presence};
use maestro_rules::{EffectId, message};
use rustix::process::{Pid, Signal, geteuid, kill_process};

use super::{Ran, Rig, assert_contains, text};

const INSIDE: &str = "MAESTRO_TEST_IS_INSIDE";

/// Runs the calling test, whose whole body `test` must be, again under `unshare` with these flags.
pub fn in_namespaces(flags: &[&str], test: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        return test();
    }
    if !Command::new("unshare").args(flags).arg("true").status().is_ok_and(|status| status.success()) {
        return not_tested(&format!("this system does not allow `unshare {}`", flags.join(" ")));
    }
    let mut again = Command::new("unshare");
    again.args(flags).arg(std::env::current_exe().unwrap()).args(["--exact", &test_name(), "--nocapture"]);
    let ran = Ran::from(again.env(INSIDE, "1").output().unwrap());
    eprintln!("{}", ran.stderr);
    assert_contains(&ran.stdout, "ok. 1 passed");
}

/// Runs the calling test, whose whole body `test` must be, as root or as an ordinary user, whoever started it.
pub fn as_user(root: bool, test: impl FnOnce()) {
    let checked = || {
        let has_no_capability =
            fs::read_to_string("/proc/self/status").unwrap().contains("CapEff:\t0000000000000000");
        assert!(if root { geteuid().is_root() } else { !geteuid().is_root() && has_no_capability });
        test();
    };
    match (root, geteuid().is_root()) {
        (true, false) => in_namespaces(&["--map-root-user"], checked),
        (false, true) => in_namespaces(&["--map-user=1000", "--map-group=1000"], checked),
        _ => checked(),
    }
}

/// Makes two tests of each named function.
macro_rules! as_both_kinds_of_user {
    ($($test:ident),* $(,)?) => {
        mod as_root {
            $(#[test] fn $test() { $crate::rig::system::as_user(true, super::$test) })*
        }
        mod as_an_ordinary_user {
            $(#[test] fn $test() { $crate::rig::system::as_user(false, super::$test) })*
        }
    };
}
pub(crate) use as_both_kinds_of_user;

/// Says that the calling test passes without having tested anything. `scripts/test` ends with these notes.
pub fn not_tested(why: &str) {
    let note = format!("not tested: {}: {why}\n", test_name());
    // Unlike `eprintln!`, this is not captured by `cargo test`.
    std::io::stderr().write_all(note.as_bytes()).unwrap();
    if let Some(notes) = std::env::var_os("MAESTRO_TEST_NOTES") {
        File::options().append(true).open(notes).unwrap().write_all(note.as_bytes()).unwrap();
    }
}

/// Tests run on threads named after them, unless there is only one thread.
fn test_name() -> String {
    std::env::var("NEXTEST_TEST_NAME").unwrap_or_else(|_| std::thread::current().name().unwrap().into())
}

/// A number of a test's that a variable can raise.
pub fn size(variable: &str, usual: u32) -> u32 {
    std::env::var(variable).map_or(usual, |value| value.parse().unwrap())
}

pub fn signal(pid: u32, signal: Signal) {
    // It may have ended by itself.
    let _ = kill_process(Pid::from_raw(pid as i32).unwrap(), signal);
}

pub fn is_alive(pid: u32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

impl Rig {
    /// It never starts a daemon.
    pub fn client(&self) -> Client {
        Client::new(Home::at(self.maestro_home()).unwrap(), |_| Err(message!("launch.not_running")))
    }

    pub fn presence(&self) -> Presence {
        Home::at(self.maestro_home()).unwrap().presence().unwrap()
    }

    #[track_caller]
    pub fn daemon_pid(&self) -> u32 {
        let Presence::Listening(daemon) = self.presence() else { panic!("no daemon is listening") };
        daemon.pid
    }

    pub fn kill_daemon(&self) {
        signal(self.daemon_pid(), Signal::KILL);
        self.until("the daemon is dead", || self.presence() == Presence::Died);
    }

    /// The pid and job of each of this rig's workers.
    pub fn workers(&self) -> Vec<(u32, EffectId)> {
        let start = format!("maestro\0worker\0{}/", text(&self.maestro_home().join("state/jobs")));
        let worker = |folder: &Path| {
            let command = fs::read_to_string(folder.join("cmdline")).ok()?;
            let job = command.strip_prefix(&start)?.trim_end_matches('\0').parse().ok()?;
            Some((folder.file_name()?.to_str()?.parse().ok()?, EffectId(job)))
        };
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| worker(&entry.path())).collect()
    }

    /// The pids that scripts have appended to this file in `$SHARED`.
    pub fn pids(&self, file: &str) -> Vec<u32> {
        let pids = fs::read_to_string(self.shared.join(file)).unwrap_or_default();
        pids.lines().map(|pid| pid.parse().unwrap()).collect()
    }

    /// Waits until the task gives a reason with these words for not moving, though it has not come to rest.
    #[track_caller]
    pub fn held_up_by(&self, id: u32, cause: &str) {
        let (client, id) = (self.client(), maestro_rules::TaskId(id));
        self.until(&format!("task {id} waits because {cause}"), || {
            client.task(id).unwrap().summary.waiting.is_some_and(|reason| reason.contains(cause))
        });
    }

    pub fn database(&self) -> rusqlite::Connection {
        let database = rusqlite::Connection::open(self.maestro_home().join("state/maestro.db")).unwrap();
        database.busy_timeout(super::PATIENCE).unwrap();
        database
    }

    /// Runs a script as the user, outside any sandbox.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let ran = Ran::from(self.command("/bin/sh").args(["-ec", script]).output().unwrap());
        assert_eq!(ran.code, Some(0), "{script}\n{}", ran.stderr);
        ran.stdout
    }

    /// Adds that many tasks at once.
    pub fn import_tasks(&self, count: u32, body: &str) {
        let task = |number| serde_json::json!({"title": format!("Task {number}"), "body": body});
        let file = self.path("tasks.json");
        super::write(&file, &serde_json::Value::from_iter((1..=count).map(task)).to_string());
        self.ok(&["import", &text(&file)]);
    }

    /// Waits until every task is finished.
    #[track_caller]
    pub fn all_finish(&self) {
        self.ok(&["wait", "--timeout", &super::PATIENCE.as_secs().to_string()]);
    }
}
