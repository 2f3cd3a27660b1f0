//! Codex, run as `codex exec --json`.

mod reset_time;
mod rollout;
mod stream;

use std::path::{Path, PathBuf};

use maestro_rules::{Message, message};
use serde_json::Value;

use crate::adapter::{Adapter, PROMPT_OPENING, Wire};
use crate::cloud::{BEDROCK, Cloud};
use crate::pipes::{self, Field};
use crate::settings::{self, variable};
use crate::{Env, Exchange, Launch, Request};

const OVERRIDES: &[&str] = &[
    "approval_policy=never",
    // A login shell would replace the run's `PATH` with the system's.
    "allow_login_shell=false",
    // Otherwise it waits 5 seconds at exit when it cannot reach its analytics.
    "analytics.enabled=false",
    "features.plugins=false",
    // Otherwise it retries an unreachable service for ever. Its other retries end within half a minute.
    "features.unbounded_connection_retries=false",
];

pub(crate) struct Codex;

impl Adapter for Codex {
    fn prepare(&self, launch: &mut Launch, request: &Request, schema_file: Option<&Path>, env: &Env) {
        let sandbox = match (request.sandboxed, request.writes) {
            // Inside our sandbox its own cannot start, and every command would fail.
            (true, _) => "danger-full-access",
            (false, true) => "workspace-write",
            (false, false) => "read-only",
        };
        launch.add(&["exec", "--json", "-s", sandbox]);
        if sandbox == "workspace-write" {
            launch.add(&["-c", "sandbox_workspace_write.network_access=true"]);
        }
        let (distrust, hidden_keys) = (distrust(&request.worktree), self.hidden_keys(env));
        for setting in OVERRIDES.iter().copied().chain([distrust.as_str(), &hidden_keys]) {
            launch.add(&["-c", setting]);
        }
        if let Some(model) = &request.model {
            launch.add(&["-m", model]);
        }
        if let Some(file) = schema_file {
            launch.add(&["--output-schema", &file.to_string_lossy()]);
        }
        if let Some(conversation) = &request.resume {
            launch.add(&["resume", &conversation.id]);
        }
        launch.add(&["-"]);
    }

    fn converse(&self, request: &Request, env: &Env, prompt: &str, wire: Wire) -> Exchange {
        pipes::deliver(wire.stdin, [PROMPT_OPENING, prompt].concat());
        stream::read(request, env, wire.stdout, wire.on_event)
    }

    fn state_paths(&self, env: &Env) -> Vec<PathBuf> {
        folder(env).into_iter().collect()
    }

    fn model_keys(&self, env: &Env) -> Vec<String> {
        let config = load_config(env);
        let mut keys = ["CODEX_ACCESS_TOKEN", "CODEX_API_KEY", "OPENAI_API_KEY"].map(str::to_owned).to_vec();
        // Those of every provider, since a profile or the agent's own arguments may choose another.
        for provider in values(&config["model_providers"]) {
            let names = values(&provider["env_http_headers"]).chain([&provider["env_key"]]);
            keys.extend(names.filter_map(Value::as_str).map(str::to_owned));
        }
        keys
    }

    fn cloud(&self, env: &Env) -> Option<&'static Cloud> {
        (load_config(env)["model_provider"] == "amazon-bedrock").then_some(&BEDROCK)
    }

    fn configured_model(&self, env: &Env) -> Option<String> {
        load_config(env)["model"].as_str().map(str::to_owned)
    }

    fn billing(&self, agent: &str, env: &Env) -> Option<Message> {
        let config = load_config(env);
        let provider = config["model_provider"].as_str().unwrap_or("openai");
        let uses_login =
            provider == "openai" || config["model_providers"][provider]["requires_openai_auth"] == true;
        Some(if !uses_login {
            message!("billing.provider", agent = agent, provider = provider)
        } else if variable(env, "CODEX_API_KEY").is_some() {
            message!("billing.key", agent = agent, variable = "CODEX_API_KEY")
        } else {
            message!("billing.login", agent = agent)
        })
    }

    fn login_arguments(&self) -> Option<&'static [&'static str]> {
        Some(&["login"])
    }

    fn resume_argument(&self) -> Option<&'static str> {
        Some("resume")
    }
}

impl Codex {
    /// Keeps its keys from the commands it runs, along with whatever the user already keeps from them.
    fn hidden_keys(&self, env: &Env) -> String {
        let config = load_config(env);
        let excluded =
            config["shell_environment_policy"]["exclude"].items().iter().map(|name| name.text().to_owned());
        let names: Vec<_> = excluded.chain(self.model_keys(env)).collect();
        format!("shell_environment_policy.exclude={}", toml::Value::from(names))
    }
}

/// A worktree inherits its repository's trust, with which the repository's servers and hooks would start.
/// Without trust Codex does not read `AGENTS.md` either.
fn distrust(worktree: &Path) -> String {
    let untrusted = toml::Value::from(toml::toml! { trust_level = "untrusted" });
    let paths = worktree.canonicalize().into_iter().chain([worktree.to_owned()]);
    let projects: toml::Table =
        paths.map(|path| (path.to_string_lossy().into_owned(), untrusted.clone())).collect();
    format!("projects={}", toml::Value::from(projects))
}

fn folder(env: &Env) -> Option<PathBuf> {
    settings::folder(env, "CODEX_HOME", ".codex")
}

fn load_config(env: &Env) -> Value {
    settings::load_toml(folder(env), "config.toml")
}

fn values(table: &Value) -> impl Iterator<Item = &Value> {
    table.as_object().into_iter().flat_map(|table| table.values())
}
