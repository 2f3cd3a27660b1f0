//! A person who does anything at any time, and one who only helps.

use fastrand::Rng;
use maestro_rules::*;

use super::repository::{Tree, commit_id};
use super::weather::{COMPLEXITIES, chance, pick, plan, random_scope, spec};
use super::{Quality, Sim, settings};

pub fn random_settings(rng: &mut Rng) -> Settings {
    let mut command = |percent, name: &str| chance(rng, percent).then(|| format!("{name} {}", rng.u8(..2)));
    let (verify, setup, lint) = (command(90, "test"), command(25, "install"), command(25, "lint"));
    Settings {
        verify,
        setup,
        checks: lint.map(|lint| ("lint".to_owned(), lint)).into_iter().collect(),
        agents: [(pick(rng, &Role::ALL), "second".to_owned())].into(),
        autonomy: match chance(rng, 85) {
            true => Autonomy::AutoApproved,
            false => pick(rng, &[Autonomy::Manual, Autonomy::AutoEasy]),
        },
        auto_approve_plan: rng.bool(),
        auto_approve_exec: rng.bool(),
        concurrency: rng.u32(1..=4),
        max_awaiting_review: pick(rng, &[1, 50, 50]),
        max_retries: rng.u32(..3),
        retry_backoff: Span::seconds(pick(rng, &[0, 5, 30])),
        gate_retries: rng.u32(..3),
        task_budget_usd: chance(rng, 10).then_some(4.0),
        daily_budget_usd: chance(rng, 10).then_some(8.0),
        ..settings()
    }
}

impl Sim {
    /// Mostly one that suits the request, but also any other, or one that does not exist.
    fn some_task(&mut self, suits: impl Fn(&Task) -> bool) -> TaskId {
        let suited: Vec<TaskId> =
            self.state.tasks().iter().filter(|task| suits(task)).map(|task| task.id).collect();
        match suited.is_empty() || chance(&mut self.rng, 15) {
            true => TaskId(self.rng.u32(..self.state.tasks().len() as u32 + 2)),
            false => pick(&mut self.rng, &suited),
        }
    }

    pub fn add_at_random(&mut self) {
        let project = ProjectId(self.rng.u32(1..=self.worlds.len() as u32));
        let dep = chance(&mut self.rng, 20).then(|| Dependency::Task(self.some_task(|_| true)));
        let rng = &mut self.rng;
        let task = NewTask {
            complexity: match chance(rng, 75) {
                true => Some(Complexity::Easy),
                false => pick(rng, &[None, Some(Complexity::Medium), Some(Complexity::Hard)]),
            },
            priority: pick(rng, &[Priority::URGENT, Priority::NORMAL, Priority::LOW]),
            deps: dep.into_iter().collect(),
            scope: random_scope(rng),
            release: if chance(rng, 10) { Release::Held } else { Release::ByAutonomy },
            ..NewTask::titled("a task")
        };
        let _ = self.ask(|turn| turn.add(project, vec![task]));
    }

    pub fn act_at_random(&mut self) {
        match self.rng.u8(..10) {
            0 => self.add_at_random(),
            1 => self.act_on_project(),
            2 => self.act_on_repository(),
            3..6 => self.decide(),
            _ => self.steer(),
        }
    }

    fn decide(&mut self) {
        let id = self.some_task(|task| task.status.awaits_approval());
        let other = self.some_task(|task| task.status.awaits_approval());
        let head = self.state.find_task(other).ok().and_then(|task| task.head.clone());
        let _ = match self.rng.u8(..8) {
            0 => self.ask(|turn| turn.reject(id, "not so")),
            1 => self.ask(|turn| turn.approve(&[id], head.as_ref().map(CommitId::as_str))),
            _ => self.ask(|turn| turn.approve(&[id, other], None)),
        };
    }

    fn steer(&mut self) {
        let (open, action) = (self.some_task(|task| !task.status.is_finished()), self.rng.u8(..16));
        let id = match action {
            0..4 => self.some_task(|task| task.status == Status::Paused),
            4..7 => self.some_task(|task| matches!(task.status, Status::NeedsAttention | Status::Failed)),
            7 => self
                .some_task(|task| task.detail.attempt.iter().any(|attempt| attempt.red_gates().count() > 0)),
            8 => self.some_task(|task| task.landed.is_some()),
            _ => open,
        };
        let _ = match action {
            0..4 => self.resume(id),
            4..7 => self.retry(id, (action == 4).then_some("try so")),
            7 => self.ask(|turn| turn.waive(id, &[], None)),
            8 => self.ask(|turn| turn.revert(id)).map(drop),
            9 => self.ask(|turn| turn.start_task(id)),
            10 => self.ask(|turn| turn.cancel(id)),
            11 => self.ask(|turn| turn.take_over(id)),
            12..14 => self.ask(|turn| turn.pause(id)),
            _ => self.edit_at_random(),
        };
    }

