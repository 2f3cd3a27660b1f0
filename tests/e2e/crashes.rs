//! The daemon and its workers are killed, and nothing is lost, stuck, repeated or landed twice.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};
use std::{fs, thread};

use maestro_api::{Presence, TasksQuery};
use maestro_rules::{EffectId, ProjectId, RunStatus, Status};
use rustix::process::Signal;

use crate::rig::system::{is_alive, signal, size};
use crate::rig::{Rig, assert_contains, write};

const UNATTENDED: &str = "verify = 'true'\nauto_approve_exec = true\n";

/// Every task has landed once, and each step was run once, apart from runs whose worker was killed.
#[track_caller]
fn assert_nothing_lost_or_repeated(rig: &Rig, tasks: u32, killed_jobs: &BTreeSet<EffectId>) {
    let merges = rig.merges();
    assert_eq!(merges.len(), tasks as usize, "{merges:?}");
    for id in 1..=tasks {
        let task = rig.task(id);
        assert_eq!((task.summary.status, task.failures), (Status::Done, 0), "task {id}");
        assert_eq!(merges.iter().filter(|merge| merge.starts_with(&format!("Merge task {id}:"))).count(), 1);
        assert!(rig.repo.join(format!("task-{id}.txt")).exists());
        for step in ["execute", "code-review", "security-review"] {
            let runs = task.runs.iter().filter(|run| run.step.to_string() == step);
            let (finished, lost): (Vec<_>, Vec<_>) = runs.partition(|run| run.status == RunStatus::Succeeded);
            assert_eq!(finished.len(), 1, "{step} of task {id}");
            assert!(lost.iter().all(|run| killed_jobs.contains(&run.id)), "{lost:?}");
            assert!(rig.call_count(id, step) <= 1 + lost.len(), "{step} of task {id} was repeated");
        }
    }
    assert_eq!(rig.git(&["status", "--porcelain"]), "");
    assert_eq!(rig.git(&["branch", "--format=%(refname:short)"]), "main");
    assert_eq!(rig.sh("find .git -name '*.lock'"), "");
    rig.git(&["fsck", "--no-dangling"]);
}

/// `None` if the daemon died first.
fn unfinished(rig: &Rig) -> Option<usize> {
    rig.client().tasks(&TasksQuery { project: None, unfinished: Some(true) }).ok().map(|tasks| tasks.len())
}

/// Has each daemon die one point further on than the last, and from the first point again once something is stored.
fn die_at_every_point(rig: &Rig, arm: impl Fn(u32) -> Option<String>) -> u32 {
    let stored = || -> (u64, u64) {
        let counts = "SELECT (SELECT count(*) FROM events), effects_started FROM counters";
        rig.database().query_row(counts, [], |row| Ok((row.get(0)?, row.get(1)?))).unwrap()
    };
    rig.ok(&["daemon", "stop"]);
    let (mut nth, mut deaths) = (1, 0);
    loop {
        let before = stored();
        let mut start = rig.maestro(&["daemon", "run"]);
        let mut daemon = start.envs(arm(nth).map(|at| ("MAESTRO_CRASH_AT", at))).spawn().unwrap();
        let mut is_dead = false;
        rig.until("the daemon dies, or all is done", || {
            is_dead = daemon.try_wait().unwrap().is_some();
            let is_up = !is_dead && matches!(rig.presence(), Presence::Listening(_));
            if is_up && rig.client().project(ProjectId(1)).is_ok_and(|project| project.paused) {
                let _ = rig.client().resume_project(ProjectId(1));
            }
            is_dead || is_up && unfinished(rig) == Some(0)
        });
        if !is_dead {
            daemon.kill().and_then(|()| daemon.wait()).unwrap();
            return deaths;
        }
        deaths += 1;
        assert!(deaths < 300, "it gets nowhere");
        nth = if stored() == before { nth + 1 } else { 1 };
    }
}

#[test]
fn a_task_lands_once_though_the_daemon_dies_at_every_fail_point() {
    let rig = Rig::new(&format!("{UNATTENDED}setup = 'true'"));
    rig.ok(&["pause"]);
    rig.add("Write a file", &[]);

    let deaths = die_at_every_point(&rig, |nth| Some(nth.to_string()));

    println!("{deaths} deaths");
    assert!(deaths > 30, "{deaths}");
    assert_nothing_lost_or_repeated(&rig, 1, &BTreeSet::new());
}

