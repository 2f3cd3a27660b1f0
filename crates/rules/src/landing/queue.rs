//! Building batches, and acting on what their trials show.

use std::time::Duration;

use super::bisect::{Known, Next, decide};
use crate::forge::ForgeWork;
use crate::{
    Batch, Built, Effect, Entry, Hold, Outcome, Overtaken, ProjectId, Purpose, Setback, Stage, State, Status,
    TaskId, TreeId, Turn, What, Work, backoff, message,
};

const MAX_BATCH: usize = 64;
/// The wait for tasks about to join is this share of a trial's length: small beside the trial that it saves.
const JOIN_WAIT_SHARE: u32 = 4;
/// However quick the tests, a batch also costs a checkout and a swap.
const SHORTEST_JOIN_WAIT: Duration = Duration::from_millis(100);
const LONGEST_JOIN_WAIT: Duration = Duration::from_secs(30);
const FIRST_RETEST: Duration = Duration::from_secs(60);

impl State {
    fn queue_effects(&self, project: ProjectId) -> impl Iterator<Item = &Effect> {
        self.effects().filter(move |effect| effect.project == project && effect.task.is_none())
    }

    pub(crate) fn is_building_or_swapping(&self, project: ProjectId) -> bool {
        self.queue_effects(project).any(|effect| {
            matches!(
                effect.work,
                Work::Build { .. } | Work::Swap { .. } | Work::Forge(ForgeWork::Files { commit: true, .. })
            )
        })
    }

    /// Whether the queue has nothing to try until something outside it changes.
    pub(crate) fn is_queue_at_rest(&self, project: ProjectId) -> bool {
        let queue = &self.project(project).queue;
        let is_idle =
            queue.batch.is_none() && !queue.holds_in_doubt && !self.is_building_or_swapping(project);
        is_idle && queue.entries.iter().all(|entry| entry.hold.is_some())
    }
}

