//! The promises that hold after every turn. They are judged by what the world saw, not by what the rules recorded.

use std::collections::{BTreeMap, BTreeSet};

use maestro_rules::*;

use super::repository::number;
use super::world::World;

#[derive(Default)]
pub struct Audit {
    statuses: BTreeMap<TaskId, Status>,
    /// The steps that have an answer which still stands.
    answered: BTreeSet<(TaskId, Step)>,
    commits: BTreeMap<TaskId, CommitId>,
    waived: BTreeSet<(usize, String)>,
    /// Commits that came to their approval with every gate and both verdicts.
    cleared: BTreeSet<(TaskId, CommitId)>,
    approved: BTreeSet<(TaskId, CommitId)>,
    landed: BTreeSet<TaskId>,
}

impl Audit {
    /// The task has a reason to be worked on again.
    pub fn reopen(&mut self, id: TaskId) {
        self.answered.retain(|(task, _)| *task != id);
    }

    pub fn event(&mut self, state: &State, world: &World, event: &Event) {
        let Some(task) = event.task.map(|id| state.task(id)) else { return };
        let (id, settings) = (task.id, &state.project(task.project).settings);
        match &event.what {
            What::StatusChanged { from, to, .. } => {
                assert_eq!(
                    self.statuses.insert(id, *to).unwrap_or(Status::Init),
                    *from,
                    "a move was not logged"
                );
                if *to == Status::Failed || *from == Status::Landing && *to != Status::Paused {
                    self.reopen(id);
                }
                if (*from, *to) == (Status::Executing, Status::ExecReview) {
                    self.clear(id, settings, world, !state.builds_module(task));
                }
                if *to == Status::Done {
                    self.done(state, task, world);
                }
            }
            What::RunStarted { run } => {
                assert!(!self.answered.contains(&(id, run.step)), "task {id} runs {} again", run.step);
                assert!(state.pauses().all(|pause| pause.agent != run.agent), "a paused agent was run");
            }
            What::RunEnded { run } if run.status == RunStatus::Succeeded => {
                let is_asking = run.step.writes() && task.detail.question.is_some();
                // A verdict that comes after a person has handed the work back is about what they may have changed.
                let is_late = run.kind == Role::Reviewer && task.detail.attempt.is_none();
                // Each new conflict is resolved afresh.
                if !is_asking && !is_late && run.step != Step::Resolve {
                    self.answered.insert((id, run.step));
                }
            }
            What::Committed { commit, .. }
                if self.commits.insert(id, commit.clone()).as_ref() != Some(commit) =>
            {
                self.answered.retain(|(task, step)| *task != id || step.writes());
            }
            What::Decided { approval } => self.decided(task, approval, settings),
            What::Landed { .. } => assert!(self.landed.insert(id), "task {id} landed twice"),
            _ => {}
        }
    }

    fn clear(&mut self, id: TaskId, settings: &Settings, world: &World, is_reviewed_first: bool) {
        let commit = &self.commits[&id];
        let gates = settings.commands().map(|(_, command)| command.to_owned()).chain([Gate::Secrets.into()]);
        for name in gates.chain(Step::REVIEWS.iter().filter(|_| is_reviewed_first).map(Step::to_string)) {
            let fact = (number(commit), name);
            assert!(world.passed.contains(&fact) || self.waived.contains(&fact), "task {id} lacks {fact:?}");
        }
        self.cleared.insert((id, commit.clone()));
    }

    fn decided(&mut self, task: &Task, approval: &Approval, settings: &Settings) {
        if approval.by == Approver::Settings {
            let is_allowed = match (approval.subject, &task.detail.attempt) {
                (Subject::Exec, Some(attempt)) => {
                    let has_waiver = attempt.gates.iter().any(|result| result.outcome == GateOutcome::Waived);
                    settings.auto_approve_exec
                        && settings.verify.is_some()
                        && attempt.flags.is_empty()
                        && !has_waiver
                }
                (subject, _) => subject == Subject::Plan && settings.auto_approve_plan,
            };
            assert!(
                is_allowed && settings.autonomy == Autonomy::AutoApproved,
                "task {} needed a person",
                task.id
            );
        }
        match (approval.decision, approval.commit.clone(), approval.reason.clone()) {
            (Decision::Approve, Some(commit), _) => drop(self.approved.insert((task.id, commit))),
            (Decision::Waive, Some(commit), Some(gate)) => drop(self.waived.insert((number(&commit), gate))),
            (Decision::Reject, ..) => self.reopen(task.id),
            _ => {}
        }
    }

    fn done(&self, state: &State, task: &Task, world: &World) {
        let id = task.id;
        if task.children.is_empty() && !task.kind.is_consultation() {
            let head = number(task.head.as_ref().expect("a head"));
            assert!(world.git.contains(world.git.target, head), "task {id} is done, and not on the target");
        }
        assert!(
            task.children.iter().all(|&child| state.task(child).status.is_finished()),
            "task {id} is done early"
        );
    }

