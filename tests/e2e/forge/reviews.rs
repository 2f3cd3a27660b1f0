//! What sends work back, and what the next agent is then told.

use maestro_rules::forge::Phase;

use super::CONTINUE;
use crate::rig::{Rig, assert_contains};

const FOCUS: &str = "- <forge_skill>review-focus.md</forge_skill>";
const DEBUG: &str = "- <forge_skill>debug-mode.md</forge_skill>";

fn module_layer(prompt: &str) -> &str {
    &prompt[prompt.find("## Module layer").unwrap()..prompt.find("## Task layer").unwrap()]
}

#[test]
fn each_review_sends_its_findings_back_the_right_way() {
    let rig = Rig::for_forge("core", "");
    let once = |problem: &str| format!("if [ $(round) = 1 ]; then verdict {problem}; else verdict; fi");
    rig.plays("architecture-review", &once("must_fix 'No storage.' '' must_fix 'No errors.' ''"));
    rig.plays("task-review", &once("must_fix 'Too vague.' core-1"));
    rig.plays("module-review", &once("suggestion 'Name it better.' core-2"));
    rig.plays("system-review", &once("must_fix 'Not wired in.' core-1"));
    rig.designs(&[]);
    rig.pauses(&CONTINUE);
    assert_eq!(
        (rig.mirrored().phase, &*rig.mirrored().last_review_issue),
        (Phase::Review, "No storage. (2 in all)")
    );
    assert_contains(&rig.doc("architecture-review.md"), "## Must fix\n\n- Problem: No storage.");
    assert_contains(
        &rig.act("show", 3, &[]),
        "✗ architecture-review rejected: Read.\n    · must fix: No storage.",
    );
    assert_eq!(
        rig.json::<serde_json::Value>(&["show", "3"])["review"]["findings"][1]["problem"],
        "No errors."
    );
    assert_contains(&rig.finishes(&CONTINUE), "Failures: 3");

    assert_contains(&rig.prompts("design")[1], "No errors.");
    assert_contains(&rig.prompts("breakdown")[1], "task core-1: Too vague.");
    for review in ["architecture-review", "task-review", "module-review", "system-review"] {
        let prompts = rig.prompts(review);
        assert_eq!((prompts[0].contains(FOCUS), prompts[1].contains(FOCUS)), (false, true), "{review}");
        assert_contains(&prompts[0], "# The cut table");
    }
    let builds = rig.prompts("implement");
    let assigned =
        |prompt: &String| ["core-1", "core-2"].map(|id| prompt.contains(&format!("#### Task {id}")));
    assert_eq!(builds.iter().map(assigned).collect::<Vec<_>>(), [[true, true], [false, true], [true, false]]);
    assert_contains(&builds[2], "Not wired in.");
    assert_eq!(module_layer(&builds[0]), module_layer(&builds[2]));
}

#[test]
fn a_review_that_never_converges_stops_at_five_rounds() {
    let rig = Rig::for_forge("core", "");
    rig.plays("module-review", "verdict must_fix 'Still wrong.' core-1");
    rig.designs(&[]);
    assert_contains(&rig.pauses(&CONTINUE), "5 rounds have passed");
    let state = rig.mirrored();
    assert_eq!(
        (state.phase, state.review_round, state.locked, state.must_fix_count),
        (Phase::ModuleReview, 5, true, 1)
    );
    assert_contains(&rig.refused(&CONTINUE), "--accept-debt");

    rig.finishes(&["forge", "continue", "--accept-debt"]);
    assert_contains(&rig.on_main("docs/debt.md").unwrap(), "Still wrong.");
    assert_contains(&rig.prompts("system-review")[0], "Accepted debt");
    assert_eq!(rig.prompts("module-review").len(), 5);
}

#[test]
fn a_redesign_at_five_rounds_hears_the_findings_and_builds_only_what_did_not_pass() {
    let rig = Rig::for_forge("core cli", "");
    // So that the second breakdown is the same as the first.
    rig.commit("test.sh", "true\n");
    rig.plays(
        "module-review",
        "if [ $MODULE = core ] || grep -q Rethought docs/architecture.md; then verdict
        else verdict must_fix 'The layers are tangled.' cli-2; fi",
    );
    rig.designs(&[]);
    assert_contains(&rig.pauses(&CONTINUE), "maestro forge continue --redesign");
    rig.plays("design", "design Rethought.");

    let shown = rig.pauses(&["forge", "continue", "--redesign", "--feedback", "Use two layers."]);
    assert_contains(&shown, "Rethought.");
    assert!(!rig.on_main("docs/architecture.md").unwrap().contains("Rethought."));
    for part in ["The layers are tangled.", "Use two layers."] {
        assert_contains(&rig.prompts("design")[1], part);
    }

    rig.finishes(&CONTINUE);
    let steps = ["architecture-review", "breakdown", "task-review", "implement", "module-review"];
    assert_eq!(steps.map(|step| rig.prompts(step).len()), [2, 2, 2, 7, 7]);
    let last_build = &rig.prompts("implement")[6];
    assert_eq!(["cli-1", "cli-2"].map(|id| last_build.contains(&format!("#### Task {id}"))), [false, true]);
    assert_eq!(rig.on_main("docs/debt.md"), None);
}

