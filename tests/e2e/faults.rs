//! Trouble from outside holds work up with its cause, costs no retry, and is over once the cause is.

use std::fs::{self, File};
use std::io::{self, Write};
use std::process::Command;
use std::thread;
use std::time::Duration;

use maestro_api::GcResponse;
use maestro_rules::Status;
use rustix::process::Signal;

use crate::rig::system::{in_namespaces, signal};
use crate::rig::{Rig, assert_contains, write};

/// Mounts 64 MiB on Maestro's home or on the repository, and runs the test with a way to fill them.
fn on_a_small_disk(folder: &str, settings: &str, test: impl FnOnce(&Rig, &dyn Fn())) {
    let rig = Rig::empty();
    let (disk, config) = (rig.path(folder), rig.maestro_home().join("config.toml"));
    let agents = fs::read_to_string(&config).unwrap();
    assert!(
        Command::new("mount")
            .args(["-t", "tmpfs", "-o", "size=64m", "small"])
            .arg(&disk)
            .status()
            .unwrap()
            .success()
    );
    write(&config, &agents);
    rig.git(&["init", "-q"]);
    rig.commit(".gitignore", "build\nfiller\n");
    rig.init(settings);
    test(&rig, &|| {
        let mut filler = File::options().create(true).append(true).open(disk.join("filler")).unwrap();
        assert_eq!(io::copy(&mut io::repeat(0), &mut filler).unwrap_err().kind(), io::ErrorKind::StorageFull);
    });
    rig.ok(&["daemon", "stop", "--kill"]);
    Command::new("umount").arg("-l").arg(&disk).status().unwrap();
}

#[test]
fn a_disk_that_fills_under_a_run_blames_nobody_and_work_goes_on_when_there_is_room() {
    in_namespaces(&["-Urm"], || {
        on_a_small_disk("home/.maestro", "verify = 'true'\nmax_retries = 0", |rig, fill| {
            rig.script("execute", "echo $CALL >> early.txt; hold run; seq -s - 9999 > late.txt");
            let id = rig.add("Write files", &[]);
            rig.reached("run");
            fill();
            rig.release("run");
            rig.held_up_by(id, "full");
            rig.kill_daemon();
            assert_contains(&rig.run(&["doctor"]).stdout, "nearly full");

            fs::remove_file(rig.maestro_home().join("filler")).unwrap();

            rig.until("the task moves", || rig.task(id).summary.status == Status::ExecReview);
            assert_eq!(rig.land(id).failures, 0);
            assert_eq!(rig.on_main("early.txt").as_deref(), Some("1\n2\n"));
        });
    });
}

#[test]
fn on_a_full_disk_nothing_new_starts_and_gc_makes_room() {
    in_namespaces(&["-Urm"], || {
        on_a_small_disk("home/.maestro", "", |rig, fill| {
            rig.script(
                "execute",
                "[ -e build ] || head -c 20000000 /dev/zero > build; echo a > task-$MAESTRO_TASK.txt",
            );
            let (kept, landed) = (rig.add("Keeps its worktree", &[]), rig.add("Leaves a warm one", &[]));
            rig.land(landed);
            fill();
            rig.kill_daemon();
            rig.act("reject", kept, &["--reason", "again"]);
            rig.held_up_by(kept, "nearly full");
            assert_eq!(rig.call_count(kept, "execute"), 1);

            assert!(rig.json::<GcResponse>(&["gc"]).freed_bytes > 20_000_000);

            rig.land(kept);
        });
    });
}

#[test]
fn a_landing_waits_for_room_on_the_repositorys_disk() {
    in_namespaces(&["-Urm"], || {
        on_a_small_disk("repo", "verify = 'true'", |rig, fill| {
            let id = rig.add("Write a file", &[]);
            rig.settled(id, Status::ExecReview);
            fill();
            rig.act("approve", id, &[]);
            rig.held_up_by(id, "full");
            assert_eq!(rig.merges(), [""; 0]);

            fs::remove_file(rig.repo.join("filler")).unwrap();

            rig.until("it lands", || rig.task(id).summary.status == Status::Done);
            assert_eq!(
                (rig.call_count(id, "execute"), rig.git(&["status", "--porcelain"])),
                (1, String::new())
            );
        });
    });
}

#[test]
fn a_damaged_outbox_is_named_and_its_job_is_done_again_with_the_edits_kept() {
    let gate = "[ -e $SHARED/reached.gate ] || { : > $SHARED/reached.gate; exec sleep 600; }";
    let rig = Rig::new(&format!("verify = '{gate}'\nmax_retries = 0\ngate_retries = 0"));
    rig.script("execute", "echo $CALL >> notes.txt; [ $CALL = 2 ] || hold run");
    let id = rig.add("Take notes", &[]);
    for point in ["run", "gate"] {
        rig.reached(point);
        rig.kill_daemon();
        let outbox = rig.maestro_home().join(format!("state/jobs/{}/outbox", rig.workers()[0].1));
        File::options().append(true).open(outbox).unwrap().write_all(b"\0\0junk\n").unwrap();
        rig.ok(&["daemon", "start"]);
    }

    let task = rig.land(id);

    assert_contains(&task.runs[0].failure.as_ref().unwrap().detail, "damaged");
    assert_contains(
        &rig.ok(&["events"]),
        "verify is run again, because the worker's record of the job is damaged",
    );
    assert_eq!(rig.on_main("notes.txt").as_deref(), Some("1\n2\n"));
}

#[test]
fn a_moved_repository_holds_its_work_until_it_is_back_or_found() {
    let mut rig = Rig::new("verify = 'git status'");
    rig.script("execute", "hold task$MAESTRO_TASK; echo a > task-$MAESTRO_TASK.txt");
    for (id, comes_back) in [(1, true), (2, false)] {
        rig.add("Write a file", &[]);
        rig.reached(&format!("task{id}"));
        fs::rename(&rig.repo, rig.path("moved")).unwrap();
        rig.release(&format!("task{id}"));
        rig.held_up_by(id, "no longer at");
        if comes_back {
            fs::rename(rig.path("moved"), &rig.repo).unwrap();
        } else {
            rig.kill_daemon();
            rig.repo = rig.path("moved");
            rig.ok(&["init"]);
        }
        rig.until("the task moves", || rig.task(id).summary.status == Status::ExecReview);
        assert_eq!((rig.land(id).failures, rig.call_count(id, "execute")), (0, 1));
    }
}

#[test]
fn time_spent_suspended_does_not_count_toward_a_timeout() {
    let rig = Rig::new("timeout = '4s'\nconcurrency = 2\nmax_retries = 0");
    rig.script(
        "execute",
        "echo $$ $PPID | tr ' ' '\\n' > $SHARED/pids$MAESTRO_TASK; hold run$MAESTRO_TASK; echo a > b",
    );
    rig.import_tasks(2, "");
    rig.reached("run1");
    rig.reached("run2");
    // One with its worker, as when the machine sleeps, and one alone.
    let frozen = [rig.pids("pids1"), vec![rig.pids("pids2")[0], rig.daemon_pid()]].concat();
    frozen.iter().for_each(|&pid| signal(pid, Signal::STOP));
    thread::sleep(Duration::from_secs(5));
    rig.release("run1");
    rig.release("run2");
    frozen.iter().for_each(|&pid| signal(pid, Signal::CONT));

    for id in [1, 2] {
        assert_eq!((rig.settled(id, Status::ExecReview).runs.len(), rig.call_count(id, "execute")), (3, 1));
    }
}
