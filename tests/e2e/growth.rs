//! Memory and disk stay bounded, however much is printed and however many tasks there are.

use std::fs::{self, File};
use std::process::Stdio;
use std::time::{Duration, Instant, SystemTime};

use maestro_api::{DiffQuery, GcResponse, TasksQuery};
use maestro_rules::{Status, TaskId};

use crate::rig::system::size;
use crate::rig::{Rig, assert_contains, text, write};

/// A debug build's code alone is over 30 MiB, so there it is left out.
fn peak_mebibytes(pid: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let field =
        |name| status.split_once(name).unwrap().1.split_whitespace().next().unwrap().parse::<u64>().unwrap();
    (field("VmHWM:") - if cfg!(debug_assertions) { field("RssFile:") } else { 0 }) >> 10
}

/// `GROWTH_MEGABYTES` and `GROWTH_TASKS` size it.
#[test]
fn the_daemon_stays_small_through_a_flood_of_output_with_a_stalled_viewer_and_many_tasks() {
    let (megabytes, tasks) = (size("GROWTH_MEGABYTES", 1000), size("GROWTH_TASKS", 500));
    let rig = Rig::new("verify = 'true'\nauto_approve_exec = true\nconcurrency = 4");
    let flood = format!(
        "echo first; hold start; yes $(seq -s - 300) | head -c {megabytes}000000; echo; echo last; hold end"
    );
    rig.script(
        "execute",
        &format!("if [ $MAESTRO_TASK = 1 ]; then {flood}; fi; echo a > task-$MAESTRO_TASK.txt"),
    );
    let id = rig.add("Print a lot", &[]);
    rig.reached("start");
    let unread = |args: &[&str]| rig.maestro(args).stdout(Stdio::piped()).spawn().unwrap();
    let viewers = [unread(&["logs", "1", "-f"]), unread(&["events", "-f"])];
    rig.release("start");
    rig.reached("end");
    let (worker, after_flood) = (peak_mebibytes(rig.workers()[0].0), peak_mebibytes(rig.daemon_pid()));
    rig.release("end");
    rig.settled(id, Status::Done);
    let logs = rig.json::<GcResponse>(&["gc", "--dry-run"]).log_bytes_kept;
    let shown = rig.act("logs", id, &[]);

    let peak_after_a_fifth = |_| {
        rig.import_tasks(tasks / 5, "");
        rig.ok(&["wait", "--timeout", "1200"]);
        peak_mebibytes(rig.daemon_pid())
    };
    let [early, .., at_end]: [u64; 5] = std::array::from_fn(peak_after_a_fifth);

    viewers.into_iter().for_each(|mut viewer| drop(viewer.kill().and_then(|()| viewer.wait())));
    println!(
        "peak MiB: worker {worker}, daemon {after_flood}, then {early} to {at_end} over {tasks} tasks; logs {logs} bytes"
    );
    assert!(worker.max(at_end) < if cfg!(debug_assertions) { 35 } else { 50 } && logs < 10 << 20);
    assert!(at_end - early <= u64::from(tasks / 100).max(2), "a finished task costs more than about 10 KiB");
    assert!(["first", "bytes of the log were left out", "last"].iter().all(|part| shown.contains(part)));
}

#[test]
fn worktrees_are_reused_their_size_is_shown_and_gc_takes_them_and_old_logs() {
    let rig = Rig::unregistered();
    rig.commit(".gitignore", "build\n");
    rig.init("verify = 'true'\nauto_approve_exec = true\nconcurrency = 2");
    rig.script(
        "execute",
        "mkdir -p build; head -c 3000000 /dev/zero > build/out; echo a > task-$MAESTRO_TASK.txt",
    );
    rig.import_tasks(50, "");
    rig.ok(&["wait", "--timeout", "1200"]);
    let logs: Vec<_> = rig
        .task(1)
        .logs
        .iter()
        .map(|log| rig.maestro_home().join(format!("state/jobs/{}", log.id)))
        .collect();
    File::open(&logs[0])
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(31 * 24 * 3600))
        .unwrap();
    let builds = || rig.sh("find ~/.maestro/worktrees -name out").lines().count();

    let dry_run: GcResponse = rig.json(&["gc", "--dry-run"]);
    assert!((1..=3).contains(&builds()) && logs[0].exists());
    assert!(dry_run.freed_bytes > builds() as u64 * 3_000_000);
    assert_contains(&rig.ok(&["doctor"]), "worktrees take");

    assert_eq!(rig.json::<GcResponse>(&["gc"]).freed_bytes, dry_run.freed_bytes);
    assert_eq!((builds(), logs[0].exists(), logs[1].exists()), (0, false, true));
    assert_eq!(rig.git(&["worktree", "list"]).lines().count(), 1);
    assert_contains(&rig.act("logs", 1, &[]), "removed");
}

