//! Gates and approvals when nobody is there: what lands by itself, and what waits and why.

use maestro_rules::{Gate, GateOutcome, Status};

use super::UNATTENDED;
use crate::rig::{Rig, assert_contains};

#[test]
fn a_change_that_is_unverified_or_weakens_the_tests_always_waits_for_a_person() {
    let rig = Rig::unregistered();
    rig.commit("check.sh", "true\n");
    rig.commit("tests/test_a.py", "def test_a():\n    pass\n");
    rig.init("auto_approve_exec = true\nverify = ''");
    assert_contains(&rig.waits(rig.add("Unverified", &[]), Status::ExecReview), "not verified");

    rig.ok(&["config", "set", "verify", "sh check.sh"]);
    for (edit, caveat) in
        [("rm tests/test_a.py", "tests/test_a.py is deleted"), ("echo : >> check.sh", "check.sh is edited")]
    {
        rig.script("execute", edit);
        let id = rig.add("Weaken", &[]);
        assert_contains(&rig.waits(id, Status::ExecReview), caveat);
        assert_contains(&rig.prompt(id, "code-review", 1), caveat);
    }
}

#[test]
fn a_waiver_is_for_one_commit_and_never_for_a_command() {
    let rig = Rig::new(&format!("{UNATTENDED}\nmax_retries = 0"));
    let id = rig.add("Stray", &["--scope", "src/**"]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "outside the task's scope");
    assert_contains(&rig.refused(&["waive", "1", "verify"]), "cannot be waived");
    assert_contains(&rig.refused(&["waive", "1", "size"]), "no such red gate");
    rig.follow_hint(id, "waive 1");
    assert_contains(&rig.waits(id, Status::ExecReview), "`scope` was waived");
    assert_eq!(rig.call_count(id, "execute"), 1);

    rig.act("reject", id, &["--reason", "again"]);
    rig.settled(id, Status::NeedsAttention);
    rig.act("waive", id, &["scope"]);
    rig.land(id);
    assert_contains(&rig.git(&["log", "-1", "--format=%B"]), "scope waived");
}

#[test]
fn a_command_that_passes_on_its_second_try_is_flaky_and_blames_nobody() {
    let rig = Rig::new("auto_approve_exec = true\nverify = '! mkdir $SHARED/tried'");
    let task = rig.settled(rig.add("Be lucky", &[]), Status::Done);

    let verify = task.attempts[0].gates.iter().find(|result| result.gate == Gate::Verify).unwrap();
    assert_eq!((verify.outcome, task.failures, task.runs.len()), (GateOutcome::Flaky, 0, 3));
    assert_contains(&rig.act("show", 1, &[]), "flaky");
}

#[test]
fn a_command_that_fails_on_the_target_too_says_so_and_a_task_that_mends_it_lands() {
    let rig = Rig::new(
        "auto_approve_exec = true\nverify = 'test -e task-2.txt'\nmax_retries = 1\ngate_retries = 0",
    );
    let bystander = rig.add("Unrelated", &[]);
    assert_contains(&rig.waits(bystander, Status::NeedsAttention), "also fails on the target");
    assert_contains(&rig.prompt(bystander, "execute", 2), "also fails on the target");

    rig.settled(rig.add("Mend it", &[]), Status::Done);
    rig.act("retry", bystander, &[]);
    rig.settled(bystander, Status::Done);
}

#[test]
fn an_agents_question_parks_the_task_at_no_cost_and_the_answer_reaches_it() {
    let rig = Rig::new("max_retries = 0");
    rig.script(
        "execute",
        r#"echo $CALL >> work.txt; [ $CALL = 2 ] || echo '{"blocked": "Tabs or spaces?"}'"#,
    );
    let id = rig.add("Indent", &[]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "Tabs or spaces?");
    assert_eq!(rig.task(id).failures, 0);

    rig.act("retry", id, &["--note", "Spaces, four."]);
    rig.settled(id, Status::ExecReview);
    for step_and_call in [("execute", 2), ("code-review", 1)] {
        let prompt = rig.prompt(id, step_and_call.0, step_and_call.1);
        assert!(prompt.contains("Tabs or spaces?") && prompt.contains("Spaces, four."), "{prompt}");
    }
    assert_contains(&rig.act("diff", id, &[]), "+1\n+2");
}

#[test]
fn a_reviewer_who_always_finds_a_new_blocker_parks_the_task_with_its_history() {
    let rig = Rig::new("");
    rig.script("code-review", r#"reject "blocker $CALL""#);
    let task = rig.settled(rig.add("Never enough", &[]), Status::NeedsAttention);

    let rejections = task.attempts.iter().flat_map(|attempt| attempt.rejections());
    let found: Vec<_> = rejections.map(|by| by.review.findings[0].problem.as_str()).collect();
    assert_eq!(found, ["blocker 1", "blocker 2", "blocker 3"]);
    assert_contains(&rig.prompt(1, "code-review", 3), "blocker 2");
}
