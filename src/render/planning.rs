//! Plans and specs.

use maestro_rules::{Plan, Spec};
use maestro_text::inert_line;

use super::style::{hang, lines, prose, section};
use super::table::Table;
use super::units::listed;

pub fn plan(plan: &Plan) -> String {
    let mut table = Table::headed([
        "#".to_owned(),
        say!("label.title"),
        say!("label.complexity"),
        say!("label.priority"),
        say!("label.after"),
        say!("label.scope"),
    ]);
    for (subtask, position) in plan.subtasks.iter().zip(1..) {
        table.row([
            format!("{position}"),
            inert_line(&subtask.title),
            subtask.complexity.to_string(),
            subtask.priority.unwrap_or_default().to_string(),
            listed(&subtask.deps),
            listed(&subtask.files),
        ]);
    }
    section(say!("heading.plan"), &format!("{}\n\n{}", prose(&plan.plan), table.whole()))
}

pub fn spec(spec: &Spec) -> String {
    let criteria =
        spec.acceptance.iter().zip(1..).map(|(text, number)| format!("{number}. {}", hang(&prose(text), 3)));
    let mut sections = vec![
        section(say!("heading.spec"), &prose(&spec.spec)),
        section(say!("heading.acceptance"), &lines(criteria)),
    ];
    if !spec.files.is_empty() {
        sections.push(section(say!("heading.files"), &listed(&spec.files)));
    }
    sections.join("\n\n")
}
