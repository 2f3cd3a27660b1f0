//! Projects as the API shows them.

use maestro_api::{PausedAgent, ProjectView, QueueView};
use maestro_rules::{ProjectId, Role, Settings, Stats, Work};

use crate::daemon::now;
use crate::{Daemon, Result};

impl Daemon {
    pub fn projects(&self) -> Result<Vec<ProjectView>> {
        let ids: Vec<ProjectId> = self.state().projects().iter().map(|project| project.id).collect();
        ids.into_iter().map(|id| self.project_view(id)).collect()
    }

    pub fn project_view(&self, id: ProjectId) -> Result<ProjectView> {
        let last_event = self.reader().last_event()?;
        let state = self.state();
        let project = state.find_project(id)?;
        let is_used =
            |agent: &str| Role::ALL.into_iter().any(|role| project.settings.agent_for(role) == agent);
        let paused_agents = state.pauses().filter(|pause| is_used(&pause.agent)).map(|pause| PausedAgent {
            agent: pause.agent.clone(),
            message: pause.message(),
            needs_person: pause.needs_person(),
            until: pause.until,
        });
        Ok(ProjectView {
            id,
            name: project.name().to_owned(),
            root: project.root.clone(),
            paused: project.paused,
            settings: Settings::clone(&project.settings),
            paused_agents: paused_agents.collect(),
            queue: QueueView {
                tasks: project.queue.entries.iter().map(|entry| entry.task).collect(),
                testing: project
                    .queue
                    .batch
                    .iter()
                    .flat_map(|batch| &batch.links)
                    .map(|link| link.task)
                    .collect(),
                log: state
                    .effects()
                    .filter(|it| it.project == id && it.task.is_none() && matches!(it.work, Work::Command(_)))
                    .map(|effect| effect.id)
                    .last(),
            },
            forge_pause: state.forge(id).and_then(|forge| state.forge_pause(forge)),
            cost_today_usd: (project.spend.day == state.day(now())).then_some(project.spend.usd),
            last_event,
        })
    }

    pub fn stats(&self, id: ProjectId) -> Result<Stats> {
        self.state().find_project(id)?;
        Ok(self.reader().stats(id, jiff::ZonedDateTime::now().offset().seconds())?)
    }
}
