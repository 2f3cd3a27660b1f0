//! One channel's thread: it looks after each change, and tells what is news when the pace allows.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use maestro_notify::{Channel, Ledger, Notice, Pace, Receiver};

use crate::daemon::now;
use crate::{Daemon, Error, Result};

/// What happens within this time is told together, and a busy daemon is looked at no more often.
const GATHERING: Duration = Duration::from_secs(1);

pub(super) struct Herald {
    daemon: Arc<Daemon>,
    channel: Channel,
    /// Holds the ledger while the channel is on.
    file: PathBuf,
    ledger: Ledger,
    receiver: Option<Receiver>,
    pace: Pace,
}

impl Herald {
    pub fn new(daemon: Arc<Daemon>, channel: Channel) -> Self {
        let file = daemon.home.state().join(format!("told-{}.json", channel.name()));
        let newest = daemon.reader().last_event().unwrap_or_default();
        let saved = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice::<Ledger>(&bytes).ok());
        // One that is ahead of the events belongs to another database.
        let ledger = saved.filter(|saved| saved.cursor <= newest).unwrap_or(Ledger::starting_after(newest));
        Self { daemon, channel, file, ledger, receiver: None, pace: Pace::default() }
    }

    pub fn run(mut self) {
        let Ok(timer) = tokio::runtime::Builder::new_current_thread().enable_time().build() else { return };
        let mut changes = self.daemon.changes();
        loop {
            changes.mark_unchanged();
            let delay = self.look().unwrap_or_else(|error| {
                self.daemon.note_delivery(self.channel, &Err(error.message));
                None
            });
            let delay = delay.unwrap_or(Duration::MAX);
            drop(timer.block_on(async { tokio::time::timeout(delay, changes.changed()).await }));
            thread::sleep(GATHERING);
        }
    }

    /// Returns when to look again even if nothing changes.
    fn look(&mut self) -> Result<Option<Duration>> {
        // `doctor` reports a broken `config.toml`. The news keeps until it is mended.
        let Ok(config) = self.daemon.config() else { return Ok(None) };
        let receiver = self.channel.receiver(&config.notifications);
        if receiver != self.receiver {
            (self.receiver, self.pace) = (receiver.clone(), Pace::default());
            self.daemon.note_delivery(self.channel, &Ok(()));
        }
        let Some(receiver) = receiver else {
            self.ledger = Ledger::starting_after(self.daemon.reader().last_event()?);
            let _ = fs::remove_file(&self.file);
            return Ok(None);
        };
        if !self.file.exists() {
            self.save(&self.ledger)?;
        }

        let situation = self.daemon.situation(&mut self.ledger)?;
        let (mut news, told) = self.ledger.sift(situation.stopped, situation.obstacles, now());
        news.extend(situation.done);
        if news.is_empty() {
            return Ok(None);
        }
        news.retain(|item| config.notifications.on.contains(&item.occasion));
        let is_at_rest = news.iter().any(|item| situation.at_rest.contains(&item.project));
        if let Some(delay) = self.pace.delay(Instant::now(), is_at_rest) {
            return Ok(Some(delay));
        }
        // Saved first: a daemon that ends now leaves the request on its way, and the next must not repeat it.
        self.save(&told)?;
        if let Some(first) = news.first() {
            let notice = Notice::of(news.clone(), self.daemon.project_language(first.project));
            let delivery = receiver.tell(&notice);
            if delivery.is_err() {
                self.pace.failed(Instant::now());
                self.save(&self.ledger)?;
            }
            self.daemon.note_delivery(self.channel, &delivery);
            if delivery.is_err() {
                return Ok(Some(self.pace.delay(Instant::now(), is_at_rest).unwrap_or_default()));
            }
            self.pace.told(Instant::now(), is_at_rest);
        }
        self.ledger = told;
        Ok(None)
    }

    fn save(&self, ledger: &Ledger) -> Result<()> {
        let bytes = serde_json::to_vec(ledger).map_err(|cause| Error::at(&self.file)(cause.into()))?;
        crate::write_private(&self.file, &bytes)
    }
}
