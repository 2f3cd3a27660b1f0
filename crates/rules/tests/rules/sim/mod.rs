//! Plays the daemon: takes turns, stores them, and has a simulated world carry out their effects in any order.

mod audit;
mod disk;
pub mod forge;
mod person;
mod repository;
mod weather;
mod world;

use fastrand::Rng;
use maestro_rules::*;

pub use person::random_settings;
pub use repository::Quality;
pub use weather::{Weather, chance, pick, plan};

use audit::Audit;
use disk::Disk;
use world::World;

pub const PROJECT: ProjectId = ProjectId(1);
const MOST_TURNS: u32 = 20_000;

#[derive(Default)]
pub struct Sim {
    pub state: State,
    pub now: Timestamp,
    pub rng: Rng,
    /// One for each project.
    pub worlds: Vec<World>,
    pub events: Vec<Event>,
    pub wake_at: Option<Timestamp>,
    seed: u64,
    turns: u32,
    disk: Disk,
    audit: Audit,
}

/// One agent, a `verify` command, and otherwise the defaults.
pub fn settings() -> Settings {
    Settings {
        target: "main".into(),
        agent: "first".into(),
        verify: Some("test".into()),
        ..Settings::default()
    }
}

impl Sim {
    pub fn seeded(seed: u64, settings: Settings) -> Self {
        let mut sim = Self::default();
        (sim.seed, sim.rng) = (seed, Rng::with_seed(seed));
        sim.register(settings);
        sim
    }

    pub fn new(settings: Settings) -> Self {
        Self::seeded(0, settings)
    }

    pub fn register(&mut self, settings: Settings) {
        let mut world = World::default();
        world.rng = self.rng.fork();
        self.worlds.push(world);
        let root = format!("/project-{}", self.worlds.len());
        self.turn(|turn| turn.register(root, "tag".into(), settings)).expect("valid settings");
    }

    /// The first project's.
    pub fn world(&mut self) -> &mut World {
        &mut self.worlds[0]
    }

    pub fn turn<T>(&mut self, input: impl FnOnce(&mut Turn) -> T) -> T {
        self.turns += 1;
        assert!(self.turns < MOST_TURNS, "the history does not end");
        let mut turn = Turn::new(&mut self.state, self.now);
        let answer = input(&mut turn);
        let changes = turn.finish();
        self.events.extend(changes.events.iter().cloned());
        self.wake_at = changes.wake_at;
        assert!(self.wake_at.is_none_or(|time| time > self.now), "the next turn is due in the past");
        self.check(&changes);
        self.disk.store(&self.state, &changes);
        for &id in
            changes.tasks.iter().filter(|&&id| self.disk.tasks[&id].status.is_finished()).collect::<Vec<_>>()
        {
            self.state.forget_details(id);
            self.disk.tasks.insert(id, self.state.task(id).clone());
        }
        if chance(&mut self.rng, self.worlds[0].weather.restart) {
            let restored = self.disk.restore();
            assert_eq!(restored, self.state, "a restart lost something");
            self.state = restored;
        }
        answer
    }

    fn check(&mut self, changes: &Changes) {
        let (state, world) = (&self.state, |project: ProjectId| &self.worlds[project.0 as usize - 1]);
        changes.events.iter().for_each(|event| self.audit.event(state, world(event.project), event));
        let started = changes.effects.iter().filter(|id| !self.disk.effects.contains_key(id));
        for effect in started.filter_map(|&id| state.effect(id)) {
            self.audit.effect_started(state, world(effect.project), effect);
            if let (Work::Prepare { .. }, Some(task)) = (&effect.work, effect.task.map(|id| state.task(id)))
                && !task.detail.taken_over
            {
                Audit::admitted(state, task);
            }
        }
        state.projects().iter().for_each(|project| self.audit.project(state, project, self.now));
    }

    /// A turn for a person's request. If that is refused, the turn must be the same as one without it.
    pub fn ask<T>(&mut self, request: impl FnOnce(&mut Turn) -> Result<T, Refusal>) -> Result<T, Refusal> {
        let (mut unasked, logged) = (self.state.clone(), self.events.len());
        let answer = self.turn(request);
        if answer.is_err() {
            let changes = Turn::new(&mut unasked, self.now).finish();
            changes.tasks.iter().for_each(|&id| unasked.forget_details(id));
            assert!(
                unasked == self.state && changes.events == self.events[logged..],
                "a refusal changed something"
            );
        }
        answer
    }

