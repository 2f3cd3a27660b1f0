//! Follows a forge, under a line with its phase, module, cost and time, until it is done or needs a person.

use std::thread;

use maestro_api::{Client, ForgeView, Notification};
use maestro_rules::{Outlook, ProjectId, What};

use super::{Follower, Signal, events_after};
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
        self.listen(client, project, seen)?;
        self.await_forge(client, project);

        let view = client.forge(project)?;
        self.live.add_headline(view.started_at);
        self.live.set_headline(&render::headline(&view));
        if self.live.screen.is_live() {
            view.live_tasks.iter().try_for_each(|&id| client.task(id).map(|task| self.live.join(&task)))?;
        }
        while let Ok(signal) = self.signals.recv() {
            match signal {
                Signal::Interrupted => break,
                Signal::Heard(heard) => {
                    if self.show_news(heard?, &mut seen) {
                        self.live.set_headline(&render::headline(&client.forge(project)?));
                    }
                }
                Signal::Rested => {
                    // Someone else may have answered the pause since.
                    let view = client.forge(project)?;
                    for heard in client.events(&events_after(project, seen, false))? {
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
