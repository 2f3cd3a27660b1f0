//! Reading what the rules do not keep in memory. A reader never holds up the writer.

use std::path::{Path, PathBuf};

use maestro_rules::{Approval, Attempt, Detail, EffectId, Event, ProjectId, Run, Stats, TaskId, Timestamp};
use rusqlite::types::FromSql;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, Row, params};

use crate::column::{Json, json, json_rows};
use crate::error::InFile;
use crate::{StoreError, file, stats};

/// `None` matches everything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EventFilter {
    pub project: Option<ProjectId>,
    pub task: Option<TaskId>,
}

impl EventFilter {
    /// With the project as `?1` and the task as `?2`. A condition of its own for each case lets SQLite use an index.
    fn condition(self) -> &'static str {
        match (self.project, self.task) {
            (_, Some(_)) => "task = ?2 AND (?1 IS NULL OR +project = ?1)",
            (Some(_), None) => "project = ?1",
            (None, None) => "true",
        }
    }

    fn ids(self) -> (Option<u32>, Option<u32>) {
        (self.project.map(|project| project.0), self.task.map(|task| task.0))
    }
}

/// Every list is oldest first. A task that is not stored has nothing.
#[derive(Debug)]
pub struct Reader {
    connection: Connection,
    path: PathBuf,
}

impl Reader {
    pub(crate) fn open(path: &Path) -> Result<Self, StoreError> {
        let connection = file::connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY).in_file(path)?;
        Ok(Self { connection, path: path.to_owned() })
    }

    pub fn body(&self, task: TaskId) -> Result<String, StoreError> {
        Ok(self.value("SELECT body FROM bodies WHERE task = ?", [task.0])?.unwrap_or_default())
    }

    pub fn detail(&self, task: TaskId) -> Result<Detail, StoreError> {
        let detail = self.value("SELECT detail FROM tasks WHERE id = ?", [task.0])?;
        Ok(detail.map(|Json(detail)| detail).unwrap_or_default())
    }

    pub fn attempts(&self, task: TaskId) -> Result<Vec<Attempt>, StoreError> {
        let sql = "SELECT attempt FROM attempts WHERE task = ? ORDER BY number";
        json_rows(&self.connection, sql, [task.0]).in_file(&self.path)
    }

    pub fn runs(&self, task: TaskId) -> Result<Vec<Run>, StoreError> {
        let sql = "SELECT run FROM runs WHERE task = ? ORDER BY id";
        json_rows(&self.connection, sql, [task.0]).in_file(&self.path)
    }

    pub fn approvals(&self, task: TaskId) -> Result<Vec<Approval>, StoreError> {
        let sql = "SELECT approval FROM approvals WHERE task = ? ORDER BY id";
        json_rows(&self.connection, sql, [task.0]).in_file(&self.path)
    }

    /// Each transcript and command output, with its step or gate and when it began.
    pub fn logs(&self, task: TaskId) -> Result<Vec<(EffectId, String, Timestamp)>, StoreError> {
        self.rows("SELECT id, name, started_at FROM logs WHERE task = ? ORDER BY id", [task.0], |row| {
            Ok((EffectId(row.get(0)?), row.get(1)?, Timestamp(row.get(2)?)))
        })
    }

    /// 0 before the first event.
    pub fn last_event(&self) -> Result<u64, StoreError> {
        self.before_last(EventFilter::default(), 0)
    }

    pub fn events(
        &self,
        filter: EventFilter,
        after: u64,
        limit: u32,
    ) -> Result<Vec<(u64, Event)>, StoreError> {
        let sql = format!(
            "SELECT id, event FROM events WHERE {} AND id > ?3 ORDER BY id LIMIT ?4",
            filter.condition()
        );
        let ((project, task), after) = (filter.ids(), i64::try_from(after).unwrap_or(i64::MAX));
        self.rows(&sql, params![project, task, after, limit], |row| Ok((row.get(0)?, json(row, 1)?)))
    }

    /// The `after` that yields the last `count` events.
    pub fn before_last(&self, filter: EventFilter, count: u32) -> Result<u64, StoreError> {
        let sql =
            format!("SELECT id FROM events WHERE {} ORDER BY id DESC LIMIT 1 OFFSET ?3", filter.condition());
        let (project, task) = filter.ids();
        Ok(self.value(&sql, params![project, task, count])?.unwrap_or(0))
    }

    /// Days are counted `utc_offset_seconds` ahead of UTC.
    pub fn stats(&self, project: ProjectId, utc_offset_seconds: i32) -> Result<Stats, StoreError> {
        stats::gather(&self.connection, project, utc_offset_seconds).in_file(&self.path)
    }

    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>, StoreError> {
        let query = || self.connection.prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional();
        query().in_file(&self.path)
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, StoreError> {
        let query = || -> rusqlite::Result<_> {
            self.connection.prepare_cached(sql)?.query_map(params, read)?.collect()
        };
        query().in_file(&self.path)
    }
}
