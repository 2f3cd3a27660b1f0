//! Independent modules are built and reviewed side by side.

use maestro_api::ForgeView;
use maestro_rules::forge::{Mark, Phase};
use maestro_rules::{Run, Step};

use super::CONTINUE;
use crate::rig::Rig;

/// A whole forge of eight modules, whose agent runs `delay` before it builds or reviews one.
fn eight_modules(concurrency: u32, delay: &str) -> (Rig, ForgeView) {
    let rig =
        Rig::for_forge("m1 m2 m3 m4 m5 m6 m7 m8", &format!("concurrency = {concurrency}\ntimeout = '90s'"));
    rig.commit("test.sh", "for test in */*_test.sh; do sh \"$test\" || exit 1; done\n");
    rig.commit(".gitignore", "*.log\n");
    rig.plays("implement", &format!("{delay}; implement"));
    rig.plays("module-review", &format!("{delay}; verdict"));
    rig.designs(&[]);
    let view = rig.json(&CONTINUE);
    (rig, view)
}

/// No agent goes on until three more are at work, so this counts rounds of agents and needs no clock.
#[test]
fn eight_modules_at_concurrency_four_take_four_rounds_of_agents_in_place_of_sixteen() {
    let four_together = r#"case $MODULE in m[1-4]) wave=1 ;; *) wave=2 ;; esac
        here=$SHARED/$MAESTRO_STEP.$wave; mkdir -p $here/$MODULE
        until [ $(ls $here | wc -l) = 4 ]; do sleep 0.05; done"#;
    let (rig, view) = eight_modules(4, four_together);

    let runs = view.tasks.iter().flat_map(|task| rig.task(task.0).runs);
    let mut runs: Vec<Run> =
        runs.filter(|run| matches!(run.step, Step::Implement | Step::ModuleReview)).collect();
    runs.sort_by_key(|run| run.id);
    assert_eq!((runs.len(), rig.merges().len(), view.timeline.failures), (16, 8, 0));
    let at_work =
        |moment| runs.iter().filter(|run| run.started_at <= moment && moment < run.ended_at.unwrap()).count();
    let peaks = runs.chunks(4).map(|round| round.iter().map(|run| at_work(run.started_at)).max().unwrap());
    assert_eq!(peaks.collect::<Vec<_>>(), [4; 4]);
}

/// From the first implementer's start to the last module's verdict.
fn building_time(concurrency: u32) -> i64 {
    let (_rig, view) = eight_modules(concurrency, "sleep 2");
    let of_modules = || view.events.iter().filter(|event| event.module.is_some());
    assert_eq!(
        of_modules().filter(|event| (event.phase, event.event) == (Phase::ModuleReview, Mark::End)).count(),
        8
    );
    of_modules().next_back().unwrap().at.0 - of_modules().next().unwrap().at.0
}

#[test]
#[ignore = "a measurement by the clock, which needs a quiet machine for 45 seconds"]
fn eight_modules_at_concurrency_four_take_at_most_two_fifths_of_the_time() {
    let (alone, together) = (building_time(1), building_time(4));
    println!("concurrency 1: {alone} ms; concurrency 4: {together} ms");
    assert!(together * 100 <= alone * 40);
}