#[test]
fn past_the_limit_on_all_logs_the_oldest_go() {
    let rig = Rig::new("");
    let logs = rig.land(rig.add("Write a file", &[])).logs;
    let folders: Vec<_> =
        logs.iter().map(|log| rig.maestro_home().join(format!("state/jobs/{}", log.id))).collect();
    for folder in &folders {
        // Sparse, so it takes no room.
        File::create(folder.join("filler")).unwrap().set_len(900 << 20).unwrap();
    }

    let report: GcResponse = rig.json(&["gc"]);

    assert_eq!((report.log_bytes_removed >> 20, report.log_bytes_kept >> 20), (900, 1800));
    assert!(folders.iter().map(|folder| folder.exists()).eq([false, true, true]));

    // An older log that would still fit is not kept in place of a newer one.
    for (folder, mib) in folders[1..].iter().zip([1, 2100]) {
        File::create(folder.join("filler")).unwrap().set_len(mib << 20).unwrap();
    }
    assert_eq!(rig.json::<GcResponse>(&["gc"]).log_bytes_kept, 0);
}

#[test]
fn a_huge_diff_on_a_long_backlog_is_summed_up_quickly_and_read_file_by_file() {
    let rig = Rig::new("max_diff_lines = 10000");
    rig.script(
        "execute",
        "mkdir many; for n in $(seq 5000); do echo same > many/$n; done
        yes $(seq -s - 100) | head -c 10000000 > package-lock.json; head -c 1000000 /dev/zero > picture.png",
    );
    let id = TaskId(rig.add("Change a lot", &[]));
    rig.settled(id.0, Status::ExecReview);
    rig.ok(&["pause"]);
    rig.import_tasks(1000, &"A long body. ".repeat(400));
    let client = rig.client();

    let began = Instant::now();
    let (tasks, diff) =
        (client.tasks(&TasksQuery::default()).unwrap(), client.diff(id, &DiffQuery::default()).unwrap());
    println!("the list and the summary took {:.0?}", began.elapsed());
    // The aim is a second, in a release build that has the machine to itself.
    assert!(began.elapsed() < Duration::from_secs(10));

    assert_eq!((tasks.len(), diff.files.len()), (1001, 5002));
    assert!(diff.files.iter().any(|file| file.binary) && diff.files.iter().any(|file| file.generated));
    assert!(client.patch(id, &DiffQuery::default()).unwrap().truncated);
    let one = client.patch(id, &DiffQuery { file: Some("many/7".into()), ..DiffQuery::default() }).unwrap();
    assert!(!one.truncated && one.patch.ends_with("+same\n"));
}

#[test]
fn input_past_a_limit_is_refused_with_the_limit() {
    let rig = Rig::new("");
    let file = rig.path("large.md");
    for (mebibytes, command) in
        [(9, &["add", "Title", "--body-file"][..]), (70, &["add", "Title", "--body-file"]), (17, &["import"])]
    {
        write(&file, &"x".repeat(mebibytes << 20));
        assert_contains(&rig.refused(&[command, &[&text(&file)]].concat()), "MiB");
    }
    assert_eq!(rig.client().tasks(&TasksQuery::default()).unwrap(), []);

    let id = rig.add("Write a file", &[]);
    rig.settled(id, Status::ExecReview);
    let (api, reason) = (rig.api(), serde_json::json!({"reason": "x".repeat(257 << 10)}).to_string());
    let headers = [("Authorization", api.bearer.as_str()), ("Content-Type", "application/json")];
    let mut refusal = api.send("POST", &format!("/tasks/{id}/reject"), &headers, &reason);
    assert_contains(&refusal.body_mut().read_to_string().unwrap(), "256 KiB");
}
