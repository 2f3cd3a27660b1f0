//! The three skills, and which of their files each step loads.

use maestro_rules::Step;
use serde::Serialize;

/// A file at `ROLE/NAME` under this folder on the target wins over the built-in one.
const SKILLS_FOLDER: &str = ".codex/skills";

/// From this retry on, the implementer is told to stop and find the cause first.
const DEBUG_FROM_RETRY: u32 = 2;

macro_rules! skills {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../skills/", $path)))),*]
    };
}

const BUILT_IN: &[(&str, &str)] = skills![
    "product-designer/SKILL.md",
    "product-designer/design.md",
    "product-designer/task-breakdown.md",
    "product-reviewer/SKILL.md",
    "product-reviewer/cut-table.md",
    "product-reviewer/architecture-review.md",
    "product-reviewer/task-review.md",
    "product-reviewer/module-review.md",
    "product-reviewer/system-review.md",
    "product-reviewer/review-focus.md",
    "implementer/SKILL.md",
    "implementer/debug-mode.md",
];

#[derive(Clone, Debug, Serialize)]
pub(super) struct Skill {
    pub name: String,
    pub text: String,
}

/// The step's role, and the files that its brief lists. Clarifying is forge's own work, and has no role.
pub(super) fn table(step: Step, is_re_review: bool, retries: u32) -> (Option<&'static str>, Vec<String>) {
    let owned = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
    match step {
        Step::Design => (Some("product-designer"), owned(&["design.md"])),
        Step::Breakdown => (Some("product-designer"), owned(&["task-breakdown.md"])),
        Step::Implement if retries >= DEBUG_FROM_RETRY => (Some("implementer"), owned(&["debug-mode.md"])),
        Step::Implement => (Some("implementer"), Vec::new()),
        Step::ArchitectureReview | Step::TaskReview | Step::ModuleReview | Step::SystemReview => {
            let files = ["cut-table.md", &format!("{step}.md"), "review-focus.md"];
            (Some("product-reviewer"), owned(&files[..if is_re_review { 3 } else { 2 }]))
        }
        _ => (None, Vec::new()),
    }
}

/// The role's `SKILL.md`, then the listed files.
pub(super) fn load<E>(
    role: &str,
    listed: &[String],
    on_target: impl Fn(&str) -> Result<Option<String>, E>,
) -> Result<Vec<Skill>, E> {
    let load = |name: &str| {
        let path = format!("{role}/{name}");
        let built_in = || BUILT_IN.iter().find(|(known, _)| *known == path).map(|(_, text)| text.to_string());
        let text = on_target(&format!("{SKILLS_FOLDER}/{path}"))?.or_else(built_in);
        Ok(Skill { name: name.to_owned(), text: text.expect("the table names only built-in files") })
    };
    ["SKILL.md"].into_iter().chain(listed.iter().map(String::as_str)).map(load).collect()
}
