//! A hard task's decomposition, and what makes a plan or a spec acceptable.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::answer::null_as_default;
use crate::{Argument, Complexity, Message, Priority, Scope, Spec, message};

/// A task that a person adds has depth 1.
pub const MAX_DEPTH: u8 = 4;
const MAX_SUBTASKS: usize = 50;
const MAX_TITLE_CHARS: usize = 500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
pub struct Plan {
    /// The analysis and the reasons for this split, in Markdown.
    pub plan: String,
    pub subtasks: Vec<PlannedTask>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
pub struct PlannedTask {
    /// One line, in the imperative.
    pub title: String,
    pub complexity: Complexity,
    /// Everything its author needs to know, and how to tell that it is done.
    #[serde(default, deserialize_with = "null_as_default")]
    pub body: String,
    /// 0 (most urgent), 1 or 2.
    #[serde(default)]
    pub priority: Option<Priority>,
    /// Positions in this list, counted from 1, of the subtasks that must land first.
    #[serde(default, deserialize_with = "null_as_default")]
    pub deps: Vec<usize>,
    /// Globs, relative to the repository's root, for every file it may touch.
    #[serde(default, deserialize_with = "null_as_default")]
    pub files: Vec<String>,
}

impl Plan {
    /// Checks the plan of a task at `depth`.
    pub fn validate(&self, depth: u8) -> Result<(), Message> {
        let count = self.subtasks.len();
        if count == 0 || count > MAX_SUBTASKS {
            return Err(message!("invalid.subtask_count", count = count, most = MAX_SUBTASKS));
        }
        for (subtask, position) in self.subtasks.iter().zip(1..) {
            subtask
                .validate(count, depth + 1)
                .map_err(|cause| message!("invalid.subtask", position = position, cause = cause))?;
        }
        let from_zero = |subtask: &PlannedTask| subtask.deps.iter().map(|position| position - 1).collect();
        match &unordered(&self.subtasks.iter().map(from_zero).collect::<Vec<_>>())[..] {
            [] => Ok(()),
            stuck => {
                Err(message!("invalid.plan_cycle", positions = Argument::list(stuck.iter().map(|at| at + 1))))
            }
        }
    }
}

/// Given each item's dependencies by index, the items that are in a cycle or wait for one.
pub fn unordered(deps: &[Vec<usize>]) -> Vec<usize> {
    let mut unmet: Vec<usize> = deps.iter().map(Vec::len).collect();
    let mut dependants = vec![Vec::new(); deps.len()];
    for (item, deps) in deps.iter().enumerate() {
        deps.iter().for_each(|&dep| dependants[dep].push(item));
    }
    let mut free: Vec<usize> = (0..deps.len()).filter(|&item| unmet[item] == 0).collect();
    while let Some(item) = free.pop() {
        for &dependant in &dependants[item] {
            unmet[dependant] -= 1;
            if unmet[dependant] == 0 {
                free.push(dependant);
            }
        }
    }
    (0..deps.len()).filter(|&item| unmet[item] > 0).collect()
}

impl PlannedTask {
    fn validate(&self, siblings: usize, depth: u8) -> Result<(), Message> {
        validate_title(&self.title)?;
        crate::task::validate_body(&self.body)?;
        Scope::parse(&self.files)?;
        if let Some(dep) = self.deps.iter().find(|dep| !(1..=siblings).contains(dep)) {
            return Err(message!("invalid.unknown_position", position = dep, count = siblings));
        }
        if self.complexity == Complexity::Hard && depth >= MAX_DEPTH {
            return Err(message!("invalid.hard_at_last_depth", depth = MAX_DEPTH));
        }
        Ok(())
    }
}

impl Spec {
    pub fn validate(&self) -> Result<(), Message> {
        if self.spec.trim().is_empty() {
            return Err(message!("invalid.empty_spec"));
        }
        if self.acceptance.iter().all(|criterion| criterion.trim().is_empty()) {
            return Err(message!("invalid.no_acceptance"));
        }
        Scope::parse(&self.files).map(drop)
    }
}

/// Returns the title as it is stored: on one line, without surrounding space.
pub fn validate_title(title: &str) -> Result<String, Message> {
    let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
    match title.chars().count() {
        0 => Err(message!("invalid.empty_title")),
        length if length > MAX_TITLE_CHARS => {
            Err(message!("invalid.long_title", length = length, most = MAX_TITLE_CHARS))
        }
        _ => Ok(title),
    }
}
