//! What goes in comes out, now and after every later migration.

use maestro_rules::*;
use maestro_store::{EventFilter, Store};
use rusqlite::Connection;

use crate::history::{History, PROJECT};

#[test]
fn a_reopened_store_holds_the_same_state_and_events() {
    let history = History::populated();
    let (state, events) = (history.state.clone(), history.events.clone());
    let (_folder, path) = history.close();
    let store = Store::open(&path).unwrap();
    assert_eq!(store.load().unwrap(), state);
    let stored = store.reader().unwrap().events(EventFilter::default(), 0, u32::MAX).unwrap();
    assert_eq!(stored, (1..).zip(events).collect::<Vec<_>>());
}

#[test]
fn a_finished_task_keeps_its_detail_when_it_is_stored_again() {
    let mut history = History::populated();
    let id = TaskId(1);
    assert_eq!(*history.state.task(id).detail, Detail::default());
    let changes = Changes { tasks: [id].into(), ..Changes::default() };
    history.store.begin().unwrap().commit(&history.state, &changes).unwrap();
    assert_eq!(history.store.reader().unwrap().detail(id).unwrap().report, "Done.");
}

#[test]
fn a_turn_that_changes_nothing_writes_nothing() {
    let mut history = History::new();
    let log = history.path().with_extension("db-wal");
    let before = std::fs::read(&log).unwrap();
    history.turn(|_| {});
    assert!(before == std::fs::read(&log).unwrap());
}

#[test]
fn a_turn_that_cannot_be_stored_whole_leaves_no_trace() {
    let mut history = History::new();
    let before = history.state.clone();
    let mut turn = Turn::new(&mut history.state, Timestamp(0));
    turn.add(PROJECT, vec![NewTask::titled("a task")]).unwrap();
    turn.notify(ProjectId(9), None, message!("attempt.red"));
    let changes = turn.finish();
    assert!(history.store.begin().unwrap().commit(&history.state, &changes).is_err());
    assert_eq!(history.store.load().unwrap(), before);
}

#[test]
fn events_and_approvals_cannot_be_changed() {
    let history = History::populated();
    let outsider = Connection::open(history.path()).unwrap();
    for table in ["events", "approvals"] {
        for sql in [
            format!("DELETE FROM {table}"),
            format!("UPDATE {table} SET task = 1"),
            format!("REPLACE INTO {table} SELECT * FROM {table}"),
        ] {
            assert!(outsider.execute(&sql, []).unwrap_err().to_string().contains("append-only"), "{sql}");
        }
    }
}

/// The fixture is a dump of [`History::populated`] at version 1. It is never written again: if this fails, give the
/// new field a default, or add a migration.
#[test]
fn a_version_1_database_still_opens() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("maestro.db");
    Connection::open(&path).unwrap().execute_batch(include_str!("version-1.sql")).unwrap();
    let store = Store::open(&path).unwrap();
    let (state, reader) = (store.load().unwrap(), store.reader().unwrap());
    let statuses: Vec<Status> = state.tasks().iter().map(|task| task.status).collect();
    assert_eq!(statuses, [Status::Done, Status::Done, Status::ExecReview, Status::Queued, Status::Cancelled]);
    assert_eq!((state.pauses().count(), state.effects().count()), (1, 1));
    assert!(state.task(TaskId(3)).detail.attempt.as_ref().unwrap().is_verified());
    let id = TaskId(2);
    assert_eq!(reader.detail(id).unwrap().feedback, [Feedback::Rejection("handle empty input".into())]);
    assert_eq!(reader.attempts(id).unwrap().len(), 2);
    assert_eq!(reader.runs(id).unwrap().len(), 6);
    assert_eq!(reader.approvals(id).unwrap().len(), 2);
    assert_eq!(reader.stats(PROJECT, 0).unwrap().landed, 2);
    let events = reader.events(EventFilter::default(), 0, u32::MAX).unwrap();
    assert_eq!(events.len() as u64, reader.last_event().unwrap());
}
