//! Creating, recognising, backing up and migrating the database file.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::{M, Migrations};

use crate::StoreError;
use crate::error::InFile;

/// Append only: a migration that has been released never changes.
pub(crate) const MIGRATIONS: &[M] = &[M::up(include_str!("migrations/1.sql"))];

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"MSTR");
const LOCK_WAIT: Duration = Duration::from_secs(1);
/// A larger file would slow every start. Damage to its state shows on loading, and to its history on reading.
const ALWAYS_CHECKED_BYTES: u64 = 16 << 20;

pub(crate) fn connect(path: &Path, access: OpenFlags) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(LOCK_WAIT)?;
    connection.set_prepared_statement_cache_capacity(32);
    // The state is in memory already, and the system caches the file: 512 KiB holds what a turn touches.
    connection
        .execute_batch("PRAGMA cache_size = -512; PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")?;
    Ok(connection)
}

/// Nothing is written to an existing file until it is known to be ours, whole and not newer.
pub(crate) fn open(path: &Path, migrations: &[M]) -> Result<Connection, StoreError> {
    if !path.try_exists().in_file(path)? {
        create(path, migrations)?;
    }
    let size = fs::metadata(path).in_file(path)?.len();
    if size == 0 {
        return Err(StoreError::damaged(path, "the file is empty"));
    }
    let mut connection = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE).in_file(path)?;
    if connection.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0)).in_file(path)?
        != APPLICATION_ID
    {
        return Err(StoreError::Foreign { path: path.to_owned() });
    }
    let found: usize = connection.pragma_query_value(None, "user_version", |row| row.get(0)).in_file(path)?;
    let known = migrations.len();
    if found > known {
        return Err(StoreError::Newer { path: path.to_owned(), found, known });
    }
    if found < known || size <= ALWAYS_CHECKED_BYTES {
        let verdict: String =
            connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)).in_file(path)?;
        if verdict != "ok" {
            return Err(StoreError::damaged(path, verdict.replace('\n', " ")));
        }
    }
    connection
        .execute_batch("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608")
        .in_file(path)?;
    if found < known {
        let backup = beside(path, &format!(".v{found}.backup"));
        write_whole(&backup, |draft| {
            let draft = draft.as_os_str().as_encoded_bytes();
            connection.execute("VACUUM INTO CAST(? AS TEXT)", [draft]).map(drop).in_file(path)
        })?;
        migrate(&mut connection, path, migrations).map_err(|error| match error {
            StoreError::Other { path, cause } => StoreError::Migration { path, backup, cause },
            error => error,
        })?;
    }
    Ok(connection)
}

/// The file appears with its schema, so an empty one is always damage and never an interrupted first start.
fn create(path: &Path, migrations: &[M]) -> Result<(), StoreError> {
    // The log of a database that was moved away would be replayed into this one.
    remove_if_there(&beside(path, "-wal")).in_file(path)?;
    write_whole(path, |draft| {
        let access = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let mut connection = connect(draft, access).in_file(path)?;
        let quick = "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF";
        connection.execute_batch(quick).in_file(path)?;
        connection.pragma_update(None, "application_id", APPLICATION_ID).in_file(path)?;
        migrate(&mut connection, path, migrations)
    })
}

/// All pending migrations run in one transaction.
fn migrate(connection: &mut Connection, path: &Path, migrations: &[M]) -> Result<(), StoreError> {
    Migrations::from_slice(migrations).to_latest(connection).or_else(|error| match error {
        rusqlite_migration::Error::RusqliteError { err, .. } => Err(err).in_file(path),
        error => Err(StoreError::Other { path: path.to_owned(), cause: error.to_string() }),
    })
}

/// Has `write` fill a draft, which then takes the name. A crash never leaves half a file there.
fn write_whole(path: &Path, write: impl FnOnce(&Path) -> Result<(), StoreError>) -> Result<(), StoreError> {
    let draft = beside(path, ".draft");
    remove_if_there(&draft).in_file(path)?;
    write(&draft)?;
    let publish = || {
        File::open(&draft)?.sync_all()?;
        fs::rename(&draft, path)?;
        File::open(std::path::absolute(path)?.with_file_name(""))?.sync_all()
    };
    publish().in_file(path)
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn remove_if_there(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use super::*;

    /// Larger than the page cache, so that part of it reaches the disk before it commits.
    const SECOND: &str =
        "UPDATE counters SET effects_started = 8; CREATE TABLE more AS SELECT zeroblob(2000000)";

    fn with(second: M<'static>) -> Vec<M<'static>> {
        [MIGRATIONS, &[second]].concat()
    }

    fn current_file() -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("maestro.db");
        open(&path, MIGRATIONS).unwrap().execute("UPDATE counters SET effects_started = 7", []).unwrap();
        (folder, path)
    }

    fn counter(path: &Path, migrations: &[M]) -> u32 {
        open(path, migrations).unwrap().query_row("SELECT * FROM counters", [], |row| row.get(0)).unwrap()
    }

    fn backup_of(path: &Path) -> PathBuf {
        beside(path, &format!(".v{}.backup", MIGRATIONS.len()))
    }

    #[test]
    fn a_migration_follows_a_backup_that_the_older_version_opens() {
        let (_folder, path) = current_file();
        assert!(!backup_of(&path).exists());
        assert_eq!(counter(&path, &with(M::up(SECOND))), 8);
        assert_eq!(counter(&backup_of(&path), MIGRATIONS), 7);
    }

    #[test]
    fn a_failing_migration_undoes_those_before_it() {
        let (_folder, path) = current_file();
        let migrations = [with(M::up(SECOND)), vec![M::up("DROP TABLE missing")]].concat();
        assert!(matches!(open(&path, &migrations), Err(StoreError::Migration { .. })));
        assert_eq!(counter(&path, MIGRATIONS), 7);
    }

    #[test]
    fn a_killed_migration_changes_nothing_and_runs_again() {
        const FILE: &str = "MAESTRO_TEST_MIGRATE";
        if let Some(path) = std::env::var_os(FILE) {
            let stall = M::up_with_hook(SECOND, |_: &rusqlite::Transaction| {
                println!("half way");
                io::stdin().read_line(&mut String::new()).unwrap();
                Ok(())
            });
            return drop(open(Path::new(&path), &with(stall)));
        }
        let (_folder, path) = current_file();
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["a_killed_migration", "--nocapture"]).env(FILE, &path);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().ends_with("half way")));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(counter(&backup_of(&path), MIGRATIONS), 7);
        assert_eq!(counter(&path, MIGRATIONS), 7);
        assert_eq!(counter(&path, &with(M::up(SECOND))), 8);
    }
}