#[test]
fn a_task_lands_once_though_the_daemon_dies_during_every_git_command_that_writes() {
    let rig = Rig::new(UNATTENDED);
    rig.ok(&["pause"]);
    rig.add("Write a file", &[]);
    let (git, fuse) = (rig.path("bin/git"), rig.path("fuse"));
    let real = fs::read_link(&git).unwrap();
    let (turns, daemon_file) = (rig.path("turn"), rig.maestro_home().join("state/daemon.json"));
    // The command itself goes on, as an orphan that the next daemon may meet. Two can start at once, so each takes
    // its number with `mkdir`.
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *' update-'* | *' read-tree'* | *-tree' '* | *' add '*) if [ -e {fuse:?} ]; then
            turn=1; until mkdir {turns:?}.$PPID.$turn 2> /dev/null; do turn=$((turn + 1)); done
            grep -qx $turn {fuse:?} && grep -q :$PPID, {daemon_file:?} && kill -9 $PPID
        fi; esac\nexec {real:?} \"$@\"\n"
    );
    write(&rig.path("git"), &script);
    rig.sh(&format!("chmod +x {0:?}; mv {0:?} {git:?}", rig.path("git")));

    let deaths = die_at_every_point(&rig, |nth| {
        write(&fuse, &format!("{nth}\n"));
        None
    });

    fs::remove_file(fuse).unwrap();
    println!("{deaths} deaths");
    assert!(deaths > 5, "{deaths}");
    assert_nothing_lost_or_repeated(&rig, 1, &BTreeSet::new());
}

#[test]
fn a_daemon_that_dies_just_after_the_target_moves_leaves_one_merge_and_dependants_start() {
    let rig = Rig::new("");
    rig.script("execute", "ls > task-$MAESTRO_TASK.txt");
    let first = rig.add("First", &[]);
    let second = rig.add("Second", &["--after", "1"]);
    rig.settled(first, Status::ExecReview);
    rig.ok(&["daemon", "stop"]);
    rig.maestro(&["daemon", "start"]).env("MAESTRO_CRASH_AT", "performed:swap#1").output().unwrap();
    rig.run(&["approve", "1"]);
    rig.until("the daemon dies", || rig.presence() == Presence::Died);
    assert_eq!(rig.merges().len(), 1);

    rig.settled(first, Status::Done);
    rig.land(second);

    assert_nothing_lost_or_repeated(&rig, 2, &BTreeSet::new());
    assert_contains(&rig.on_main("task-2.txt").unwrap(), "task-1.txt");
}

#[test]
fn of_several_daemons_started_at_once_one_wins_and_adopts_the_running_agent() {
    let rig = Rig::new(UNATTENDED);
    rig.script("execute", "echo $$ >> $SHARED/agent; hold run; echo done > task-1.txt");
    rig.add("Write a file", &[]);
    rig.reached("run");
    rig.kill_daemon();

    let mut daemons: Vec<_> = (0..4).map(|_| rig.maestro(&["daemon", "run"]).spawn().unwrap()).collect();
    rig.until("all but one have given up", || {
        daemons.retain_mut(|daemon| daemon.try_wait().unwrap().is_none());
        daemons.len() == 1 && matches!(rig.presence(), Presence::Listening(_))
    });
    assert_eq!(rig.daemon_pid(), daemons[0].id());
    assert!(is_alive(rig.pids("agent")[0]));
    rig.release("run");

    rig.all_finish();
    assert_nothing_lost_or_repeated(&rig, 1, &BTreeSet::new());
}

#[test]
fn a_start_that_was_cut_short_is_made_again_and_is_no_failed_run() {
    let rig = Rig::new(UNATTENDED);
    rig.ok(&["daemon", "stop"]);
    rig.maestro(&["daemon", "start"]).env("MAESTRO_CRASH_AT", "prepared:run#1").output().unwrap();
    rig.run(&["add", "Write a file"]);
    rig.until("the daemon dies", || rig.presence() == Presence::Died);
    let job: u64 =
        rig.database().query_row("SELECT effects_started FROM counters", [], |row| row.get(0)).unwrap();
    write(&rig.maestro_home().join(format!("state/jobs/{job}/job.json")), "{\"direc");

    rig.all_finish();

    assert_nothing_lost_or_repeated(&rig, 1, &BTreeSet::new());
}

