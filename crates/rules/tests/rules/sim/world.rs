//! Carries out one project's effects on the model, and remembers what really happened.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use maestro_rules::*;

use super::repository::{Quality, Repository, Tree, commit_id, number};
use super::weather::{Weather, chance};

#[derive(Default)]
pub struct Branch {
    pub head: usize,
    uncommitted: Tree,
    merging: Option<usize>,
}

#[derive(Default)]
pub struct World {
    pub rng: Rng,
    pub weather: Weather,
    pub git: Repository,
    pub branches: BTreeMap<TaskId, Branch>,
    /// The file and quality of a task's next edit, where a test decides them.
    pub next_edits: BTreeMap<TaskId, (u32, Quality)>,
    /// Files that a person has edited in the target's checkout.
    pub edited_files: BTreeSet<u32>,
    /// The task whose branch is in each slot.
    tenants: BTreeMap<SlotId, TaskId>,
    /// The commit in each slot that has been used for a trial.
    tried: BTreeMap<SlotId, usize>,
    used_by_agents: BTreeSet<SlotId>,
    files_made: u32,

    /// The item that each coming small review faults, where a test decides that.
    pub faulty_items: Vec<&'static str>,

    pub trials: u32,
    /// The gates, commands and approving reviews that each commit has really had.
    pub passed: BTreeSet<(usize, String)>,
    /// The commands that each tree has really passed in a trial.
    pub passed_in_trial: BTreeSet<(TreeId, String)>,
}

fn fault() -> Message {
    message!("attempt.red")
}

fn result(gate: Gate, is_red: bool) -> GateResult {
    GateResult { duration_ms: 4000, ..GateResult::of(gate, is_red.then(fault).into_iter().collect()) }
}

impl World {
    /// Only a watch may never end.
    pub fn can_end(&self, effect: &Effect) -> bool {
        match &effect.work {
            _ if effect.stopping => true,
            Work::Watch { holds } => !holds.iter().all(|hold| self.holds(hold)),
            Work::WatchTarget { base } => number(base) != self.git.target,
            _ => true,
        }
    }

    pub fn new_file(&mut self) -> u32 {
        self.files_made += 1;
        if chance(&mut self.rng, self.weather.shared_file) {
            self.rng.u32(..2)
        } else {
            100 + self.files_made
        }
    }

    pub fn commit_on_target(&mut self, file: u32, quality: Quality) {
        self.git.target = self.git.commit_on(self.git.target, file, quality);
    }

    pub fn carry_out(&mut self, effect: &Effect, state: &State, now: Timestamp) -> Outcome {
        let is_watch = matches!(effect.work, Work::Watch { .. } | Work::WatchTarget { .. });
        if effect.stopping && self.rng.bool() {
            return Outcome::Interrupted;
        }
        if !is_watch && chance(&mut self.rng, self.weather.machine_fails) {
            let is_lost = effect.work.is_job() && self.rng.bool();
            return if is_lost { Outcome::Interrupted } else { Outcome::Failed(fault()) };
        }
        match (&effect.work, effect.task.map(|id| state.task(id))) {
            (Work::Prepare { slot, branch: Some(_), start, sync }, Some(task)) => {
                let other = self.tenants.insert(*slot, task.id).filter(|other| *other != task.id);
                assert_eq!(other, None, "slot {slot} was not released");
                self.prepare(task, start.as_ref(), sync)
            }
            (Work::Prepare { .. }, _) => self.prepared(self.git.target, None, false),
            (Work::Run(order), Some(task)) => Outcome::Ran(Box::new(self.run(task, order, now))),
            (Work::Commit { slot, .. }, Some(task)) => {
                let outcome = self.commit(task.id, *slot);
                super::forge::review_small(self, task, outcome)
            }
            (Work::Command(order), task) => self.command(task.map(|task| task.id), order),
            (Work::Release { slot, .. } | Work::Remove { slot }, _) => {
                self.tenants.remove(slot);
                if effect.task.is_none() {
                    self.used_by_agents.remove(slot);
                    self.tried.remove(slot);
                }
                Outcome::Done
            }
            (Work::Forge(work), _) => super::forge::carry_out(self, work),
            (Work::Build { entries, .. }, _) => self.build(entries),
            (Work::Swap { base, links }, _) => self.swap(number(base), links),
            (Work::WatchTarget { .. }, _) => Outcome::TargetMoved,
            (Work::Probe { .. }, _) => {
                let failure = self.weather.failure(&mut self.rng, now).filter(|_| self.rng.bool());
                let word = Answer::Report(Report::Written("OK".into()));
                Outcome::Ran(Box::new(RunEnd::of(failure.map_or(Ok(word), Err))))
            }
            _ => Outcome::Done,
        }
    }

