//! What agent runs and commands have in common: their environment, their sandbox and their worker.

use std::path::PathBuf;
use std::time::Duration;

use maestro_agents::{Activity, Agent};
use maestro_rules::{Settings, Switch};
use maestro_sandbox::{Audience, Env, Layout, agent_logins, forbid_pushing, named_credentials, scrub};
use maestro_worker::{Job, Progress, Report, Work};

use super::Doing;
use crate::{Daemon, Error, Result, crash};

/// The daemon's environment with the project's on top, before any credential is taken out.
pub(crate) fn environment(daemon: &Daemon, settings: &Settings) -> Env {
    daemon.env.iter().chain(&settings.env).map(|(name, value)| (name.clone(), value.clone())).collect()
}

pub(super) struct Place<'a> {
    pub worktree: PathBuf,
    pub writes: bool,
    /// `None` for a command.
    pub agent: Option<&'a Agent>,
}

impl Doing<'_> {
    pub(super) fn job(&self, place: Place<'_>, variables: Env, timeout: Duration, work: Work) -> Result<Job> {
        let (daemon, settings) = (self.daemon, &self.settings);
        let full = environment(daemon, settings);
        let model_keys = place.agent.map(|agent| agent.model_keys(&full));
        let audience =
            model_keys.as_deref().map_or(Audience::Command, |model_keys| Audience::Agent { model_keys });
        // What the project sets by name is meant to arrive.
        let passed: Vec<String> = settings.pass_env.iter().chain(settings.env.keys()).cloned().collect();
        let mut env = scrub(&full, audience, &passed);
        env.retain(|name, _| {
            !["MAESTRO_TASK", "MAESTRO_STEP", "MAESTRO_GATE", "MAESTRO_MODEL", "MAESTRO_MODULE"]
                .contains(&name.as_str())
        });
        env.extend(variables);
        env.extend(self.effect.task.map(|task| ("MAESTRO_TASK".to_owned(), task.to_string())));
        let module =
            self.effect.task.and_then(|task| daemon.state().task(task).forge_module().map(str::to_owned));
        env.extend(module.map(|name| ("MAESTRO_MODULE".to_owned(), name)));
        env.insert("MAESTRO_PORT".to_owned(), daemon.ports.of(&place.worktree).to_string());

        let repository = self.repository()?;
        forbid_pushing(&mut env, &repository.remote_urls()?);

        let with_own = |agent: &Env| env.clone().into_iter().chain(agent.clone()).collect::<Env>();
        let own_env = place.agent.map_or_else(|| env.clone(), |agent| with_own(&agent.env));
        // A gate goes on while the user is in the middle of editing that file.
        let agents = daemon.config().map(|config| config.agents).unwrap_or_default();
        let homes = agents.values().map(|agent| with_own(&agent.env)).chain([env.clone()]);
        let mut protected = vec![repository.git_dir().to_owned(), daemon.home.path().to_owned()];
        protected.extend(daemon.state().projects().iter().map(|project| PathBuf::from(&project.root)));
        let own_credentials = place.agent.into_iter().flat_map(|agent| agent.credential_paths(&full));
        let layout = Layout {
            worktree: place.worktree.clone(),
            writes: place.writes,
            agent_state: place.agent.map(|agent| agent.state_paths(&full)),
            sandbox_write: settings.sandbox_write.iter().map(PathBuf::from).collect(),
            sandbox_read: settings.sandbox_read.iter().map(PathBuf::from).chain(own_credentials).collect(),
            credentials: named_credentials(&full, &own_env),
            logins: homes.flat_map(|env| agent_logins(&env).collect::<Vec<_>>()).collect(),
            protected,
            hidden: vec![daemon.home.state(), daemon.home.config_file()],
        };
        let sandbox = (settings.sandbox == Switch::On).then(|| layout.policy(&own_env));
        Ok(Job { directory: place.worktree, env, timeout, sandbox, work })
    }

    pub(super) fn job_folder(&self) -> PathBuf {
        self.daemon.home.job(self.effect.id)
    }

    /// Starts the job that `describe` prepares, unless this or an earlier daemon has, and follows it to its end.
    /// `None` if `describe` finds that there is nothing to do.
    pub(super) fn see_through(
        &self,
        describe: impl FnOnce() -> Result<Option<Job>>,
    ) -> Result<Option<Report>> {
        let (daemon, folder) = (self.daemon, self.job_folder());
        if !daemon.runner.has_started(&folder) {
            self.require_room()?;
            let Some(job) = describe()? else { return Ok(None) };
            if job.sandbox.is_none() {
                self.note_refs()?;
            }
            crash::point("prepared", self.effect.work.name());
            daemon.runner.start(&folder, &job).map_err(Error::at(&folder))?;
            crash::point("started", self.effect.work.name());
        }
        daemon.live.note_stall(self.running, None);
        Ok(Some(daemon.runner.follow(&folder, &mut |progress| {
            if let Progress::Activity(activity) = progress
                && let Some(line) = headline(activity)
            {
                daemon.live.note_activity(self.running, line);
            }
        })))
    }
}

fn headline(activity: Activity) -> Option<String> {
    let text = match activity {
        Activity::Message { text } | Activity::Retry { text } => text,
        Activity::ToolCall { summary } | Activity::Denial { summary } => summary,
        Activity::ToolResult { .. } => return None,
    };
    text.lines().map(str::trim).find(|line| !line.is_empty()).map(str::to_owned)
}
