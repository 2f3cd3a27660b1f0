//! A registered repository, and what the rules keep about it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Pool, ProjectId, Queue, Refusal, Settings, State, Turn, What, message};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub id: ProjectId,
    /// The top folder of the repository's main checkout.
    pub root: String,
    /// A few random characters in branch names, so that two installations can share a repository.
    pub tag: String,
    pub settings: Arc<Settings>,
    pub paused: bool,
    pub pool: Pool,
    pub queue: Queue,
    pub spend: DailySpend,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DailySpend {
    /// Days since 1970, in the machine's time zone.
    pub day: i64,
    pub usd: f64,
}

impl DailySpend {
    pub fn on(self, day: i64) -> f64 {
        if self.day == day { self.usd } else { 0.0 }
    }
}

impl Project {
    pub fn name(&self) -> &str {
        self.root.rsplit('/').next().unwrap_or(&self.root)
    }

    /// What all of its tasks' branch names start with.
    pub fn branch_prefix(&self) -> String {
        format!("maestro-{}/", self.tag)
    }
}

impl State {
    /// Whether the project could change to these settings now.
    pub fn check_settings(&self, id: ProjectId, settings: &Settings) -> Result<(), Refusal> {
        let target = &self.find_project(id)?.settings.target;
        settings.validate().map_err(|(_, fault)| Refusal::invalid(fault))?;
        // What was built on one target would drag that branch's history onto another.
        match self.unfinished(id).find(|task| task.branch.is_some() && *target != settings.target) {
            Some(task) => {
                Err(Refusal::conflict(message!("refused.target_in_use", id = task.id, target = target)))
            }
            None => Ok(()),
        }
    }
}

impl Turn<'_> {
    pub fn register(&mut self, root: String, tag: String, settings: Settings) -> Result<ProjectId, Refusal> {
        settings.validate().map_err(|(_, fault)| Refusal::invalid(fault))?;
        if let Some(known) = self.state.projects().iter().find(|project| project.root == root) {
            return Ok(known.id);
        }
        let id = self.state.next_project_id();
        self.state.projects.push(Project {
            id,
            root,
            tag,
            settings: Arc::new(settings),
            paused: false,
            pool: Pool::default(),
            queue: Queue::default(),
            spend: DailySpend::default(),
        });
        self.note_project_change(id);
        Ok(id)
    }

    pub fn configure(&mut self, id: ProjectId, settings: Settings) -> Result<(), Refusal> {
        self.state.check_settings(id, &settings)?;
        let old = self.project(id).settings.clone();
        if !old.tests_like(&settings) {
            self.forget_results(id);
        }
        self.project_mut(id).settings = Arc::new(settings);
        self.forget_passes(id, &old);
        self.note_project_change(id);
        Ok(())
    }

    /// Records that the repository is now somewhere else.
    pub fn relocate(&mut self, id: ProjectId, root: String) {
        self.project_mut(id).root = root;
        self.note_project_change(id);
    }

    /// Nothing new starts, landings included. Attempts under way run to their end.
    pub fn pause_project(&mut self, id: ProjectId) -> Result<(), Refusal> {
        self.state.find_project(id)?;
        self.project_mut(id).paused = true;
        self.note_project_change(id);
        Ok(())
    }

    /// Also tries the project's paused agents and a red target again, as a person may have mended them.
    pub fn resume_project(&mut self, id: ProjectId) -> Result<(), Refusal> {
        self.state.find_project(id)?;
        self.project_mut(id).paused = false;
        self.lift_pauses(id);
        let now = self.now;
        let queue = &mut self.project_mut(id).queue;
        (queue.retest_at, queue.retests) = (queue.retest_at.map(|_| now), 0);
        self.look_again(id);
        self.note_project_change(id);
        Ok(())
    }

    fn note_project_change(&mut self, id: ProjectId) {
        let paused = self.project_mut(id).paused;
        self.emit(id, None, What::ProjectChanged { paused });
    }
}