    fn prepare(&mut self, task: &Task, start: Option<&CommitId>, sync: &Syncing) -> Outcome {
        let (target, file) = (self.git.target, self.new_file());
        let new = || Branch { head: start.map_or(target, number), ..Branch::default() };
        let (git, branch) = (&mut self.git, self.branches.entry(task.id).or_insert_with(new));
        let (mut conflict, mut committed_leftovers) = (None, false);
        let open = |ours, theirs, files| Conflict {
            ours: commit_id(ours),
            theirs,
            files,
            progress: Resolution::Open,
        };
        let unresolved =
            task.detail.conflict.clone().filter(|conflict| conflict.progress == Resolution::Open);
        match sync {
            // As git does, it leaves a conflict that is still there alone.
            Syncing::Always | Syncing::Revert(_) if unresolved.is_some() => conflict = unresolved,
            Syncing::Revert(_) if file < 2 => {
                conflict = Some(open(branch.head, None, vec![file.to_string()]))
            }
            Syncing::Revert(_) => branch.head = git.commit_on(branch.head, file, Quality::Harmless),
            Syncing::Always | Syncing::UnlessDrifted if !git.contains(branch.head, target) => {
                assert_eq!(branch.merging, None, "a merge was started inside another");
                committed_leftovers = !branch.uncommitted.is_empty();
                if committed_leftovers {
                    branch.head = git.commit(&[branch.head], &std::mem::take(&mut branch.uncommitted));
                }
                let files = git.conflicts(branch.head, target);
                let changed = git.files(target, branch.head);
                let is_in_scope = |file: &u32| task.scope.patterns().contains(&file.to_string());
                if *sync == Syncing::UnlessDrifted && (!files.is_empty() || changed.iter().any(is_in_scope)) {
                    return Outcome::Drifted { conflicts: !files.is_empty(), files };
                } else if files.is_empty() {
                    branch.head = git.commit(&[branch.head, target], &Tree::new());
                } else {
                    branch.merging = Some(target);
                    conflict = Some(open(branch.head, Some(commit_id(target)), files));
                }
            }
            _ => {}
        }
        let head = branch.head;
        self.prepared(head, conflict, committed_leftovers)
    }

    fn prepared(&self, head: usize, conflict: Option<Conflict>, committed_leftovers: bool) -> Outcome {
        let (head, base) = (commit_id(head), commit_id(self.git.base(head)));
        Outcome::Prepared(Prepared { head, base, conflict, committed_leftovers })
    }

    fn branch_in(&mut self, slot: SlotId, task: TaskId) -> &mut Branch {
        assert_eq!(self.tenants.get(&slot), Some(&task), "slot {slot} does not hold the task's branch");
        self.branches.get_mut(&task).expect("a prepared branch")
    }

    fn run(&mut self, task: &Task, order: &RunOrder, now: Timestamp) -> RunEnd {
        self.used_by_agents.insert(order.slot);
        let failure = self.weather.failure(&mut self.rng, now);
        let answer =
            failure.map_or_else(|| Ok(self.weather.answer(&mut self.rng, order.step, task.depth)), Err);
        if order.step.writes() && (answer.is_ok() || self.rng.bool()) {
            let by_chance = self.weather.quality(&mut self.rng).map(|quality| (self.new_file(), quality));
            if let Some((file, quality)) = self.next_edits.remove(&task.id).or(by_chance) {
                let branch = self.branch_in(order.slot, task.id);
                let (mut tree, sides) = (branch.uncommitted.clone(), [Some(branch.head), branch.merging]);
                sides.into_iter().flatten().for_each(|side| tree.extend(self.git.tree(side)));
                let edit = self.git.edit(tree, file, quality);
                self.branch_in(order.slot, task.id).uncommitted.insert(edit);
            }
        }
        if let Ok(Answer::Review(review)) = &answer {
            let head = self.branch_in(order.slot, task.id).head;
            if review.verdict == Verdict::Approve && review.findings[0].severity != Severity::MustFix {
                self.passed.insert((head, order.step.to_string()));
            }
        }
        let usage = Usage { input_tokens: 100, output_tokens: 10, cost_usd: Some(1.0) };
        RunEnd {
            usage,
            fallback_model: Some("sonnet".into()),
            conversation: Some(Conversation { id: "talk".into(), reported: usage }),
            moved_refs: Vec::from_iter(
                chance(&mut self.rng, self.weather.flagged / 4).then(|| "main".into()),
            ),
            ..RunEnd::of(answer)
        }
    }

