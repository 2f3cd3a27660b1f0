//! Events and logs, in pages.

use maestro_api::{EventNotification, EventsQuery, LogPage};
use maestro_rules::{EffectId, Refusal, message};
use maestro_store::EventFilter;
use maestro_text::Language;

use crate::{Daemon, Error, Result};

const EVENTS_IN_A_PAGE: u32 = 256;
const LOG_PAGE_BYTES: usize = 256 << 10;

fn filter(query: &EventsQuery) -> EventFilter {
    EventFilter { project: query.project, task: query.task }
}

impl Daemon {
    /// The event after which the replay starts.
    pub fn replay_start(&self, query: &EventsQuery) -> Result<u64> {
        query.project.map(|project| self.state().find_project(project).map(drop)).transpose()?;
        query.task.map(|task| self.state().find_task(task).map(drop)).transpose()?;
        match (query.after, query.tail) {
            (Some(after), _) => Ok(after),
            (None, Some(count)) => Ok(self.reader().before_last(filter(query), count)?),
            (None, None) => Ok(0),
        }
    }

    pub fn events(&self, query: &EventsQuery, after: u64) -> Result<Vec<EventNotification>> {
        let page = self.reader().events(filter(query), after, EVENTS_IN_A_PAGE)?;
        Ok(page.into_iter().map(|(id, event)| EventNotification { id, event }).collect())
    }

    pub fn log(&self, id: EffectId, offset: u64) -> Result<LogPage> {
        let state = self.state();
        if id.0 == 0 || id.0 > state.effects_started() {
            return Err(Refusal::not_found(message!("daemon.unknown_log", id = id)).into());
        }
        // Looked at first, so that nothing can be written between the read and the end.
        let has_ended = state.effect(id).is_none();
        drop(state);
        let folder = self.home.job(id);
        if has_ended && offset == 0 && !folder.exists() {
            let text = Language::English.say(&message!("daemon.no_log")) + "\n";
            return Ok(LogPage { next: text.len() as u64, text, ended: true });
        }
        let page = maestro_worker::read_log(&folder, offset, LOG_PAGE_BYTES).map_err(Error::at(&folder))?;
        let ended = has_ended && page.text.is_empty() && page.omission.is_none();
        let omission = page.omission.map(|omission| format!("\n{}\n", Language::English.say(&omission)));
        Ok(LogPage { text: omission.unwrap_or_default() + &page.text, next: page.next, ended })
    }
}
