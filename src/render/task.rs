//! Tasks: one in full, one in brief, and many in a table.

use maestro_api::{TaskSummary, TaskView};
use maestro_rules::{Attempt, Complexity, Kind, ReviewResult, Run};
use maestro_text::{inert, inert_line, local_time};

use super::style::{bold, dim, indent, lines, prose, section, status, with_hint};
use super::table::Table;
use super::units::{cost, diff_stat, duration, listed, total_cost};
use super::{attempt, event, planning};
use crate::words::words;

pub fn heading(task: &TaskSummary) -> String {
    format!(
        "{} {}  {}",
        dim(format_args!("#{}", task.id)),
        bold(inert_line(&task.title)),
        status(task.status)
    )
}

/// Where it stands, and what would move it.
pub fn brief(task: &TaskSummary) -> String {
    let doing = task.activity.as_deref().map(|activity| dim(inert_line(activity)));
    let detail = task.waiting_message.as_ref().map(with_hint).or(doing);
    lines([heading(task)].into_iter().chain(detail.as_deref().map(indent)))
}

/// The first `most` in brief, and how many more there are.
pub fn briefs(tasks: &[&TaskSummary], most: usize) -> String {
    let more = tasks.len().saturating_sub(most);
    let more = (more > 0).then(|| dim(say!("overview.more", count = more)));
    lines(tasks.iter().take(most).map(|task| brief(task)).chain(more))
}

fn complexity(complexity: Option<Complexity>) -> String {
    complexity.map_or_else(|| "auto".to_owned(), |complexity| complexity.to_string())
}

pub fn table<'a>(tasks: impl IntoIterator<Item = &'a TaskSummary>) -> String {
    let mut table = Table::headed([
        say!("label.id"),
        say!("label.status"),
        say!("label.size"),
        say!("label.pri"),
        say!("label.title"),
        say!("label.note"),
    ]);
    for task in tasks {
        let note = task.waiting_message.as_ref().map(words).or_else(|| task.activity.clone());
        let parent = task.parent.map_or(String::new(), |parent| dim(format_args!("#{parent} › ")));
        table.row([
            task.id.to_string(),
            status(task.status),
            complexity(task.complexity),
            task.priority.to_string(),
            parent + &inert_line(&task.title),
            note.map_or(String::new(), |note| dim(inert_line(&note))),
        ]);
    }
    table.fitted()
}

/// `review` is the task's answer, if it is one of forge's reviews.
pub fn full(task: &TaskView, review: Option<&ReviewResult>) -> String {
    let mut sections = vec![brief(&task.summary), indent(&facts(task))];
    if !task.body.trim().is_empty() {
        sections.push(section(say!("heading.body"), &inert(&task.body)));
    }
    sections.extend(task.plan.as_ref().map(planning::plan));
    sections.extend(task.spec.as_ref().map(planning::spec));
    sections.extend(review.map(|review| section(say!("heading.verdict"), &attempt::review(review))));
    for attempt in &task.attempts {
        sections.push(section(attempt_heading(attempt), &attempt::evidence(attempt)));
    }
    sections.extend(task.attempts.last().and_then(report));
    if !task.approvals.is_empty() {
        sections.push(section(say!("heading.decisions"), &lines(task.approvals.iter().map(event::decision))));
    }
    if !task.runs.is_empty() {
        sections.push(section(say!("heading.runs"), &runs(&task.runs)));
    }
    sections.join("\n\n")
}

pub fn attempt_heading(attempt: &Attempt) -> String {
    let heading = say!("heading.attempt", number = attempt.number, commit = attempt.commit.short());
    format!("{}  {}", bold(heading), diff_stat(attempt.stat))
}

pub fn report(attempt: &Attempt) -> Option<String> {
    let report = attempt.report.trim();
    (!report.is_empty()).then(|| section(say!("heading.report"), &prose(report)))
}

fn facts(task: &TaskView) -> String {
    let summary = &task.summary;
    let mut table = Table::default();
    table.fact(say!("label.complexity"), Some(complexity(summary.complexity)));
    table.fact(say!("label.priority"), Some(summary.priority.to_string()));
    match &task.kind {
        Kind::Change | Kind::Consultation { .. } | Kind::Module { .. } => {}
        Kind::Remediation { original } => table.fact(say!("label.resolves"), Some(original.to_string())),
        Kind::Revert { original, .. } => table.fact(say!("label.reverts"), Some(original.to_string())),
    }
    table.fact(say!("label.parent"), Some(listed(summary.parent)));
    table.fact(say!("label.subtasks"), Some(listed(&task.children)));
    table.fact(say!("label.after"), Some(listed(&summary.deps)));
    table.fact(say!("label.remediation"), Some(listed(task.remediation)));
    table.fact(say!("label.scope"), Some(listed(task.scope.patterns())));
    table.fact(say!("label.target"), Some(inert_line(&task.target)));
    table.fact(say!("label.branch"), summary.branch.as_deref().map(inert_line));
    table.fact(say!("label.head"), summary.head.as_ref().map(|commit| commit.short().to_owned()));
    table.fact(say!("label.landed"), task.landed.as_ref().map(|commit| commit.short().to_owned()));
    table.fact(say!("label.worktree"), summary.worktree.as_deref().map(inert_line));
    table.fact(say!("label.cost"), (!task.runs.is_empty()).then(|| spent(task)));
    table.fact(say!("label.added"), Some(local_time(summary.created_at)));
    table.whole()
}

/// From adding it to its last change. A parent's cost lies with its subtasks, so it is left out.
pub fn effort(task: &TaskView) -> String {
    let time = duration(task.summary.updated_at.since(task.summary.created_at));
    if task.children.is_empty() { say!("follow.spent", time = time, cost = spent(task)) } else { time }
}

fn spent(task: &TaskView) -> String {
    let is_partial = task.runs.iter().any(|run| run.usage.cost_usd.is_none());
    total_cost(task.summary.cost_usd, is_partial)
}

fn runs(runs: &[Run]) -> String {
    let mut table = Table::headed([
        say!("label.step"),
        say!("label.agent"),
        say!("label.status"),
        say!("label.time"),
        say!("label.cost"),
        say!("label.note"),
    ]);
    for run in runs {
        let failure = run.failure.as_ref().map(|failure| words(&failure.message(&run.agent)));
        table.row([
            run.step.to_string(),
            event::agent(run),
            run.status.to_string(),
            event::run_time(run),
            cost(run.usage.cost_usd),
            listed(failure.into_iter().chain(event::denials(run))),
        ]);
    }
    table.whole()
}
