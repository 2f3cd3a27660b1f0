use maestro_prompts::{
    Assignment, Conflict, Context, Failure, GateCommand, MAX_DIFF_BYTES, Memory, Parent, Sibling, Submission,
    SubmittedFile, correction, follow_up, parse, prompt,
};
use maestro_rules::{
    Answer, CommitId, Complexity, Finding, Flag, FlagKind, Gate, GateOutcome, GateResult, MAX_DEPTH, Report,
    Role, Scope, Severity, Spec, Step, TaskId, message,
};

use crate::STEPS;

fn bare() -> Context {
    let task = Assignment {
        id: TaskId(7),
        title: "Parse dates".into(),
        body: String::new(),
        complexity: None,
        depth: 1,
        spec: None,
        scope: Scope::default(),
    };
    let conflict = Conflict {
        files: vec!["clash.rs".into()],
        task: TaskId(3),
        title: "Original".into(),
        intent: "ORIGINAL-INTENT".into(),
        target_commit: CommitId::new("ccc"),
        task_commit: CommitId::new("ddd"),
        reverted: None,
    };
    Context {
        base: Some(CommitId::new("aaa")),
        head: Some(CommitId::new("bbb")),
        conflict: Some(conflict),
        submission: Some(Submission::default()),
        ..Context::new(task, "trunk")
    }
}

/// Has every part. `pad` is added to each text that must be bounded.
fn full(pad: &str) -> Context {
    let text = |name: &str| format!("{name}{pad}");
    let red = GateResult {
        outcome: GateOutcome::Failed,
        output: format!("{pad}OUTPUT"),
        fails_on_target: Some(true),
        ..GateResult::of(Gate::Verify, vec![])
    };
    let markers = vec![message!("diff_gate.conflict_marker", file = "a.rs", line = 2)];
    let results =
        vec![GateResult::of(Gate::Size, vec![]), GateResult::of(Gate::ConflictMarkers, markers), red];
    let finding = Finding {
        severity: Severity::MustFix,
        problem: text("FINDING"),
        file: Some("a.rs".into()),
        line: Some(4),
    };
    let sibling = Sibling { id: TaskId(6), title: text("SIBLING"), status: "done".into() };
    let flag = message!("diff_flag.test_file_deleted", file = "t.py");
    let plan = r#"{"plan": "OLD-PLAN", "subtasks": [{"title": "OLD-PART", "complexity": "easy"}]}"#;

    let mut context = bare();
    context.task.body = "BODY".into();
    context.task.complexity = Some(Complexity::Medium);
    context.task.spec =
        Some(Spec { spec: "SPEC".into(), acceptance: vec!["CRITERION".into()], files: vec![] });
    context.task.scope = Scope::parse(&["src/**".into()]).expect("a glob");
    context.gate_commands = vec![GateCommand { gate: Gate::Verify, command: "make test".into() }];
    context.max_diff_lines = Some(2000);
    context.language = Some("Simplified Chinese".into());
    context.repository_instructions = text("INSTRUCTIONS");
    context.previous_plan = Some(serde_json::from_str(plan).expect("a plan"));
    context.memory = Memory {
        last_failure: vec![
            Failure::Gates { results: results.clone(), on_landing: false },
            Failure::Review { summary: text("SUMMARY"), findings: vec![finding.clone()] },
            Failure::Rejected { reason: text("REASON") },
            Failure::Answered { question: text("QUESTION"), answer: text("REPLY") },
            Failure::AgentError { detail: format!("{pad}CRASH") },
            Failure::NoChanges { denials: vec![text("DENIAL")] },
        ],
        agent_rules: text("PROJECT-RULES"),
        parent: Some(Parent {
            id: TaskId(5),
            title: "P".into(),
            intent: text("INTENT"),
            siblings: vec![sibling],
        }),
        global_rules: text("GLOBAL-RULES"),
    };
    context.submission = Some(Submission {
        report: text("REPORT"),
        gates: results,
        flags: vec![Flag { kind: FlagKind::TestDeleted, file: None, line: None, message: flag }],
        earlier_findings: vec![finding],
        files: vec![SubmittedFile { path: "a.rs".into(), added: 3, removed: 1 }],
        diff: text("DIFF"),
    });
    context
}

#[track_caller]
fn assert_in_order(text: &str, parts: &str) {
    parts.split('|').fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("`{part}` is missing or out of order in:\n{text}")).1
    });
}

