//! Random forges, with a person who meddles. Every turn is audited as in any history, and against forge's own promises.

use maestro_rules::forge::{Decision, *};
use maestro_rules::{Kind, Outlook, Settings, Status, Step, What};

use crate::histories::for_seeds;
use crate::sim::forge::{MODULES, breakdown};
use crate::sim::{PROJECT, Quality, Sim, Weather, chance, pick, settings};

#[test]
fn every_forge_keeps_its_promises_and_can_be_finished() {
    for_seeds(100, history);
}

fn history(seed: u64) {
    let mut rng = fastrand::Rng::with_seed(!seed);
    let verify = rng.bool().then(|| "test".to_owned());
    let mut sim = Sim::seeded(seed, Settings { concurrency: rng.u32(1..=3), verify, ..settings() });
    sim.start_forge(pick(&mut rng, &[Depth::HandsOff, Depth::Normal, Depth::Strict]), rng.bool())
        .expect("an idea");
    let (calm, meddling) = (rng.usize(..90), rng.u8(..15));
    for round in 0..calm + rng.usize(..200) {
        if round == calm {
            sim.world().weather = Weather::random(&mut rng);
        }
        let (before, logged) = (sim.forge().clone(), sim.events.len());
        if round > calm && chance(&mut rng, meddling) {
            meddle(&mut sim);
        } else if !sim.end_one(|_| true) {
            if sim.pause().is_none() && sim.wake_at.is_some() { sim.sleep() } else { answer(&mut sim) }
        }
        audit(&sim, &before, logged);
    }
    finish(&mut sim);
}

fn answer(sim: &mut Sim) {
    let decision = pick(
        &mut sim.rng,
        &[Decision::Continue, Decision::Continue, Decision::Redesign, Decision::AcceptDebt],
    );
    let feedback = chance(&mut sim.rng, 10).then_some("Change b.");
    let mut modules = breakdown(&MODULES[..sim.rng.usize(1..=3)]);
    modules[0].tasks[0].description = pick(&mut sim.rng, &["Build it.", "Build it well."]).into();
    let edits = sim.forge().takes_edits_to(Document::Tasks) && chance(&mut sim.rng, 20);
    let _ = sim.go_on(
        decision,
        feedback,
        Revisions { modules: edits.then_some(modules), ..Revisions::default() },
    );
}

fn meddle(sim: &mut Sim) {
    match sim.rng.u8(..20) {
        0 => drop(
            sim.ask(|turn| turn.abandon_forge(PROJECT)).and_then(|()| sim.start_forge(Depth::Normal, true)),
        ),
        1 => drop(sim.start_forge(Depth::Normal, true)),
        2..8 => answer(sim),
        _ => sim.act_at_random(),
    }
}

fn audit(sim: &Sim, before: &Forge, logged: usize) {
    let (forge, fields) = (sim.forge(), sim.fields());
    for event in &sim.events[logged..] {
        let (What::TaskAdded { .. }, Some(task)) = (&event.what, event.task.map(|id| sim.task(id))) else {
            continue;
        };
        if let Kind::Module { name } = &task.kind {
            assert!(
                fields.completed_phases.contains(&"task_review".to_owned()),
                "{name} is built before the tasks passed"
            );
            let was_waiting = before.module(name).is_none_or(|module| module.stage == ModuleStage::Waiting);
            let mut deps = forge
                .module(name)
                .into_iter()
                .flat_map(|module| &module.deps)
                .flat_map(|dep| forge.module(dep));
            assert!(
                !was_waiting || deps.all(|dep| dep.stage == ModuleStage::Passed),
                "{name} starts too early"
            );
        }
        if task.forge_step() == Some(Step::SystemReview) && before.position != Position::SystemReview {
            assert!(forge.modules.iter().all(|module| module.stage == ModuleStage::Passed));
        }
    }
    let known = forge.live_tasks();
    let mut unfinished = sim.state.unfinished(PROJECT).filter(|task| task.forge_step().is_some());
    assert!(unfinished.all(|task| known.contains(&task.id)), "a task outlives its lane");
    for module in forge.modules.iter().filter(|module| module.stage == ModuleStage::Passed) {
        assert!(
            module.items.iter().all(|item| item.status == ItemStatus::Done),
            "{} passed unbuilt",
            module.name
        );
        assert!(
            module.review.last.is_some() && module.review.open.is_empty(),
            "{} passed unreviewed",
            module.name
        );
    }
    if forge.phase() == Phase::Done {
        assert!(forge.modules.iter().all(|module| module.stage == ModuleStage::Passed));
        assert!(forge.system_review.last.is_some() && forge.system_review.open.is_empty());
    }
    let (outlook, reason) = sim.state.forge_outlook(forge, sim.now, |_| false);
    let is_under_way = sim.state.effects().next().is_some() || sim.wake_at.is_some();
    assert!(outlook != Outlook::Moving || is_under_way, "it is said to be moving, and nothing is under way");
    assert!(outlook != Outlook::NeedsPerson || reason.is_some());
}

fn finish(sim: &mut Sim) {
    sim.world().weather = Weather::default();
    sim.world().edited_files.clear();
    sim.configure(|settings| (settings.task_budget_usd, settings.daily_budget_usd) = (None, None));
    sim.ask(|turn| turn.resume_project(PROJECT)).expect("a project");
    for round in 0.. {
        sim.settle();
        if sim.forge().phase() == Phase::Done {
            return audit(sim, sim.forge(), sim.events.len());
        }
        let reason = sim.state.forge_outlook(sim.forge(), sim.now, |_| false).1;
        assert!(round < 80, "it never finishes: {reason:?} at {:?}", sim.forge().position);
        if sim.state.project(PROJECT).queue.entries.iter().any(|entry| entry.hold.is_some()) {
            let file = sim.world().new_file();
            sim.world().commit_on_target(file, Quality::Mending);
        }
        let is_only_forge = sim
            .state
            .unfinished(PROJECT)
            .all(|task| task.forge_step().is_some() && task.status != Status::Paused);
        match sim.pause() {
            Some(PauseKind::RoundCap) => {
                drop(sim.go_on(Decision::Continue, Some("Once more."), Revisions::default()))
            }
            Some(_) if is_only_forge || round % 2 == 0 => {
                drop(sim.go_on(Decision::Continue, None, Revisions::default()))
            }
            _ => sim.help(),
        }
    }
}
