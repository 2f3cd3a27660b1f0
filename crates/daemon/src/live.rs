//! What is happening right now and is not worth storing: agents' latest actions, and work that is held up.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use maestro_api::ActivityNotification;
use maestro_rules::{Effect, EffectId, Message, ProjectId, Status, Task, TaskId, Work};
use tokio::sync::{broadcast, watch};

use crate::{Daemon, lock};

/// Longer than any lock that an ordinary git command holds.
const STALL_BEFORE_A_PERSON_IS_NEEDED: Duration = Duration::from_secs(10);
const ACTIVITY_BACKLOG: usize = 64;

pub(crate) struct Live {
    running: Mutex<HashMap<EffectId, Arc<Running>>>,
    storage_fault: Mutex<Option<Message>>,
    /// No effect starts any more. Those already stored are for the next daemon.
    closing: AtomicBool,
    changes: watch::Sender<()>,
    activity: broadcast::Sender<ActivityNotification>,
}

/// An effect that has a thread.
pub(crate) struct Running {
    pub effect: Effect,
    progress: Mutex<Progress>,
    woken: Condvar,
}

#[derive(Default)]
pub(crate) struct Progress {
    pub stopping: bool,
    pub activity: Option<String>,
    pub model: Option<String>,
    /// A review's agent is gone, and what it edited is being undone.
    pub has_ended: bool,
    stall: Option<(Message, Instant)>,
    /// A person may have mended the cause, and it has not been tried since.
    nudged: bool,
    /// The try that followed a nudge is under way, however long it takes.
    is_trying_again: bool,
}

/// What the running effects have to say about tasks.
pub(crate) struct Glance {
    activity: HashMap<TaskId, String>,
    /// With no task, it is the project's landing queue that is held up.
    stalls: HashMap<(ProjectId, Option<TaskId>), Stall>,
    storage_fault: Option<Stall>,
}

#[derive(Clone)]
pub(crate) struct Stall {
    pub cause: Message,
    pub needs_person: bool,
}

impl Default for Live {
    fn default() -> Self {
        Self {
            running: Mutex::default(),
            storage_fault: Mutex::default(),
            closing: AtomicBool::new(false),
            changes: watch::Sender::new(()),
            activity: broadcast::Sender::new(ACTIVITY_BACKLOG),
        }
    }
}

impl Live {
    /// `None` if the daemon is closing.
    pub fn begin(&self, effect: Effect) -> Option<Arc<Running>> {
        let mut all = lock(&self.running);
        if self.closing.load(Ordering::SeqCst) {
            return None;
        }
        let running = Arc::new(Running { effect, progress: Mutex::default(), woken: Condvar::new() });
        all.insert(running.effect.id, running.clone());
        Some(running)
    }

    pub fn end(&self, id: EffectId) {
        lock(&self.running).remove(&id);
        self.changes.send_replace(());
    }

