//! Sharing the repository and the database with other programs.

use std::time::Duration;
use std::{fs, thread};

use maestro_api::{DiffQuery, TasksQuery};
use maestro_rules::{Status, TaskId};

use crate::rig::system::is_alive;
use crate::rig::{Rig, write};

#[test]
fn polling_takes_no_lock_from_a_user_or_an_agent_who_commits() {
    let rig = Rig::new("sandbox = 'off'");
    let commits =
        |file| format!("for n in $(seq 200); do echo $n > {file}; git add {file}; git commit -qm $n; done");
    let agent =
        format!("set -e; if [ $CALL = 1 ]; then echo 0 > ours; else hold run; {}; fi", commits("ours"));
    rig.script("execute", &agent);
    let id = rig.add("Commit a lot", &[]);
    rig.settled(id, Status::ExecReview);
    rig.act("reject", id, &["--reason", "more"]);
    rig.reached("run");

    rig.release("run");
    thread::scope(|scope| {
        let (user, client) = (scope.spawn(|| rig.sh(&commits("theirs"))), rig.client());
        rig.until("the user is done", || {
            client.tasks(&TasksQuery::default()).unwrap();
            client.diff(TaskId(id), &DiffQuery::default()).unwrap();
            user.is_finished()
        });
    });

    assert_eq!((rig.land(id).failures, rig.call_count(id, "execute")), (0, 2));
    assert_eq!([rig.on_main("ours"), rig.on_main("theirs")], [Some("200\n".into()), Some("200\n".into())]);
}

#[test]
fn a_foreign_git_lock_is_named_and_waited_on_and_never_deleted() {
    let rig = Rig::new("");
    for lock in
        ["index.lock", "refs/heads/main.lock", "HEAD.lock"].map(|name| rig.repo.join(".git").join(name))
    {
        let id = rig.add("Write a file", &[]);
        rig.settled(id, Status::ExecReview);
        write(&lock, "foreign");
        rig.act("approve", id, &[]);
        rig.held_up_by(id, lock.file_name().unwrap().to_str().unwrap());
        assert_eq!(
            (fs::read_to_string(&lock).unwrap().as_str(), rig.merges().len() as u32),
            ("foreign", id - 1)
        );

        fs::remove_file(&lock).unwrap();

        rig.until("it lands", || rig.task(id).summary.status == Status::Done);
        assert_eq!((rig.call_count(id, "execute"), rig.git(&["status", "--porcelain"])), (1, String::new()));
    }
}

#[test]
fn twenty_tasks_released_together_all_start() {
    let rig = Rig::new("concurrency = 20\nmax_retries = 0");
    rig.sh("git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main");
    let config = rig.git(&["config", "--local", "--list"]);
    rig.script("execute", "exec sleep 600");
    rig.import_tasks(20, "");

    rig.until("all have started", || (1..=20).all(|id| rig.call_count(id, "execute") == 1));

    assert_eq!(rig.git(&["branch"]).lines().count(), 21);
    for id in 1..=20 {
        assert_eq!(rig.client().cancel(TaskId(id)).unwrap().failures, 0);
    }
    rig.until("no branch is left over", || rig.git(&["branch"]) == "* main");
    assert_eq!(rig.git(&["config", "--local", "--list"]), config);
}

#[test]
fn nothing_is_lost_while_another_program_holds_the_database_for_ten_seconds() {
    let rig = Rig::new("concurrency = 8");
    rig.script(
        "execute",
        "echo $$ > $SHARED/pid$MAESTRO_TASK; echo a > task-$MAESTRO_TASK.txt
        until [ -e $SHARED/released.all ] && [ $MAESTRO_TASK != 8 ]; do seq 100; sleep 0.2; done",
    );
    rig.import_tasks(8, "");
    rig.until("all have started", || !(1..=8).any(|id| rig.pids(&format!("pid{id}")).is_empty()));
    let database = rig.database();
    database.execute_batch("BEGIN IMMEDIATE").unwrap();

    thread::scope(|scope| {
        scope.spawn(|| rig.act("cancel", 8, &[]));
        scope.spawn(|| rig.add("Added meanwhile", &["--hold"]));
        rig.release("all");
        rig.held_up_by(1, "write lock");
        thread::sleep(Duration::from_secs(10));
        database.execute_batch("COMMIT").unwrap();
    });

    rig.settled(8, Status::Cancelled);
    rig.until("its agent is gone", || !is_alive(rig.pids("pid8")[0]));
    assert_eq!(rig.task(9).summary.title, "Added meanwhile");
    for id in 1..=7 {
        assert_eq!(rig.settled(id, Status::ExecReview).runs.len(), 3);
    }
}