impl Turn<'_> {
    pub(crate) fn join_queue(&mut self, id: TaskId) {
        self.transition(id, Status::Landing, None);
        let (task, since) = (self.task(id), self.now);
        let approved = task.detail.attempt.as_ref().filter(|attempt| attempt.approved_by.is_some());
        let head = approved.expect("only an approved commit lands").commit.clone();
        self.project_mut(task.project).queue.entries.push(Entry { task: id, head, since, hold: None });
        self.rest(id);
    }

    pub(crate) fn leave_queue(&mut self, id: TaskId) {
        let queue = &mut self.project_mut(self.task(id).project).queue;
        queue.entries.retain(|entry| entry.task != id);
        queue.batch.take_if(|batch| batch.links.iter().any(|link| link.task == id));
        if queue.entries.is_empty() {
            queue.overtaken = Overtaken::default();
        }
    }

    pub(crate) fn look_again(&mut self, project: ProjectId) {
        if self.project(project).queue.entries.iter().any(|entry| entry.hold.is_some()) {
            self.project_mut(project).queue.holds_in_doubt = true;
        }
    }

    pub(crate) fn tend_landing(&mut self, id: ProjectId) {
        let is_paused = self.project(id).paused;
        while !is_paused && !self.state.is_building_or_swapping(id) && self.work_on_batch(id) {}
        if !is_paused {
            self.build_batch(id);
            self.retest_red_target(id);
        }
        self.tend_watch(id);
        if self.project(id).queue.entries.is_empty() {
            self.stop_trials(id, |trial| trial.purpose == Purpose::Landing);
        }
    }

    /// Waits for the queue to rest, as forgetting what is red would restart a search that may be about to find a fix.
    fn retest_red_target(&mut self, id: ProjectId) {
        match self.project(id).queue.retest_at.filter(|_| self.state.is_queue_at_rest(id)) {
            Some(time) if time > self.now => self.wake_at(time),
            Some(_) => {
                let queue = &mut self.project_mut(id).queue;
                (queue.retest_at, queue.retests) = (None, queue.retests + 1);
                queue.results.retain(|result| result.red.is_none());
                for entry in &mut queue.entries {
                    entry.hold.take_if(|hold| matches!(hold, Hold::TargetRed { .. }));
                }
                self.build_batch(id);
            }
            None => {}
        }
    }

    fn build_batch(&mut self, id: ProjectId) {
        let queue = &self.project(id).queue;
        let oldest = queue.entries.iter().find(|entry| entry.hold.is_none() || queue.holds_in_doubt);
        if queue.batch.is_some() || self.state.is_building_or_swapping(id) {
            return;
        }
        let Some(oldest) = oldest else {
            if queue.holds_in_doubt {
                self.project_mut(id).queue.holds_in_doubt = false;
            }
            return;
        };
        let deadline = oldest.since + self.join_wait(id, oldest.task);
        if deadline > self.now {
            return self.wake_at(deadline);
        }
        let queue = &mut self.project_mut(id).queue;
        queue.holds_in_doubt = false;
        let (mut free, held): (Vec<&Entry>, Vec<&Entry>) =
            queue.entries.iter().partition(|entry| entry.hold.is_none());
        let is_innocent = |entry: &&Entry| queue.overtaken.innocent.contains(&entry.task);
        if free.iter().any(is_innocent) {
            free.retain(is_innocent);
        }
        let entries = free.into_iter().take(MAX_BATCH).chain(held).cloned().collect();
        self.start(id, None, Work::Build { entries, ahead: false });
    }

    fn join_wait(&self, id: ProjectId, first: TaskId) -> Duration {
        let project = self.project(id);
        let is_near = |stage| matches!(stage, Some(Stage::Commit | Stage::Check));
        if !project.settings.approves_changes() || !self.state.unfinished(id).any(|task| is_near(task.stage))
        {
            return Duration::ZERO;
        }
        (self.expected_trial(first) / JOIN_WAIT_SHARE).clamp(SHORTEST_JOIN_WAIT, LONGEST_JOIN_WAIT)
    }

    /// Returns whether the queue changed, so that there may be more to do.
    fn work_on_batch(&mut self, id: ProjectId) -> bool {
        let project = self.project(id);
        let Some(batch) = project.queue.batch.clone() else { return false };
        let known = |tree: &TreeId| match project.queue.result(tree) {
            _ if !project.settings.has_tests() => Known::Green { order: 0 },
            None => Known::Nothing,
            Some(result) => match &result.red {
                None => Known::Green { order: result.order },
                Some(red) => Known::Red { order: result.order, tries: red.tries },
            },
        };
        let links: Vec<Known> = batch.links.iter().map(|link| known(&link.tree)).collect();
        let red_on = |tree| project.queue.result(tree).and_then(|result| result.red.clone());
        let first = &batch.links[0];
        let next = match decide(known(&batch.base_tree), &links, project.settings.gate_retries) {
            Next::TargetIsRed if self.state.founds_product(self.task(first.task)) => Next::BlameFirst,
            next => next,
        };
        match next {
            Next::TestLink(at) => {
                self.want_trial(id, &batch.links[at].commit, &batch.links[at].tree, Purpose::Landing)
            }
            Next::TestBase => self.want_trial(id, &batch.base, &batch.base_tree, Purpose::Landing),
            Next::Land(last) => {
                // Their branches are deleted in the swap, so their worktrees must have let go first.
                let links = batch.links[..=last].to_vec();
                if links.iter().all(|link| !self.state.is_busy(link.task)) {
                    self.start(id, None, Work::Swap { base: batch.base, links });
                }
            }
            Next::BlameFirst => {
                let Some(red) = red_on(&first.tree) else { return false };
                let reason = message!(
                    "landing.merged_tree_red",
                    target = &project.settings.target,
                    cause = red.summary()
                );
                self.project_mut(id).queue.results.retain(|result| result.tree != first.tree);
                self.send_back(first.task, Setback::MergedTree(red), reason);
                return true;
            }
            Next::TargetIsRed => {
                let Some(red) = red_on(&batch.base_tree) else { return false };
                let message =
                    message!("landing.target_red", target = &project.settings.target, cause = red.summary());
                let retest_at = self.now + backoff(FIRST_RETEST, project.queue.retests);
                self.project_mut(id).queue.retest_at = Some(retest_at);
                // The change that mends the target may need its scope.
                for task in [Some(first.task), self.task(first.task).remediates()].into_iter().flatten() {
                    self.task_mut(task).holds_scope = false;
                }
                self.hold(id, &[first.task], &Hold::TargetRed { tree: batch.base_tree, message });
                return true;
            }
        }
        false
    }

    fn hold(&mut self, id: ProjectId, tasks: &[TaskId], hold: &Hold) {
        let queue = &mut self.project_mut(id).queue;
        queue.batch = None;
        queue
            .entries
            .iter_mut()
            .filter(|entry| tasks.contains(&entry.task))
            .for_each(|entry| entry.hold = Some(hold.clone()));
        tasks.iter().for_each(|&task| self.notify(id, Some(task), hold.message().clone()));
    }

    pub(crate) fn landing_step_ended(&mut self, effect: &Effect, outcome: Outcome) {
        let id = effect.project;
        match (&effect.work, outcome) {
            (Work::Watch { .. } | Work::WatchTarget { .. }, _) if effect.stopping => {}
            (Work::WatchTarget { .. }, Outcome::TargetMoved) => self.overtaken(id, &[]),
            (Work::Swap { links, .. }, Outcome::TargetMoved) => self.overtaken(id, links),
            (Work::Watch { .. }, _) => self.look_again(id),
            (Work::Build { ahead: true, .. }, _) if self.project(id).paused => {
                self.project_mut(id).queue.tested_ahead = None;
            }
            (Work::Build { ahead: true, .. }, Outcome::Built(built)) => {
                built
                    .links
                    .iter()
                    .for_each(|link| self.want_trial(id, &link.commit, &link.tree, Purpose::Ahead));
            }
            (Work::Build { entries, .. }, Outcome::Built(built)) => self.built(id, entries, built),
            (Work::Build { entries, ahead: false }, Outcome::Failed(fault)) => {
                self.park_entries(id, entries.iter().map(|entry| entry.task).collect(), &fault);
            }
            (Work::Swap { links, .. }, Outcome::Done) => {
                let queue = &mut self.project_mut(id).queue;
                (queue.batch, queue.tested_ahead, queue.retests) = (None, None, 0);
                queue.overtaken = Overtaken::default();
                let target = self.project(id).settings.target.clone();
                for link in links {
                    self.emit_for(
                        link.task,
                        What::Landed { commit: link.commit.clone(), target: target.clone() },
                    );
                    self.complete(link.task, Some(link.commit.clone()));
                }
                self.look_again(id);
            }
            (Work::Swap { .. }, Outcome::Obstructed { tasks, hold }) => self.hold(id, &tasks, &hold),
            (Work::Swap { links, .. }, Outcome::Failed(fault)) => {
                self.park_entries(id, links.iter().map(|link| link.task).collect(), &fault);
            }
            (Work::Swap { .. } | Work::WatchTarget { .. }, _) => self.project_mut(id).queue.batch = None,
            _ => {}
        }
    }

    fn built(&mut self, id: ProjectId, asked: &[Entry], built: Built) {
        let queue = &mut self.project_mut(id).queue;
        let is_same = |a: &Entry, b: &Entry| (a.task, &a.head) == (b.task, &b.head);
        if !asked.iter().all(|entry| queue.entries.iter().any(|now| is_same(entry, now))) {
            // One was cancelled or paused meanwhile, and may be part of every later link.
            return self.look_again(id);
        }
        for entry in queue.entries.iter_mut().filter(|entry| asked.iter().any(|asked| is_same(asked, entry)))
        {
            entry.hold.take_if(|_| !built.held.contains(&entry.task));
        }
        let Built { base, base_tree, links, conflicts, contained, .. } = built;
        queue.batch = (!links.is_empty()).then_some(Batch { base, base_tree, links });
        conflicts.into_iter().for_each(|(task, files)| self.conflicted(task, files));
        for task in contained {
            self.notify(id, Some(task), message!("landing.already_contained"));
            self.complete(task, None);
        }
    }

    fn park_entries(&mut self, id: ProjectId, tasks: Vec<TaskId>, fault: &crate::Message) {
        for task in tasks {
            if self.project(id).queue.entries.iter().any(|entry| entry.task == task) {
                self.park(task, message!("parked.because", id = task, cause = fault.clone()));
            }
        }
    }

    /// While no gate runs, tests the next task that awaits a person, so that approving it lands it at once.
    pub(crate) fn test_ahead(&mut self, id: ProjectId) {
        let project = self.project(id);
        let is_gate = |effect: &Effect| effect.project == id && matches!(effect.work, Work::Command(_));
        let is_quiet = self.state.is_queue_at_rest(id) && !self.state.effects().any(is_gate);
        if project.paused || !is_quiet || !project.settings.has_tests() {
            return;
        }
        let awaiting = self.state.unfinished(id).filter(|task| task.status == Status::ExecReview);
        let Some(task) = awaiting.min_by_key(|task| (task.priority, task.id)) else { return };
        if let Some(head) = task.head.clone().filter(|head| project.queue.tested_ahead.as_ref() != Some(head))
        {
            let entries = vec![Entry { task: task.id, head: head.clone(), since: self.now, hold: None }];
            self.project_mut(id).queue.tested_ahead = Some(head);
            self.start(id, None, Work::Build { entries, ahead: true });
        }
    }
}
