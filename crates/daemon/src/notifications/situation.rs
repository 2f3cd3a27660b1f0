//! All that a person could be told at one moment.

use maestro_api::{EventsQuery, TaskSummary};
use maestro_config::Occasion;
use maestro_notify::{Ledger, News};
use maestro_rules::{Kind, Message, Project, ProjectId, State, Status, TaskId, message};

use crate::{Daemon, Result};

/// Reasons to wait that a person chose, or that follow from what they have been told.
const NO_NEWS: [&str; 6] = [
    "waiting.held",
    "waiting.autonomy",
    "waiting.paused",
    "waiting.taken_over",
    "waiting.project_paused",
    "waiting.review_backlog",
];

#[derive(Default)]
pub(super) struct Situation {
    /// Tasks that await approval or are parked.
    pub stopped: Vec<News>,
    /// Anything else that only a person can clear, such as a login, a budget or a red target.
    pub obstacles: Vec<News>,
    pub done: Vec<News>,
    /// Projects where nothing moves.
    pub at_rest: Vec<ProjectId>,
}

impl Daemon {
    /// Also brings the ledger up to that moment.
    pub(super) fn situation(&self, ledger: &mut Ledger) -> Result<Situation> {
        let mut situation = Situation::default();
        let newest = {
            let (reader, state) = (self.reader(), self.state());
            for project in state.projects() {
                let tasks = self.summaries(&state, state.unfinished(project.id));
                tasks
                    .into_iter()
                    .filter(|task| task.needs_person)
                    .for_each(|task| situation.add(project, task));
            }
            reader.last_event()?
        };
        while ledger.cursor < newest {
            let page = self.events(&EventsQuery::default(), ledger.cursor)?;
            page.iter()
                .take_while(|stored| stored.id <= newest)
                .for_each(|stored| ledger.read(stored.id, &stored.event));
        }
        let projects: Vec<ProjectId> = {
            let state = self.state();
            situation.done = ledger.done.iter().filter_map(|&id| done(&state, id)).collect();
            state.projects().iter().map(|project| project.id).collect()
        };
        situation.at_rest =
            projects.into_iter().filter(|&id| self.outlook(id, &[], false).is_some()).collect();
        Ok(situation)
    }
}

impl Situation {
    fn add(&mut self, project: &Project, summary: TaskSummary) {
        let Some(what) = summary.waiting_message.filter(|what| !NO_NEWS.contains(&what.key.as_ref())) else {
            return;
        };
        let task = Some((summary.id, summary.title));
        match summary.status {
            Status::NeedsAttention => self.stopped.push(news(Occasion::Parked, project, task, what)),
            status if status.awaits_approval() => {
                self.stopped.push(news(Occasion::NeedsPerson, project, task, what))
            }
            _ => {
                // A reason that names no task is the same for all that it holds up.
                let task = task.filter(|_| what.args.contains_key("id"));
                self.obstacles.push(news(Occasion::NeedsPerson, project, task, what));
            }
        }
    }
}

/// A subtask or a remediation is told through the task that it serves.
fn done(state: &State, id: TaskId) -> Option<News> {
    let task = state.find_task(id).ok()?;
    let project = state.project(task.project);
    (task.parent.is_none() && !matches!(task.kind, Kind::Remediation { .. })).then(|| {
        let what = message!("notify.landed", target = &project.settings.target);
        news(Occasion::Done, project, Some((id, task.title.clone())), what)
    })
}

fn news(occasion: Occasion, project: &Project, task: Option<(TaskId, String)>, what: Message) -> News {
    News { occasion, project: project.id, project_name: project.name().to_owned(), task, what }
}
