//! Reverting, taking over and exporting, and the figures afterwards.

use std::fs::File;

use maestro_api::ExportResponse;
use maestro_rules::{Stats, Status};

use super::UNATTENDED;
use crate::rig::{Rig, assert_contains, text, write};

/// A person takes the task over, and types this into the shell.
fn take_over(rig: &Rig, id: u32, typed: &str) {
    write(&rig.path("typed"), typed);
    let ran =
        rig.maestro(&["takeover", &id.to_string()]).stdin(File::open(rig.path("typed")).unwrap()).output();
    assert!(ran.as_ref().unwrap().status.success(), "{ran:?}");
}

#[test]
fn a_revert_is_a_task_that_takes_the_same_gates_and_needs_no_author() {
    let rig = Rig::new(UNATTENDED);
    rig.settled(rig.add("Regrettable", &[]), Status::Done);
    rig.commit("later.txt", "x\n");
    rig.act("revert", 1, &[]);
    assert_contains(&rig.refused(&["revert", "1"]), "task 2 already reverts");

    let revert = rig.settled(2, Status::Done);
    assert!(revert.attempts[0].is_verified() && revert.runs.len() == 2, "{revert:?}");
    assert_eq!(rig.git(&["ls-tree", "--name-only", "main"]), "README.md\nlater.txt");
}

#[test]
fn a_revert_that_conflicts_is_resolved_by_an_agent_that_is_told_it_is_a_revert() {
    let rig = Rig::new(UNATTENDED);
    rig.settled(rig.add("Regrettable", &[]), Status::Done);
    rig.commit("task-1.txt", "call 1\nbuilt on it\n");
    rig.script("resolve", "echo built on it > task-1.txt");
    rig.act("revert", 1, &[]);

    rig.settled(2, Status::Done);
    assert_contains(&rig.prompt(2, "resolve", 1), &format!("git diff {0}^ {0}", rig.task(1).landed.unwrap()));
    assert_eq!(rig.on_main("task-1.txt").as_deref(), Some("built on it\n"));
}

#[test]
fn a_takeover_stops_the_author_and_what_the_person_leaves_takes_every_gate() {
    let rig = Rig::new("verify = 'grep -q person work.txt'");
    rig.script("execute", "echo agent > work.txt; hold author");
    let id = rig.add("Hand it over", &[]);
    rig.reached("author");
    take_over(&rig, id, "echo person >> work.txt");
    assert!(rig.settled(id, Status::ExecReview).attempts[0].is_verified());

    take_over(&rig, id, "echo committed >> work.txt; git commit -q -a -m 'By hand'; exit 1");
    let task = rig.land(id);
    assert_eq!((task.attempts.len(), task.failures, rig.call_count(id, "code-review")), (2, 0, 2));
    assert_eq!(rig.on_main("work.txt").as_deref(), Some("agent\nperson\ncommitted\n"));
    assert_eq!(rig.call_count(id, "execute"), 1);
}

#[test]
fn an_exported_branch_can_be_pushed_and_a_merge_made_elsewhere_completes_the_task() {
    let rig = Rig::new("verify = 'true'");
    let remote = text(&rig.path("remote.git"));
    rig.git(&["init", "-q", "--bare", &remote]);
    rig.git(&["remote", "add", "upstream", &remote]);
    let id = rig.add("For a pull request", &["--body", "the purpose"]);
    rig.settled(id, Status::ExecReview);

    let export: ExportResponse = rig.json(&["export", "1"]);
    for part in ["the purpose", "`verify`: passed", "code-review", "security-review", export.head.as_str()] {
        assert_contains(&export.body, part);
    }
    assert_contains(&rig.act("export", id, &[]), &format!("git push upstream {}", export.branch));
    rig.git(&["push", "-q", "upstream", &export.branch]);
    rig.git(&["merge", "-q", "--squash", &format!("upstream/{}", export.branch)]);
    rig.git(&["commit", "-q", "-m", "Squashed by the code host"]);

    rig.land(id);
    assert_eq!(rig.git(&["log", "-1", "--format=%s"]), "Squashed by the code host");
}

#[test]
fn stats_count_runs_first_passes_and_who_rejects_and_never_call_an_unknown_cost_zero() {
    let rig = Rig::new(&format!("{UNATTENDED}\nmodel = 'writer'\ndaily_budget_usd = 5"));
    rig.script("code-review", "if [ $MAESTRO_TASK$CALL = 21 ]; then reject no; else approve; fi");
    rig.add("At once", &[]);
    rig.add("At last", &[]);
    rig.at_rest();

    let stats: Stats = rig.json(&["stats"]);
    assert_eq!((stats.total.runs, stats.total.cost_usd, stats.first_pass_rate), (9, None, Some(0.5)));
    assert_eq!((stats.rejections[0].by.as_str(), stats.rejections[0].rejected), ("code-review", 1));
    let runs_of = |rows: &[maestro_rules::NamedSpending], name: &str| {
        rows.iter().find(|row| row.name.as_deref() == Some(name)).map(|row| row.spending.runs)
    };
    assert_eq!((runs_of(&stats.by_role, "reviewer"), runs_of(&stats.by_model, "writer")), (Some(6), Some(3)));
    assert!(!rig.ok(&["stats"]).contains("$0"));
    assert_eq!(rig.ok(&["events"]).matches("count toward no budget").count(), 2);
}
