//! Telling a person what happened. Each channel has a thread of its own that only reads, so no receiver can hold up
//! work or the other channel.

mod herald;
mod situation;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::thread;

use maestro_api::{Diagnosis, Level};
use maestro_notify::{Channel, Notice};
use maestro_rules::{Message, message};
use maestro_text::Language;

use self::herald::Herald;
use crate::{Daemon, Error, Result, lock};

/// Why each channel's last notice did not arrive.
pub(crate) type Failures = Mutex<BTreeMap<Channel, Message>>;

impl Daemon {
    /// Call it before the loop starts, so that no event is taken for history.
    pub(crate) fn start_notifying(self: &Arc<Self>) {
        for channel in Channel::ALL {
            let herald = Herald::new(self.clone(), channel);
            thread::spawn(move || herald.run());
        }
    }

    /// Tells every receiver now, and says how that went.
    pub fn test_notifications(&self, language: Language) -> Result<Vec<Diagnosis>> {
        let settings = self.config()?.notifications;
        let test = |channel: Channel| {
            let told = channel.receiver(&settings)?.tell(&Notice::test(language));
            self.note_delivery(channel, &told);
            Some(match told {
                Ok(()) => Diagnosis::new(Level::Ok, message!("notify.sent", channel = channel.name())),
                Err(failure) => Diagnosis::new(Level::Error, failure),
            })
        };
        let results: Vec<_> = Channel::ALL.into_iter().filter_map(test).collect();
        if results.is_empty() {
            return Err(Error::invalid(message!("notify.off", config = self.home.config_file().display())));
        }
        Ok(results)
    }

    pub(crate) fn diagnose_notifications(&self) -> Vec<Diagnosis> {
        let warn = |failure: &Message| Diagnosis::new(Level::Warning, failure.clone());
        lock(&self.notification_failures).values().map(warn).collect()
    }

    /// A failure is logged once, however often it is tried again.
    fn note_delivery(&self, channel: Channel, told: &std::result::Result<(), Message>) {
        let mut failures = lock(&self.notification_failures);
        match told {
            Ok(()) => drop(failures.remove(&channel)),
            Err(failure) if failures.insert(channel, failure.clone()).as_ref() != Some(failure) => {
                eprintln!("{}", Language::English.say(failure));
            }
            Err(_) => {}
        }
    }
}
