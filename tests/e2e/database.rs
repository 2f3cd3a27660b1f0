//! The daemon meets a database that it did not just write.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use maestro_api::TasksQuery;
use maestro_rules::Status;
use rusqlite::Connection;
use rustix::process::Signal;

use crate::rig::{Rig, assert_contains, text};

#[test]
fn the_first_releases_database_opens_whole_and_takes_new_work() {
    let rig = Rig::new("");
    rig.ok(&["daemon", "stop"]);
    // The repository gets the label that the dump's project has.
    rig.sh("rm ~/.maestro/state/maestro.db*; printf tag | tee .git/maestro/label-*");
    let dump = include_str!("../../crates/store/tests/store/version-1.sql");
    rig.database().execute_batch(&dump.replace("/repository", &text(&rig.repo))).unwrap();

    let task = rig.task(2);

    assert_eq!(
        (task.summary.title.as_str(), task.attempts.len(), task.runs.len()),
        ("land after a rejection", 2, 6)
    );
    let statuses = rig.client().tasks(&TasksQuery::default()).unwrap().into_iter().map(|task| task.status);
    assert!(statuses.eq([Status::Done, Status::Done, Status::ExecReview, Status::Queued, Status::Cancelled]));
    assert_contains(&rig.ok(&["events"]), "handle empty input");
    assert_eq!(rig.add("One more", &["--hold"]), 6);
}

/// There is one migration so far, so the file to migrate is one from before it, with a table that must survive.
#[test]
fn a_daemon_that_dies_while_it_backs_up_or_migrates_changes_nothing_and_the_next_finishes() {
    let rig = Rig::unregistered();
    rig.ok(&["daemon", "start"]);
    rig.ok(&["daemon", "stop"]);
    let [file, backup] =
        ["db", "db.v0.backup"].map(|end| rig.maestro_home().join(format!("state/maestro.{end}")));
    let id: i32 = rig.database().pragma_query_value(None, "application_id", |row| row.get(0)).unwrap();
    fs::remove_file(&file).unwrap();
    let old = format!(
        "PRAGMA application_id = {id}; PRAGMA journal_mode = WAL; CREATE TABLE old AS SELECT zeroblob(40000)"
    );
    rig.database().execute_batch(&old).unwrap();
    let contents = |database: Connection| -> (u32, u32, u32) {
        let query = "SELECT user_version, (SELECT count(*) FROM sqlite_schema), (SELECT count(*) FROM old) FROM pragma_user_version";
        database.query_row(query, [], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?))).unwrap()
    };

    // The system kills a process whose write would take a file past this many blocks of 512 bytes.
    for (blocks, is_backed_up) in [(70, false), (110, true)] {
        let limited = format!("ulimit -c 0; ulimit -f {blocks}; exec \"$0\" daemon run");
        let daemon =
            rig.command("sh").args(["-c", &limited, env!("CARGO_BIN_EXE_maestro")]).output().unwrap();
        assert_eq!(daemon.status.signal(), Some(Signal::XFSZ.as_raw()), "{daemon:?}");
        let has_begun = fs::metadata(file.with_extension("db-wal")).unwrap().len() > 0;
        assert_eq!((backup.exists(), has_begun), (is_backed_up, is_backed_up));
        assert_eq!(contents(rig.database()), (0, 1, 1));
    }

    rig.init("");
    rig.land(rig.add("Write a file", &[]));
    assert_eq!(contents(Connection::open(backup).unwrap()), (0, 1, 1));
    assert!(matches!(contents(rig.database()), (1.., 2.., 1)));
}

#[test]
fn a_newer_or_damaged_database_is_refused_and_left_as_it_is() {
    let rig = Rig::new("");
    rig.add("Kept", &["--hold"]);
    rig.ok(&["daemon", "stop"]);
    let file = rig.maestro_home().join("state/maestro.db");
    rig.database().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    let whole = fs::read(&file).unwrap();
    rig.database().execute_batch("PRAGMA user_version = 999").unwrap();
    let newer = fs::read(&file).unwrap();

    let cut_short = whole[..whole.len() / 2].to_vec();
    for (bytes, cause) in
        [(newer, "newer"), (cut_short, "damaged"), (vec![7; 9000], "damaged"), (vec![], "damaged")]
    {
        fs::write(&file, &bytes).unwrap();
        assert_contains(&rig.refused(&["list"]), cause);
        assert!(fs::read(&file).unwrap() == bytes, "{cause}");
    }

    fs::write(&file, whole).unwrap();
    assert_eq!(rig.task(1).summary.title, "Kept");
}
