//! Without a sandbox nothing stops a job from moving a ref, so they are compared before and after.

use maestro_git::Refs;
use maestro_rules::Work;

use super::Doing;
use crate::{Error, Result};

impl Doing<'_> {
    pub(super) fn note_refs(&self) -> Result<()> {
        let refs = serde_json::to_vec(&self.repository()?.refs()?).unwrap_or_default();
        std::fs::create_dir_all(self.daemon.home.jobs()).map_err(Error::at(&self.daemon.home.jobs()))?;
        std::fs::write(self.refs_file(), refs).map_err(Error::at(&self.refs_file()))
    }

    /// Beside the job's folder, which is the runner's.
    fn refs_file(&self) -> std::path::PathBuf {
        self.job_folder().with_extension("refs.json")
    }

    /// The refs that differ from before the job, other than by Maestro's own doing.
    pub(super) fn moved_refs(&self) -> Result<Vec<String>> {
        let Some(before) = std::fs::read(self.refs_file())
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Refs>(&bytes).ok())
        else {
            return Ok(Vec::new());
        };
        let after = self.repository()?.refs()?;
        let state = self.daemon.state();
        let task_branches = format!("refs/heads/{}", state.project(self.effect.project).branch_prefix());
        let swapping = state.effects().flat_map(|effect| match &effect.work {
            Work::Swap { links, .. } => links.last().map(|link| &link.commit),
            _ => None,
        });
        let landed =
            state.tasks_of(self.effect.project).filter(|task| task.updated_at >= self.effect.started_at);
        let ours: Vec<&str> =
            landed.filter_map(|task| task.landed.as_ref()).chain(swapping).map(|id| id.as_str()).collect();
        let is_ours = |name: &str| {
            name.starts_with(&task_branches) || after.get(name).is_some_and(|id| ours.contains(&id.as_str()))
        };
        let names: std::collections::BTreeSet<&String> = before.keys().chain(after.keys()).collect();
        Ok(names
            .into_iter()
            .filter(|name| before.get(*name) != after.get(*name) && !is_ours(name))
            .cloned()
            .collect())
    }
}
