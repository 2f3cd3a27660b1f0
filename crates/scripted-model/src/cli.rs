//! The pinned agent programs, in a throwaway home whose settings point at a scripted model.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use maestro_agents::{Agent, Env};
use serde_json::json;

use crate::ScriptedModel;

/// All that is on the `PATH`: Node, and enough for a script's shell commands. No agent can be found there.
const TOOLS: &[&str] =
    &["node", "git", "sh", "bash", "cat", "env", "grep", "ls", "mkdir", "rm", "sleep", "touch"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cli {
    Claude,
    Codex,
    Gemini,
    Opencode,
}

pub struct Setup {
    /// The built-in agent, with the absolute path of the pinned program as its command.
    pub agent: Agent,
    /// The whole environment to run it in: `HOME`, `PATH`, and a proxy that refuses every other host.
    pub env: Env,
}

impl Cli {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
        }
    }

    /// Panics, naming the command that installs it, if the program is missing.
    pub fn program(self) -> PathBuf {
        let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/agents/node_modules/.bin");
        let program = installed
            .canonicalize()
            .map(|folder| folder.join(self.name()))
            .ok()
            .filter(|file| file.is_file());
        program.unwrap_or_else(|| panic!("{} is not installed: run tests/agents/install", self.name()))
    }

    /// Writes the program's settings into `home`, which several programs can share. The model's address and
    /// the dummy key are only there, as for a user with a gateway. Failed requests are not retried.
    pub fn set_up(self, model: &ScriptedModel, home: &Path) -> Setup {
        for (file, text) in self.settings(model.url()) {
            let file = home.join(file);
            fs::create_dir_all(file.parent().expect("a folder")).expect("a writable home");
            fs::write(file, text).expect("a writable home");
        }
        let mut agent = Agent::built_in(self.name()).expect("a built-in agent");
        agent.command[0] = self.program().display().to_string();
        let env = [
            ("HOME", home.display().to_string()),
            ("PATH", link_tools(home).display().to_string()),
            ("HTTP_PROXY", model.url().to_owned()),
            ("HTTPS_PROXY", model.url().to_owned()),
            ("NO_PROXY", "127.0.0.1,localhost".to_owned()),
            ("OPENCODE_DISABLE_MODELS_FETCH", "1".to_owned()),
            ("GIT_CONFIG_NOSYSTEM", "1".to_owned()),
        ];
        Setup { agent, env: env.map(|(name, value)| (name.to_owned(), value)).into() }
    }

    fn settings(self, url: &str) -> Vec<(&'static str, String)> {
        match self {
            Self::Claude => {
                // A subscription's token, since with an API key a usage limit is a plain 429.
                let env = json!({"ANTHROPIC_BASE_URL": url, "CLAUDE_CODE_OAUTH_TOKEN": "dummy", "CLAUDE_CODE_MAX_RETRIES": "0"});
                vec![(".claude/settings.json", json!({"env": env}).to_string())]
            }
            Self::Codex => {
                let config = format!(
                    "model_provider = 'scripted'\n\
                     [model_providers.scripted]\n\
                     name = 'scripted'\n\
                     base_url = '{url}/v1'\n\
                     wire_api = 'responses'\n\
                     experimental_bearer_token = 'dummy'\n\
                     request_max_retries = 0\n\
                     stream_max_retries = 0\n"
                );
                vec![(".codex/config.toml", config)]
            }
            Self::Gemini => {
                let settings = json!({
                    "model": {"name": "gemini-2.5-pro"},
                    "security": {"auth": {"selectedType": "gemini-api-key"}},
                    "privacy": {"usageStatisticsEnabled": false},
                    "general": {"maxAttempts": 1},
                });
                let variables = format!("GEMINI_API_KEY=dummy\nGOOGLE_GEMINI_BASE_URL={url}\n");
                vec![(".gemini/settings.json", settings.to_string()), (".gemini/.env", variables)]
            }
            Self::Opencode => {
                let config = json!({
                    "model": "anthropic/claude-sonnet-4-6",
                    "enabled_providers": ["anthropic"],
                    "provider": {"anthropic": {"options": {"baseURL": format!("{url}/v1"), "apiKey": "dummy"}}},
                });
                vec![(".config/opencode/opencode.json", config.to_string())]
            }
        }
    }
}

fn link_tools(home: &Path) -> PathBuf {
    let folder = home.join("tools");
    if fs::create_dir(&folder).is_ok() {
        for tool in TOOLS {
            let program = which::which(tool).unwrap_or_else(|_| panic!("{tool} is not on the PATH"));
            symlink(program, folder.join(tool)).expect("a writable home");
        }
    }
    folder
}
