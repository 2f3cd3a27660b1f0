//! Carries out effects, each on a thread of its own. Any of them may already be half done by a daemon that died.

mod command;
mod commit;
mod excerpts;
mod forge;
mod job;
mod landing;
mod prompt;
mod refs;
mod rewritten;
mod run;
mod worktree;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use maestro_git::{Repository, Slot};
use maestro_rules::{Effect, Message, Outcome, Settings, SlotId, Task, Work, message};

pub(crate) use excerpts::Excerpts;
pub(crate) use forge::prompt_file;
pub(crate) use job::environment;

use crate::live::Running;
use crate::room::{require_room, tend_reserve};
use crate::{Daemon, Error, ErrorKind, Result, crash};

const FIRST_RETRY: Duration = Duration::from_millis(50);
const LONGEST_RETRY: Duration = Duration::from_secs(2);

/// An effect under way, with the settings as they were when this try began.
struct Doing<'a> {
    daemon: &'a Daemon,
    running: &'a Running,
    effect: &'a Effect,
    settings: Arc<Settings>,
}

impl Daemon {
    pub(crate) fn launch_or_stop(self: &Arc<Self>, effect: Effect) {
        match self.live.get(effect.id) {
            Some(running) if effect.stopping => self.stop(&running),
            Some(_) => {}
            None => {
                // A database restored from a backup gives out numbers that have been used before.
                if effect.work.is_job() && !effect.stopping {
                    let _ = std::fs::remove_dir_all(self.home.job(effect.id));
                }
                self.launch(effect);
            }
        }
    }

    pub(crate) fn launch(self: &Arc<Self>, effect: Effect) {
        let Some(running) = self.live.begin(effect) else { return };
        if running.effect.stopping {
            self.stop(&running);
        }
        let daemon = self.clone();
        thread::spawn(move || {
            let (id, name) = (running.effect.id, running.effect.work.name());
            let outcome = daemon.persist(&running, || daemon.perform(&running), true).unwrap_or_else(
                |error| match error.kind {
                    ErrorKind::Transient => Outcome::Interrupted,
                    _ => Outcome::Failed(error.message),
                },
            );
            crash::point("performed", name);
            let report = || {
                let outcome = outcome.clone();
                daemon
                    .tell(move |turn| turn.report(id, outcome))
                    .map_err(|error| Error::transient(error.message))
            };
            let _ = daemon.persist(&running, report, false);
            daemon.live.end(id);
            if running.effect.work.is_job() {
                daemon.sweep_logs_if_due();
                tend_reserve(&daemon.home);
            }
        });
    }

    fn stop(&self, running: &Running) {
        running.stop();
        if running.effect.work.is_job()
            && let Err(error) = self.runner.stop(&self.home.job(running.effect.id))
        {
            eprintln!("job {} could not be told to stop: {error}", running.effect.id);
        }
    }

    /// Tries until it is not held up by something that passes: a foreign lock, a full disk, a missing repository.
    fn persist<T>(
        &self,
        running: &Running,
        attempt: impl Fn() -> Result<T>,
        gives_up_if_stopped: bool,
    ) -> Result<T> {
        let mut wait = FIRST_RETRY;
        loop {
            let tried = catch_unwind(AssertUnwindSafe(&attempt));
            let error = match tried.unwrap_or_else(|_| Err(Error::failed(message!("daemon.bug")))) {
                Err(error) if error.kind == ErrorKind::Transient => error,
                ended => return ended,
            };
            if self.live.note_stall(running, Some(error.message.clone())) {
                let (project, task, cause) =
                    (running.effect.project, running.effect.task, error.message.clone());
                let _ = self.tell(move |turn| turn.notify(project, task, cause));
            }
            if !running.pause(wait) {
                if gives_up_if_stopped {
                    return Err(error);
                }
                thread::sleep(wait);
            }
            wait = (wait * 2).min(LONGEST_RETRY);
        }
    }

    fn perform(&self, running: &Running) -> Result<Outcome> {
        let effect = &running.effect;
        let settings = self.state().project(effect.project).settings.clone();
        let doing = Doing { daemon: self, running, effect, settings };
        let performed = match &effect.work {
            Work::Prepare { slot, branch, start, sync } => {
                doing.prepare(*slot, branch.as_deref(), start.as_ref(), sync)
            }
            Work::Run(order) => doing.run(order),
            Work::Commit { slot, fold_history } => doing.commit(*slot, *fold_history),
            Work::Command(order) => doing.command(order),
            Work::Release { slot, drop_empty_branch } => doing.release(*slot, *drop_empty_branch),
            Work::Remove { slot } => doing.remove(*slot),
            Work::Build { entries, .. } => doing.build(entries),
            Work::Swap { base, links } => doing.swap(base, links),
            Work::Watch { holds } => doing.watch(holds),
            Work::WatchTarget { base } => doing.watch_target(base),
            Work::Forge(work) => doing.forge_work(work),
            Work::Probe { agent, role } => doing.probe(agent, *role),
        };
        // Git does not always say that a full disk is why it failed.
        performed.map_err(|error| match error.kind {
            ErrorKind::Transient => error,
            _ => doing.require_room().err().unwrap_or(error),
        })
    }
}

impl Doing<'_> {
    /// The effect's task. It cannot be edited while the effect is in flight.
    fn task(&self) -> Result<Task> {
        let id = self.effect.task.ok_or_else(|| Error::failed(message!("daemon.bug")))?;
        Ok(self.daemon.state().task(id).clone())
    }

    /// On the disks of the worktrees and of the repository. One that is missing is not full.
    fn require_room(&self) -> Result<()> {
        let root = PathBuf::from(&self.daemon.state().project(self.effect.project).root);
        let faults = [self.daemon.home.path(), &root].map(|path| require_room(path).err());
        faults.into_iter().flatten().find(|fault| fault.kind == ErrorKind::Transient).map_or(Ok(()), Err)
    }

    fn tell(&self, notice: Message) {
        let (project, task) = (self.effect.project, self.effect.task);
        // The work goes on whether or not the notice can be stored.
        let _ = self.daemon.tell(move |turn| turn.notify(project, task, notice));
    }

    fn repository(&self) -> Result<Repository> {
        self.daemon.repository(self.effect.project)
    }

    fn worktree(&self, slot: SlotId) -> PathBuf {
        self.daemon.home.worktree(self.effect.project, slot)
    }

    fn slot(&self, slot: SlotId) -> Result<Slot> {
        Ok(self.repository()?.slot(self.worktree(slot)))
    }
}

pub(crate) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn texts(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| text(path)).collect()
}
