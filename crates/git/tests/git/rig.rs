//! A user's repository and a pool beside it, cut off from the machine's git settings.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use maestro_git::{Advance, Git, Merge, Options, Position, Repository, Slot};
use maestro_rules::CommitId;
use tempfile::TempDir;

pub struct Rig {
    _folder: TempDir,
    pub top: PathBuf,
    pub root: PathBuf,
}

pub fn paths(names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(PathBuf::from).collect()
}

impl Rig {
    /// A folder that is not a repository yet.
    pub fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let settings = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = trunk\n";
        fs::write(top.join(".gitconfig"), settings).unwrap();
        fs::create_dir(top.join("project")).unwrap();
        Self { _folder: folder, root: top.join("project"), top }
    }

    /// Has `a`, `b` and `src/c` on `trunk`, and ignores `*.env` and `cache/`.
    pub fn new() -> (Self, Repository) {
        Self::after("")
    }

    /// As [`Rig::new`], with `script` run before the first commit.
    pub fn after(script: &str) -> (Self, Repository) {
        let rig = Self::empty();
        rig.sh("git init -q; mkdir src; echo a >a; echo b >b; echo c >src/c; printf '*.env\\ncache/\\n' >.gitignore");
        rig.commit(script);
        let repository = rig.open();
        (rig, repository)
    }

    pub fn env(&self) -> Vec<(&'static str, OsString)> {
        vec![
            ("PATH", env::var_os("PATH").unwrap()),
            ("HOME", self.top.clone().into()),
            ("XDG_CONFIG_HOME", self.top.clone().into()),
            ("GIT_CONFIG_GLOBAL", self.top.join(".gitconfig").into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("GIT_CONFIG_COUNT", "0".into()),
            ("GIT_CEILING_DIRECTORIES", self.top.parent().unwrap().into()),
        ]
    }

    pub fn git(&self) -> Git {
        Git::find(self.env()).unwrap()
    }

    pub fn options(&self) -> Options {
        Options {
            target: "trunk".into(),
            installation: "ours".into(),
            signing_timeout: Duration::from_secs(20),
        }
    }

    pub fn open(&self) -> Repository {
        self.git().open(&self.root, self.options()).unwrap()
    }

    /// Runs a script in the user's checkout, and returns its output.
    pub fn sh(&self, script: &str) -> String {
        self.sh_in(&self.root, script)
    }

    pub fn sh_in(&self, folder: &Path, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.env_clear().envs(self.env()).current_dir(folder).args(["-ec", script]);
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().into()
    }

    /// The user runs a script and commits the result.
    pub fn commit(&self, script: &str) -> CommitId {
        CommitId::new(self.sh(&format!(
            "{{ :\n{script}\n}} >/dev/null; git add -A; git commit -qm user; git rev-parse HEAD"
        )))
    }

    pub fn slot(&self, repository: &Repository, number: u32) -> Slot {
        repository.slot(self.top.join(format!("pool/{number}")))
    }

    /// A slot on the branch `task/NUMBER`, in which an agent has run `script`.
    pub fn task(&self, repository: &Repository, number: u32, script: &str) -> Slot {
        let slot = self.slot(repository, number);
        assign(repository, &slot, &format!("task/{number}")).unwrap();
        self.sh_in(slot.folder(), script);
        slot
    }

    /// The target's tip, and a merge into it of a task that ran `script`.
    pub fn merged(&self, repository: &Repository, script: &str) -> (CommitId, CommitId) {
        let head = self.task(repository, 1, script).commit_all("work").unwrap().head;
        let tip = repository.target_tip().unwrap();
        let Merge::Merged { commit, .. } = repository.merge(&tip, &head, "land").unwrap() else {
            panic!("a conflict")
        };
        (tip, commit)
    }

    pub fn files(&self, commit: &CommitId) -> String {
        self.sh(&format!("git ls-tree -r --name-only {commit} | xargs"))
    }
}

pub fn assign(
    repository: &Repository,
    slot: &Slot,
    name: &str,
) -> maestro_git::Result<maestro_git::Acquired> {
    slot.acquire(Position::Branch { name, start: &repository.target_tip()? }, true)
}

pub const DONE: Advance = Advance::Done { kept: Vec::new() };
