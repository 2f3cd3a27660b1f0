//! Random histories. `HISTORIES=100000` runs more of them, and `SEED=7` only that one.

use maestro_rules::*;

use crate::sim::{Quality, Sim, Weather, chance, random_settings};

/// With three attempts, three runs in each, and twenty interruptions before any answer.
const MOST_RUNS_OF_A_TASK: usize = 200;

fn variable(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect("a number"))
}

#[test]
fn every_history_keeps_the_promises_and_ends() {
    for_seeds(1000, history);
}

pub fn for_seeds(count: u64, history: fn(u64)) {
    let seeds = variable("SEED").map_or(0..variable("HISTORIES").unwrap_or(count), |seed| seed..seed + 1);
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        for first in 0..threads {
            let share = seeds.clone().skip(first).step_by(threads);
            scope.spawn(move || share.for_each(history));
        }
    });
}

fn history(seed: u64) {
    let mut rng = fastrand::Rng::with_seed(!seed);
    let mut sim = Sim::seeded(seed, random_settings(&mut rng));
    if chance(&mut rng, 10) {
        sim.register(random_settings(&mut rng));
    }
    sim.worlds.iter_mut().for_each(|world| world.weather = Weather::random(&mut rng));
    (0..rng.u8(1..=4)).for_each(|_| sim.add_at_random());
    let meddling = rng.u8(10..60);
    for _ in 0..rng.u8(..120) {
        if chance(&mut rng, 3) && sim.wake_at.is_some() {
            sim.sleep();
        } else if chance(&mut rng, meddling) || !sim.end_one(|_| true) {
            sim.act_at_random();
        }
    }
    ends_by_itself(&mut sim);
    finishes_with_help(&mut sim);
}

fn ends_by_itself(sim: &mut Sim) {
    let earlier_runs = sim.runs().count();
    while sim.is_moving() && sim.end_one(|_| true) {}
    if !sim.is_moving() {
        nothing_moves(sim);
    }
    sim.settle();
    nothing_moves(sim);
    for task in sim.state.tasks() {
        assert!(
            sim.runs().skip(earlier_runs).filter(|run| run.task == task.id).count() <= MOST_RUNS_OF_A_TASK
        );
    }
}

/// For when the rules say that a person is needed. They still look out for a login, a new day and a mended target.
fn nothing_moves(sim: &mut Sim) {
    let is_looking_out = |project: &Project| {
        project.settings.daily_budget_usd.is_some()
            || project.queue.entries.iter().any(|entry| entry.hold.is_some())
    };
    if sim.state.projects().iter().any(is_looking_out) || sim.state.pauses().any(AgentPause::needs_person) {
        return;
    }
    let logged = sim.events.len();
    sim.work();
    sim.now.0 += 2 * 24 * 3_600_000;
    sim.turn(|_| {});
    let moves = |event: &&Event| matches!(event.what, What::StatusChanged { .. } | What::RunStarted { .. });
    assert_eq!(sim.events[logged..].iter().find(moves), None, "a person was said to be needed");
}

fn finishes_with_help(sim: &mut Sim) {
    for world in &mut sim.worlds {
        world.weather = Weather::default();
        world.edited_files.clear();
    }
    for project in sim.state.projects().to_vec() {
        let settings =
            Settings { task_budget_usd: None, daily_budget_usd: None, ..Settings::clone(&project.settings) };
        sim.ask(|turn| turn.configure(project.id, settings).and(turn.resume_project(project.id)))
            .expect("a project");
    }
    for round in 0.. {
        sim.settle();
        let Some(task) = sim.state.tasks().iter().find(|task| !task.status.is_finished()) else { break };
        let waiting = Survey::new(&sim.state, task.project, sim.now).waiting(task);
        assert!(round < 60, "task {} never finishes: {waiting:?}", task.id);
        for (world, project) in sim.worlds.iter_mut().zip(sim.state.projects()) {
            if project.queue.entries.iter().any(|entry| entry.hold.is_some()) {
                let file = world.new_file();
                world.commit_on_target(file, Quality::Mending);
            }
        }
        sim.help();
    }
    assert_eq!(sim.state.effects().next(), None);
    assert!(
        sim.state
            .projects()
            .iter()
            .all(|project| project.pool.collectable().count() == project.pool.slots.len())
    );
}
