//! All that a person could be told at one moment.

use std::collections::BTreeMap;

use maestro_api::{EventsQuery, TaskSummary};
use maestro_config::Occasion;
use maestro_notify::{Ledger, News};
use maestro_rules::forge::PauseKind;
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
    /// Anything else that only a person can clear, such as a login, a budget, a red target or a forge's pause.
    pub obstacles: BTreeMap<String, News>,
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
                    .for_each(|task| situation.add_task(&state, task));
                situation.add_forge(&state, project);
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
            let forged = |&id| news(Occasion::Done, state.project(id), None, message!("notify.forge_done"));
            situation.done.extend(ledger.forged.iter().map(forged));
            state.projects().iter().map(|project| project.id).collect()
        };
        situation.at_rest =
            projects.into_iter().filter(|&id| self.outlook(id, &[], false).is_some()).collect();
        Ok(situation)
    }
}

impl Situation {
    fn add_task(&mut self, state: &State, summary: TaskSummary) {
        let project = state.project(summary.project);
        let Some(what) = summary.waiting_message.filter(|what| !NO_NEWS.contains(&what.key.as_ref())) else {
            return;
        };
        let task = Some((summary.id, summary.title));
        match summary.status {
            // Its forge pauses for it.
            Status::NeedsAttention if state.task(summary.id).forge_step().is_some() => {}
            Status::NeedsAttention => self.stopped.push(news(Occasion::Parked, project, task, what)),
            status if status.awaits_approval() => {
                self.stopped.push(news(Occasion::NeedsPerson, project, task, what))
            }
            _ => {
                // A reason that names no task is the same for all that it holds up.
                let task = task.filter(|_| what.args.contains_key("id"));
                let key = format!("{}/{}/{}", project.id, what.key, task.as_ref().map_or(0, |(id, _)| id.0));
                self.obstacles.insert(key, news(Occasion::NeedsPerson, project, task, what));
            }
        }
    }

    fn add_forge(&mut self, state: &State, project: &Project) {
        let Some(forge) = state.forge(project.id) else { return };
        let Some(pause) = state.forge_pause(forge) else { return };
        let occasion =
            if pause.kind == PauseKind::Failure { Occasion::Parked } else { Occasion::NeedsPerson };
        let key = format!(
            "{}/forge/{}/{}/{}",
            project.id,
            forge.started_at.0,
            pause.revision,
            pause.task.map_or(0, |id| id.0)
        );
        self.obstacles.insert(key, news(occasion, project, None, pause.message));
    }
}

/// A subtask, a remediation or a forge's task is told through what it serves.
fn done(state: &State, id: TaskId) -> Option<News> {
    let task = state.find_task(id).ok()?;
    let project = state.project(task.project);
    (task.parent.is_none() && matches!(task.kind, Kind::Change | Kind::Revert { .. })).then(|| {
        let what = message!("notify.landed", target = &project.settings.target);
        news(Occasion::Done, project, Some((id, task.title.clone())), what)
    })
}

fn news(occasion: Occasion, project: &Project, task: Option<(TaskId, String)>, what: Message) -> News {
    News { occasion, project: project.id, project_name: project.name().to_owned(), task, what }
}
