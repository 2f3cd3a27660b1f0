//! What a forge needs from a person, and whether anything can move without one.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Document, Forge, MAX_ROUNDS, Position, Reviewed};
use crate::{Message, Outlook, State, Status, Survey, Task, TaskId, Timestamp, Until, message};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ForgePause {
    pub kind: PauseKind,
    /// What happened. Its hint names the ways on.
    pub message: Message,
    /// The document to show whole.
    pub document: Option<Document>,
    pub module: Option<String>,
    /// The task that cannot go on.
    pub task: Option<TaskId>,
    /// Changes with each pause, so that an answer to one is never taken for an answer to the next.
    pub revision: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PauseKind {
    Features,
    Architecture,
    /// At `strict` depth.
    Verdict,
    /// Five rounds of one review did not converge.
    RoundCap,
    /// A task is out of retries or has a question, or the documents could not be saved.
    Failure,
}

impl Forge {
    pub(super) fn held_review(&self) -> Option<Reviewed> {
        self.reviews().find(|&reviewed| self.rounds(reviewed).is_held)
    }

    fn verdict_pause(&self, reviewed: Reviewed) -> (PauseKind, Message, Document) {
        let document = match reviewed {
            Reviewed::Architecture => Document::ArchitectureReview,
            Reviewed::Tasks => Document::TaskReview,
            Reviewed::Module(_) => Document::ModuleReview,
            Reviewed::System => Document::SystemReview,
        };
        let (rounds, file) = (self.rounds(reviewed), document.path());
        match rounds.open.len() {
            _ if rounds.is_at_cap() => (PauseKind::RoundCap, round_cap(), document),
            0 => (PauseKind::Verdict, message!("forge.verdict_passed", file = file), document),
            count => {
                (PauseKind::Verdict, message!("forge.verdict_returns", file = file, count = count), document)
            }
        }
    }
}

pub(super) fn round_cap() -> Message {
    message!("forge.round_cap", rounds = MAX_ROUNDS)
}

impl State {
    /// The forge's tasks that only a person can start again.
    pub(super) fn stuck_tasks(&self, forge: &Forge) -> Vec<&Task> {
        let tasks = forge.live_tasks().into_iter().map(|id| self.task(id));
        tasks.filter(|task| matches!(task.status, Status::NeedsAttention | Status::Cancelled)).collect()
    }

    /// The first thing that `forge continue` would answer. Other modules may still be moving.
    pub fn forge_pause(&self, forge: &Forge) -> Option<ForgePause> {
        let revision = forge.files.revision_of_pause;
        let pause = |kind, message, document| ForgePause {
            kind,
            message,
            document,
            module: None,
            task: None,
            revision,
        };
        if let Some(fault) = &forge.fault {
            return Some(pause(PauseKind::Failure, message!("forge.fault", cause = fault.clone()), None));
        }
        if forge.files.revision_on_disk < revision {
            return None;
        }
        if let Some(reviewed) = forge.held_review() {
            let (kind, message, document) = forge.verdict_pause(reviewed);
            let module = forge.module_under(reviewed).map(str::to_owned);
            return Some(ForgePause { module, ..pause(kind, message, Some(document)) });
        }
        let confirm = |kind, document: Document| {
            Some(pause(kind, message!("forge.confirm", file = document.path()), Some(document)))
        };
        match forge.position {
            Position::ConfirmFeatures => confirm(PauseKind::Features, Document::Features),
            Position::ConfirmArchitecture => confirm(PauseKind::Architecture, Document::Architecture),
            _ => self.stuck_tasks(forge).first().map(|task| {
                let cause =
                    task.reason.clone().unwrap_or_else(|| message!("forge.task_cancelled", id = task.id));
                let (kind, message) = match task.is_at_small_review_cap() {
                    true => (PauseKind::RoundCap, round_cap()),
                    false => {
                        (PauseKind::Failure, message!("forge.stuck", title = &task.title, cause = cause))
                    }
                };
                let module = task.forge_module().map(str::to_owned);
                ForgePause { module, task: Some(task.id), ..pause(kind, message, None) }
            }),
        }
    }

    /// Whether it goes on by itself, and why not if it is held up.
    pub fn forge_outlook(
        &self,
        forge: &Forge,
        now: Timestamp,
        is_stalled: impl Fn(&Task) -> bool,
    ) -> (Outlook, Option<Message>) {
        let (survey, live) = (Survey::new(self, forge.project, now), forge.live_tasks());
        let waits = || live.iter().filter_map(|&id| survey.waiting(self.task(id)));
        let is_moving = self.forge_work(forge.project).next().is_some()
            || !live.is_empty() && survey.outlook(&live, is_stalled) == Outlook::Moving;
        if is_moving {
            let all_wait = waits().count() == live.len();
            return (Outlook::Moving, waits().next().filter(|_| all_wait).map(|waiting| waiting.message));
        }
        let held_up =
            || waits().min_by_key(|waiting| waiting.until != Until::Person).map(|waiting| waiting.message);
        match (self.forge_pause(forge).map(|pause| pause.message).or_else(held_up), forge.position) {
            (Some(reason), _) => (Outlook::NeedsPerson, Some(reason)),
            (_, Position::Done | Position::Abandoned) => (Outlook::Finished, None),
            _ if self.project(forge.project).paused => {
                (Outlook::NeedsPerson, Some(message!("waiting.project_paused")))
            }
            _ => (Outlook::Moving, None),
        }
    }
}