    /// Has one effect end, of those that are wanted. Returns whether there was one.
    pub fn end_one(&mut self, wanted: impl Fn(&Effect) -> bool) -> bool {
        let can_end = |effect: &&Effect| self.worlds[effect.project.0 as usize - 1].can_end(effect);
        let ready: Vec<&Effect> =
            self.state.effects().filter(can_end).filter(|effect| wanted(effect)).collect();
        if ready.is_empty() {
            return false;
        }
        let effect = pick(&mut self.rng, &ready);
        self.now.0 += self.rng.i64(0..2000);
        let outcome = self.worlds[effect.project.0 as usize - 1].carry_out(effect, &self.state, self.now);
        let id = effect.id;
        self.turn(|turn| turn.report(id, outcome));
        true
    }

    /// Has effects end until only those that are kept back are left.
    pub fn work_but(&mut self, kept_back: impl Fn(&Effect) -> bool) {
        while self.end_one(|effect| !kept_back(effect)) {}
    }

    pub fn work(&mut self) {
        self.work_but(|_| false);
    }

    /// Works until a run of this step is under way, and ends it so. Returns what the run had been told.
    pub fn answer(&mut self, step: Step, end: RunEnd) -> RunOrder {
        let order = |effect: &Effect| match &effect.work {
            Work::Run(order) if order.step == step => Some((effect.id, order.clone())),
            _ => None,
        };
        self.work_but(|effect| order(effect).is_some());
        let (id, order) = self.state.effects().find_map(order).expect("a run of that step");
        self.turn(|turn| turn.report(id, Outcome::Ran(Box::new(end))));
        order
    }

    /// Lets time pass until the rules' next alarm.
    pub fn sleep(&mut self) {
        self.now = self.wake_at.expect("an alarm").max(self.now);
        self.turn(|_| {});
    }

    pub fn outlook(&self, project: ProjectId) -> Outlook {
        Survey::new(&self.state, project, self.now).outlook(&[], |_| false)
    }

    pub fn is_moving(&self) -> bool {
        self.state.projects().iter().any(|project| self.outlook(project.id) == Outlook::Moving)
    }

    /// Goes on for as long as the rules say that something will move.
    pub fn settle(&mut self) {
        self.work();
        while self.is_moving() {
            assert!(self.wake_at.is_some(), "it is said to be moving, and nothing is under way");
            self.sleep();
            self.work();
        }
    }

    pub fn add(&mut self, task: NewTask) -> TaskId {
        self.ask(|turn| turn.add(PROJECT, vec![task])).expect("a valid task")[0]
    }

    /// Adds an easy task whose first run makes this edit.
    pub fn add_edit(&mut self, file: u32, quality: Quality) -> TaskId {
        let id = self.add(NewTask::titled("an edit"));
        self.world().next_edits.insert(id, (file, quality));
        id
    }

    pub fn approve(&mut self, ids: &[TaskId]) {
        self.ask(|turn| turn.approve(ids, None)).expect("tasks that await approval");
    }

    pub fn configure(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = Settings::clone(&self.state.project(PROJECT).settings);
        change(&mut settings);
        self.ask(|turn| turn.configure(PROJECT, settings)).expect("valid settings");
    }

    pub fn task(&self, id: TaskId) -> &Task {
        self.state.task(id)
    }

    pub fn status(&self, id: TaskId) -> Status {
        self.task(id).status
    }

    /// The key of the reason that the task gives for not moving.
    pub fn why(&self, id: TaskId) -> String {
        let waiting = Survey::new(&self.state, PROJECT, self.now).waiting(self.task(id));
        waiting.expect("a task that is not moving").message.key.into_owned()
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.events
            .iter()
            .filter_map(|event| if let What::RunStarted { run } = &event.what { Some(run) } else { None })
    }

    pub fn steps(&self, id: TaskId) -> Vec<Step> {
        self.runs().filter(|run| run.task == id).map(|run| run.step).collect()
    }
}

impl Drop for Sim {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for event in &self.events[self.events.len().saturating_sub(40)..] {
                eprintln!("{:?} {:.200}", event.task, format!("{:?}", event.what));
            }
            eprintln!("under way: {:?}", self.state.effects().collect::<Vec<_>>());
            eprintln!("seed {}, turn {}", self.seed, self.turns);
        }
    }
}
