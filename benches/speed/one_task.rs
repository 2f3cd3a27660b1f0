//! One task with a warm pool, beside the least that the git program needs for the same.

use std::fs;
use std::time::{Duration, Instant};

use crate::maestro::Maestro;
use crate::site::Site;
use crate::timing::{median, median_of, show, table, time};

const RUNS: usize = 9;
/// Long enough for the daemon to have come to rest, as it has when a person turns to it.
const REST: Duration = Duration::from_millis(400);

pub fn measure() {
    let mut rows: Vec<Vec<String>> =
        ["", "add → agent starts", "add → landed", "approve → landed, tested ahead"]
            .map(|name| vec![name.to_owned()])
            .into();
    for files in [200, 20_000] {
        let (ours, floor) = (with_maestro(&Site::new(files)), with_git(&Site::new(files)));
        rows[0].extend([format!("{files} files"), "git alone".to_owned()]);
        for (row, (ours, floor)) in rows[1..].iter_mut().zip(ours.into_iter().zip(floor)) {
            row.extend([show(ours), show(floor)]);
        }
    }
    table("One task", &rows);
}

fn with_maestro(site: &Site) -> [Duration; 3] {
    let started = site.path("shared/started");
    site.run("mkfifo", &[started.to_str().unwrap()], &[0]);
    let settings = format!("auto_approve_exec = true\nverify = {:?}\n", site.suite(":"));
    let maestro = Maestro::new(site, &format!("echo > {}", started.display()), &settings);
    // Returns the id, and how long it was until the agent ran.
    let begin = || {
        std::thread::scope(|scope| {
            let began = Instant::now();
            let agent = scope.spawn(|| fs::read(&started).map(|_| Instant::now()).unwrap());
            (maestro.add(&[]), agent.join().unwrap() - began)
        })
    };
    let (mut starts, mut landings, mut approvals) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..=RUNS {
        landings.push(time(|| {
            let (id, start) = begin();
            starts.push(start);
            maestro.run(&["wait", &id]);
        }));
        std::thread::sleep(REST);
    }
    maestro.run(&["config", "set", "auto_approve_exec", "false"]);
    for _ in 0..RUNS {
        let tested_ahead = site.test_runs() + 2;
        let (id, _) = begin();
        maestro.run(&["wait", &id]);
        while site.test_runs() < tested_ahead {
            std::thread::sleep(REST);
        }
        std::thread::sleep(REST);
        approvals.push(time(|| {
            maestro.run(&["approve", &id]);
            maestro.run(&["wait", &id]);
        }));
        assert_eq!(site.test_runs(), tested_ahead, "the approval needed a test run");
    }
    assert_eq!(site.landed(), 2 * RUNS + 1);
    // The first task made the pool.
    [median(starts.split_off(1)), median(landings.split_off(1)), median(approvals)]
}

/// With one warm worktree, and no test of the merged tree.
fn with_git(site: &Site) -> [Duration; 3] {
    let worktree = site.path("worktree");
    let worktree = worktree.to_str().unwrap();
    site.git(&["worktree", "add", "-q", "--detach", worktree]);
    std::thread::sleep(Duration::from_millis(1100));
    let in_worktree = |args: &[&str]| drop(site.git(&[&["-C", worktree], args].concat()));
    in_worktree(&["status", "--short"]);
    let (mut starts, mut merges, mut task) = (Vec::new(), Vec::new(), 0);
    let whole = median_of(RUNS, || {
        task += 1;
        let name = format!("task-{task}");
        starts.push(time(|| in_worktree(&["checkout", "-q", "-f", "-b", &name, "main"])));
        site.write(&format!("worktree/{name}.txt"), &name);
        in_worktree(&["add", "-A"]);
        in_worktree(&["commit", "-q", "-m", &name]);
        merges.push(time(|| {
            let tree = site.git(&["merge-tree", "--write-tree", "main", &name]);
            let merge = site.git(&["commit-tree", tree.trim(), "-p", "main", "-p", &name, "-m", &name]);
            site.git(&["merge", "-q", "--ff-only", merge.trim()]);
        }));
    });
    [median(starts), whole, median(merges)]
}
