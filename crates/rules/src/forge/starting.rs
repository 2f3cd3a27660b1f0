//! Starting a forge from an idea, and giving one up.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Depth, Forge, ForgeWork, ItemStatus, Lane, Mark, Phase, Position};
use crate::{ProjectId, Refusal, TaskId, Turn, Work, message};

const MAX_IDEA_BYTES: usize = 256 << 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewForge {
    pub idea: String,
    #[serde(default)]
    pub depth: Depth,
    /// How large a solution is wanted, in the person's own words.
    #[serde(default)]
    pub scale: Option<String>,
    /// Whether to search for similar products.
    #[serde(default = "yes")]
    pub research: bool,
    /// The caller's `SENTINEL_PATH`.
    #[serde(default)]
    pub sentinel: Option<String>,
}

impl NewForge {
    pub fn validate(&self) -> Result<(), Refusal> {
        if self.idea.trim().is_empty()
            || self.idea.len() + self.scale.as_ref().map_or(0, String::len) > MAX_IDEA_BYTES
        {
            return Err(Refusal::invalid(message!("forge_refused.idea", most = MAX_IDEA_BYTES >> 10)));
        }
        Ok(())
    }
}

fn yes() -> bool {
    true
}

impl Phase {
    /// A new idea is refused while a forge is in any phase but the first or the last.
    pub fn require_free(self) -> Result<(), Refusal> {
        match self {
            Self::Clarify | Self::Done => Ok(()),
            phase => Err(Refusal::conflict(message!("forge_refused.running", phase = phase))),
        }
    }
}

impl Turn<'_> {
    pub fn start_forge(&mut self, id: ProjectId, wish: NewForge) -> Result<(), Refusal> {
        self.state.find_project(id)?;
        wish.validate()?;
        let mut forge = Forge::new(id, wish, self.now);
        if let Some(earlier) = self.state.forge(id) {
            earlier.phase().require_free()?;
            self.stop_forge(id)?;
            let earlier = self.forge(id);
            (forge.events, forge.first_event) = (earlier.events.clone(), earlier.events.len());
            (forge.files, forge.applied) = (earlier.files.clone(), earlier.applied.clone());
            forge.files.found.clear();
        }
        self.install_forge(forge);
        Ok(())
    }

    pub(super) fn install_forge(&mut self, forge: Forge) {
        let id = forge.project;
        self.state.forges.insert(id, Arc::new(forge));
        self.forge_mut(id);
    }

    /// Cancels its tasks, so that another idea can start. What has landed stays.
    pub fn abandon_forge(&mut self, id: ProjectId) -> Result<(), Refusal> {
        if matches!(self.state.find_forge(id)?.position, Position::Done | Position::Abandoned) {
            return Err(Refusal::conflict(message!("forge_refused.over")));
        }
        self.stop_forge(id)?;
        let now = self.now;
        let forge = self.forge_mut(id);
        forge.reviews().for_each(|reviewed| forge.rounds_mut(reviewed).is_held = false);
        (forge.position, forge.ended_at) = (Position::Abandoned, Some(now));
        (forge.fault, forge.files.must_commit, forge.completed) = (None, false, Vec::new());
        Ok(())
    }

    pub(super) fn stop_forge(&mut self, id: ProjectId) -> Result<(), Refusal> {
        self.drop_tasks(id, &self.forge(id).live_tasks())?;
        self.stop(|effect| {
            effect.project == id && matches!(effect.work, Work::Forge(ForgeWork::Research { .. }))
        });
        let now = self.now;
        self.forge_mut(id).close_action(None, now, Mark::Fail, message!("forge_event.stopped"));
        Ok(())
    }

    /// Cancels all or none, and frees their lanes.
    pub(super) fn drop_tasks(&mut self, id: ProjectId, tasks: &[TaskId]) -> Result<(), Refusal> {
        let unfinished: Vec<TaskId> =
            tasks.iter().copied().filter(|&task| !self.task(task).status.is_finished()).collect();
        unfinished.iter().try_for_each(|&task| self.require_stoppable(task).map(drop))?;
        unfinished.into_iter().try_for_each(|task| self.cancel(task))?;
        for lane in tasks.iter().filter_map(|&task| self.forge_lane(task)).collect::<Vec<_>>() {
            let forge = self.forge_mut(id);
            *forge.lane_mut(lane) = Lane::default();
            lane.into_iter()
                .for_each(|at| forge.modules[at].restate(ItemStatus::InProgress, ItemStatus::Pending));
        }
        Ok(())
    }
}
