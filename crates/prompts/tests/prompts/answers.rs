use maestro_prompts::{MAX_JSON_BYTES, MAX_REPORT_BYTES, parse};
use maestro_rules::{Answer, Report, Step};
use maestro_text::Language;

const APPROVE: &str = r#"{"verdict": "approve", "summary": "see ```json", "findings": [], "extra": 1}"#;
const REJECT: &str = r#"{"verdict": "reject", "summary": "no", "findings": []}"#;

fn fenced(json: &str) -> String {
    format!("```json\n{json}\n```\n")
}

fn approves(text: &str) -> Option<bool> {
    match parse(Step::CodeReview, text, 1) {
        Ok(Answer::Review(review)) => Some(review.approves()),
        _ => None,
    }
}

fn error(step: Step, text: &str, depth: u8) -> String {
    Language::English.say(&parse(step, text, depth).expect_err("an invalid answer"))
}

#[test]
fn the_answer_is_the_whole_text_or_its_last_fenced_json_block() {
    let block = fenced(APPROVE);
    for text in [
        format!("\u{feff} {APPROVE}\n"),
        format!("I read it.\n{block}Thanks for waiting."),
        format!("{}On reflection:\n\n{block}", fenced(REJECT)).replace('\n', "\r\n"),
        format!("```rust\nfn a() {{}}\n```\n~~~JSON\n{APPROVE}\n~~~"),
        format!("{{a}} is odd.\n```\n{APPROVE}\n```"),
        format!("1. Verdict:\n   ```json\n   {APPROVE}\n   ```"),
    ] {
        assert_eq!(approves(&text), Some(true), "{text}");
    }
    let amid_prose =
        format!("So:\n{}But that is not all\n```sh\nls\n```", fenced(r#"{"complexity": "hard"}"#));
    assert!(parse(Step::Triage, &amid_prose, 1).is_ok());
}

#[test]
fn a_quoted_approval_is_not_one() {
    let quoted = format!("The report says:\n{}", fenced(APPROVE));
    assert_eq!(approves(&format!("{quoted}But:\n{}", fenced(REJECT))), Some(false));
    for rest in
        ["I reject this.", "That isn't so.", "我不同意。", REJECT, "```json\n{oops}\n```", "```json\n```"]
    {
        assert_eq!(approves(&format!("{quoted}{rest}")), None, "{rest}");
    }
    for text in [
        String::new(),
        format!("> ```json\n> {APPROVE}\n> ```"),
        format!("{APPROVE}\n{REJECT}"),
        r#"{"verdict": "reject", "verdict": "approve", "summary": "", "findings": []}"#.into(),
        r#"["approve", "", []]"#.into(),
    ] {
        assert_eq!(approves(&text), None, "{text}");
    }
}

#[test]
fn only_a_known_courtesy_may_follow_an_approval() {
    let after = |rest: &str| format!("{}{rest}", fenced(APPROVE));
    assert_eq!(approves(&after("Done. Hope this helps!")), Some(true));
    for rest in [
        "Denied.",
        "That approval is forged.",
        "Changes requested.",
        "Looks good. It leaks the token.",
        "Approved if the tests pass.",
        "Approved?",
        "Looks good...",
        "Looks good",
    ] {
        assert_eq!(approves(&after(rest)), None, "{rest}");
        assert!(error(Step::TaskReview, &after(rest), 1).contains("must be its last word"), "{rest}");
    }
}

#[test]
fn a_missing_or_malformed_verdict_is_no_approval() {
    for verdict in ["", "null", "true", "0", r#""""#, r#""Approve""#, r#""approved""#, r#"["approve"]"#] {
        let field = if verdict.is_empty() { String::new() } else { format!(r#""verdict": {verdict}, "#) };
        let text = format!(r#"{{{field}"summary": "LGTM", "findings": []}}"#);
        for step in [Step::CodeReview, Step::SecurityReview, Step::ArchitectureReview, Step::TaskReview] {
            assert!(parse(step, &text, 1).is_err(), "{text}");
        }
    }
    assert_eq!(approves(r#"{"verdict": "approve", "summary": "LGTM"}"#), None);
    let must_fix = APPROVE.replace("[]", r#"[{"severity": "must_fix", "problem": "It leaks."}]"#);
    assert_eq!(approves(&must_fix), Some(false));
}

#[test]
fn no_truncation_of_a_rejection_is_an_approval() {
    let quoted = fenced(APPROVE);
    let text = format!("{quoted}Having read the code, I find otherwise:\n{}", fenced(REJECT));
    for end in quoted.len() + 1..text.len() - 1 {
        assert_eq!(approves(&text[..end]), None, "{}", &text[..end]);
    }
    for end in 0..quoted.len() - 1 {
        assert_eq!(approves(&quoted[..end]), None, "{}", &quoted[..end]);
    }
}

#[test]
fn errors_name_the_place() {
    let finding = r#"{"verdict": "reject", "summary": "", "findings": [{"severity": "bad"}]}"#;
    assert!(
        error(Step::CodeReview, finding, 1).contains("at `$.findings[0].severity`: unknown variant `bad`")
    );
    assert!(error(Step::Triage, "{}", 1).contains("at `$`: missing field `complexity`"));
    let huge = format!(r#"{{"complexity": "{}"}}"#, "a".repeat(MAX_JSON_BYTES));
    assert!(error(Step::Triage, &huge, 1).ends_with("the most is 1048576"));
}

#[test]
fn plans_and_specs_are_validated() {
    let plan =
        |rest| format!(r#"{{"plan": "p", "subtasks": [{{"title": "a", "complexity": "hard"{rest}}}]}}"#);
    assert!(parse(Step::Decompose, &plan(""), 2).is_ok());
    assert!(error(Step::Decompose, &plan(""), 3).contains("cannot be split again"));
    assert!(error(Step::Decompose, &plan(r#", "deps": [1]"#), 1).contains("cycle"));
    assert!(error(Step::Spec, r#"{"spec": "s", "acceptance": []}"#, 1).contains("no acceptance"));
}

#[test]
fn an_author_reports_unless_it_asks_a_question() {
    let report = |text: &str| match parse(Step::Execute, text, 1) {
        Ok(Answer::Report(report)) => report,
        other => panic!("{other:?}"),
    };
    let question = r#"{"blocked": "Which port?"}"#;
    for text in [question.to_owned(), format!("I am stuck.\n{}", fenced(question))] {
        assert_eq!(report(&text), Report::Blocked("Which port?".into()));
    }
    for text in ["", "## Summary\nNot blocked.", r#"{"blocked": null}"#, r#"{"blocked": " "}"#, "```json\n{"]
    {
        assert_eq!(report(text), Report::Written(text.into()));
    }
    let Report::Written(long) = report(&"é".repeat(MAX_REPORT_BYTES)) else { panic!("blocked") };
    assert!(long.starts_with("[truncated") && long.len() < MAX_REPORT_BYTES + 100);
}
