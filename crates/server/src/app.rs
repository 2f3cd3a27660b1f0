//! What every route is given, and how it calls the daemon.

use std::sync::Arc;

use axum::Json;
use maestro_api::DaemonInfo;
use maestro_daemon::{Daemon, Error};
use maestro_rules::message;
use tokio::sync::{Notify, RwLock};

use crate::board::SignIn;
use crate::failure::Failure;

pub(crate) type Reply<T> = Result<Json<T>, Failure>;

#[derive(Clone)]
pub(crate) struct App {
    pub daemon: Arc<Daemon>,
    pub info: Arc<DaemonInfo>,
    pub token: Arc<str>,
    pub sign_in: Arc<SignIn>,
    pub stop: Arc<Notify>,
    /// Each call reads it, so whoever writes it has seen the calls under way end.
    pub calls: Arc<RwLock<()>>,
}

impl App {
    /// The daemon's methods block, so they run off the thread that serves connections.
    pub async fn call<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Daemon) -> maestro_daemon::Result<T> + Send + 'static,
    ) -> Result<T, Failure> {
        let (daemon, _under_way) = (self.daemon.clone(), self.calls.read().await);
        let called = tokio::task::spawn_blocking(move || call(&daemon)).await;
        Ok(called.map_err(|_| Error::failed(message!("daemon.bug")))??)
    }

    pub async fn reply<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Daemon) -> maestro_daemon::Result<T> + Send + 'static,
    ) -> Reply<T> {
        self.call(call).await.map(Json)
    }

    /// Looks now and after each change, until there is something to see.
    pub async fn until<T: Send + 'static>(
        &self,
        look: impl Fn(&Daemon) -> maestro_daemon::Result<Option<T>> + Clone + Send + 'static,
    ) -> Result<T, Failure> {
        let mut changes = self.daemon.changes();
        loop {
            if let Some(seen) = self.call(look.clone()).await? {
                return Ok(seen);
            }
            // The sender lives as long as the daemon.
            let _ = changes.changed().await;
        }
    }
}