#[test]
fn an_implementer_that_claims_green_while_the_tests_are_red_lands_nothing() {
    let rig = Rig::for_forge("core", "");
    rig.plays("implement", "implement; echo 'core_1() { echo 7; }' > core/1.sh");
    rig.designs(&[]);
    let shown = rig.pauses(&CONTINUE);
    assert_contains(&shown, "wrong answer");
    assert_eq!((rig.merges().len(), rig.mirrored().phase, rig.mirrored().retry_count), (0, Phase::Build, 3));
    let prompts = rig.prompts("implement");
    assert_eq!(prompts.iter().map(|prompt| prompt.contains(DEBUG)).collect::<Vec<_>>(), [false, false, true]);
    assert_contains(&prompts[2], "- retry_count: 2\n");

    rig.plays("implement", "implement");
    let by_hand = shown.lines().find(|line| line.contains("MAESTRO_STEP=implement")).unwrap();
    assert!(rig.command("sh").args(["-c", by_hand]).status().unwrap().success());
    rig.plays("implement", "true");
    rig.finishes(&CONTINUE);
}

#[test]
fn the_small_review_has_only_the_item_at_fault_redone() {
    let rig = Rig::for_forge("core", "max_retries = 1\nmax_diff_lines = 2");
    rig.plays(
        "implement",
        r#"implement; rm -f stray.txt core/1_copy*
        case $CALL in
            1) echo 'renamed() { echo 2; }' > core/2.sh ;;
            2) for n in 1 2 3 4; do printf 'let a = 1\nlet b = 2\nlet c = 3\nlet d = 4\nlet e = 5\n' > core/1_copy$n.js; done ;;
            3) touch stray.txt ;;
            4) rm docs/decisions/core.md ;;
        esac"#,
    );
    rig.designs(&[]);
    rig.finishes(&CONTINUE);
    let prompts = rig.prompts("implement");
    let expected = [
        ("have no `core_2`", [false, true]),
        ("stands in 4 places", [true, false]),
        ("stray.txt", [true, true]),
        ("docs/decisions/core.md is missing", [true, true]),
    ];
    for (prompt, (problem, items)) in prompts[1..].iter().zip(expected) {
        assert_contains(prompt, problem);
        assert_eq!(
            ["core-1", "core-2"].map(|id| prompt.contains(&format!("#### Task {id}"))),
            items,
            "{problem}"
        );
    }
    assert_eq!(prompts.len(), 5);
    assert_contains(&rig.prompts("module-review")[0], "Noted by the gates");
}

#[test]
fn a_secret_that_outlasts_the_small_review_cannot_be_accepted_as_debt() {
    let rig = Rig::for_forge("core", "");
    // In two halves, so that this file holds none.
    rig.plays(
        "implement",
        "implement; echo key=AKIA'Q7RZ3MXW2JKD5PLN' >> core/1.sh; echo \"# $CALL\" >> core/1.sh",
    );
    rig.designs(&[]);
    assert_contains(&rig.pauses(&CONTINUE), "5 rounds have passed");
    assert_contains(&rig.refused(&["forge", "continue", "--accept-debt"]), "cannot be accepted as debt");
    assert_eq!((rig.prompts("implement").len(), rig.merges().len()), (5, 0));
}

#[test]
fn an_answer_that_lacks_an_axis_a_feature_or_a_module_is_asked_for_again() {
    let rig = Rig::for_forge("core", "");
    let spoilt =
        |step: &str, edit: &str| format!("if [ $CALL = 1 ]; then {step} | sed '{edit}'; else {step}; fi");
    rig.plays("breakdown", &spoilt("breakdown", r#"s/"name": "core"/"name": "other"/"#));
    rig.plays("module-review", &spoilt("verdict", r#"s|"security": "Scripted."|"security": "N/A"|"#));
    rig.plays("system-review", &spoilt("verdict", "s/Show the shares/Split a bill/"));
    rig.designs(&[]);
    rig.finishes(&CONTINUE);
    assert_contains(&rig.prompts("breakdown")[1], "have no tasks: core");
    assert_contains(&rig.prompts("module-review")[1], "why there is none, for: security");
    assert_contains(&rig.prompts("system-review")[1], "and lacks: Show the shares");
}

#[test]
fn modules_built_together_have_a_conflict_resolved_with_no_approval() {
    let rig = Rig::for_forge("core cli", "concurrency = 2");
    rig.commit("test.sh", "true\n");
    rig.plays("implement", "implement; echo $MODULE-cache > .gitignore; hold $MODULE");
    rig.script("resolve", "printf 'core-cache\\ncli-cache\\n' > .gitignore");
    rig.designs(&[]);
    std::thread::scope(|scope| {
        scope.spawn(|| rig.finishes(&CONTINUE));
        ["core", "cli"].iter().for_each(|module| rig.reached(module));
        ["core", "cli"].iter().for_each(|module| rig.release(module));
    });
    assert_eq!(rig.on_main(".gitignore").as_deref(), Some("core-cache\ncli-cache\n"));
    assert_eq!((rig.prompts("code-review").len(), rig.prompts("module-review").len()), (0, 2));
}

#[test]
fn the_first_module_answers_for_a_clean_checkout_though_the_empty_target_is_red_too() {
    let rig = Rig::for_forge("core", "setup = 'cat test.sh'");
    rig.plays(
        "implement",
        r#"implement; [ "$MAESTRO_MODULE" = core ] || exit 1
        if [ $CALL = 1 ]; then touch only-here.log; echo 'cat only-here.log' >> core/1_test.sh; fi"#,
    );
    rig.designs(&[]);
    rig.finishes(&CONTINUE);
    assert_contains(&rig.prompts("implement")[1], "only-here.log");
    assert_eq!(rig.merges().len(), 1);
}
