//! What the loop, the effects and the API share.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};
use std::thread;

use maestro_api::Home;
use maestro_config::Config;
use maestro_rules::{State, Timestamp, message};
use maestro_sandbox::Env;
use maestro_store::{Reader, Store};
use maestro_worker::{LocalRunner, Runner};

use crate::effects::Excerpts;
use crate::engine::{Engine, Request};
use crate::live::Live;
use crate::notifications::Failures;
use crate::ports::Ports;
use crate::repositories::Repositories;
use crate::{Error, Result, lock};

pub struct Daemon {
    pub(crate) home: Home,
    /// Marks worktrees and repositories as this installation's.
    pub(crate) installation: String,
    /// Only the loop writes it, and holds the lock until what it wrote is stored.
    pub(crate) state: RwLock<State>,
    pub(crate) requests: Sender<Request>,
    reader: Mutex<Reader>,
    pub(crate) live: Live,
    pub(crate) repositories: Repositories,
    pub(crate) ports: Ports,
    pub(crate) excerpts: Excerpts,
    pub(crate) notification_failures: Failures,
    pub(crate) runner: Box<dyn Runner>,
    /// The environment that the daemon was started with.
    pub(crate) env: Env,
}

impl Daemon {
    /// Opens the database. The caller holds the daemon's lock. Nothing happens until `start` is called.
    pub fn open(home: Home) -> Result<(Arc<Self>, impl FnOnce() + use<>)> {
        crate::room::tend_reserve(&home);
        let store = Store::open(&home.database())?;
        let (requests, inbox) = mpsc::channel();
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        let daemon = Arc::new(Self {
            installation: Self::secret(&home.state().join("installation"))?,
            state: RwLock::new(store.load()?),
            requests,
            reader: Mutex::new(store.reader()?),
            live: Live::default(),
            repositories: Repositories::default(),
            ports: Ports::default(),
            excerpts: Excerpts::default(),
            notification_failures: Failures::default(),
            runner: Box::new(LocalRunner::this_program().map_err(Error::at(Path::new("maestro")))?),
            env: std::env::vars_os().filter_map(text).collect(),
            home,
        });
        daemon.start_notifying();
        let engine = Engine::new(daemon.clone(), store);
        Ok((daemon, move || drop(thread::spawn(move || engine.run(&inbox)))))
    }

    /// The random text in a private file, which is made if need be.
    pub fn secret(file: &Path) -> Result<String> {
        match fs::read_to_string(file) {
            Ok(secret) if !secret.trim().is_empty() => Ok(secret.trim().to_owned()),
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(Error::at(file)(error)),
            _ => {
                let secret = random_hex(32)?;
                Self::write_private(file, secret.as_bytes()).map(|()| secret)
            }
        }
    }

    /// Replaces the file in one step. Only the user can read it.
    pub fn write_private(file: &Path, contents: &[u8]) -> Result<()> {
        let write = || {
            let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
            draft.write_all(contents)?;
            draft.as_file().sync_all()?;
            draft.persist(file).map(drop).map_err(|failure| failure.error)
        };
        write().map_err(Error::at(file))
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Hold it briefly, and never twice: the loop waits for it.
    pub(crate) fn state(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn reader(&self) -> MutexGuard<'_, Reader> {
        lock(&self.reader)
    }

    /// Read afresh each time, so that an edit needs no restart.
    pub fn config(&self) -> Result<Config> {
        Config::load(&self.home.config_file()).map_err(Error::invalid)
    }
}

pub(crate) fn now() -> Timestamp {
    Timestamp(jiff::Timestamp::now().as_millisecond())
}

pub fn random_hex(bytes: usize) -> Result<String> {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random)
        .map_err(|cause| Error::failed(message!("daemon.no_randomness", cause = cause)))?;
    Ok(hex::encode(random))
}
