//! Each project's open repository.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use maestro_git::{Git, Options, Repository};
use maestro_rules::{ProjectId, Settings};

use crate::{Daemon, Result, lock};

const SIGNING_TIMEOUT: Duration = Duration::from_secs(20);
const ORPHAN_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Repositories(Mutex<HashMap<ProjectId, Arc<Mutex<Option<Opened>>>>>);

struct Opened {
    repository: Repository,
    /// The root and settings it was opened with. When they change it is opened again.
    root: String,
    settings: Arc<Settings>,
    is_ready: Arc<AtomicBool>,
}

impl Daemon {
    pub(crate) fn repository(&self, id: ProjectId) -> Result<Repository> {
        Ok(self.opened(id)?.0)
    }

    /// As [`Self::repository`], and known to be able to take a commit, so that no run is paid for in vain.
    pub(crate) fn ready_repository(&self, id: ProjectId) -> Result<Repository> {
        let (repository, is_ready) = self.opened(id)?;
        if !is_ready.load(Ordering::Relaxed) {
            repository.check_ready()?;
            is_ready.store(true, Ordering::Relaxed);
        }
        Ok(repository)
    }

    fn opened(&self, id: ProjectId) -> Result<(Repository, Arc<AtomicBool>)> {
        let (root, settings) = {
            let state = self.state();
            let project = state.find_project(id)?;
            (project.root.clone(), project.settings.clone())
        };
        let cell = lock(&self.repositories.0).entry(id).or_default().clone();
        let mut cell = lock(&cell);
        let is_current = |opened: &&Opened| {
            (&opened.root, &opened.settings.target, &opened.settings.env)
                == (&root, &settings.target, &settings.env)
        };
        if let Some(opened) = cell.as_ref().filter(is_current) {
            return Ok((opened.repository.clone(), opened.is_ready.clone()));
        }
        let repository = self.open_repository(Path::new(&root), &settings)?;
        if cell.is_none() {
            repository.wait_for_orphans(ORPHAN_PATIENCE)?;
        }
        let opened = cell.insert(Opened { repository, root, settings, is_ready: Arc::default() });
        Ok((opened.repository.clone(), opened.is_ready.clone()))
    }

    pub(crate) fn open_repository(&self, root: &Path, settings: &Settings) -> Result<Repository> {
        let (target, installation) = (settings.target.clone(), self.installation.clone());
        Ok(self
            .git(settings)?
            .open(root, Options { target, installation, signing_timeout: SIGNING_TIMEOUT })?)
    }

    /// The project's `PATH` comes first, so that git finds its filters and signer. The daemon's follows, since a
    /// project's tools need not include git.
    pub(crate) fn git(&self, settings: &Settings) -> Result<Git> {
        let paths: Vec<&str> =
            [&settings.env, &self.env].iter().filter_map(|env| env.get("PATH")).map(String::as_str).collect();
        Ok(Git::find([("PATH", paths.join(":"))])?)
    }

    /// For what is not yet known to be about one project. The daemon's own `PATH` may have no git on it.
    pub(crate) fn any_git(&self) -> Result<Git> {
        self.git(&Settings::default()).or_else(|error| {
            let all: Vec<_> =
                self.state().projects().iter().map(|project| project.settings.clone()).collect();
            all.iter().find_map(|settings| self.git(settings).ok()).ok_or(error)
        })
    }

    /// Forgets what is known of the repository, which a person may have reconfigured or replaced.
    pub(crate) fn reopen_repository(&self, id: ProjectId) {
        let cell = lock(&self.repositories.0).get(&id).cloned();
        if let Some(opened) = cell.as_deref().map(lock).as_deref_mut().and_then(Option::as_mut) {
            opened.root.clear();
        }
    }
}
