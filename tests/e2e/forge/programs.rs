//! A whole forge with each real agent program, talking to a scripted model.

use std::fs;
use std::process::Command;

use maestro_api::{ForgeView, TaskView};
use maestro_rules::{Gate, GateOutcome};
use maestro_scripted_model::{Cli, Reply, ScriptedModel, Turn};
use tempfile::TempDir;

use super::{CONTINUE, PRODUCT};
use crate::rig::Rig;

/// Gives what `product.sh` gives, through the program's own tools and structured output.
fn reply(folder: &TempDir, turn: &Turn) -> Reply {
    let step = turn
        .prompt
        .split_once("## This step: ")
        .map_or("implement", |(_, rest)| rest.lines().next().unwrap());
    fs::write(folder.path().join("prompt"), &turn.prompt).unwrap();
    let script = format!(
        "PROMPT={:?} MAESTRO_STEP={step}; . {:?}",
        folder.path().join("prompt"),
        folder.path().join("product.sh")
    );
    match (step, turn.results.len()) {
        ("implement", 0) => Reply::shell(format!("{script}; implement; sh test.sh")),
        ("implement", _) => Reply::text("Built and tested."),
        _ => {
            let script = format!("{script}; {}", if step.ends_with("-review") { "verdict" } else { step });
            let answer = Command::new("sh").args(["-c", &script]).current_dir(folder).output().unwrap();
            Reply::Json(serde_json::from_slice(&answer.stdout).unwrap())
        }
    }
}

pub fn product() -> impl Fn(&Turn) -> Reply {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("product.sh"), PRODUCT).unwrap();
    crate::rig::write(&folder.path().join("docs/features.md"), "- Split a bill\n- Show the shares\n");
    move |turn| reply(&folder, turn)
}

fn forges_with(cli: Cli) {
    let model = ScriptedModel::start(product());
    let rig = Rig::with_program(cli, &model);
    rig.designs(&[]);
    let view: ForgeView = rig.json(&CONTINUE);

    assert_eq!((view.timeline.failures, view.tasks.len()), (0, 8));
    let module: TaskView = rig.task(view.tasks[5].0);
    let verify = module.attempts[0].gates.iter().find(|result| result.gate == Gate::Verify);
    assert_eq!(verify.map(|result| result.outcome), Some(GateOutcome::Passed));
    assert!(rig.act("logs", module.summary.id.0, &[]).contains("ran core/2_test.sh"));
    assert!(model.turns().iter().all(|turn| !turn.resumed));
}

#[test]
fn claude_code_forges_a_product() {
    forges_with(Cli::Claude);
}

#[test]
fn codex_forges_a_product() {
    forges_with(Cli::Codex);
}

#[test]
fn gemini_forges_a_product() {
    forges_with(Cli::Gemini);
}

#[test]
fn opencode_forges_a_product() {
    forges_with(Cli::Opencode);
}
