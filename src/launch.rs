//! Starting, replacing and stopping the daemon.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use maestro_api::{Client, ClientError, DaemonInfo, Home, Presence, StopParams};
use maestro_rules::{Message, message};
use serde::{Deserialize, Serialize};

use crate::output;
use crate::service::Service;

/// How long a daemon that another process started may take to listen, or to leave.
const PATIENCE: Duration = Duration::from_secs(60);
/// Nothing announces such a daemon, so it is looked for this often.
const LOOK_AGAIN: Duration = Duration::from_millis(4);
const MAX_LOG_BYTES: u64 = 4 << 20;

/// The one line that a detached daemon writes to the process that started it.
#[derive(Serialize, Deserialize)]
pub enum Readiness {
    Ready(DaemonInfo),
    AlreadyRunning,
    Failed(Message),
}

/// Tells any two builds of the program apart.
pub fn build() -> String {
    format!("{}+{}", env!("CARGO_PKG_VERSION"), hex::encode(buildid::build_id().unwrap_or_default()))
}

pub fn presence(home: &Home) -> Result<Presence, Message> {
    home.presence().map_err(|cause| unusable(home, cause))
}

/// Leaves a daemon of this build listening.
pub fn ensure(home: &Home) -> Result<DaemonInfo, Message> {
    let is_current = |daemon: &DaemonInfo| daemon.build == build();
    if let Presence::Listening(daemon) = presence(home)?
        && is_current(&daemon)
    {
        return Ok(daemon);
    }
    let _turn = take_turn(home)?;
    if let Some(outdated) = settled(home)?.filter(|daemon| !is_current(daemon)) {
        stop_listening(home, outdated.pid, false)?;
    }
    start_as_installed(home)
}

/// Never through the service, which would not pass this process's environment on.
pub fn restart(home: &Home) -> Result<DaemonInfo, Message> {
    let _turn = take_turn(home)?;
    if let Some(daemon) = settled(home)? {
        stop_listening(home, daemon.pid, false)?;
    }
    start(home, |_| {})
}

/// For a command whose daemon went away. It takes any build, so that two builds never replace each other in turns.
pub fn revive(home: &Home) -> Result<DaemonInfo, Message> {
    take_turn(home).and_then(|_turn| start_as_installed(home))
}

/// As [`revive`], except that a daemon that was stopped on purpose is waited for.
pub fn rejoin(home: &Home) -> Result<DaemonInfo, Message> {
    const RESTART_TIME: Duration = Duration::from_secs(2);
    let mut tell_at = Some(Instant::now() + RESTART_TIME);
    loop {
        match presence(home)? {
            Presence::Listening(daemon) => return Ok(daemon),
            Presence::Died => return revive(home),
            Presence::Stopped if !home.state().exists() => return Err(not_running()),
            Presence::Stopped | Presence::Changing => {}
        }
        if tell_at.take_if(|time| *time <= Instant::now()).is_some() {
            output::note(&say!("launch.awaited"));
        }
        thread::sleep(if tell_at.is_some() { LOOK_AGAIN } else { LOOK_AGAIN * 50 });
    }
}

/// Returns the daemon that was running, once it has gone.
pub fn stop(home: &Home, kill: bool) -> Result<Option<DaemonInfo>, Message> {
    if presence(home)? == Presence::Stopped {
        return Ok(None);
    }
    let _turn = take_turn(home)?;
    let daemon = settled(home)?;
    if let Some(daemon) = &daemon {
        stop_listening(home, daemon.pid, kill)?;
    }
    home.forget_dead_daemon();
    Ok(daemon)
}

/// A client that never starts a daemon, nor waits for one.
pub fn bystander(home: &Home) -> Client {
    Client::new(home.clone(), |_| Err(not_running()))
}

pub fn not_running() -> Message {
    message!("launch.not_running")
}

