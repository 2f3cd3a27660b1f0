//! opencode.

use std::path::{Path, PathBuf};

use super::session;
use crate::adapter::{Adapter, Wire};
use crate::cloud::{BEDROCK, Cloud, VERTEX};
use crate::settings::{self, variable};
use crate::{Env, Exchange, Launch, Request};

pub(super) struct Opencode;

impl Adapter for Opencode {
    fn prepare(&self, launch: &mut Launch, request: &Request, _schema_file: Option<&Path>, env: &Env) {
        launch.set("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
        launch.set("OPENCODE_DISABLE_AUTOUPDATE", "1");
        // Left to itself it asks about nothing inside the worktree.
        match (request.writes, request.sandboxed) {
            (true, _) => {}
            (false, true) => launch.set("OPENCODE_PERMISSION", r#"{"edit":"deny"}"#),
            (false, false) => launch.set("OPENCODE_PERMISSION", r#"{"edit":"deny","bash":"ask"}"#),
        }
        // Otherwise one refused tool call ends the run without an answer.
        if variable(env, "OPENCODE_CONFIG_CONTENT").is_none() {
            launch.set("OPENCODE_CONFIG_CONTENT", r#"{"experimental":{"continue_loop_on_deny":true}}"#);
        }
    }

    fn converse(&self, request: &Request, _env: &Env, prompt: &str, wire: Wire) -> Exchange {
        session::converse(request, prompt, wire)
    }

    fn state_paths(&self, env: &Env) -> Vec<PathBuf> {
        let bases = [
            ("XDG_CACHE_HOME", ".cache"),
            ("XDG_DATA_HOME", ".local/share"),
            ("XDG_STATE_HOME", ".local/state"),
        ];
        bases.into_iter().chain([CONFIG]).filter_map(|base| folder(env, base)).collect()
    }

    /// Its config refers to a variable as `{env:NAME}`.
    fn model_keys(&self, env: &Env) -> Vec<String> {
        let config = load_config(env);
        let named = config.split("{env:").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        named.chain(["OPENCODE_API_KEY"]).map(str::to_owned).collect()
    }

    fn cloud(&self, env: &Env) -> Option<&'static Cloud> {
        let config = load_config(env);
        let clouds = [("\"amazon-bedrock/", &BEDROCK), ("\"google-vertex", &VERTEX)];
        clouds.into_iter().find(|(provider, _)| config.contains(provider)).map(|(_, cloud)| cloud)
    }

    fn protocol_argument(&self) -> Option<&'static str> {
        Some("acp")
    }

    fn login_arguments(&self) -> Option<&'static [&'static str]> {
        Some(&["auth", "login"])
    }

    fn resume_argument(&self) -> Option<&'static str> {
        Some("--session")
    }
}

const CONFIG: (&str, &str) = ("XDG_CONFIG_HOME", ".config");

fn folder(env: &Env, (name, usual): (&str, &str)) -> Option<PathBuf> {
    settings::folder(env, name, usual).map(|base| base.join("opencode"))
}

fn load_config(env: &Env) -> String {
    ["opencode.json", "opencode.jsonc"].map(|name| settings::load(folder(env, CONFIG), name)).concat()
}
