//! A killed daemon, damaged mirrors, and folders that the database does not know.

use std::fs::{self, File};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use maestro_rules::forge::Phase;
use serde_json::Value;

use super::{CONTINUE, START};
use crate::rig::{Rig, assert_contains};

impl Rig {
    /// As if the folder had been copied to another machine.
    fn forget_everything(&self) {
        self.ok(&["daemon", "stop", "--kill"]);
        ["state", "worktrees"]
            .iter()
            .for_each(|part| fs::remove_dir_all(self.maestro_home().join(part)).unwrap());
        self.git(&["worktree", "prune"]);
        fs::remove_file(self.shared.join("calls")).unwrap();
        self.init("");
    }
}

#[test]
fn a_daemon_killed_in_each_phase_resumes_there_and_repeats_no_run() {
    let rig = Rig::for_forge("core", "");
    let steps = [
        ("clarify", Phase::Clarify),
        ("design", Phase::Design),
        ("architecture-review", Phase::Review),
        ("breakdown", Phase::Build),
        ("task-review", Phase::Build),
        ("implement", Phase::Build),
        ("module-review", Phase::ModuleReview),
        ("system-review", Phase::SystemReview),
    ];
    for (step, _) in steps {
        rig.plays(
            step,
            &format!("hold {step}; {}", if step.ends_with("-review") { "verdict" } else { step }),
        );
    }
    for (step, phase) in steps {
        let mut command = rig.maestro(if step == "clarify" { &START } else { &CONTINUE });
        let mut watcher = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        rig.reached(step);
        watcher.kill().and(watcher.wait()).unwrap();
        rig.kill_daemon();
        assert_eq!(rig.json::<Value>(&["forge", "status"])["phase"], phase.to_string());
        rig.release(step);
        if matches!(phase, Phase::Clarify | Phase::Design) {
            rig.until("it pauses", || rig.ok(&["forge", "status"]).contains("awaits your confirmation"));
        }
    }
    rig.finishes(&CONTINUE);
    assert_eq!(steps.map(|(step, _)| rig.prompts(step).len()), [1; 8]);
    assert_eq!(rig.merges().len(), 1);
}

#[test]
fn a_damaged_or_edited_mirror_is_reported_and_changes_nothing() {
    let rig = Rig::for_forge("core", "");
    rig.pauses(&START);
    let (state, events) = (rig.doc("forge-state.json"), rig.doc("forge-events.json"));
    rig.save_doc("forge-events.json", "[{");
    rig.save_doc("forge-state.json", &state.replace("\"design\"", "\"done\""));
    let ran = rig.run(&["forge", "status"]);
    assert_contains(&ran.stderr, "docs/forge-events.json is not valid JSON");
    assert_contains(&ran.stdout, "phase: design");
    assert_eq!((rig.doc("forge-state.json"), rig.doc("forge-events.json")), (state, events));
}

#[test]
fn a_folder_is_adopted_from_its_newer_checkpoint_with_what_was_built() {
    let rig = Rig::for_forge("core cli", "max_retries = 0");
    rig.plays("implement", "[ $MODULE = core ] && implement");
    rig.designs(&[]);
    rig.pauses(&CONTINUE);
    rig.forget_everything();
    rig.save_doc("forge-state.json", &rig.doc("forge-state.json").replace("\"build\"", "\"done\""));
    let checkpoint = File::options().write(true).open(rig.repo.join("docs/.forge-checkpoint.json")).unwrap();
    checkpoint.set_modified(SystemTime::now() + Duration::from_secs(5)).unwrap();

    assert_contains(&rig.refused(&["forge", "status"]), "maestro forge continue");
    assert_contains(&rig.refused(&START), "already running (current phase: build)");
    rig.plays("implement", "implement");
    rig.finishes(&CONTINUE);
    assert_eq!(
        ["clarify", "breakdown", "implement", "module-review"].map(|step| rig.prompts(step).len()),
        [0, 0, 1, 1]
    );
    assert_contains(&rig.prompts("implement")[0], "a CLI that splits bills");
    assert_eq!(rig.ok(&["config", "get", "verify"]), "sh test.sh\n");
    assert_contains(&rig.doc("forge-events.json"), "features listed");
}

#[test]
fn an_illegal_state_is_named_and_set_aside_and_forge_starts_at_clarify() {
    let rig = Rig::for_forge("core", "");
    rig.pauses(&START);
    rig.forget_everything();
    let illegal = rig.doc("forge-state.json").replace("\"review_round\": 0", "\"review_round\": -4");
    rig.save_doc("forge-state.json", &illegal);
    let ran = rig.run(&CONTINUE);
    assert!(ran.stderr.contains("`review_round`") && ran.stderr.contains("-4"), "{}", ran.stderr);
    assert_eq!((ran.code, rig.prompts("clarify").len()), (Some(3), 1));
    assert_eq!(rig.doc("forge-state.json.set-aside-1"), illegal);
}