/// The daemon, if there is one, once it is neither starting nor stopping.
pub fn settled(home: &Home) -> Result<Option<DaemonInfo>, Message> {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        match presence(home)? {
            Presence::Listening(daemon) => return Ok(Some(daemon)),
            Presence::Stopped | Presence::Died => return Ok(None),
            Presence::Changing => thread::sleep(LOOK_AGAIN),
        }
    }
    Err(message!("launch.stuck", lock = home.daemon_lock().display(), log = home.daemon_log().display()))
}

/// Through the service, if there is one. If that brings no daemon, starting one directly does, or says why not.
fn start_as_installed(home: &Home) -> Result<DaemonInfo, Message> {
    const SERVICE_START_TIME: Duration = Duration::from_secs(5);
    if settled(home)?.is_none() && Service::starts(home) {
        let deadline = Instant::now() + SERVICE_START_TIME;
        while settled(home)?.is_none() && Instant::now() < deadline {
            thread::sleep(LOOK_AGAIN);
        }
    }
    start(home, |_| {})
}

/// Starts a daemon unless one runs. `adjust` may change its environment.
pub fn start(home: &Home, adjust: impl Fn(&mut Command)) -> Result<DaemonInfo, Message> {
    loop {
        if let Some(daemon) = settled(home)? {
            return Ok(daemon);
        }
        match spawn(home, &adjust).map_err(|cause| message!("launch.cannot_start", cause = cause))? {
            Some(Readiness::Ready(daemon)) => return Ok(daemon),
            Some(Readiness::Failed(cause)) => return Err(cause),
            Some(Readiness::AlreadyRunning) => {}
            None => return Err(message!("launch.died", log = home.daemon_log().display())),
        }
    }
}

fn spawn(home: &Home, adjust: impl Fn(&mut Command)) -> io::Result<Option<Readiness>> {
    home.make_state()?;
    let log = home.daemon_log();
    if fs::metadata(&log).is_ok_and(|file| file.len() > MAX_LOG_BYTES) {
        fs::rename(&log, log.with_extension("log.old"))?;
    }
    let (announcements, announcer) = io::pipe()?;
    let mut daemon = {
        let mut command = Command::new(env::current_exe()?);
        adjust(&mut command);
        command.args(["daemon", "run", "--detached"]).env("MAESTRO_HOME", home.path());
        let log = File::options().create(true).append(true).open(log)?;
        command.stdin(Stdio::null()).stdout(announcer).stderr(log).spawn()?
    };
    thread::spawn(move || daemon.wait());
    let line = BufReader::new(announcements).lines().next().transpose()?;
    Ok(line.and_then(|line| serde_json::from_str(&line).ok()))
}

fn stop_listening(home: &Home, leaving: u32, kill: bool) -> Result<(), Message> {
    match bystander(home).stop_daemon(&StopParams { kill }) {
        Ok(()) => {}
        // It may have been on its way out already.
        Err(ClientError::Lost(_) | ClientError::Failed(_)) if has_left(home, leaving)? => {}
        Err(error) => return Err(error.into()),
    }
    // Waiting on the lock would never end if a service's daemon took it first.
    while !has_left(home, leaving)? {
        thread::sleep(LOOK_AGAIN);
    }
    Ok(())
}

fn has_left(home: &Home, pid: u32) -> Result<bool, Message> {
    Ok(settled(home)?.is_none_or(|daemon| daemon.pid != pid))
}

/// Commands start and stop the daemon one at a time. The turn ends when the file is dropped.
fn take_turn(home: &Home) -> Result<File, Message> {
    let take = || {
        home.make_state()?;
        let file = File::create(home.state().join("launch.lock"))?;
        file.lock().map(|()| file)
    };
    take().map_err(|cause| unusable(home, cause))
}

pub fn unusable(home: &Home, cause: io::Error) -> Message {
    message!("launch.home_unusable", home = home.path().display(), cause = cause)
}
