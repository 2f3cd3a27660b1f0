//! What the loop, the effects and the API share.

use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};
use std::thread;

use maestro_api::Home;
use maestro_config::Config;
use maestro_rules::{State, Timestamp};
use maestro_sandbox::Env;
use maestro_store::{Reader, Store};
use maestro_worker::{LocalRunner, Runner};

use crate::effects::Excerpts;
use crate::engine::{Engine, Request};
use crate::live::Live;
use crate::notifications::Failures;
use crate::ports::Ports;
use crate::repositories::Repositories;
use crate::{Error, Result, lock, secret};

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
            installation: secret(&home.state().join("installation"))?,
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
