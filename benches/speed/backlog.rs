//! A backlog from its release until all has landed, starting with no worktrees.

use std::time::Duration;

use crate::maestro::Maestro;
use crate::site::{Site, pause};
use crate::sloop;
use crate::timing::{show, table, time};

pub struct Workload {
    name: &'static str,
    site: fn() -> Site,
    pub tasks: usize,
    pub concurrency: usize,
    pub agent_seconds: u32,
    /// What the test suite does, in `sh`.
    pub tests: &'static str,
    runs: usize,
    /// The peer's worktrees pile up on a large repository until the disk is full.
    with_peer: bool,
}

pub const SMALL: Workload = Workload {
    name: "small",
    site: || Site::new(200),
    tasks: 40,
    concurrency: 4,
    agent_seconds: 0,
    tests: ":",
    runs: 3,
    with_peer: true,
};
pub const SLOW_SUITE: Workload = Workload {
    name: "slow suite",
    tasks: 24,
    concurrency: 8,
    agent_seconds: 1,
    tests: "sleep 2",
    runs: 1,
    ..SMALL
};
pub const LARGE: Workload =
    Workload { name: "large", site: || Site::new(20_000), runs: 1, with_peer: false, ..SMALL };
pub const OWN: Workload =
    Workload { name: "a clone of this repository", site: Site::cloned, runs: 1, ..SMALL };
/// The tests of the rules, which each new worktree has to compile first.
pub const OWN_TESTS: Workload = Workload {
    name: "a clone of this repository, with real tests",
    tasks: 6,
    concurrency: 2,
    tests: "cargo test --quiet --offline --locked --package maestro-rules",
    ..OWN
};

type Contestant = fn(&Site, &Workload) -> Duration;

pub fn compare(workload: &Workload) {
    let mut contestants: Vec<(&str, Contestant)> =
        vec![("Maestro", with_maestro), ("git loop", with_git_loop)];
    contestants.extend(workload.with_peer.then_some(("Sloop", sloop::land_backlog as Contestant)));
    if std::env::var_os("MAESTRO_ALONE").is_some() {
        contestants.truncate(1);
    }
    let mut results = vec![Vec::new(); contestants.len()];
    // They take turns, so that a change in the machine's load falls on all alike.
    for _ in 0..workload.runs {
        for ((_, land), results) in contestants.iter().zip(&mut results) {
            let site = (workload.site)();
            results.push((land(&site, workload), site.landed(), site.test_runs()));
        }
    }
    results.iter_mut().for_each(|results| results.sort());
    let ours = results[0][workload.runs / 2].0;
    let mut rows = vec![["", "Time", "Landed", "Test runs", "Maestro's speed-up"].map(String::from).to_vec()];
    for ((name, _), results) in contestants.iter().zip(&results) {
        let (taken, landed, test_runs) = results[workload.runs / 2];
        let ratio = format!("{:.1}x", taken.as_secs_f64() / ours.as_secs_f64());
        rows.push(vec![
            name.to_string(),
            show(taken),
            format!("{landed} of {}", workload.tasks),
            test_runs.to_string(),
            ratio,
        ]);
    }
    table(&format!("Backlog: {}", workload.name), &rows);
}

fn with_maestro(site: &Site, workload: &Workload) -> Duration {
    let (verify, concurrency) = (site.suite(workload.tests), workload.concurrency);
    let settings = format!("auto_approve_exec = true\nconcurrency = {concurrency}\nverify = {verify:?}\n");
    let maestro = Maestro::new(site, &format!(":{}", pause(workload.agent_seconds)), &settings);
    maestro.run(&["pause"]);
    (0..workload.tasks).for_each(|_| drop(maestro.add(&[])));
    time(|| {
        maestro.run(&["resume"]);
        maestro.run(&["wait"]);
    })
}

/// One task at a time, with no reviews, no sandbox, and no test of the merged tree.
fn with_git_loop(site: &Site, workload: &Workload) -> Duration {
    let script = format!(
        "set -e\n\
         for task in $(seq {}); do\n\
           git worktree add -q -b task-$task ../worktree\n\
           (cd ../worktree{}; echo $task > task-$task.txt; git add -A; git commit -q -m \"Task $task\"; {})\n\
           git merge -q --no-ff -m \"Merge task $task\" task-$task\n\
           git worktree remove ../worktree\n\
         done\n",
        workload.tasks,
        pause(workload.agent_seconds),
        site.suite(workload.tests),
    );
    time(|| drop(site.run("sh", &["-c", &script], &[0])))
}
