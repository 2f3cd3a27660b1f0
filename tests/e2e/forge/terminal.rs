//! Forge as a person at a terminal sees it.

use std::sync::{Mutex, mpsc};

use maestro_rules::forge::Phase;
use maestro_scripted_model::{Cli, ScriptedModel};

use super::programs::product;
use super::{CONTINUE, START};
use crate::rig::terminal::CTRL_C;
use crate::rig::{Rig, assert_contains};

#[test]
fn a_person_answers_the_questions_confirms_both_documents_and_watches_each_module() {
    let rig = Rig::for_forge("core cli", "");
    rig.plays(
        "clarify",
        "if [ $(round) = 1 ]; then clarify; else clarify 'Show them in euros' | sed 's/Which currency/Round up/'; fi",
    );
    rig.plays("implement", "hold start.$MODULE; echo Writing $MODULE; hold $MODULE; implement");

    let mut terminal = rig.on_terminal(80, &START);
    terminal.answer("1. Which currency?\n   Recommended: None\n>", "Euros");
    terminal.answer("1. Round up?\n   Recommended: None\n>", "");
    let screen = terminal.ends(3);
    assert_contains(&screen, rig.doc("features.md").trim_end());
    assert_contains(&screen, "docs/features.md awaits your confirmation");
    assert_eq!(screen.matches("Round up?").count(), 1);
    let prompts = rig.prompts("clarify");
    assert_eq!((prompts.len(), prompts[1].contains("Q: Which currency?\nA: Euros")), (2, true));

    let screen = rig.on_terminal(80, &CONTINUE).ends(3);
    assert_contains(&screen, rig.doc("architecture.md").trim_end());
    assert_contains(&screen, "docs/architecture.md awaits your confirmation");
    assert_contains(&rig.on_main("docs/features.md").unwrap(), "- Show them in euros");

    let mut terminal = rig.on_terminal(80, &CONTINUE);
    terminal.shows(&["forge · build · core · 0/2 · ", "s"]);
    terminal.shows(&["implement", "s  scripted"]);
    rig.release("start.core");
    terminal.shows(&["implement", "Writing core"]);
    rig.release("core");
    terminal.shows(&["forge · build · cli · 1/2 · ", "s"]);
    terminal.shows(&["implement", "s  scripted"]);
    rig.release("start.cli");
    terminal.shows(&["implement", "Writing cli"]);
    terminal.press(CTRL_C);
    let screen = terminal.ends(130);
    assert_contains(&screen, "forge goes on in the background");
    assert!(!screen.contains("1/2"), "{screen}");

    let mut terminal = rig.on_terminal(80, &["forge", "status", "--follow"]);
    terminal.shows(&["forge · build · cli · 1/2 · ", "s"]);
    terminal.shows(&["implement", "Writing cli"]);
    rig.release("cli");
    assert_contains(&terminal.ends(0), "Forge is complete.");
    assert_eq!((rig.mirrored().phase, rig.merges().len()), (Phase::Done, 2));
}

#[test]
fn the_live_view_has_the_cost_that_a_real_program_reports() {
    let (release, released) = mpsc::channel::<()>();
    let (released, reply) = (Mutex::new(released), product());
    let model = ScriptedModel::start(move |turn| {
        if turn.prompt.contains("## This step: design") {
            let _ = released.lock().unwrap().recv();
        }
        reply(turn)
    });
    let rig = Rig::with_program(Cli::Claude, &model);
    rig.pauses(&START);
    let mut terminal = rig.on_terminal(80, &CONTINUE);
    terminal.shows(&["forge · design · ", "$0.0"]);
    drop(release);
    assert_contains(&terminal.ends(3), "$0.0");
}

#[test]
fn following_a_forge_does_not_undo_a_daemon_stop() {
    let rig = Rig::for_forge("core", "");
    rig.plays("clarify", "hold clarify; clarify");
    let mut terminal = rig.on_terminal(120, &START);
    terminal.shows(&["clarify", "s  scripted"]);
    rig.ok(&["daemon", "stop"]);
    terminal.shows(&["The daemon was stopped."]);
    rig.refused(&["daemon", "status"]);
    rig.ok(&["daemon", "start"]);
    rig.release("clarify");
    terminal.answer(">", "");
    assert_contains(&terminal.ends(3), "The daemon was stopped.");
}