    fn commit(&mut self, task: TaskId, slot: SlotId) -> Outcome {
        let Branch { mut head, uncommitted, merging } = std::mem::take(self.branch_in(slot, task));
        if !uncommitted.is_empty() || merging.is_some() {
            head = self.git.commit(&Vec::from_iter([head].into_iter().chain(merging)), &uncommitted);
        }
        self.branch_in(slot, task).head = head;
        let base = self.git.base(head);
        let leaks = self.git.adds_secret(head, base);
        if !leaks {
            self.passed.insert((head, Gate::Secrets.to_string()));
        }
        let flag = || Flag { kind: FlagKind::TestSkipped, file: None, line: None, message: fault() };
        let inspection = Inspection {
            stat: DiffStat { files: self.git.files(head, base).len() as u32, added: 1, removed: 0 },
            gates: vec![result(Gate::Secrets, leaks)],
            flags: chance(&mut self.rng, self.weather.flagged).then(flag).into_iter().collect(),
        };
        let base_tree = self.git.tree_id(base);
        Outcome::Committed(Committed { head: commit_id(head), base: commit_id(base), base_tree, inspection })
    }

    fn command(&mut self, task: Option<TaskId>, order: &CommandOrder) -> Outcome {
        if let Some(commit) = &order.checkout {
            self.tried.insert(order.slot, number(commit));
            self.trials += 1;
        }
        let commit = match task {
            Some(task) => self.branch_in(order.slot, task).head,
            None => self.tried[&order.slot],
        };
        let is_flake = chance(&mut self.rng, self.weather.flaky);
        let is_red = is_flake || order.gate == Gate::Verify && self.git.is_red(commit);
        if !is_red && task.is_some() {
            self.passed.insert((commit, order.command.clone()));
        } else if !is_red {
            assert!(!self.used_by_agents.contains(&order.slot), "a trial ran where an agent has");
            self.passed_in_trial.insert((self.git.tree_id(commit), order.command.clone()));
        }
        Outcome::Checked(result(order.gate.clone(), is_red))
    }

    fn holds(&self, hold: &Hold) -> bool {
        match hold {
            Hold::TargetRed { tree, .. } => self.git.tree_id(self.git.target) == *tree,
            Hold::Checkout { from, to, .. } => self.is_obstructed(number(to), number(from)),
        }
    }

    fn is_obstructed(&self, to: usize, from: usize) -> bool {
        !self.git.files(to, from).is_disjoint(&self.edited_files)
    }

    fn build(&mut self, entries: &[Entry]) -> Outcome {
        let (target, mut tip) = (self.git.target, self.git.target);
        let (mut links, mut conflicts, mut contained, mut held) = (vec![], vec![], vec![], vec![]);
        for Entry { task, head, hold, .. } in entries.iter().cloned() {
            let files = self.git.conflicts(number(&head), target);
            if hold.is_some_and(|hold| self.holds(&hold)) {
                held.push(task);
            } else if self.git.contains(target, number(&head)) {
                contained.push(task);
            } else if !files.is_empty() {
                conflicts.push((task, files));
            } else if self.git.conflicts(number(&head), tip).is_empty() {
                tip = self.git.commit(&[tip, number(&head)], &Tree::new());
                links.push(Link { task, head, commit: commit_id(tip), tree: self.git.tree_id(tip) });
            }
        }
        let (base, base_tree) = (commit_id(target), self.git.tree_id(target));
        Outcome::Built(Built { base, base_tree, links, conflicts, contained, held })
    }

    fn swap(&mut self, base: usize, links: &[Link]) -> Outcome {
        if self.git.target != base {
            return Outcome::TargetMoved;
        }
        if let Some(link) = links.iter().find(|link| self.is_obstructed(number(&link.commit), base)) {
            let hold = Hold::Checkout { from: commit_id(base), to: link.commit.clone(), message: fault() };
            return Outcome::Obstructed { tasks: vec![link.task], hold };
        }
        self.git.target = number(&links.last().expect("a link").commit);
        Outcome::Done
    }
}
