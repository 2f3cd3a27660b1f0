//! The daemon's process: one per home, listening on loopback until it is told to stop.

use std::fs::{self, File, TryLockError};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, thread};

use axum::serve::ListenerExt;
use maestro_api::{DaemonInfo, Home};
use maestro_daemon::{Daemon, Error, secret, write_private};
use maestro_rules::{Message, message};
use tokio::signal::unix::{SignalKind, signal};

use crate::app::App;
use crate::board::SignIn;
use crate::heap;
use crate::routes::router;

/// A command holds the lock for an instant when it looks whether a daemon runs.
const LOCK_PATIENCE: Duration = Duration::from_millis(200);
const LAST_CALLS: Duration = Duration::from_secs(2);
/// Long enough for a request to arrive, or an answer to leave. Open streams are not waited for.
const LAST_WORDS: Duration = Duration::from_millis(20);

#[derive(Debug)]
pub enum ServeError {
    /// Another daemon holds the lock.
    AlreadyRunning,
    Failed(Message),
}

impl From<Error> for ServeError {
    fn from(error: Error) -> Self {
        Self::Failed(error.message)
    }
}

/// Runs the daemon until it is stopped. The caller then exits, which lets go of the lock.
pub fn serve(home: Home, build: String, on_ready: impl FnOnce(&DaemonInfo)) -> Result<(), ServeError> {
    let lock = take_lock(&home)?;
    // Effects' threads outlive this function, and no second daemon may start while they can still act.
    std::mem::forget(lock);
    heap::keep_small();
    let last_port = last_port(&home);
    let _ = fs::remove_file(home.daemon_file());

    let (daemon, start) = Daemon::open(home.clone())?;
    let listener = listen(&home, daemon.config()?.port, last_port)?;
    let address = listener.local_addr().map_err(Error::at(home.path()))?;
    let token = secret(&home.token_file())?;
    let info = DaemonInfo {
        pid: std::process::id(),
        url: format!("http://{address}"),
        token_file: home.token_file().to_string_lossy().into_owned(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        build,
    };
    write_private(&home.daemon_file(), &serde_json::to_vec(&info).unwrap_or_default())?;
    let _ = fs::write(home.state().join("port"), address.port().to_string());
    let app = App {
        daemon,
        info: Arc::new(info),
        sign_in: Arc::new(SignIn::new(&token, address.port())?),
        token: token.into(),
        stop: Arc::default(),
        calls: Arc::default(),
    };

    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::at(home.path()))?;
    let served = runtime.block_on(async {
        let (mut terminate, mut interrupt) =
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        listener.set_nonblocking(true)?;
        let listener =
            tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
        start();
        on_ready(&app.info);
        tokio::spawn(axum::serve(listener, router(app.clone())).into_future());
        heap::give_back();
        tokio::select! {
            () = app.stop.notified() => {}
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        // From here new commands wait for the next daemon, and those that had found this one are still answered.
        let _ = fs::remove_file(home.daemon_file());
        tokio::time::sleep(LAST_WORDS).await;
        let _no_more_calls = tokio::time::timeout(LAST_CALLS, app.calls.write()).await;
        tokio::time::sleep(LAST_WORDS).await;
        io::Result::Ok(())
    });
    runtime.shutdown_background();
    let _ = fs::remove_file(home.daemon_file());
    Ok(served.map_err(Error::at(home.path()))?)
}

fn take_lock(home: &Home) -> Result<File, ServeError> {
    let (path, began) = (home.daemon_lock(), Instant::now());
    home.make_state().map_err(Error::at(&home.state()))?;
    let lock = File::options().create(true).append(true).open(&path).map_err(Error::at(&path))?;
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::WouldBlock) if began.elapsed() < LOCK_PATIENCE => {
                thread::sleep(Duration::from_millis(2))
            }
            Err(TryLockError::WouldBlock) => return Err(ServeError::AlreadyRunning),
            Err(TryLockError::Error(error)) => return Err(Error::at(&path)(error).into()),
        }
    }
}

fn last_port(home: &Home) -> Option<u16> {
    fs::read_to_string(home.state().join("port")).ok()?.parse().ok()
}

/// With no port set it takes the last one again if it can, so that an open board finds the next daemon.
fn listen(home: &Home, port: u16, last_port: Option<u16>) -> Result<TcpListener, ServeError> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let again = last_port.filter(|_| port == 0).and_then(|port| bind(port).ok());
    again.map_or_else(|| bind(port), Ok).map_err(|cause| {
        let config = home.config_file();
        ServeError::Failed(message!(
            "server.port_in_use",
            port = port,
            cause = cause,
            config = config.display()
        ))
    })
}
