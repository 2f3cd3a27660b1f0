//! A file that cannot be used is refused, and left exactly as it was.

use std::fs;
use std::path::Path;

use maestro_rules::TaskId;
use maestro_store::{Store, StoreError};
use rusqlite::Connection;

use crate::history::History;

fn refusal_after(harm: impl FnOnce(&Path)) -> StoreError {
    let (_folder, path) = History::populated().close();
    harm(&path);
    let before = fs::read(&path).expect("the file");
    let error = Store::open(&path).and_then(|store| store.load()).expect_err("a refusal");
    assert!(before == fs::read(&path).expect("the file"), "the file was changed");
    assert!(!error.is_transient());
    error
}

fn sql(statements: &str) -> impl FnOnce(&Path) {
    move |path| Connection::open(path).and_then(|file| file.execute_batch(statements)).expect("valid SQL")
}

#[test]
fn a_newer_or_foreign_file_is_refused() {
    assert!(matches!(refusal_after(sql("PRAGMA user_version = 99")), StoreError::Newer { found: 99, .. }));
    assert!(matches!(refusal_after(sql("PRAGMA application_id = 0")), StoreError::Foreign { .. }));
}

#[test]
fn a_damaged_file_is_refused() {
    let harms: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.clear(),
        |bytes| bytes[..100].fill(b'x'),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().rev().take(8192).for_each(|byte| *byte = 0xAA),
    ];
    for harm in harms {
        let error = refusal_after(|path| {
            let mut bytes = fs::read(path).unwrap();
            harm(&mut bytes);
            fs::write(path, bytes).unwrap();
        });
        assert!(matches!(error, StoreError::Damaged { .. }), "{error}");
    }
    for harm in [
        "UPDATE tasks SET state = '{' WHERE id = 2",
        "PRAGMA foreign_keys = OFF; DELETE FROM tasks WHERE id = 2",
    ] {
        assert!(matches!(refusal_after(sql(harm)), StoreError::Damaged { .. }), "{harm}");
    }
}

#[test]
fn the_log_of_a_database_that_was_moved_away_does_not_enter_a_new_one() {
    let history = History::populated();
    let folder = tempfile::tempdir().unwrap();
    fs::copy(history.path().with_extension("db-wal"), folder.path().join("maestro.db-wal")).unwrap();
    assert_eq!(Store::open(&folder.path().join("maestro.db")).unwrap().load().unwrap().tasks(), []);
}

#[test]
fn an_outside_write_lock_delays_the_writer_and_not_readers() {
    let mut history = History::populated();
    let outsider = Connection::open(history.path()).unwrap();
    outsider.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(history.store.begin().unwrap_err().is_transient());
    assert_eq!(history.store.reader().unwrap().runs(TaskId(1)).unwrap().len(), 3);
    assert_eq!(Store::open(&history.path()).unwrap().load().unwrap(), history.state);
    outsider.execute_batch("COMMIT").unwrap();
    history.turn(|turn| turn.cancel(TaskId(3))).unwrap();
}
