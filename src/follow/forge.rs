//! Follows a forge, under a line with its phase, module, cost and time, until it is done or needs a person.

use std::thread;
use std::time::{SystemTime, UNIX_EPOCH};

use maestro_api::{Client, EventsQuery, ForgeView, Notification};
use maestro_rules::{Outlook, ProjectId, Timestamp, What};

use super::{Follower, Signal};
use crate::exit::Result;
use crate::render::forge as render;

impl Follower {
    /// Shows the project's events after `seen`. `None` if it was interrupted.
    pub fn follow_forge(
        mut self,
        client: &Client,
        project: ProjectId,
        mut seen: u64,
    ) -> Result<Option<ForgeView>> {
        let events = |after, follow| {
            client.events(&EventsQuery {
                project: Some(project),
                after: Some(after),
                follow: Some(follow),
                ..Default::default()
            })
        };
        let (mut stream, sender) = (events(seen, true)?, self.sender.clone());
        thread::spawn(move || stream.try_for_each(|heard| sender.send(Signal::Heard(heard))).is_ok());
        self.await_forge(client, project);

        let view = client.forge(project)?;
        let now = Timestamp::default() + SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let headline = self.live.headline(now.since(view.started_at));
        headline(&render::headline(&view));
        while let Ok(signal) = self.signals.recv() {
            match signal {
                Signal::Interrupted => break,
                Signal::Heard(heard) => {
                    if self.show_news(heard?, &mut seen) {
                        headline(&render::headline(&client.forge(project)?));
                    }
                }
                Signal::Rested => {
                    // Someone else may have answered the pause since.
                    let view = client.forge(project)?;
                    for heard in events(seen, false)? {
                        self.show_news(heard?, &mut seen);
                    }
                    if view.outlook != Outlook::Moving {
                        return Ok(Some(view));
                    }
                    self.await_forge(client, project);
                }
            }
        }
        Ok(None)
    }

    /// Returns whether the headline may have changed.
    fn show_news(&mut self, notification: Notification, seen: &mut u64) -> bool {
        match notification {
            Notification::Activity(activity) => self.live.show_activity(&activity),
            Notification::Event(news) if news.id > *seen => {
                *seen = news.id;
                // A pause is shown in full once all is at rest.
                if !matches!(news.event.what, What::ForgeChanged { pause: Some(_), .. }) {
                    self.live.show(&news.event);
                }
                return matches!(
                    news.event.what,
                    What::ForgeChanged { .. } | What::RunEnded { .. } | What::TaskAdded { .. }
                );
            }
            Notification::Event(_) => {}
        }
        false
    }

    fn await_forge(&self, client: &Client, project: ProjectId) {
        let (client, sender) = (client.clone(), self.sender.clone());
        thread::spawn(move || sender.send(Signal::after_wait(client.wait_for_forge(project))).is_ok());
    }
}
