//! The whole way when nothing goes wrong, and what is printed and left behind.

use maestro_api::Analysis;
use serde_json::Value;

use super::{CONTINUE, START};
use crate::rig::{Rig, assert_contains, write};

#[test]
fn an_idea_in_an_empty_folder_becomes_a_tested_product() {
    let mut rig = Rig::empty();
    rig.env.insert("MODULES".into(), "core cli".into());
    rig.script_product();
    // The project does not exist yet to let scripts write to the shared folder, so they note nothing.
    write(
        &rig.path("agent/agent.sh"),
        r#"PROMPT=$TMPDIR/prompt; cat > "$PROMPT"; . "$(dirname "$0")/steps/${MAESTRO_STEP##*-}""#,
    );
    write(&rig.home.join(".forge/user-profile.json"), r#"{"likes": "shell"}"#);

    let shown = rig.pauses(&["锻造", "a CLI that splits bills", "--no-research", "--scale", "tiny"]);
    for part in [
        &rig.doc("features.md"),
        "Which currency?",
        "Recommended: None",
        "Forge · phase: design",
        "Failures: 0",
    ] {
        assert_contains(&shown, part);
    }
    assert_eq!(rig.on_main("docs/features.md"), None);
    assert_contains(&rig.ok(&[]), "docs/features.md awaits your confirmation");
    rig.pauses(&["wait"]);
    assert_contains(&rig.pauses(&["forge", "status", "--follow"]), "- Split a bill");
    let before = rig.doc("forge-state.json");
    assert_contains(&rig.refused(&["forge", "another idea"]), "already running (current phase: design)");
    assert_eq!(rig.doc("forge-state.json"), before);

    assert_contains(&rig.pauses(&["锻造继续"]), &rig.doc("architecture.md"));
    for part in
        ["- Scale: tiny", "Keep it small.", r#"{"likes": "shell"}"#, "- <forge_skill>design.md</forge_skill>"]
    {
        assert_contains(&rig.doc("forge-brief.md"), part);
    }
    let brief = rig.doc("forge-brief.md");
    let status = brief.rsplit_once("## Run status\n\n").unwrap().1;
    assert!(status.starts_with("- phase: design\n") && status.lines().count() == 9, "{status}");
    let end = rig.finishes(&CONTINUE);
    for part in [
        "core features:\n\n- Split a bill\n- Show the shares\n",
        "docs/system-review.md",
        "maestro forge analyze",
    ] {
        assert_contains(&end, part);
    }

    assert_eq!(rig.merges(), ["Merge task 6: Build the core module", "Merge task 8: Build the cli module"]);
    assert!(rig.command("sh").arg("test.sh").output().unwrap().status.success());
    assert_eq!(rig.git(&["status", "--porcelain"]), "");
    let committed = "architecture-review.md architecture.md decisions/cli.md decisions/core.md features.md module-review.md \
        system-review.md task-review.md tasks.json test-results/cli.json test-results/core.json";
    assert_eq!(rig.git(&["-C", "docs", "ls-files"]).replace('\n', " "), committed);

    let mut status: serde_json::Map<String, Value> = rig.json(&["forge", "status"]);
    assert_eq!(status.remove("waiting"), Some(Value::Null));
    assert_eq!((status.len(), Value::from(status)), (12, rig.doc("forge-state.json").parse().unwrap()));
    assert!(rig.mirrored().completed_phases.contains(&"task:cli-2:merged".to_owned()));
    assert_contains(&rig.doc(".forge-checkpoint.json"), r#""phase": "system_review""#);
    let events: Vec<Value> = serde_json::from_str(&rig.doc("forge-events.json")).unwrap();
    let ends =
        events.iter().filter(|event| event["event"] == "end").map(|event| event["phase"].as_str().unwrap());
    let phases =
        "clarify design review build build build module_review build module_review system_review done";
    assert_eq!((ends.collect::<Vec<_>>().join(" "), events.len()), (phases.to_owned(), 22));
}

#[test]
fn analysis_proposes_tasks_from_logs_and_suggestions_and_adds_each_once() {
    let rig = Rig::for_forge("core", "autonomy = 'manual'");
    rig.plays("module-review", "verdict suggestion 'Name the helper.' core-1");
    rig.designs(&["--depth", "hands-off"]);
    rig.finishes(&CONTINUE);
    assert_eq!(rig.prompts("implement").len(), 1);
    assert_contains(&rig.doc("module-review.md"), "- Problem: Name the helper.");

    write(&rig.repo.join("logs/run.log"), "ok\nERROR share 3 is negative\nERROR share 14 is negative\n");
    let analysis: Analysis = rig.json(&["分析产品"]);
    let titles: Vec<&str> = analysis.proposals.iter().map(|proposal| &*proposal.task.title).collect();
    assert_eq!(titles, ["Fix the cause of: ERROR share 3 is negative", "Name the helper."]);
    assert_eq!(analysis.spending.len(), 8);
    assert_contains(&rig.ok(&["forge", "analyze", "--only", "2"]), "Already there: 0");
    assert_contains(&rig.ok(&["forge", "analyze", "--add"]), "Already there: 1");
}

#[test]
fn a_mistyped_command_starts_nothing_and_an_abandoned_forge_makes_room() {
    let rig = Rig::for_forge("core", "");
    assert_eq!(rig.run(&["forge", "contineu"]).code, Some(2));
    assert_contains(&rig.refused(&CONTINUE), "has no forge");
    assert_contains(&rig.refused(&["forge", " "]), "must not be empty");
    rig.designs(&[]);
    assert_contains(&rig.refused(&["forge", "continue", "--accept-debt"]), "five rounds");
    rig.ok(&["forge", "abandon"]);
    rig.pauses(&START);
    assert_eq!(rig.mirrored().completed_phases, ["clarify"]);
}

#[test]
fn the_home_folder_is_never_made_a_repository() {
    let rig = Rig::empty();
    assert_contains(&rig.refused(&[&["-C", "../home"], &START[..]].concat()), "is your home folder");
    assert!(!rig.home.join(".git").exists());
}

#[test]
fn the_demo_builds_a_program_and_has_one_module_sent_back() {
    let rig = Rig::empty();
    rig.lend("paste");
    let shown: Value = rig.json(&["demo", "forge"]);
    assert_eq!(shown["shares"], "ann 33.34\nbob 33.33\ncy 33.33\n");
    assert_eq!(shown["tests"].as_str().unwrap().lines().filter(|line| line.starts_with("ok ")).count(), 9);
    assert_eq!(shown["forge"]["timeline"]["failures"], 1);
}
