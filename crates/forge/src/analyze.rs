//! `forge analyze`: turns the product's logs, and what the reviews left open, into tasks. No model is asked.

use std::collections::HashMap;
use std::sync::LazyLock;

use maestro_api::{ProductLog, Proposal, ProposalKind};
use maestro_git::fingerprint;
use maestro_rules::forge::{Forge, ItemFinding, Mark, Module};
use maestro_rules::{Message, NewTask, Priority, Spending, message};
use maestro_text::{Language, inert_line};
use regex::Regex;

const MAX_FROM_LOGS: usize = 10;
const MAX_LINE_CHARS: usize = 300;
const TITLE_CHARS: usize = 90;
/// A module that failed this often before it passed is likely to hide more.
const TROUBLESOME_FAILURES: usize = 2;

/// The most pressing first. `spending` is by step, the dearest first.
pub fn analyze(
    forge: &Forge,
    logs: &[ProductLog],
    spending: &[(String, Spending)],
    language: Language,
) -> (Vec<Proposal>, Vec<Message>) {
    let propose = |kind, priority, key: &str, title: Message, body: Message| Proposal {
        kind,
        task: NewTask {
            body: language.say(&body),
            priority,
            source: Some(format!("forge-analyze:{}", fingerprint(key))),
            ..NewTask::titled(language.say(&title))
        },
    };
    let mut proposals = Vec::new();
    for Complaint { shape, line, place, count, is_error } in complaints(logs) {
        let priority = if is_error { Priority::NORMAL } else { Priority::LOW };
        let title = message!("forge_analysis.log_title", line = shortened(&line, TITLE_CHARS));
        let body = message!("forge_analysis.log_body", line = line, place = place, count = count);
        proposals.push(propose(ProposalKind::Log, priority, &shape, title, body));
    }
    let mut from_review = |kind, priority, problem: String, file: Option<&String>| {
        let title = message!("forge.verbatim", text = shortened(&problem, TITLE_CHARS));
        let body = message!(
            "forge_analysis.finding_body",
            problem = &problem,
            file = file.map_or("-", String::as_str)
        );
        proposals.push(propose(kind, priority, &problem, title, body));
    };
    let parts = |found: &'_ ItemFinding| (found.finding.problem.clone(), found.finding.file.clone());
    for debt in &forge.debts {
        let problems = debt.problems.iter().map(|problem| (language.say(problem), None));
        for (problem, file) in debt.findings.iter().map(parts).chain(problems) {
            from_review(ProposalKind::Debt, Priority::NORMAL, problem, file.as_ref());
        }
    }
    for (problem, file) in forge.reviews().flat_map(|reviewed| &forge.rounds(reviewed).recorded).map(parts) {
        from_review(ProposalKind::Suggestion, Priority::LOW, problem, file.as_ref());
    }
    for module in &forge.modules {
        let failures = failures_of(forge, module, language);
        if failures.len() >= TROUBLESOME_FAILURES {
            let title = message!("forge_analysis.module_title", module = &module.name);
            let body =
                message!("forge_analysis.module_body", module = &module.name, failures = failures.concat());
            proposals.push(propose(ProposalKind::Module, Priority::LOW, &module.name, title, body));
        }
    }
    (proposals, remarks(forge, logs, spending))
}

fn failures_of(forge: &Forge, module: &Module, language: Language) -> Vec<String> {
    let own = forge.own_events().iter().filter(|event| event.module.as_ref() == Some(&module.name));
    let failed = own.filter(|event| event.event == Mark::Fail);
    failed.map(|event| format!("- {}\n", shortened(&language.say(&event.summary), MAX_LINE_CHARS))).collect()
}

/// What is about the way it was built, and so no task.
fn remarks(forge: &Forge, logs: &[ProductLog], spending: &[(String, Spending)]) -> Vec<Message> {
    let timeouts = forge.timeline().timeouts;
    let total: f64 = spending.iter().filter_map(|(_, spent)| spent.cost_usd).sum();
    let dearest = spending
        .first()
        .and_then(|(step, spent)| Some((step, spent.cost_usd? / total)))
        .filter(|_| total > 0.0);
    let remarks = [
        logs.is_empty().then(|| message!("forge_analysis.no_logs")),
        (timeouts > 0).then(|| message!("forge_analysis.timeouts", count = timeouts)),
        dearest.map(|(step, share)| {
            message!("forge_analysis.dearest", step = step, percent = (share * 100.0).round())
        }),
    ];
    remarks.into_iter().flatten().collect()
}

/// Log lines that differ only in their numbers and quoted values.
struct Complaint {
    shape: String,
    line: String,
    place: String,
    count: usize,
    is_error: bool,
}

/// Errors before warnings, and then the most frequent.
fn complaints(logs: &[ProductLog]) -> Vec<Complaint> {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"(?i)(?-u:\b)(?:\w*(?:error|exception)|fatal|panic(?:ked)?|critical|failed|timed out)(?-u:\b)|错误|异常|失败|超时",
            r"(?i)(?-u:\b)warn(?:ing)?(?-u:\b)|警告",
            r#"(?i)(?-u:\b)(?:0|no) (?:errors?|failed|warnings?)|(?:error|failed)"?[=:] ?(?:0(?-u:\b)|null|none|false)"#,
            r#"[0-9a-fA-F-]*[0-9][0-9a-fA-F-]*|'[^']*'"#,
        ]
        .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
    });
    let [error, warning, all_is_well, varying] = &*PATTERNS;
    let mut found: HashMap<String, Complaint> = HashMap::new();
    for ProductLog { name, text } in logs {
        for line in text.lines().filter(|line| error.is_match(line) || warning.is_match(line)) {
            let line = shortened(line, MAX_LINE_CHARS);
            if all_is_well.is_match(&line) {
                continue;
            }
            let (shape, is_error) = (varying.replace_all(&line, "#").into_owned(), !warning.is_match(&line));
            let first =
                || Complaint { shape: shape.clone(), line, place: inert_line(name), count: 0, is_error };
            found.entry(shape.clone()).or_insert_with(first).count += 1;
        }
    }
    let mut found: Vec<Complaint> = found.into_values().collect();
    found.sort_by(|a, b| (b.is_error, b.count, &a.shape).cmp(&(a.is_error, a.count, &b.shape)));
    found.truncate(MAX_FROM_LOGS);
    found
}

fn shortened(text: &str, most: usize) -> String {
    let text = text.trim();
    let end = text.char_indices().nth(most).map_or(text.len(), |(at, _)| at);
    inert_line(&text[..end]) + if end < text.len() { "…" } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn like_lines_are_counted_together_and_errors_come_first() {
        let text = "10:01 WARN slow query 900ms\n10:02 WARN slow query 950ms\n10:03 WARN slow query 990ms\n\
                    10:04 KeyError: 'ann'\n10:05 KeyError: 'bob'\n10:06 保存失败\n10:07 12 passed, 0 failed\n10:08 saved";
        let found = complaints(&[ProductLog { name: "app.log".into(), text: text.into() }]);
        let found: Vec<_> = found.iter().map(|complaint| (&*complaint.line, complaint.count)).collect();
        assert_eq!(
            found,
            [("10:04 KeyError: 'ann'", 2), ("10:06 保存失败", 1), ("10:01 WARN slow query 900ms", 3)]
        );
    }
}
