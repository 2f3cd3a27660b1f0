//! A backlog left to itself: planning, scheduling, conflicts, the landing queue, limits and steering.

mod conflicts;
mod gates;
mod import;
mod invariants;
mod landing_queue;
mod limits;
mod planning;
mod scheduling;
mod steering;

use std::fs;

use maestro_api::TaskSummary;
use maestro_rules::{Event, Status, What};

use crate::rig::{PATIENCE, Rig, assert_contains};

/// Settings under which a change that passes lands with nobody there.
const UNATTENDED: &str = "verify = 'true'\nauto_approve_exec = true";

impl Rig {
    /// Has a step answer with this text.
    fn answers(&self, step: &str, answer: impl std::fmt::Display) {
        self.script(step, &format!("cat <<'END'\n{answer}\nEND"));
    }

    /// The lines that scripts and gates have added to a file in `$SHARED`.
    fn noted(&self, file: &str) -> Vec<String> {
        fs::read_to_string(self.shared.join(file)).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The tasks that a step was run for, in order.
    fn order_of(&self, step: &str) -> Vec<u32> {
        let calls = self.noted("calls");
        calls.iter().filter_map(|call| call.strip_suffix(&format!(" {step}"))?.parse().ok()).collect()
    }

    /// Every task, once none can go on without a person.
    #[track_caller]
    fn at_rest(&self) -> Vec<TaskSummary> {
        let ran = self.run(&["wait", "--timeout", &PATIENCE.as_secs().to_string()]);
        assert!(matches!(ran.code, Some(0 | 3)), "{ran:?}");
        self.json(&["list"])
    }

    #[track_caller]
    fn statuses_at_rest(&self) -> Vec<Status> {
        self.at_rest().iter().map(|task| task.status).collect()
    }

    fn history(&self) -> Vec<Event> {
        self.json(&["events"])
    }

    /// Every status that the task has come to, with spaces between.
    fn path_of(&self, id: u32) -> String {
        let own = self.history().into_iter().filter(|event| event.task.is_some_and(|task| task.0 == id));
        let statuses = own.filter_map(|event| match event.what {
            What::StatusChanged { to, .. } => Some(to.to_string()),
            _ => None,
        });
        statuses.collect::<Vec<_>>().join(" ")
    }

    /// Runs a command that must be among those which the task's reason names.
    #[track_caller]
    fn follow_hint(&self, id: u32, command: &str) {
        assert_contains(&self.task(id).summary.waiting.unwrap(), &format!("`maestro {command}`"));
        self.ok(&command.split(' ').collect::<Vec<_>>());
    }
}
