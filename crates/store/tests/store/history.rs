//! A store that is written as the daemon writes it, by the real rules and a scripted world.

use std::path::PathBuf;

use maestro_rules::*;
use maestro_store::Store;
use tempfile::TempDir;

pub const PROJECT: ProjectId = ProjectId(1);
/// 2027-01-04, 23:00 UTC.
const START: Timestamp = Timestamp(1_799_103_600_000);

pub struct History {
    pub store: Store,
    pub state: State,
    pub events: Vec<Event>,
    now: Timestamp,
    folder: TempDir,
}

impl History {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().expect("a folder");
        let store = Store::open(&folder.path().join("maestro.db")).expect("a new store");
        let mut history = Self { store, state: State::default(), events: Vec::new(), now: START, folder };
        let settings = Settings {
            target: "main".into(),
            agent: "scripted".into(),
            verify: Some("make test".into()),
            ..Settings::default()
        };
        history.turn(|turn| turn.register("/repository".into(), "tag".into(), settings)).expect("a project");
        history
    }

    /// Task 1 landed at once, task 2 after a rejection, task 3 awaits approval, task 4 met a usage limit, and the
    /// worktree of task 5, which was cancelled, is gone.
    pub fn populated() -> Self {
        let mut history = Self::new();
        let first = history.add("land at once");
        history.approve(first);
        let second = history.add("land after a rejection");
        history.turn(|turn| turn.reject(second, "handle empty input")).expect("a rejection");
        history.settle();
        history.approve(second);
        history.add("await approval");
        history.add("meet a limit");
        let fifth = history.add("be cancelled");
        history.turn(|turn| turn.cancel(fifth)).expect("a cancellation");
        history.turn(|turn| turn.collect_slots(PROJECT));
        history
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("maestro.db")
    }

    /// Closes the store, and keeps its folder.
    pub fn close(self) -> (TempDir, PathBuf) {
        let path = self.path();
        (self.folder, path)
    }

    /// After every turn, what is stored is what is in memory.
    pub fn turn<T>(&mut self, input: impl FnOnce(&mut Turn) -> T) -> T {
        self.now.0 += 1000;
        let transaction = self.store.begin().expect("the lock");
        let mut turn = Turn::new(&mut self.state, self.now);
        let answer = input(&mut turn);
        let changes = turn.finish();
        transaction.commit(&self.state, &changes).expect("a commit");
        changes.tasks.iter().for_each(|&task| self.state.forget_details(task));
        self.events.extend(changes.events);
        assert_eq!(self.store.load().expect("the state"), self.state);
        answer
    }

    pub fn add(&mut self, title: &str) -> TaskId {
        let task = NewTask { body: format!("Please {title}."), ..NewTask::titled(title) };
        let id = self.turn(|turn| turn.add(PROJECT, vec![task])).expect("a task")[0];
        self.settle();
        id
    }

    pub fn approve(&mut self, id: TaskId) {
        self.turn(|turn| turn.approve(&[id], None)).expect("an approval");
        self.settle();
    }

    fn settle(&mut self) {
        while let Some(effect) = { self.state.effects().next().cloned() } {
            let outcome = self.outcome(&effect);
            self.turn(|turn| turn.report(effect.id, outcome));
        }
    }

    fn outcome(&self, effect: &Effect) -> Outcome {
        let (head, base) = (CommitId::new(format!("{:040}", effect.id.0)), CommitId::new("b".repeat(40)));
        let tree = |commit: &CommitId| TreeId::new(commit.as_str());
        let base_tree = tree(&base);
        match &effect.work {
            Work::Prepare { .. } => {
                Outcome::Prepared(Prepared { head, base, conflict: None, committed_leftovers: false })
            }
            Work::Run(order) => Outcome::Ran(Box::new(self.run(effect, order.step))),
            Work::Commit { .. } => {
                let stat = DiffStat { files: 1, added: 2, removed: 0 };
                let gates = vec![GateResult::of(Gate::Scope, Vec::new())];
                let inspection = Inspection { stat, gates, flags: Vec::new() };
                Outcome::Committed(Committed { head, base, base_tree, inspection })
            }
            Work::Command(order) => Outcome::Checked(GateResult::of(order.gate.clone(), Vec::new())),
            Work::Build { entries, .. } => {
                let link = |entry: &Entry| Link {
                    task: entry.task,
                    head: entry.head.clone(),
                    commit: head.clone(),
                    tree: tree(&entry.head),
                };
                let links = entries.iter().map(link).collect();
                Outcome::Built(Built {
                    base,
                    base_tree,
                    links,
                    conflicts: vec![],
                    contained: vec![],
                    held: vec![],
                })
            }
            _ => Outcome::Done,
        }
    }

    /// Only authors report a cost and a model.
    fn run(&self, effect: &Effect, step: Step) -> RunEnd {
        if effect.task.is_some_and(|task| self.state.task(task).title == "meet a limit") {
            let limit = AgentFailure::new(FailureKind::UsageLimit, "try later");
            return RunEnd::failed(AgentFailure { resets_at: Some(Timestamp(i64::MAX)), ..limit });
        }
        if step != Step::Execute {
            let review = Review { verdict: Verdict::Approve, summary: "Fine.".into(), findings: Vec::new() };
            return RunEnd::of(Ok(Answer::Review(review)));
        }
        RunEnd {
            usage: Usage { input_tokens: 100, output_tokens: 10, cost_usd: Some(0.1 + 0.2) },
            model: Some("opus".into()),
            ..RunEnd::of(Ok(Answer::Report(Report::Written("Done.".into()))))
        }
    }
}
