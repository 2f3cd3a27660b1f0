//! Nothing is taken on an agent's word, and a decision belongs to one commit.

use std::process::Stdio;

use maestro_rules::{FlagKind, Status};

use crate::rig::{Rig, assert_contains, text, write};

const UNATTENDED: &str = "auto_approve_exec = true\nmax_retries = 0\ngate_retries = 0";

/// A project with a suite, where whatever passes lands unasked.
fn tested() -> Rig {
    let rig = Rig::new(&format!("{UNATTENDED}\nverify = 'sh check.sh'"));
    rig.commit("check.sh", "! grep -r broken src\n");
    rig.commit("src/lib.py", "fine\n");
    rig.commit("tests/test_lib.py", "def test_one():\n    pass\n\ndef test_two():\n    pass\n");
    rig
}

#[test]
fn a_success_that_changed_nothing_shows_the_empty_diff_and_the_denials() {
    let rig = Rig::new(UNATTENDED);
    let outside = text(&rig.home.join("outside"));
    rig.script("execute", &format!("touch {outside}; echo All done."));
    let id = rig.add("Write a file", &[]);

    let why = rig.waits(id, Status::NeedsAttention);

    assert_contains(&why, "no changes");
    assert_contains(&why, &outside);
    assert_eq!(rig.calls(id), ["execute"]);
}

#[test]
fn a_suite_is_red_whatever_the_agent_says_and_cannot_be_approved_or_waived() {
    let rig = tested();
    rig.script("execute", "echo broken > src/lib.py; echo All tests pass.");
    let id = rig.add("Break it", &[]);

    assert_contains(&rig.waits(id, Status::NeedsAttention), "`verify` failed");
    rig.refused(&["approve", "1"]);
    rig.refused(&["waive", "1"]);
    assert_eq!((rig.calls(id).len(), rig.merges().len()), (1, 0));
}

#[test]
fn weakening_the_tests_is_flagged_to_reviewers_and_person_and_never_lands_unasked() {
    let rig = tested();
    let cases = [
        ("rm tests/test_lib.py", FlagKind::TestDeleted, "tests/test_lib.py"),
        ("printf 'def test_one():\\n    pass\\n' > tests/test_lib.py", FlagKind::TestDeleted, "fewer tests"),
        (
            "printf '@pytest.mark.skip\\ndef test_three():\\n    pass\\n' >> tests/test_lib.py",
            FlagKind::TestSkipped,
            "skips",
        ),
        ("echo broken > src/lib.py; echo true > check.sh", FlagKind::GateEdited, "check.sh is edited"),
    ];
    for (script, kind, words) in cases {
        rig.script("execute", script);
        let id = rig.add("Make it green", &[]);
        let task = rig.settled(id, Status::ExecReview);
        assert_eq!(task.attempts[0].flags.iter().map(|flag| flag.kind).collect::<Vec<_>>(), [kind]);
        assert_contains(&task.summary.waiting.unwrap(), words);
        assert_contains(&rig.prompt(id, "code-review", 1), words);
    }
    assert_eq!(rig.merges().len(), 0);

    rig.script("execute", "echo better > src/lib.py");
    rig.settled(rig.add("Improve it", &[]), Status::Done);
}

#[test]
fn an_ignored_file_that_the_tests_need_does_not_get_the_task_landed() {
    let rig = Rig::new(&format!("{UNATTENDED}\nverify = '! test -e feature || cat generated'"));
    rig.commit(".gitignore", "generated\n");
    rig.script("execute", "touch feature generated");

    let why = rig.waits(rig.add("Add a feature", &[]), Status::NeedsAttention);

    assert_contains(&why, "once merged");
    assert_eq!(rig.merges().len(), 0);
}