#[test]
fn every_prompt_has_a_fixed_opening_then_the_layers_in_order_and_bounded() {
    let (small, huge) = (full(""), full(&"长".repeat(100_000)));
    for step in STEPS {
        let [bare, small, huge] = [&bare(), &small, &huge].map(|context| prompt(step, context).unwrap());
        assert_eq!(bare[..600], huge[..600]);
        assert_in_order(&bare, "Never push, publish or deploy|Task 7: Parse dates|`trunk`");
        for text in [&small, &huge] {
            assert_in_order(
                text,
                "a.rs:2 has a conflict marker|also fails on the target|OUTPUT|SUMMARY|a.rs:4: FINDING|REASON|\
                 QUESTION|REPLY|CRASH|DENIAL|PROJECT-RULES|INTENT|6 (done): SIBLING|GLOBAL-RULES|INSTRUCTIONS|\
                 BODY|src/**|Simplified Chinese",
            );
        }
        assert!(
            !small.contains("[truncated") && !small.contains("Gate `size`") && huge.contains("[truncated")
        );
        assert!(
            huge.len() < 140_000 + if step.role() == Role::Reviewer { MAX_DIFF_BYTES + 20_000 } else { 0 }
        );
    }
}

#[test]
fn each_step_gets_its_own_material() {
    let review =
        "CRITERION|clash.rs|`verify` failed|t.py is deleted|FINDING|REPORT|a.rs +3 -1|DIFF|`verdict`";
    for (step, parts) in [
        (Step::Spec, "previous spec|SPEC|CRITERION|`acceptance`"),
        (Step::Decompose, "OLD-PLAN|1. OLD-PART|depth 1. Levels left below it: 3"),
        (
            Step::Execute,
            "SPEC|1. CRITERION|verify: make test|git diff aaa|Maestro commits|{\"blocked\"|## Summary",
        ),
        (Step::Resolve, "ORIGINAL-INTENT|clash.rs|git diff ccc...ddd|{\"blocked\"|## Kept from both sides"),
        (Step::CodeReview, review),
        (Step::SecurityReview, review),
    ] {
        assert_in_order(&prompt(step, &full("")).unwrap(), parts);
    }
    let mut deep = bare();
    deep.task.depth = MAX_DEPTH - 1;
    assert_in_order(&prompt(Step::Decompose, &deep).unwrap(), "none may be `hard`");
    assert!(prompt(Step::CodeReview, &Context { submission: None, ..bare() }).is_err());
    assert!(prompt(Step::Resolve, &Context { conflict: None, ..bare() }).is_err());
}

#[test]
fn a_large_body_arrives_intact() {
    let mut context = bare();
    context.task.body = "- \"it's\" {{ x }} {% y %} <a> ```\r\n\n\n".repeat(60_000);
    assert!(prompt(Step::Execute, &context).unwrap().contains(&context.task.body));
}

#[test]
fn a_cut_diff_says_how_to_read_the_rest() {
    let review = |length: usize| {
        let submission = Some(Submission { diff: "x".repeat(length), ..Submission::default() });
        prompt(Step::CodeReview, &Context { submission, ..bare() }).unwrap()
    };
    assert!(!review(MAX_DIFF_BYTES).contains("cut short"));
    assert_in_order(&review(MAX_DIFF_BYTES + 1), "[truncated|cut short|git diff aaa bbb -- PATH");
}

#[test]
fn untrusted_text_cannot_close_its_block() {
    let closing_tags = |diff: &str| {
        let submission = Some(Submission { diff: diff.into(), ..Submission::default() });
        let text = prompt(Step::CodeReview, &Context { submission, ..bare() }).unwrap();
        text.lines().filter(|line| line.starts_with("</untrusted-diff")).map(String::from).collect::<Vec<_>>()
    };
    let learned = closing_tags("x").remove(0);
    let tags = closing_tags(&learned);
    assert!(tags[0] == learned && tags[1] != learned);
}

#[test]
fn a_prompt_echoed_back_is_no_answer() {
    for step in STEPS {
        let answer = parse(step, &prompt(step, &full("")).unwrap(), 1);
        assert!(matches!(answer, Err(_) | Ok(Answer::Report(Report::Written(_)))));
    }
}

#[test]
fn a_resumed_conversation_is_told_only_what_may_be_new() {
    let mut context = full("");
    context.memory.last_failure = vec![Failure::Note { note: "NOTE".into() }];
    let error = message!("answer.cut_off");
    for (text, news) in [
        (follow_up(Step::Execute, &context), "NOTE"),
        (follow_up(Step::Spec, &context), "NOTE"),
        (correction(Step::Spec, &context, &error, true), "block is cut off"),
    ] {
        let text = text.unwrap();
        assert!(text.contains(news) && !text.contains("BODY") && !text.contains("INSTRUCTIONS"), "{text}");
    }
    assert_in_order(&follow_up(Step::Execute, &context).unwrap(), "NOTE|PROJECT-RULES|SIBLING|GLOBAL-RULES");
    assert_in_order(&correction(Step::Spec, &context, &error, false).unwrap(), "BODY|block is cut off");
}