    pub fn get(&self, id: EffectId) -> Option<Arc<Running>> {
        lock(&self.running).get(&id).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Running>> {
        lock(&self.running).values().cloned().collect()
    }

    pub fn close(&self) {
        self.closing.store(true, Ordering::SeqCst);
    }

    pub fn note_turn(&self, fault: Option<Message>) {
        *lock(&self.storage_fault) = fault;
        self.changes.send_replace(());
    }

    pub fn note_activity(&self, running: &Running, text: String) {
        let Effect { id: run, project, task, .. } = running.effect;
        running.progress().activity = Some(text.clone());
        // It fails only when nobody is watching.
        let _ = self.activity.send(ActivityNotification { project, task, run, text });
    }

    /// Returns whether this is news.
    pub fn note_stall(&self, running: &Running, cause: Option<Message>) -> bool {
        let mut progress = running.progress();
        let earlier = progress.stall.take();
        if earlier.is_none() && cause.is_none() {
            return false;
        }
        progress.is_trying_again = false;
        progress.stall =
            cause.map(|cause| (cause, earlier.as_ref().map_or_else(Instant::now, |(_, since)| *since)));
        let is_news = earlier.is_none() && progress.stall.is_some();
        drop(progress);
        self.changes.send_replace(());
        is_news
    }

    /// Has everything that is held up try again now.
    pub fn nudge(&self) {
        for running in self.all() {
            let mut progress = running.progress();
            progress.nudged = progress.stall.is_some();
            running.woken.notify_all();
        }
    }

    /// Whether the emptying or removal of one of the project's worktrees is held up.
    pub fn is_clearing_stalled(&self, project: ProjectId) -> bool {
        self.all().iter().any(|running| {
            let (effect, progress) = (&running.effect, running.progress());
            let is_clearing = matches!(effect.work, Work::Release { .. } | Work::Remove { .. });
            is_clearing && effect.project == project && progress.is_stuck()
        })
    }

    pub fn glance(&self) -> Glance {
        let storage_fault =
            lock(&self.storage_fault).clone().map(|cause| Stall { cause, needs_person: false });
        let mut glance = Glance { activity: HashMap::new(), stalls: HashMap::new(), storage_fault };
        for running in self.all() {
            let (Effect { project, task, .. }, progress) = (&running.effect, running.progress());
            glance.activity.extend(task.zip(progress.activity.clone()));
            if let Some((cause, since)) = &progress.stall {
                let needs_person = progress.is_stuck() && since.elapsed() > STALL_BEFORE_A_PERSON_IS_NEEDED;
                glance.stalls.insert((*project, *task), Stall { cause: cause.clone(), needs_person });
            }
        }
        glance
    }
}

impl Progress {
    fn is_stuck(&self) -> bool {
        self.stall.is_some() && !self.nudged && !self.is_trying_again
    }
}

impl Running {
    pub fn progress(&self) -> std::sync::MutexGuard<'_, Progress> {
        lock(&self.progress)
    }

    pub fn stop(&self) {
        self.progress().stopping = true;
        self.woken.notify_all();
    }

    /// Waits for that long, or until it is stopped or nudged. Returns whether to go on.
    pub fn pause(&self, length: Duration) -> bool {
        let waited =
            self.woken.wait_timeout_while(self.progress(), length, |now| !now.stopping && !now.nudged);
        let (mut progress, _) = waited.unwrap_or_else(std::sync::PoisonError::into_inner);
        progress.is_trying_again = std::mem::take(&mut progress.nudged);
        !progress.stopping
    }
}

impl Glance {
    pub fn activity(&self, task: TaskId) -> Option<&String> {
        self.activity.get(&task)
    }

    pub fn stall(&self, task: &Task) -> Option<&Stall> {
        if self.stalls.is_empty() && self.storage_fault.is_none() {
            return None;
        }
        let is_under_way = task.stage.is_some() || task.status == Status::Landing;
        let in_queue = self.stalls.get(&(task.project, None)).filter(|_| {
            is_under_way && task.stage.is_none_or(|stage| stage == maestro_rules::Stage::Baseline)
        });
        self.stalls
            .get(&(task.project, Some(task.id)))
            .or(in_queue)
            .or(self.storage_fault.as_ref().filter(|_| is_under_way))
    }

    /// What holds up work that belongs to no task.
    pub fn project_stall(&self, project: ProjectId) -> Option<&Stall> {
        self.stalls.get(&(project, None))
    }

    /// How many of the project's tasks get nowhere without a person.
    pub fn stalled_tasks(&self, project: ProjectId) -> usize {
        self.stalls
            .iter()
            .filter(|((of, task), stall)| *of == project && task.is_some() && stall.needs_person)
            .count()
    }
}

impl Daemon {
    /// Changes whenever a view may have.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.live.changes.subscribe()
    }

    pub fn activity(&self) -> broadcast::Receiver<ActivityNotification> {
        self.live.activity.subscribe()
    }
}
