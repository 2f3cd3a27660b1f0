//! The files that would let a run push, publish or deploy.

use std::fs;
use std::path::PathBuf;

use crate::Env;
use crate::place::locate_all;

const CREDENTIALS: &[&str] = &[
    "$AWS_SHARED_CREDENTIALS_FILE",
    "$AZURE_CONFIG_DIR",
    "$CARGO_HOME/credentials",
    "$CARGO_HOME/credentials.toml",
    "$CLOUDSDK_CONFIG",
    "$DOCKER_CONFIG/config.json",
    "$GH_CONFIG_DIR",
    "$GNUPGHOME",
    "$HOME/.aws",
    "$HOME/.azure",
    "$HOME/.fly/config.yml",
    "$HOME/.gem/credentials",
    "$HOME/.git-credentials",
    "$HOME/.kube",
    "$HOME/.netrc",
    "$HOME/.oci",
    "$HOME/.password-store",
    "$HOME/.pulumi/credentials.json",
    "$HOME/.pypirc",
    "$HOME/.ssh",
    "$HOME/.terraform.d/credentials.tfrc.json",
    "$HOME/.vault-token",
    "$XDG_CONFIG_HOME/.wrangler",
    "$XDG_CONFIG_HOME/containers/auth.json",
    "$XDG_CONFIG_HOME/doctl",
    "$XDG_CONFIG_HOME/gcloud",
    "$XDG_CONFIG_HOME/gh",
    "$XDG_CONFIG_HOME/git/credentials",
    "$XDG_CONFIG_HOME/glab-cli",
    "$XDG_CONFIG_HOME/hub",
    "$XDG_CONFIG_HOME/netlify",
    "$XDG_CONFIG_HOME/pypoetry/auth.toml",
    "$XDG_DATA_HOME/com.vercel.cli",
    "$XDG_DATA_HOME/gem/credentials",
    "$XDG_DATA_HOME/keyrings",
    "$XDG_RUNTIME_DIR/containers/auth.json",
];

/// Settings that builds need, so they are hidden only when they hold a credential.
const SETTINGS: &[&str] = &["$NPM_CONFIG_USERCONFIG", "$XDG_CONFIG_HOME/pnpm/rc"];
const CREDENTIAL_KEYS: &[&str] = &["_auth", "_password"];

const AGENT_LOGINS: &[&str] = &[
    "$CLAUDE_CONFIG_DIR/.claude.json",
    "$CLAUDE_CONFIG_DIR/.credentials.json",
    "$CODEX_HOME/auth.json",
    "$HOME/.claude.json",
    "$HOME/.gemini/.env",
    "$HOME/.gemini/oauth_creds.json",
    "$XDG_DATA_HOME/opencode/auth.json",
];

pub(crate) fn user_credentials(env: &Env) -> impl Iterator<Item = PathBuf> {
    let with_credential = |path: &PathBuf| fs::read(path).is_ok_and(|text| holds_credential(&text));
    locate_all(CREDENTIALS, env).chain(locate_all(SETTINGS, env).filter(with_credential))
}

pub(crate) fn agent_logins(env: &Env) -> impl Iterator<Item = PathBuf> {
    locate_all(AGENT_LOGINS, env)
}

/// A value such as `${NPM_TOKEN}` only names a variable, which is scrubbed or passed like any other.
fn holds_credential(settings: &[u8]) -> bool {
    String::from_utf8_lossy(settings)
        .lines()
        .filter_map(|line| line.split_once('='))
        .any(|(key, value)| CREDENTIAL_KEYS.iter().any(|word| key.contains(word)) && !value.contains("${"))
}
