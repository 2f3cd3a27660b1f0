//! The one writer.

use std::path::{Path, PathBuf};

use maestro_rules::{Detail, State, Task};
use rusqlite::{Connection, TransactionBehavior};

use crate::column::{Json, json, json_rows};
use crate::error::InFile;
use crate::{Reader, StoreError, Transaction, file};

#[derive(Debug)]
pub struct Store {
    connection: Connection,
    path: PathBuf,
}

impl Store {
    /// Creates the file, or migrates it after a backup. Its folder must exist.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        Ok(Self { connection: file::open(path, file::MIGRATIONS)?, path: path.to_owned() })
    }

    /// Finished tasks come without their detail.
    pub fn load(&self) -> Result<State, StoreError> {
        let state = self.read_state().in_file(&self.path)?;
        state.ok_or_else(|| StoreError::damaged(&self.path, "a project or a task is missing"))
    }

    fn read_state(&self) -> rusqlite::Result<Option<State>> {
        let snapshot = self.connection.unchecked_transaction()?;
        let count: usize =
            snapshot.query_row("SELECT coalesce(max(id), 0) FROM tasks", [], |row| row.get(0))?;
        let mut tasks = Vec::new();
        // Only a saving: a damaged id must not abort the process.
        let _ = tasks.try_reserve_exact(count);
        let mut statement = snapshot.prepare(
            "SELECT state, iif(status IN ('done', 'cancelled'), NULL, detail) FROM tasks ORDER BY id",
        )?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let mut task: Task = json(row, 0)?;
            if let Some(Json::<Detail>(detail)) = row.get(1)? {
                task.detail = detail.into();
            }
            tasks.push(task);
        }
        let forges = json_rows(&snapshot, "SELECT forge FROM forges", [])?;
        Ok(State::restore(
            json_rows(&snapshot, "SELECT state FROM projects ORDER BY id", [])?,
            tasks,
            json_rows(&snapshot, "SELECT effect FROM effects", [])?,
            json_rows(&snapshot, "SELECT pause FROM agent_pauses", [])?,
            snapshot.query_row("SELECT effects_started FROM counters", [], |row| row.get(0))?,
        )
        .map(|state| state.with_forges(forges)))
    }

    /// Takes the write lock before the turn, so that a lock held outside is met while nothing has changed yet.
    pub fn begin(&mut self) -> Result<Transaction<'_>, StoreError> {
        let sql = self.connection.transaction_with_behavior(TransactionBehavior::Immediate);
        Ok(Transaction { sql: sql.in_file(&self.path)?, path: &self.path })
    }

    pub fn reader(&self) -> Result<Reader, StoreError> {
        Reader::open(&self.path)
    }
}
