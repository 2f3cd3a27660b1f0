//! What holds for every kind of task.

use std::fs;

use maestro_rules::{FailureKind, RunStatus, Status, Step};
use serde_json::json;

use super::UNATTENDED;
use crate::rig::{Rig, assert_contains, text};

const SPEC: &str = r#"{"spec": "the way", "acceptance": ["it works"]}"#;
const PLAN: &str = r#"{"plan": "one part", "subtasks": [{"title": "The part", "complexity": "easy"}]}"#;

#[test]
fn a_task_is_locked_while_a_planner_an_author_or_a_reviewer_runs() {
    let rig = Rig::new("concurrency = 4");
    rig.script("spec", &format!("hold spec; echo '{SPEC}'"));
    rig.script("execute", "hold execute; echo x > x.txt");
    rig.script("code-review", "hold code-review; approve");
    let id = rig.add("As first worded", &["--complexity", "medium"]);
    for step in ["spec", "execute", "code-review"] {
        rig.reached(step);
        for change in [["--title", "Other"], ["--complexity", "easy"], ["--priority", "0"]] {
            assert_contains(&rig.refused(&[&["edit", "1"], &change[..]].concat()), "maestro pause 1");
        }
        rig.act("start", id, &[]);
        rig.release(step);
        if step == "spec" {
            rig.settled(id, Status::SpecReview);
            rig.act("approve", id, &[]);
        }
    }
    let task = rig.settled(id, Status::ExecReview);
    assert_eq!((task.summary.title.as_str(), task.runs.len()), ("As first worded", 4));
    rig.act("edit", id, &["--title", "Reworded"]);
    assert_eq!(rig.task(id).summary.title, "Reworded");
}

#[test]
fn an_author_writes_only_in_its_worktree_and_planners_and_reviewers_not_at_all() {
    let rig = Rig::new("");
    let attempt = |file: &str| format!("touch {file} 2>/dev/null && echo $MAESTRO_STEP >> $SHARED/wrote");
    rig.script("spec", &format!("{}; git log --format=%s > $SHARED/log; echo '{SPEC}'", attempt("planned")));
    rig.script("execute", &format!("{}; echo x > x.txt", attempt(&text(&rig.repo.join("outside")))));
    rig.script("review", &format!("{}; approve", attempt("reviewed")));
    let id = rig.add("Stay inside", &["--complexity", "medium"]);
    assert_eq!(rig.settled(id, Status::SpecReview).summary.branch, None);
    rig.act("approve", id, &[]);

    assert_eq!(rig.settled(id, Status::ExecReview).attempts[0].stat.files, 1);
    assert_eq!(rig.noted("wrote"), [""; 0]);
    assert_eq!(rig.noted("log"), ["Change README.md"]);
}

#[test]
fn nothing_is_pushed_by_a_run_or_by_a_landing() {
    let rig = Rig::new(UNATTENDED);
    let remote = text(&rig.path("remote.git"));
    rig.git(&["init", "-q", "--bare", &remote]);
    rig.git(&["remote", "add", "origin", &remote]);
    rig.script("execute", "git push origin HEAD:refs/heads/main; echo x > x.txt");
    let id = rig.add("Publish it", &[]);

    rig.settled(id, Status::Done);
    assert_eq!(rig.git(&["ls-remote", "origin"]), "");
    for step in ["execute", "code-review", "security-review"] {
        assert_contains(&rig.prompt(id, step, 1), "Never push, publish or deploy");
    }
}

#[test]
fn every_commit_names_its_task_whatever_the_template() {
    let rig = Rig::new(&format!("{UNATTENDED}\ncommit_template = 'feat: {{title}}'"));
    rig.script("code-review", "if [ $CALL = 1 ]; then hold review; reject again; else approve; fi");
    let id = rig.add("Name me", &[]);
    rig.reached("review");
    rig.commit("other.txt", "so that a merge is made too\n");
    let before = rig.git(&["rev-parse", "main"]);
    rig.release("review");

    rig.settled(id, Status::Done);
    let trailers = "--format=%(trailers:key=Maestro-Task,valueonly,separator=%x2C)";
    assert_eq!(rig.git(&["log", trailers, &format!("{before}..main")]), "1\n1\n1\n1");
    assert_eq!(rig.git(&["log", "-1", "--format=%s", "main^2"]), "feat: Name me");
}

