//! The standard policy, from where things are on this machine.

use std::fs;
use std::path::PathBuf;

use crate::place::locate;
use crate::{Env, Policy, agent_state, caches, credentials};

const DEVICES: &[&str] =
    &["/dev/full", "/dev/null", "/dev/ptmx", "/dev/pts", "/dev/shm", "/dev/tty", "/dev/zero"];

/// Where things are, for one run. The worker adds the run's private temporary folder.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub worktree: PathBuf,
    /// Whether the run may write the worktree.
    pub writes: bool,
    /// What the agent must write, or `None` for a command, which cannot read any agent's login either.
    pub agent_state: Option<Vec<PathBuf>>,
    /// The user's setting. A path may begin with `~`, and a relative one starts at the worktree.
    pub sandbox_write: Vec<PathBuf>,
    /// The user's setting, written like `sandbox_write`. It uncovers credentials, but nothing in `hidden`.
    pub sandbox_read: Vec<PathBuf>,
    /// Credentials besides those in the usual places.
    pub credentials: Vec<PathBuf>,
    /// The logins of agents that keep them in a folder of their own.
    pub logins: Vec<PathBuf>,
    /// The repository's checkout and git folder, its other worktrees, and Maestro's home.
    pub protected: Vec<PathBuf>,
    /// Maestro's state and settings.
    pub hidden: Vec<PathBuf>,
}

impl Layout {
    /// The policy for a run with the [scrubbed](crate::scrub) environment `env`.
    ///
    /// Creates the writable folders that are missing, because the run could not.
    pub fn policy(&self, env: &Env) -> Policy {
        let readable = self.expand(&self.sandbox_read, env);
        let mut writable = self.expand(&self.sandbox_write, env);
        writable.retain(|path| path.exists() || fs::create_dir_all(path).is_ok());

        let is_needed = |login: &PathBuf| match &self.agent_state {
            // Nothing is known of this agent, which may be a script around another.
            Some(state) if state.is_empty() => true,
            Some(state) => state.iter().any(|own| login.starts_with(own)),
            None => false,
        };
        let logins = credentials::agent_logins(env).chain(self.logins.iter().cloned());
        let mut hidden: Vec<PathBuf> = credentials::user_credentials(env).collect();
        hidden.extend_from_slice(&self.credentials);
        hidden.extend(logins.filter(|login| !is_needed(login)));
        hidden.retain(|secret| !readable.iter().any(|allowed| secret.starts_with(allowed)));
        hidden.extend_from_slice(&self.hidden);

        let mut policy =
            Policy { writable, protected: self.protected.clone(), hidden, readable, ..Policy::default() };
        if let Some(state) = &self.agent_state {
            agent_state::open(state, env, &mut policy);
        }
        let caches = caches::prepare(env, &policy);
        policy.writable.extend(caches.into_iter().chain(DEVICES.iter().map(PathBuf::from)));
        // It is still in the environment only if the user passed it.
        policy.writable.extend(locate("$SSH_AUTH_SOCK", env));
        if self.writes { &mut policy.writable } else { &mut policy.protected }.push(self.worktree.clone());
        policy
    }

    fn expand(&self, setting: &[PathBuf], env: &Env) -> Vec<PathBuf> {
        let absolute = |path: &PathBuf| match path.strip_prefix("~") {
            Ok(rest) => Some(locate("$HOME", env)?.join(rest)),
            Err(_) => Some(self.worktree.join(path)),
        };
        let allowed = |path: &PathBuf| !self.hidden.iter().any(|secret| path.starts_with(secret));
        setting.iter().filter_map(absolute).filter(allowed).collect()
    }
}
