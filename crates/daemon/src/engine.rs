//! The loop: requests and outcomes go through the rules and into one transaction, and only then do effects start.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use maestro_rules::{Changes, Effect, Refusal, Timestamp, Turn, message};
use maestro_store::Store;
use maestro_text::Language;

use crate::daemon::now;
use crate::{Daemon, Error, ErrorKind, Result, crash};

const MOST_REQUESTS_IN_A_TURN: usize = 256;
/// How long a request waits for another program's lock on the database.
const LOCK_PATIENCE: Duration = Duration::from_secs(45);
const PAUSE_AFTER_FAULT: Duration = Duration::from_secs(1);
/// The timer does not run while the machine sleeps, so a distant deadline is looked at now and then.
const LONGEST_TIMER: Duration = Duration::from_secs(30);

type Apply = Box<dyn FnOnce(&mut Turn<'_>) + Send>;

pub(crate) struct Request {
    apply: Apply,
    /// Told once the turn is stored, or is lost.
    stored: mpsc::Sender<Result<()>>,
}

impl Daemon {
    /// Runs `decide` on the loop, and returns once what it did is durable.
    pub(crate) fn ask<T: Send + 'static>(
        &self,
        decide: impl FnOnce(&mut Turn<'_>) -> std::result::Result<T, Refusal> + Send + 'static,
    ) -> Result<T> {
        let ((answer, answered), (stored, was_stored)) = (mpsc::channel(), mpsc::channel());
        let apply = Box::new(move |turn: &mut Turn<'_>| drop(answer.send(decide(turn))));
        let gone = || Error::failed(message!("daemon.bug"));
        self.requests.send(Request { apply, stored }).map_err(|_| gone())?;
        was_stored.recv().map_err(|_| gone())??;
        Ok(answered.recv().map_err(|_| gone())??)
    }

    /// As [`Self::ask`], for what the rules never refuse.
    pub(crate) fn tell(&self, fact: impl FnOnce(&mut Turn<'_>) + Send + 'static) -> Result<()> {
        self.ask(|turn| {
            fact(turn);
            Ok(())
        })
    }
}

pub(crate) struct Engine {
    daemon: Arc<Daemon>,
    store: Store,
}

impl Engine {
    pub fn new(daemon: Arc<Daemon>, store: Store) -> Self {
        Self { daemon, store }
    }

    pub fn run(mut self, inbox: &Receiver<Request>) {
        let unfinished: Vec<Effect> = self.daemon.state().effects().cloned().collect();
        unfinished.into_iter().for_each(|effect| self.daemon.launch(effect));
        // This daemon may have been started for the sake of a new key. A fault here is met again by the next turn.
        let _ = self.turn(vec![Box::new(|turn| turn.recheck_logins())]);
        let mut wake_at = Some(now());
        loop {
            let first = match wake_at {
                Some(time) => inbox.recv_timeout(time.since(now()).min(LONGEST_TIMER)),
                None => inbox.recv().map_err(RecvTimeoutError::from),
            };
            if matches!(first, Err(RecvTimeoutError::Disconnected)) {
                return;
            }
            let requests = first.into_iter().chain(inbox.try_iter()).take(MOST_REQUESTS_IN_A_TURN);
            let (applies, waiters): (Vec<_>, Vec<_>) =
                requests.map(|request| (request.apply, request.stored)).unzip();
            let turn = self.turn(applies);
            wake_at = turn.as_ref().map_or(Some(now() + PAUSE_AFTER_FAULT), |wake_at| *wake_at);
            self.daemon.live.note_turn(turn.as_ref().err().map(|error| error.message.clone()));
            waiters.into_iter().for_each(|waiter| drop(waiter.send(turn.clone().map(drop))));
        }
    }

    /// Returns when the rules next want a turn. After an error the state is as it was stored last.
    fn turn(&mut self, applies: Vec<Apply>) -> Result<Option<Timestamp>> {
        let (daemon, began) = (&self.daemon, Instant::now());
        // The database first, so that readers never wait for another program's lock.
        let transaction = loop {
            match self.store.begin().map_err(Error::from) {
                Err(error) if error.kind == ErrorKind::Transient && began.elapsed() < LOCK_PATIENCE => {
                    daemon.live.note_turn(Some(error.message));
                    std::thread::sleep(Duration::from_millis(50));
                }
                begun => break begun?,
            }
        };
        let mut state = daemon.state.write().unwrap_or_else(PoisonError::into_inner);
        state.utc_offset_seconds = jiff::ZonedDateTime::now().offset().seconds();
        let decide = AssertUnwindSafe(|| {
            let mut turn = Turn::new(&mut state, now());
            applies.into_iter().for_each(|apply| apply(&mut turn));
            turn.finish()
        });
        let decided = catch_unwind(decide).map_err(|_| Error::failed(message!("daemon.bug")));
        let stored = decided.and_then(|changes| {
            crash_point("before-commit", &changes);
            transaction.commit(&state, &changes)?;
            crash_point("after-commit", &changes);
            Ok(changes)
        });
        let changes = match stored {
            Ok(changes) => changes,
            Err(error) => {
                crate::room::tend_reserve(&daemon.home);
                *state = self.store.load().unwrap_or_else(|error| {
                    // What is in memory was never stored, so it must not be acted on.
                    eprintln!("{}", Language::English.say(&error.message()));
                    std::process::exit(1)
                });
                return Err(error);
            }
        };
        changes.tasks.iter().for_each(|&task| state.forget_details(task));
        let effects: Vec<Effect> =
            changes.effects.iter().filter_map(|&id| state.effect(id)).cloned().collect();
        drop(state);
        effects.into_iter().for_each(|effect| daemon.launch_or_stop(effect));
        Ok(changes.wake_at)
    }
}

fn crash_point(boundary: &str, changes: &Changes) {
    if !changes.effects.is_empty() || !changes.events.is_empty() {
        crash::point(boundary, changes.events.last().map_or("", |event| (&event.what).into()));
    }
}