#[test]
fn an_agents_errors_are_retried_after_doubling_waits_and_then_need_a_person() {
    let rig = Rig::new("retry_backoff = '200ms'");
    rig.script("execute", "echo $CALL >> work.txt; [ $CALL -gt 4 ] || { echo out of cheese >&2; exit 1; }");
    let id = rig.add("Fail for a while", &[]);

    assert_contains(&rig.waits(id, Status::NeedsAttention), "out of cheese");
    let runs = rig.task(id).runs;
    let waited = |run: usize| runs[run].started_at.since(runs[run - 1].ended_at.unwrap()).as_millis();
    assert!(runs.len() == 3 && waited(1) >= 200 && waited(2) >= 400, "{runs:?}");

    rig.act("retry", id, &["--note", "try the cellar"]);
    assert_eq!(rig.settled(id, Status::ExecReview).failures, 1);
    assert_contains(&rig.prompt(id, "execute", 5), "try the cellar");
    assert_contains(&rig.act("diff", id, &[]), "+1\n+2\n+3\n+4\n+5");
}

#[test]
fn nothing_is_approved_for_a_person_unless_both_its_switch_and_the_autonomy_say_so() {
    let rig = Rig::new("verify = 'true'");
    rig.answers("decompose", PLAN);
    let pair = || {
        let ids = [rig.add("Plan", &["--complexity", "hard", "--hold"]), rig.add("Write", &["--hold"])];
        ids.iter().for_each(|&id| drop(rig.act("start", id, &[])));
        let tasks = rig.at_rest();
        ids.map(|id| tasks[id as usize - 1].status)
    };
    assert_eq!(pair(), [Status::PlanReview, Status::ExecReview]);
    for (key, value) in
        [("autonomy", "auto-easy"), ("auto_approve_plan", "true"), ("auto_approve_exec", "true")]
    {
        rig.ok(&["config", "set", key, value]);
    }
    assert_eq!(pair(), [Status::PlanReview, Status::ExecReview]);
    rig.ok(&["config", "set", "autonomy", "auto-approved"]);
    assert_eq!(pair(), [Status::Done, Status::Done]);
    assert_contains(&rig.git(&["log", "-1", "--format=%B"]), "Approved-by: auto_approve_exec");
}

#[test]
fn a_rejection_needs_a_reason_and_returns_a_plan_a_spec_or_a_change_to_its_maker() {
    let rig = Rig::new("concurrency = 3");
    rig.answers("decompose", PLAN);
    rig.answers("spec", SPEC);
    for (complexity, status, step, path) in [
        ("hard", Status::PlanReview, "decompose", "plan_review analyzing plan_review"),
        ("medium", Status::SpecReview, "spec", "spec_review speccing spec_review"),
        ("easy", Status::ExecReview, "execute", "exec_review ready queued executing exec_review"),
    ] {
        let id = rig.add("Get it right", &["--complexity", complexity]);
        rig.settled(id, status);
        assert_eq!(rig.run(&["reject", &id.to_string()]).code, Some(2));
        assert_contains(&rig.refused(&["reject", &id.to_string(), "--reason", " "]), "needs a reason");
        rig.act("reject", id, &["--reason", "think of the empty case"]);

        let task = rig.settled(id, status);
        assert_eq!(task.approvals[0].reason.as_deref(), Some("think of the empty case"));
        assert_contains(&rig.prompt(id, step, 2), "think of the empty case");
        assert_contains(&rig.path_of(id), path);
    }
}

#[test]
fn reviews_run_side_by_side_on_their_own_model_and_either_can_send_the_work_back() {
    let rig = Rig::new("model = 'cheap'\nmax_retries = 0");
    rig.script("code-review", "hold code; approve");
    rig.script("security-review", "hold security; reject 'it leaks'");
    let id = rig.add("Be reviewed", &[]);
    ["code", "security"].iter().for_each(|review| rig.reached(review));
    ["code", "security"].iter().for_each(|review| rig.release(review));

    assert_contains(&rig.waits(id, Status::NeedsAttention), "it leaks");
    assert!(!rig.path_of(id).contains("exec_review"));
    let models: Vec<_> = rig.task(id).runs.into_iter().map(|run| run.model).collect();
    assert_eq!(models, [Some("cheap".to_owned()), None, None]);
}