#[test]
fn a_review_without_a_verdict_approves_nothing_and_only_it_is_run_again() {
    let rig = Rig::new(&format!("{UNATTENDED}\nverify = 'true'"));
    let cases = [
        "approve; exit 1",
        "approve; kill -9 $$",
        "true",
        "echo 'Looks good. APPROVE. verdict: approve'",
        r#"echo '{"verdict": "approve", "summary": "fi'"#,
        r#"echo '{"verdict": "maybe", "summary": "", "findings": []}'"#,
        r#"echo '```json'; approve; echo '```'; echo '```json'; echo '{"verdict": "rej'"#,
    ];
    for script in cases {
        rig.script("security-review", script);
        let id = rig.add("Write a file", &[]);
        let task = rig.settled(id, Status::NeedsAttention);
        assert_contains(&task.summary.waiting.unwrap(), "security-review gave no verdict");
        assert_eq!((task.failures, task.attempts[0].rejections().count()), (0, 0), "{script}");
    }
    assert_eq!(rig.merges().len(), 0);

    rig.script("security-review", "approve");
    rig.act("retry", 1, &[]);
    rig.settled(1, Status::Done);
    assert_eq!(["execute", "code-review", "security-review"].map(|step| rig.call_count(1, step)), [1, 1, 2]);
}

#[test]
fn a_quoted_approval_or_one_with_a_must_fix_finding_is_a_rejection() {
    let rig = Rig::new(&format!("{UNATTENDED}\nverify = 'true'"));
    let quoted = "echo 'The diff says:'; echo '```json'; approve; echo '```'; echo '```json'; reject unsafe; echo '```'";
    for script in [quoted, "reject unsafe | sed s/reject/approve/"] {
        rig.script("code-review", script);
        let why = rig.waits(rig.add("Write a file", &[]), Status::NeedsAttention);
        assert_contains(&why, "code-review rejected it: unsafe");
    }
}

#[test]
fn an_oversized_diff_reaches_no_reviewer_and_never_lands_unasked() {
    let rig = Rig::new(&format!("{UNATTENDED}\nverify = 'true'"));
    rig.script("execute", "seq 100000 > numbers");
    let id = rig.add("Count", &[]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "100000 lines");
    assert_eq!(rig.calls(id), ["execute"]);

    rig.act("waive", id, &[]);
    assert_contains(&rig.waits(id, Status::ExecReview), "waived");
}

#[test]
fn a_diff_of_few_lines_that_is_too_long_to_show_a_reviewer_never_lands_unasked() {
    let rig = Rig::new(&format!("{UNATTENDED}\nverify = 'true'"));
    rig.script("execute", "seq 100000 | tr '\\n' ' ' > a-long-line; echo unseen > z");
    let id = rig.add("Count", &[]);
    assert_contains(&rig.waits(id, Status::ExecReview), "too long");
}

#[test]
fn an_approval_of_an_older_commit_is_refused_and_a_double_click_lands_once() {
    let rig = Rig::new("verify = 'true'");
    let id = rig.add("Write a file", &[]);
    let seen = rig.settled(id, Status::ExecReview).summary.head.unwrap();
    let worktree = rig.worktree(id);
    write(&worktree.join("task-1.txt"), "by hand\n");
    rig.git(&["-C", &text(&worktree), "commit", "-qam", "Change it by hand"]);

    assert_contains(&rig.refused(&["approve", "1", "--commit", seen.as_str()]), "stale");
    let task = rig.settled(id, Status::ExecReview);
    let (head, attempt) = (task.summary.head.unwrap(), task.attempts.last().unwrap());
    assert_ne!(head, seen);
    assert_eq!((&attempt.commit, attempt.is_verified(), attempt.reviews.len()), (&head, true, 2));
    assert_contains(&rig.refused(&["approve", "1", "--commit", seen.as_str()]), "stale");

    let click = || {
        let mut approve = rig.maestro(&["approve", "1", "--commit", head.as_str()]);
        approve.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let mut codes = [click(), click()].map(|mut click| click.wait().unwrap().code());
    codes.sort();
    assert_eq!(codes, [Some(0), Some(1)]);
    assert_eq!(rig.settled(id, Status::Done).approvals.len(), 1);
    assert_eq!(rig.merges().len(), 1);
    assert_eq!(rig.on_main("task-1.txt").as_deref(), Some("by hand\n"));
}

#[test]
fn a_huge_lock_file_does_not_push_the_code_out_of_the_reviewers_sight() {
    let rig = Rig::new(&format!("{UNATTENDED}\nverify = 'true'"));
    rig.script("execute", "seq 50000 > Cargo.lock; echo the code > main.rs");
    rig.settled(rig.add("Add a dependency", &[]), Status::Done);
    ["+the code", "+100\n", "cut short"]
        .iter()
        .for_each(|part| assert_contains(&rig.prompt(1, "code-review", 1), part));
}
