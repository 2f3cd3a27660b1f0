//! Adding tasks, and seeing where they come to rest.

use std::path::PathBuf;

use maestro_api::{TaskSummary, TaskView};
use maestro_rules::Status;

use super::{PATIENCE, Rig};

impl Rig {
    #[track_caller]
    pub fn add(&self, title: &str, flags: &[&str]) -> u32 {
        self.json::<TaskSummary>(&[&["add", title], flags].concat()).id.0
    }

    #[track_caller]
    pub fn task(&self, id: u32) -> TaskView {
        self.json(&["show", &id.to_string()])
    }

    #[track_caller]
    pub fn worktree(&self, id: u32) -> PathBuf {
        self.task(id).summary.worktree.expect("a worktree").into()
    }

    /// As in `act("reject", id, &["--reason", "why"])`. It must succeed.
    #[track_caller]
    pub fn act(&self, command: &str, id: u32, flags: &[&str]) -> String {
        self.ok(&[&[command, &id.to_string()], flags].concat())
    }

    /// Waits until the task is finished or needs a person, and checks where it stands.
    #[track_caller]
    pub fn settled(&self, id: u32, status: Status) -> TaskView {
        let ran = self.run(&["wait", &id.to_string(), "--timeout", &PATIENCE.as_secs().to_string()]);
        let task = self.task(id);
        assert_eq!(task.summary.status, status, "task {id}: {:?}", task.summary.waiting);
        assert_eq!(ran.code, Some(if status.is_finished() { 0 } else { 3 }), "{}", ran.stderr);
        task
    }

    /// As [`Self::settled`], for why the task waits.
    #[track_caller]
    pub fn waits(&self, id: u32, status: Status) -> String {
        self.settled(id, status).summary.waiting.expect("a reason")
    }

    /// Approves the task once it awaits that, and sees it land.
    #[track_caller]
    pub fn land(&self, id: u32) -> TaskView {
        self.settled(id, Status::ExecReview);
        self.act("approve", id, &[]);
        self.settled(id, Status::Done)
    }
}
