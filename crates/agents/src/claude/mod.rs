//! Claude Code, run as `claude -p` with a JSON event stream.

mod stream;

use std::path::{Path, PathBuf};

use maestro_rules::{Message, message};
use serde_json::Value;

use crate::adapter::{Adapter, PROMPT_OPENING, Wire};
use crate::cloud::{BEDROCK, Cloud, FOUNDRY, VERTEX};
use crate::settings::{self, variable};
use crate::{Env, Exchange, Launch, Request, pipes};

/// About 8 seconds of trying, where the default is 3 minutes, even for a bad key.
const MAX_RETRIES: &str = "4";

/// In the order in which it prefers them to a login.
const API_KEYS: &[&str] = &["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"];
const OTHER_KEYS: &[&str] =
    &["ANTHROPIC_CUSTOM_HEADERS", "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE", "CLAUDE_CODE_OAUTH_TOKEN"];

const CLOUD_SWITCHES: &[(&str, &Cloud)] = &[
    ("CLAUDE_CODE_USE_BEDROCK", &BEDROCK),
    ("CLAUDE_CODE_USE_VERTEX", &VERTEX),
    ("CLAUDE_CODE_USE_FOUNDRY", &FOUNDRY),
];

pub(crate) struct Claude;

impl Adapter for Claude {
    fn prepare(&self, launch: &mut Launch, request: &Request, _schema_file: Option<&Path>, env: &Env) {
        launch.add(&["-p", "--output-format", "stream-json", "--verbose"]);
        // The user's settings hold their gateway. The repository's would start its hooks and servers.
        launch.add(&["--setting-sources", "user", "--strict-mcp-config"]);
        if request.writes {
            launch.add(&["--permission-mode", "acceptEdits", "--permission-prompts", "none"]);
            launch.add(&["--tools", "Read,Glob,Grep,Edit,Write,Bash", "--allowedTools", "Bash"]);
        } else {
            // With no rule that allows it, the shell runs only commands that read, `git diff` among them.
            launch.add(&["--permission-mode", "dontAsk", "--tools", "Read,Glob,Grep,Bash"]);
        }
        if request.sandboxed {
            // Its own sandbox, if the user turned it on, cannot start inside ours.
            launch.add(&["--settings", r#"{"sandbox":{"enabled":false}}"#]);
        } else {
            launch.add(&["--disallowedTools", "Bash(git commit *),Bash(git push *)"]);
        }
        let options = [
            ("--max-turns", Some(request.max_turns.to_string())),
            ("--model", request.model.clone()),
            (
                "--fallback-model",
                request.fallback_model.clone().filter(|m| Some(m) != request.model.as_ref()),
            ),
            ("--max-budget-usd", request.budget_usd.map(|budget| budget.to_string())),
            ("--json-schema", request.schema.clone()),
            ("--resume", request.resume.as_ref().map(|conversation| conversation.id.clone())),
        ];
        for (flag, value) in options {
            if let Some(value) = value {
                launch.add(&[flag, &value]);
            }
        }
        launch.set("MAESTRO_RUN_PATH", variable(env, "PATH").unwrap_or_default());
        // Or `@path` in a task's text would put that file, from anywhere, into the prompt.
        launch.set("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
        launch.set("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
        launch.set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        launch
            .set("CLAUDE_CODE_MAX_RETRIES", variable(env, "CLAUDE_CODE_MAX_RETRIES").unwrap_or(MAX_RETRIES));
    }

    fn converse(&self, request: &Request, _env: &Env, prompt: &str, wire: Wire) -> Exchange {
        pipes::deliver(wire.stdin, [PROMPT_OPENING, prompt].concat());
        stream::read(request, wire.stdout, wire.on_event)
    }

    /// The sandbox keeps it from saving a snapshot of its shell. It then runs each command in a login shell,
    /// which replaces `PATH`, and this file, which it reads first, puts the run's back.
    fn files(&self, env: &Env) -> &'static [(&'static str, &'static str)] {
        const RESTORE_PATH: (&str, &str) =
            ("CLAUDE_ENV_FILE", "export PATH=\"${MAESTRO_RUN_PATH:-$PATH}\"\n");
        if variable(env, RESTORE_PATH.0).is_some() { &[] } else { &[RESTORE_PATH] }
    }

    fn state_paths(&self, env: &Env) -> Vec<PathBuf> {
        let beside =
            settings::in_home(env, ".claude.json").filter(|_| variable(env, "CLAUDE_CONFIG_DIR").is_none());
        folder(env).into_iter().chain(beside).collect()
    }

    fn model_keys(&self, _env: &Env) -> Vec<String> {
        API_KEYS.iter().chain(OTHER_KEYS).map(|&name| name.to_owned()).collect()
    }

    fn cloud(&self, env: &Env) -> Option<&'static Cloud> {
        let settings = Settings::load(env);
        CLOUD_SWITCHES.iter().find(|(switch, _)| settings.is_on(switch)).map(|&(_, cloud)| cloud)
    }

    fn configured_model(&self, env: &Env) -> Option<String> {
        let settings = Settings::load(env);
        let model = settings.variable("ANTHROPIC_MODEL").or(settings.file["model"].as_str());
        model.map(str::to_owned)
    }

    fn billing(&self, agent: &str, env: &Env) -> Option<Message> {
        let settings = Settings::load(env);
        let in_file = |name: &str| settings.file["env"].get(name).is_some();
        let key = API_KEYS.iter().find(|name| settings.variable(name).is_some());
        Some(match key {
            Some(name) if in_file(name) => message!("billing.settings", agent = agent, setting = name),
            Some(name) => message!("billing.key", agent = agent, variable = name),
            _ if settings.file["apiKeyHelper"].is_string() => {
                message!("billing.settings", agent = agent, setting = "apiKeyHelper")
            }
            _ => message!("billing.login", agent = agent),
        })
    }

    fn login_arguments(&self) -> Option<&'static [&'static str]> {
        Some(&["auth", "login"])
    }

    fn resume_argument(&self) -> Option<&'static str> {
        Some("--resume")
    }
}

fn folder(env: &Env) -> Option<PathBuf> {
    settings::folder(env, "CLAUDE_CONFIG_DIR", ".claude")
}

struct Settings<'a> {
    file: Value,
    env: &'a Env,
}

impl<'a> Settings<'a> {
    fn load(env: &'a Env) -> Self {
        Self { file: settings::load_json(folder(env), "settings.json"), env }
    }

    /// The settings file's `env` table overrides the environment.
    fn variable(&self, name: &str) -> Option<&str> {
        self.file["env"][name].as_str().or(variable(self.env, name)).filter(|value| !value.is_empty())
    }

    fn is_on(&self, name: &str) -> bool {
        let on = |value: &str| ["1", "true", "yes", "on"].contains(&value.to_lowercase().as_str());
        self.file["env"][name] == 1 || self.file["env"][name] == true || self.variable(name).is_some_and(on)
    }
}