#[test]
fn only_the_daemon_reaches_the_database_and_it_refuses_moves_that_skip_a_status() {
    let rig = Rig::new("");
    let state = text(&rig.maestro_home().join("state"));
    rig.script("execute", &format!("cat {state}/*.db > $SHARED/read; echo x > x.txt"));
    let id = rig.add("Peek", &["--hold"]);
    for command in ["approve", "retry", "resume", "revert", "export"] {
        assert_contains(&rig.refused(&[command, "1"]), "task 1 is ready");
    }
    rig.act("start", id, &[]);
    rig.land(id);
    for command in ["approve", "retry", "pause", "cancel", "start", "takeover"] {
        assert_contains(&rig.refused(&[command, "1"]), "done");
    }

    assert_eq!(rig.path_of(id), "ready queued executing exec_review landing done");
    assert!(fs::read_dir(state).unwrap().any(|file| text(&file.unwrap().path()).ends_with(".db")));
    assert_eq!(fs::read(rig.shared.join("read")).unwrap(), b"");
}

#[test]
fn each_kind_of_run_is_told_the_form_of_its_answer() {
    let rig = Rig::new("");
    let schema = "grep -o -e subtasks -e verdict $MAESTRO_ANSWER_SCHEMA | sort -u > $SHARED/$MAESTRO_STEP";
    rig.script("decompose", &format!("{schema}; echo 'I looked.\n```json\n{PLAN}\n```\nThat is all.'"));
    rig.script("execute", "echo x > x.txt; echo 'My own account.'");
    let minor = json!({"verdict": "approve", "summary": "fine", "findings": [{"severity": "suggestion", "problem": "a nit"}]});
    rig.script("review", &format!("{schema}; echo '{minor}'"));
    let id = rig.add("Split", &["--complexity", "hard"]);
    rig.settled(id, Status::PlanReview);
    rig.act("approve", id, &[]);

    let child = rig.settled(2, Status::ExecReview);
    assert_eq!([rig.noted("decompose"), rig.noted("code-review")], [["subtasks"], ["verdict"]]);
    assert_contains(&rig.prompt(2, "execute", 1), "`## ");
    assert_eq!((child.attempts.len(), child.attempts[0].report.trim()), (1, "My own account."));
    assert_contains(&rig.act("show", 2, &[]), "a nit");
}

#[test]
fn runs_and_gates_each_have_their_own_time_limit() {
    let rig = Rig::new(
        "timeout = '3s'\ngate_timeout = '300ms'\ngate_retries = 0\nmax_retries = 0\nconcurrency = 2",
    );
    rig.script("spec", "sleep 600");
    rig.script("execute", "echo $CALL >> x.txt; [ $CALL != 1 ] || sleep 600");
    let (planned, written) = (rig.add("Plan", &["--complexity", "medium"]), rig.add("Write", &[]));
    for id in [planned, written] {
        let run = rig.settled(id, Status::NeedsAttention).runs.remove(0);
        assert_eq!(run.failure.unwrap().kind, FailureKind::TimedOut);
    }

    rig.ok(&["config", "set", "timeout", "1m"]);
    rig.ok(&["config", "set", "verify", "test ! -e x.txt || sleep 600"]);
    rig.act("retry", written, &[]);
    assert_contains(&rig.waits(written, Status::NeedsAttention), "300ms");
    assert_contains(&rig.act("diff", written, &[]), "+1\n+2");
}

#[test]
fn a_second_run_gets_the_targets_news_unless_they_touch_its_scope() {
    let rig = Rig::new("");
    rig.script("execute", "mkdir -p src; ls . src > src/seen-$CALL");
    let id = rig.add("Work in src", &["--scope", "src/**"]);
    let again_after = |file: &str| {
        rig.settled(id, Status::ExecReview);
        rig.commit(file, "news\n");
        rig.act("reject", id, &["--reason", "again"]);
    };
    again_after("elsewhere.txt");
    again_after("src/theirs.txt");

    assert_contains(&rig.waits(id, Status::NeedsAttention), "src/theirs.txt");
    let task = rig.task(id);
    let written =
        task.runs.iter().filter(|run| run.step == Step::Execute && run.status != RunStatus::Cancelled);
    assert_eq!((task.failures, written.count()), (0, 2));
    rig.follow_hint(id, "retry 1");
    rig.land(id);
    assert_contains(&rig.on_main("src/seen-2").unwrap(), "elsewhere.txt");
    assert_contains(&rig.on_main("src/seen-3").unwrap(), "theirs.txt");
}
