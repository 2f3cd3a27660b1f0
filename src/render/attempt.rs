//! What gates and reviews found on a commit.

use maestro_rules::{Attempt, Finding, GateOutcome, GateResult, ReviewResult, Severity, Step, message};
use maestro_text::{inert, inert_line};

use super::style::{Mark, bad, dim, lines, prose, warning, with_hint, wrapped};
use super::units::{listed, milliseconds};
use crate::words::words;

const OUTPUT_LINES: usize = 12;

pub fn gate(result: &GateResult) -> String {
    let name = &result.gate;
    let (mark, mut heading) = match result.outcome {
        GateOutcome::Passed => (Mark::Passed, say!("gate_line.passed", gate = name)),
        GateOutcome::Flaky => (Mark::Caution, say!("gate_line.flaky", gate = name)),
        GateOutcome::Waived => (Mark::Caution, say!("gate_line.waived", gate = name)),
        GateOutcome::Failed if result.fails_on_target == Some(true) => {
            (Mark::Failed, say!("gate_line.fails_on_target", gate = name))
        }
        GateOutcome::Failed => (Mark::Failed, say!("gate_line.failed", gate = name)),
    };
    if name.is_command() {
        heading = format!("{heading}  {}", dim(milliseconds(result.duration_ms)));
    }
    let output = inert(if result.is_red() { result.output.trim_end() } else { "" });
    let skipped = output.lines().count().saturating_sub(OUTPUT_LINES);
    let output = output.lines().skip(skipped).map(|line| format!("{} {line}", dim('│')));
    mark.before(lines([heading].into_iter().chain(result.problems.iter().map(with_hint)).chain(output)))
}

/// The gates that read the diff are many and usually pass, so those that do share a line.
pub fn is_routine(result: &GateResult) -> bool {
    !result.gate.is_command() && result.outcome == GateOutcome::Passed
}

pub fn routine_gates(results: &[&GateResult]) -> Option<String> {
    let names = listed(results.iter().map(|result| &result.gate));
    (!results.is_empty()).then(|| Mark::Passed.before(wrapped(&say!("gate_line.passed", gate = names))))
}

pub fn review(result: &ReviewResult) -> String {
    let (step, summary) = (result.step, result.review.summary.trim());
    let (mark, heading) = match result.review.approves() {
        true => (Mark::Passed, say!("review_line.approved", step = step, summary = summary)),
        false => (Mark::Failed, say!("review_line.rejected", step = step, summary = summary)),
    };
    mark.before(lines([prose(&heading)].into_iter().chain(result.review.findings.iter().map(finding))))
}

fn finding(finding: &Finding) -> String {
    let (severity, paint): (_, fn(String) -> String) = match finding.severity {
        Severity::MustFix => (say!("review_line.must_fix"), bad),
        Severity::Suggestion => (say!("review_line.suggestion"), warning),
        Severity::Ignorable => (say!("review_line.ignorable"), dim),
    };
    let place = match (&finding.file, finding.line) {
        (Some(file), Some(line)) => format!(" {}:{line}", inert_line(file)),
        (Some(file), None) => format!(" {}", inert_line(file)),
        (None, _) => String::new(),
    };
    let text = prose(&format!("{severity}{place}: {}", finding.problem));
    Mark::Plain.before(text.replacen(&severity, &paint(severity.clone()), 1))
}

/// Gates, reviews and flags.
pub fn evidence(attempt: &Attempt) -> String {
    let (routine, others): (Vec<_>, Vec<_>) = attempt.gates.iter().partition(|result| is_routine(result));
    let mut all: Vec<String> =
        routine_gates(&routine).into_iter().chain(others.into_iter().map(gate)).collect();
    let was_reviewed = !attempt.reviews.is_empty() || !attempt.no_verdicts.is_empty();
    if was_reviewed && !attempt.is_verified() {
        all.push(Mark::Caution.before(with_hint(&message!("gate_line.not_verified"))));
    }
    all.extend(attempt.reviews.iter().map(review));
    let is_missing = |step: &_| {
        attempt.no_verdicts.contains(step) && attempt.reviews.iter().all(|result| result.step != *step)
    };
    let missing = Step::REVIEWS.into_iter().filter(is_missing);
    all.extend(missing.map(|step| Mark::Caution.before(say!("review_line.no_verdict", step = step))));
    all.extend(attempt.flags.iter().map(|flag| Mark::Caution.before(words(&flag.message))));
    lines(all)
}
