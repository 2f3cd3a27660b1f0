//! Gemini CLI.

use std::path::{Path, PathBuf};

use maestro_rules::{Message, message};
use serde_json::Value;

use super::session;
use crate::adapter::{Adapter, Wire};
use crate::cloud::{Cloud, VERTEX};
use crate::settings::{self, variable};
use crate::{Env, Exchange, Launch, Request};

pub(super) struct Gemini;

impl Adapter for Gemini {
    fn prepare(&self, launch: &mut Launch, request: &Request, _schema_file: Option<&Path>, env: &Env) {
        // In an untrusted folder it loads none of the repository's settings, but nor does it load the user's
        // own `.env`, where their key and gateway may be.
        let own_variables = settings::load(folder(env), ".env");
        let own_variables = dotenvy::from_read_iter(own_variables.as_bytes()).flatten();
        launch.env.extend(own_variables.filter(|(name, _)| !env.contains_key(name)));
        launch.set("GEMINI_CLI_TRUST_WORKSPACE", "false");
        // Otherwise it starts itself a second time, only to raise Node's memory limit.
        launch.set("GEMINI_CLI_NO_RELAUNCH", "true");
        if request.sandboxed {
            launch.set("GEMINI_SANDBOX", "false");
        }
    }

    fn converse(&self, request: &Request, _env: &Env, prompt: &str, wire: Wire) -> Exchange {
        session::converse(request, prompt, wire)
    }

    fn state_paths(&self, env: &Env) -> Vec<PathBuf> {
        folder(env).into_iter().collect()
    }

    fn model_keys(&self, _env: &Env) -> Vec<String> {
        ["GEMINI_API_KEY", "GEMINI_API_KEY_AUTH_MECHANISM", "GOOGLE_API_KEY"].map(str::to_owned).into()
    }

    fn cloud(&self, env: &Env) -> Option<&'static Cloud> {
        (auth_type(env) == "vertex-ai" || variable(env, "GOOGLE_GENAI_USE_VERTEXAI") == Some("true"))
            .then_some(&VERTEX)
    }

    fn configured_model(&self, env: &Env) -> Option<String> {
        let settings = load_settings(env);
        variable(env, "GEMINI_MODEL").or(settings["model"]["name"].as_str()).map(str::to_owned)
    }

    fn billing(&self, agent: &str, env: &Env) -> Option<Message> {
        if auth_type(env) == "oauth-personal" {
            return Some(message!("billing.login", agent = agent));
        }
        variable(env, "GEMINI_API_KEY")
            .map(|_| message!("billing.key", agent = agent, variable = "GEMINI_API_KEY"))
    }

    fn protocol_argument(&self) -> Option<&'static str> {
        Some("--acp")
    }

    /// It offers to log in when it starts in a terminal.
    fn login_arguments(&self) -> Option<&'static [&'static str]> {
        Some(&[])
    }

    fn resume_argument(&self) -> Option<&'static str> {
        Some("--resume")
    }
}

fn folder(env: &Env) -> Option<PathBuf> {
    settings::folder(env, "GEMINI_CLI_HOME", "").map(|home| home.join(".gemini"))
}

fn load_settings(env: &Env) -> Value {
    settings::load_json(folder(env), "settings.json")
}

fn auth_type(env: &Env) -> Value {
    load_settings(env)["security"]["auth"]["selectedType"].clone()
}
