//! An agent as the user configures it, and what can be known about it without starting it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use maestro_rules::{Message, message};
use serde::{Deserialize, Serialize};

use crate::adapter::Adapter;
use crate::claude::Claude;
use crate::codex::Codex;
use crate::command::Command;
use crate::settings::variable;
use crate::{Env, acp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentKind {
    Claude,
    Codex,
    Acp,
    Command,
}

/// An `[agents.NAME]` table of `config.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AgentConfig {
    pub kind: AgentKind,
    #[serde(default)]
    pub command: Vec<String>,
    #[serde(default)]
    pub env: Env,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub name: String,
    pub kind: AgentKind,
    /// The program and its leading arguments.
    pub command: Vec<String>,
    pub env: Env,
}

impl Agent {
    /// The agents that need no configuration, in the order to look for them.
    pub const BUILT_IN: &[&str] = &["claude", "codex", "gemini", "opencode"];

    pub fn built_in(name: &str) -> Option<Self> {
        let (kind, command): (_, &[&str]) = match name {
            "claude" => (AgentKind::Claude, &["claude"]),
            "codex" => (AgentKind::Codex, &["codex"]),
            "gemini" => (AgentKind::Acp, &["gemini", "--acp"]),
            "opencode" => (AgentKind::Acp, &["opencode", "acp"]),
            _ => return None,
        };
        let command = command.iter().map(|&word| word.to_owned()).collect();
        Some(Self { name: name.to_owned(), kind, command, env: Env::new() })
    }

    /// The agent that `[agents.NAME]` describes.
    pub fn configured(name: &str, config: AgentConfig) -> Result<Self, Message> {
        let AgentConfig { kind, command, env } = config;
        let command = match (kind, command.first()) {
            (_, Some(program)) if !program.is_empty() => command,
            (AgentKind::Claude, None) => vec!["claude".to_owned()],
            (AgentKind::Codex, None) => vec!["codex".to_owned()],
            _ => return Err(message!("agent_setup.no_command", agent = name)),
        };
        Ok(Self { name: name.to_owned(), kind, command, env })
    }

    /// Where the program is, given the value of `PATH`. A `PATH` in the agent's own `env` comes first.
    pub fn locate(&self, path_var: &str) -> Option<PathBuf> {
        let path_var = self.env.get("PATH").map_or(path_var, String::as_str);
        which::which_in(self.command.first()?, Some(path_var), "/").ok()
    }

    /// Writes the files that it reads at start into the run's temporary `folder`, and names them in `env`.
    pub fn furnish(&self, folder: &Path, env: &mut Env) -> io::Result<()> {
        for &(variable, text) in self.adapter().files(&self.own_env(env)) {
            let file = folder.join(variable);
            fs::write(&file, text)?;
            env.insert(variable.to_owned(), file.display().to_string());
        }
        Ok(())
    }

    /// The files and folders outside the worktree that it must be able to write. They may not exist yet.
    pub fn state_paths(&self, env: &Env) -> Vec<PathBuf> {
        self.adapter().state_paths(&self.own_env(env))
    }

    /// The names of the secret variables it needs to reach its own model.
    pub fn model_keys(&self, env: &Env) -> Vec<String> {
        let (adapter, env) = (self.adapter(), self.own_env(env));
        let cloud_keys = adapter.cloud(&env).into_iter().flat_map(|cloud| cloud.keys);
        cloud_keys.map(|&name| name.to_owned()).chain(adapter.model_keys(&env)).collect()
    }

    /// Where the credentials are that it must be able to read, if it reaches its model through a cloud.
    pub fn credential_paths(&self, env: &Env) -> Vec<PathBuf> {
        let env = self.own_env(env);
        self.adapter().cloud(&env).map(|cloud| cloud.credential_paths(&env)).unwrap_or_default()
    }

    /// The default model in the user's own settings for this agent.
    pub fn configured_model(&self, env: &Env) -> Option<String> {
        self.adapter().configured_model(&self.own_env(env))
    }

    /// Says which account pays for its runs. Names variables, never their values.
    pub fn billing(&self, env: &Env) -> Option<Message> {
        let (adapter, env) = (self.adapter(), self.own_env(env));
        match adapter.cloud(&env) {
            Some(cloud) => Some(message!("billing.provider", agent = &self.name, provider = cloud.name)),
            None => adapter.billing(&self.name, &env),
        }
    }

    /// What a person types to log in again.
    pub fn login_command(&self) -> Option<String> {
        let argv = self.with_arguments(self.adapter().login_arguments()?);
        shlex::try_join(argv.iter().map(String::as_str)).ok()
    }

    /// What a person does about a refused key or login. A key in the environment would outrank a new login.
    pub fn login_remedy(&self, env: &Env) -> Message {
        let log_in = match self.login_command() {
            Some(command) => message!("login.by_command", agent = &self.name, command = command),
            None => message!("login.by_hand", agent = &self.name),
        };
        match self.model_keys(env).into_iter().find(|name| variable(env, name).is_some()) {
            Some(name) => message!("login.by_variable", variable = name, otherwise = log_in),
            None => log_in,
        }
    }

    /// The command line that opens one of its conversations in a terminal.
    pub fn interactive(&self, conversation: &str) -> Option<Vec<String>> {
        Some(self.with_arguments(&[self.adapter().resume_argument()?, conversation]))
    }

    fn with_arguments(&self, arguments: &[&str]) -> Vec<String> {
        let protocol = self.adapter().protocol_argument();
        let command = self.command.iter().map(String::as_str).filter(|&word| Some(word) != protocol);
        command.chain(arguments.iter().copied()).map(str::to_owned).collect()
    }

    pub(crate) fn own_env(&self, env: &Env) -> Env {
        env.iter().chain(&self.env).map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    pub(crate) fn adapter(&self) -> &'static dyn Adapter {
        match self.kind {
            AgentKind::Claude => &Claude,
            AgentKind::Codex => &Codex,
            AgentKind::Acp => acp::adapter(self),
            AgentKind::Command => &Command,
        }
    }
}
