//! The user's own work with git.

use super::{Ran, Rig, write};

impl Rig {
    /// The trimmed output of a git command that must succeed.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let ran = Ran::from(self.command("git").args(args).output().unwrap());
        assert_eq!(ran.code, Some(0), "git {args:?}\n{}", ran.stderr);
        ran.stdout.trim_end().to_owned()
    }

    /// Commits one file in the user's checkout.
    pub fn commit(&self, file: &str, contents: &str) {
        write(&self.repo.join(file), contents);
        self.git(&["add", "--", file]);
        self.git(&["commit", "-q", "-m", &format!("Change {file}"), "--", file]);
    }

    /// A file as `main` has it.
    pub fn on_main(&self, file: &str) -> Option<String> {
        let ran = Ran::from(self.command("git").args(["show", &format!("main:{file}")]).output().unwrap());
        (ran.code == Some(0)).then_some(ran.stdout)
    }

    /// The subjects of the merges that landed on `main`, oldest first.
    pub fn merges(&self) -> Vec<String> {
        let log = self.git(&["log", "--merges", "--first-parent", "--reverse", "--format=%s", "main"]);
        log.lines().map(str::to_owned).collect()
    }
}
