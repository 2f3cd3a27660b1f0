//! Follows tasks, with their subtasks and remediations, until they finish or need a person.

mod approval;
mod echo;
mod forge;
mod live;
mod screen;

use std::collections::{BTreeSet, VecDeque};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use maestro_api::{
    Client, ClientError, EventNotification, EventsQuery, Notification, TaskSummary, TasksQuery, WaitParams,
};
use maestro_rules::{Kind, Message, Outlook, ProjectId, TaskId, What};

use self::approval::Answer;
use self::live::Live;
use crate::exit::Result;
use crate::render::style::with_hint;

/// Past this many unread signals the event stream is left to wait, as it is while a person thinks.
const BACKLOG: usize = 256;

enum Signal {
    Heard(Result<Notification, ClientError>),
    /// The daemon said that the tasks no longer move.
    Rested,
    Interrupted,
}

impl Signal {
    fn after_wait<T>(waited: Result<T, ClientError>) -> Self {
        waited.map_or_else(|error| Self::Heard(Err(error)), |_| Self::Rested)
    }
}

pub enum Ending {
    Finished,
    /// With the tasks that are not finished.
    NeedsPerson(Vec<TaskSummary>),
    Interrupted,
}

pub struct Follower {
    live: Live,
    sender: SyncSender<Signal>,
    signals: Receiver<Signal>,
}

impl Follower {
    pub fn new() -> Self {
        let (sender, signals) = mpsc::sync_channel(BACKLOG);
        Self { live: Live::new(), sender, signals }
    }

    /// Makes [`follow`](Self::follow) return, from any thread.
    pub fn interrupter(&self) -> impl Fn() + Send + use<> {
        let sender = self.sender.clone();
        move || drop(sender.send(Signal::Interrupted))
    }

    /// From now on an interrupt ends the process, with these words in place of the live lines.
    pub fn exit_on_interrupt(&self, farewell: &Message) {
        self.live.screen.exit_on_interrupt(with_hint(farewell));
    }

    /// Shows what happens to `roots` after the event `after`. If `asks`, the person is asked at each approval.
    pub fn follow(
        self,
        client: &Client,
        project: ProjectId,
        roots: &[TaskId],
        after: u64,
        asks: bool,
    ) -> Result<Ending> {
        self.listen(client, project, after)?;
        let family = roots.iter().copied().collect();
        Following {
            follower: self,
            client,
            project,
            roots,
            asks,
            family,
            seen: after,
            undecided: VecDeque::new(),
        }
        .run()
    }

    /// Turns the project's events after `after` into signals, as they come.
    fn listen(&self, client: &Client, project: ProjectId, after: u64) -> Result<()> {
        let (mut events, sender) = (client.events(&events_after(project, after, true))?, self.sender.clone());
        thread::spawn(move || events.try_for_each(|heard| sender.send(Signal::Heard(heard))).is_ok());
        Ok(())
    }
}

fn events_after(project: ProjectId, after: u64, follow: bool) -> EventsQuery {
    EventsQuery { project: Some(project), after: Some(after), follow: Some(follow), ..EventsQuery::default() }
}

struct Following<'a> {
    follower: Follower,
    client: &'a Client,
    project: ProjectId,
    roots: &'a [TaskId],
    asks: bool,
    family: BTreeSet<TaskId>,
    /// The last event shown.
    seen: u64,
    undecided: VecDeque<TaskId>,
}

impl Following<'_> {
    fn run(mut self) -> Result<Ending> {
        self.await_rest();
        while let Ok(signal) = self.follower.signals.recv() {
            match signal {
                Signal::Interrupted => break,
                Signal::Heard(heard) => self.hear(heard?)?,
                Signal::Rested => {
                    let outlook = self.outlook()?;
                    self.catch_up()?;
                    match outlook {
                        Outlook::Finished => return Ok(Ending::Finished),
                        Outlook::NeedsPerson if self.undecided.is_empty() => return self.needs_person(),
                        _ => self.await_rest(),
                    }
                }
            }
            if !self.undecided.is_empty() {
                self.catch_up()?;
            }
            while let Some(id) = self.undecided.pop_front() {
                if self.follower.live.screen.set_aside(|| approval::ask(self.client, id))? == Answer::Left {
                    return self.needs_person();
                }
            }
        }
        Ok(Ending::Interrupted)
    }

    fn await_rest(&self) {
        let (client, project, sender) = (self.client.clone(), self.project, self.follower.sender.clone());
        let params = WaitParams { ids: self.roots.to_vec(), timeout_ms: None };
        thread::spawn(move || sender.send(Signal::after_wait(client.wait(project, &params))).is_ok());
    }

    /// The outlook now, since a decision may have been made after the tasks came to rest.
    fn outlook(&self) -> Result<Outlook> {
        let params = WaitParams { ids: self.roots.to_vec(), timeout_ms: Some(0) };
        Ok(self.client.wait(self.project, &params)?.outlook)
    }

    fn catch_up(&mut self) -> Result<()> {
        let query = events_after(self.project, self.seen, false);
        self.client.events(&query)?.try_for_each(|heard| self.hear(heard?))
    }

    fn needs_person(&self) -> Result<Ending> {
        let mut tasks =
            self.client.tasks(&TasksQuery { project: Some(self.project), unfinished: Some(true) })?;
        tasks.retain(|task| self.family.contains(&task.id));
        Ok(Ending::NeedsPerson(tasks))
    }

    fn hear(&mut self, notification: Notification) -> Result<()> {
        match notification {
            Notification::Activity(activity) => self.follower.live.show_activity(&activity),
            Notification::Event(event) if event.id > self.seen => self.take_in(&event)?,
            Notification::Event(_) => {}
        }
        Ok(())
    }

    fn take_in(&mut self, notification: &EventNotification) -> Result<()> {
        self.seen = notification.id;
        let event = &notification.event;
        let is_ours = match (event.task, &event.what) {
            (Some(id), What::TaskAdded { .. }) if !self.family.contains(&id) => self.adopt(id)?,
            (Some(id), _) => self.family.contains(&id),
            (None, _) => true,
        };
        if !is_ours {
            return Ok(());
        }
        if let (Some(id), What::StatusChanged { to, .. }) = (event.task, &event.what) {
            self.undecided.retain(|other| *other != id);
            self.undecided.extend((self.asks && to.awaits_approval()).then_some(id));
        }
        self.follower.live.show(event);
        Ok(())
    }

    /// Takes in a new task if it exists for the sake of one that is followed.
    fn adopt(&mut self, id: TaskId) -> Result<bool> {
        let task = self.client.task(id)?;
        let origin = match task.kind {
            Kind::Remediation { original } => Some(original),
            _ => task.summary.parent,
        };
        let is_ours = origin.is_some_and(|origin| self.family.contains(&origin));
        self.family.extend(is_ours.then_some(id));
        Ok(is_ours)
    }
}