    pub fn effect_started(&self, state: &State, world: &World, effect: &Effect) {
        let project = state.project(effect.project);
        let Work::Swap { links, .. } = &effect.work else { return };
        assert!(!project.paused, "a landing started in a paused project");
        for Link { task, head, .. } in links {
            let key = (*task, head.clone());
            assert!(self.cleared.contains(&key) && self.approved.contains(&key), "{key:?} may not land");
            assert!(has_its_dependencies(state, state.task(*task)), "task {task} lands before a dependency");
        }
        let last = links.last().expect("a link");
        for (gate, command) in project.settings.commands().filter(|_| project.settings.has_tests()) {
            assert!(
                world.passed_in_trial.contains(&(last.tree.clone(), command.to_owned())),
                "{gate} is untried"
            );
            assert!(gate != Gate::Verify || !world.git.is_red(number(&last.commit)), "the target turns red");
        }
    }

    /// For a task that has just been given a place.
    pub fn admitted(state: &State, task: &Task) {
        let (id, project) = (task.id, state.project(task.project));
        let has_job = |id| state.effects_of(id).any(|effect| effect.work.is_job());
        let placed = state.tasks_of(project.id).filter(|other| other.stage.is_some() || has_job(other.id));
        assert!(placed.count() as u32 <= project.settings.concurrency, "task {id} exceeds the concurrency");
        assert!(!project.paused && task.release != Release::Held, "task {id} was not released");
        assert!(has_its_dependencies(state, task), "task {id} starts before a dependency");
        if task.status == Status::Executing && task.remediates().is_none() {
            let holders = state.tasks_of(project.id).filter(|other| other.holds_scope && other.id != id);
            let mut rivals = holders.filter(|other| other.remediates().is_none());
            assert!(
                task.holds_scope && !rivals.any(|other| other.scope.overlaps(&task.scope)),
                "task {id} shares a scope"
            );
        }
    }

    pub fn project(&self, state: &State, project: &Project, now: Timestamp) {
        let survey = Survey::new(state, project.id, now);
        for task in state.tasks_of(project.id) {
            let id = task.id;
            assert_eq!(
                self.statuses.get(&id).unwrap_or(&Status::Init),
                &task.status,
                "a move was not logged"
            );
            let is_queued = project.queue.entries.iter().any(|entry| entry.task == id);
            assert_eq!(is_queued, task.status == Status::Landing && task.remediation.is_none(), "task {id}");
            let is_moving = match task.stage {
                Some(Stage::Baseline) => !project.queue.trials.is_empty(),
                Some(_) => state.is_busy(id),
                None => is_queued,
            };
            let is_explained = task.status.is_finished() || is_moving || survey.waiting(task).is_some();
            assert!(is_explained, "task {id} is not moving, and does not say why");
            assert!(
                task.slot.is_none() || !task.status.is_finished() || state.is_busy(id),
                "task {id} leaks a slot"
            );
        }
        for slot in &project.pool.slots {
            slot_has_one_user(state, project, slot);
        }
    }
}

fn has_its_dependencies(state: &State, task: &Task) -> bool {
    task.deps.iter().all(|&dep| state.task(dep).status == Status::Done)
}

fn slot_has_one_user(state: &State, project: &Project, slot: &Slot) {
    let tasks =
        state.tasks_of(project.id).filter(|task| task.slot == Some(slot.id)).map(|task| Some(task.id));
    let trials = project.queue.trials.iter().filter(|trial| trial.slot == slot.id).map(|_| None);
    let owners: Vec<Option<TaskId>> = tasks.chain(trials).collect();
    let is_taken = matches!(slot.state, SlotState::InUse | SlotState::Releasing);
    assert_eq!(owners.len(), usize::from(is_taken), "{slot:?} belongs to {owners:?}");
    let is_in_slot = |effect: &&Effect| match &effect.work {
        Work::Run(RunOrder { slot: used, .. })
        | Work::Command(CommandOrder { slot: used, .. })
        | Work::Prepare { slot: used, .. }
        | Work::Commit { slot: used, .. }
        | Work::Release { slot: used, .. }
        | Work::Remove { slot: used } => effect.project == project.id && *used == slot.id,
        _ => false,
    };
    let users: Vec<&Effect> = state.effects().filter(is_in_slot).collect();
    let only_reads =
        |effect: &&Effect| matches!(&effect.work, Work::Run(order) if order.step.role() == Role::Reviewer);
    assert!(users.len() <= 1 || users.iter().all(only_reads), "{slot:?} is shared by {users:?}");
    let is_owner = |effect: &&Effect| owners == [effect.task] || slot.state == SlotState::Removing;
    assert!(users.iter().all(is_owner), "{slot:?} is used by {users:?}");
    assert!(owners != [None] || users.len() == 1, "the trial in {slot:?} runs nothing");
}