    pub fn resume(&mut self, id: TaskId) -> Result<(), Refusal> {
        if self.state.find_task(id).is_ok_and(|task| task.detail.taken_over) {
            self.audit.reopen(id);
        }
        self.ask(|turn| turn.resume(id))
    }

    pub fn retry(&mut self, id: TaskId, note: Option<&str>) -> Result<(), Refusal> {
        if let Ok(task) = self.state.find_task(id)
            && (note.is_some() || !task.children.is_empty())
        {
            [id].into_iter().chain(task.remediation).for_each(|id| self.audit.reopen(id));
        }
        self.ask(|turn| turn.retry(id, note))
    }

    fn edit_at_random(&mut self) -> Result<(), Refusal> {
        let id = self.some_task(|task| !task.status.is_finished() && task.stage.is_none());
        let dep = self.some_task(|task| task.id != id);
        let (rng, mut edit) = (&mut self.rng, Edit::default());
        match rng.u8(..8) {
            0 => (edit.title, edit.body) = (Some(pick(rng, &["", "renamed"]).into()), Some("More.".into())),
            1 => (edit.plan, edit.priority) = (Some(plan(&[Complexity::Easy])), Some(Priority::LOW)),
            2 => edit.spec = Some(spec(random_scope(rng))),
            3 => edit.scope = Some(random_scope(rng)),
            4 | 5 => edit.deps = Some(vec![dep]),
            _ => {
                edit.complexity = Some(pick(rng, &COMPLEXITIES));
                self.audit.reopen(id);
            }
        }
        self.ask(|turn| turn.edit(id, edit))
    }

    fn act_on_project(&mut self) {
        let id = ProjectId(self.rng.u32(1..=self.worlds.len() as u32));
        let (settings, ended) = (random_settings(&mut self.rng), EffectId(self.rng.u32(..50)));
        match self.rng.u8(..12) {
            0 => self.turn(|turn| turn.stop_everything()),
            1 => self.turn(|turn| turn.recheck(id)),
            2 => drop(self.turn(|turn| turn.collect_slots(id))),
            3 => self.turn(|turn| turn.relocate(id, format!("/moved-{id}"))),
            4 if self.state.effect(ended).is_none() => self.turn(|turn| turn.report(ended, Outcome::Done)),
            5 => drop(self.ask(|turn| turn.pause_project(id))),
            6..9 => drop(self.ask(|turn| turn.resume_project(id))),
            9 => drop(self.ask(|turn| turn.configure(id, Settings { concurrency: 0, ..settings }))),
            _ => drop(self.ask(|turn| turn.configure(id, settings))),
        }
    }

    fn act_on_repository(&mut self) {
        let id = self.some_task(|task| matches!(task.status, Status::ExecReview | Status::Landing));
        let Ok(task) = self.state.find_task(id) else { return };
        let world = &mut self.worlds[task.project.0 as usize - 1];
        let (file, head) = (world.new_file(), world.branches.get(&id).map(|branch| branch.head));
        match (self.rng.u8(..8), head) {
            (0, _) => drop(world.edited_files.insert(file)),
            (1, _) => world.edited_files.clear(),
            (2, Some(head)) => world.git.target = world.git.commit(&[world.git.target, head], &Tree::new()),
            (3, Some(head)) if task.status == Status::ExecReview => {
                let tip = world.git.commit_on(head, file, Quality::Harmless);
                world.branches.entry(id).and_modify(|branch| branch.head = tip);
                self.turn(|turn| turn.see_branch(id, commit_id(tip))).expect_err("a stale approval");
            }
            (action, _) => {
                world.commit_on_target(file, if action < 6 { Quality::Red } else { Quality::Mending })
            }
        }
    }

    /// Does what each waiting task says would move it.
    pub fn help(&mut self) {
        for id in (1..=self.state.tasks().len() as u32).map(TaskId) {
            let task = self.task(id);
            let Some(waiting) = Survey::new(&self.state, task.project, self.now).waiting(task) else {
                continue;
            };
            let done = match (task.status, &*waiting.message.key) {
                (status, _) if status.awaits_approval() => self.ask(|turn| turn.approve(&[id], None)),
                (Status::Paused, _) => self.resume(id),
                // Its remediation comes later in this loop.
                (Status::NeedsAttention, "parked.remediation_parked") if self.is_remediation_paused(task) => {
                    Ok(())
                }
                (Status::NeedsAttention, _) => self.retry(id, None),
                (_, "waiting.held" | "waiting.autonomy") => self.ask(|turn| turn.start_task(id)),
                (_, "waiting.cancelled_dependency") => {
                    self.ask(|turn| turn.edit(id, Edit { deps: Some(Vec::new()), ..Edit::default() }))
                }
                _ => Ok(()),
            };
            done.unwrap_or_else(|refusal| panic!("task {id} says {waiting:?}, and then {refusal:?}"));
        }
    }

    fn is_remediation_paused(&self, task: &Task) -> bool {
        task.remediation.is_some_and(|remediation| self.status(remediation) == Status::Paused)
    }
}