#[test]
fn a_worker_killed_while_no_daemon_runs_has_its_agent_ended_before_the_retry() {
    let rig = Rig::new(UNATTENDED);
    rig.script(
        "execute",
        "echo $CALL >> task-1.txt; echo $$ >> $SHARED/agent; [ $CALL = 2 ] || hold first; hold call$CALL",
    );
    rig.add("Write a file", &[]);
    rig.reached("first");
    rig.kill_daemon();
    let (worker, job) = rig.workers()[0];
    signal(worker, Signal::KILL);

    rig.ok(&["daemon", "start"]);
    rig.reached("call2");
    assert!(!is_alive(rig.pids("agent")[0]));
    rig.release("call2");

    rig.all_finish();
    assert_nothing_lost_or_repeated(&rig, 1, &[job].into());
    assert_eq!(rig.on_main("task-1.txt").as_deref(), Some("1\n2\n"));
}

#[test]
fn a_planned_task_waits_for_all_it_needs_and_says_so_when_one_is_cancelled() {
    let rig = Rig::new("concurrency = 3");
    rig.script("execute", "ls > task-$MAESTRO_TASK.txt");
    rig.script("spec", r#"echo '{"spec": "List the files.", "acceptance": ["They are listed."]}'"#);
    let [a, b, c] = ["A", "B", "C"].map(|title| rig.add(title, &["--complexity", "medium"]));
    let (doomed, blocked) = (rig.add("Doomed", &[]), rig.add("Blocked", &["--after", "4"]));
    rig.settled(c, Status::SpecReview);
    rig.act("edit", c, &["--after", "1", "--after", "2"]);
    for id in [c, b, a] {
        rig.settled(id, Status::SpecReview);
        rig.act("approve", id, &[]);
    }
    rig.land(a);
    rig.kill_daemon();
    rig.settled(b, Status::ExecReview);
    assert_eq!(rig.calls(c), ["spec"]);
    rig.land(b);
    rig.land(c);
    assert_contains(&rig.on_main("task-3.txt").unwrap(), "task-1.txt\ntask-2.txt");

    rig.act("cancel", doomed, &[]);
    assert_eq!(rig.run(&["wait", "5", "--timeout", "60"]).code, Some(3));
    assert_contains(&rig.task(blocked).summary.waiting.unwrap(), "cancelled");
    assert_eq!(rig.calls(blocked), [""; 0]);
}

/// `STORM_TASKS`, `STORM_KILLS` and `STORM_SEED` size it. One kill in five also takes a worker.
#[test]
fn a_storm_of_kills_loses_nothing() {
    let (mut tasks, kills, seed): (u32, u32, u32) =
        (size("STORM_TASKS", 6), size("STORM_KILLS", 30), size("STORM_SEED", 1));
    let random = |kill: u32, purpose: &str, below: u64| {
        let mut hasher = DefaultHasher::new();
        (seed, kill, purpose).hash(&mut hasher);
        hasher.finish() % below
    };
    let rig = Rig::new(&format!("{UNATTENDED}concurrency = 4"));
    rig.ok(&["pause"]);
    rig.import_tasks(tasks, "");
    let (mut killed_jobs, began) = (BTreeSet::new(), Instant::now());
    // Daemons live longer or shorter so that the work lasts as long as the kills do, on any machine.
    let mut longest_life: f64 = 100.0;
    rig.ok(&["resume"]);
    for kill in 0..kills {
        let left = unfinished(&rig).unwrap() as u32;
        if left == 0 {
            // A machine too fast even for the shortest lives gets more to do, so that no kill meets an idle daemon.
            tasks = rig.add("One more", &[]);
        }
        let is_behind = (left.saturating_sub(4) * kills) > (kills - kill) * tasks.saturating_sub(4);
        longest_life = (longest_life * if is_behind { 1.1 } else { 0.85 }).clamp(20.0, 2000.0);
        thread::sleep(Duration::from_millis(random(kill, "life", longest_life as u64)));
        let workers = if random(kill, "worker too", 5) == 0 { rig.workers() } else { Vec::new() };
        if let Some(&(pid, job)) = workers.get(random(kill, "which", workers.len().max(1) as u64) as usize) {
            killed_jobs.insert(job);
            signal(pid, Signal::KILL);
        }
        rig.kill_daemon();
        rig.ok(&["daemon", "start"]);
    }

    rig.all_finish();
    assert_nothing_lost_or_repeated(&rig, tasks, &killed_jobs);
    let (workers, took) = (killed_jobs.len(), began.elapsed());
    println!("{tasks} tasks, {kills} daemons killed, {workers} workers, {took:.0?}");
}
