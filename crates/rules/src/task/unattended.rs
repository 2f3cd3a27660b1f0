//! How much of a backlog can land with nobody there.

use std::collections::BTreeSet;

use crate::{Autonomy, Complexity, Message, Release, Settings, Task, TaskId, message};

/// How many of these tasks need no person if all goes well, and what would raise that number.
pub fn unattended(settings: &Settings, tasks: &[&Task]) -> (u32, Vec<Message>) {
    let mut advice = Vec::new();
    if settings.autonomy != Autonomy::AutoApproved {
        advice.push(message!("unattended.autonomy"));
    }
    if !settings.auto_approve_exec {
        advice.push(message!("unattended.auto_approve_exec"));
    }
    if settings.command(&crate::Gate::Verify).is_none() {
        advice.push(message!("unattended.verify"));
    }
    let settings_allow = advice.is_empty();
    let is_planned = |task: &Task| task.complexity != Some(Complexity::Easy);
    if let count @ 1.. = tasks.iter().filter(|task| is_planned(task)).count() {
        advice.push(message!("unattended.planned", count = count));
    }
    if !settings.auto_approve_plan && tasks.iter().any(|task| task.complexity == Some(Complexity::Hard)) {
        advice.push(message!("unattended.auto_approve_plan"));
    }
    let needs_person = |task: &&&Task| !settings_allow || is_planned(task) || task.release == Release::Held;
    let mut attended: BTreeSet<TaskId> = tasks.iter().filter(needs_person).map(|task| task.id).collect();
    let mut known = 0;
    while known < attended.len() {
        known = attended.len();
        // Both ways, so that a long chain takes one round whichever way it was listed.
        for task in tasks.iter().chain(tasks.iter().rev()) {
            if task.deps.iter().any(|dep| attended.contains(dep)) {
                attended.insert(task.id);
            }
        }
    }
    ((tasks.len() - attended.len()) as u32, advice)
}
