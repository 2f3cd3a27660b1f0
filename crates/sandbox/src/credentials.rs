//! The files that would let a run push, publish or deploy.

use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;

use rustix::fs::Access;

use crate::Env;
use crate::place::locate_all;

const CREDENTIALS: &[&str] = &[
    "$AZURE_CONFIG_DIR",
    "$CARGO_HOME/credentials",
    "$CARGO_HOME/credentials.toml",
    "$CLOUDSDK_CONFIG",
    "$DOCKER_CONFIG/config.json",
    "$GH_CONFIG_DIR",
    "$GNUPGHOME",
    "$HF_HOME/stored_tokens",
    "$HF_HOME/token",
    "$HOME/.aws",
    "$HOME/.azure",
    "$HOME/.boto",
    "$HOME/.composer/auth.json",
    "$HOME/.fly/config.yml",
    "$HOME/.gem/credentials",
    "$HOME/.git-credential-cache",
    "$HOME/.git-credentials",
    "$HOME/.kube",
    "$HOME/.maestro/state",
    "$HOME/.netrc",
    "$HOME/.oci",
    "$HOME/.password-store",
    "$HOME/.pgpass",
    "$HOME/.pulumi/credentials.json",
    "$HOME/.pypirc",
    "$HOME/.s3cfg",
    "$HOME/.ssh",
    "$HOME/.terraform.d/credentials.tfrc.json",
    "$HOME/.vault-token",
    "$XDG_CACHE_HOME/git/credential",
    "$XDG_CONFIG_HOME/.wrangler",
    "$XDG_CONFIG_HOME/composer/auth.json",
    "$XDG_CONFIG_HOME/containers/auth.json",
    "$XDG_CONFIG_HOME/doctl",
    "$XDG_CONFIG_HOME/gcloud",
    "$XDG_CONFIG_HOME/gh",
    "$XDG_CONFIG_HOME/git/credentials",
    "$XDG_CONFIG_HOME/glab-cli",
    "$XDG_CONFIG_HOME/hub",
    "$XDG_CONFIG_HOME/netlify",
    "$XDG_CONFIG_HOME/pypoetry/auth.toml",
    "$XDG_CONFIG_HOME/rclone",
    "$XDG_DATA_HOME/com.vercel.cli",
    "$XDG_DATA_HOME/gem/credentials",
    "$XDG_DATA_HOME/keyrings",
    "$XDG_RUNTIME_DIR/containers/auth.json",
];

/// They hold the person's logins, and the key with which the board approves work.
const BROWSER_PROFILES: &[&str] = &[
    "$HOME/.mozilla",
    "$HOME/.var/app/com.google.Chrome",
    "$HOME/.var/app/org.chromium.Chromium",
    "$HOME/.var/app/org.mozilla.firefox",
    "$HOME/Library/Application Support/Arc",
    "$HOME/Library/Application Support/BraveSoftware",
    "$HOME/Library/Application Support/Chromium",
    "$HOME/Library/Application Support/Firefox",
    "$HOME/Library/Application Support/Google/Chrome",
    "$HOME/Library/Application Support/Microsoft Edge",
    "$HOME/Library/Containers/com.apple.Safari",
    "$HOME/snap/chromium",
    "$HOME/snap/firefox",
    "$XDG_CONFIG_HOME/BraveSoftware",
    "$XDG_CONFIG_HOME/chromium",
    "$XDG_CONFIG_HOME/google-chrome",
    "$XDG_CONFIG_HOME/microsoft-edge",
    "$XDG_CONFIG_HOME/mozilla",
    "$XDG_CONFIG_HOME/vivaldi",
];

/// Variables that name credential files. A run does not get them unless the user passes them, but could guess.
const NAMING: &[&str] = &[
    "AWS_SHARED_CREDENTIALS_FILE",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "HF_TOKEN_PATH",
    "KUBECONFIG",
    "NETRC",
];

/// Settings that builds need, so they are hidden only when they hold a credential.
const SETTINGS: &[&str] = &[
    "$GRADLE_USER_HOME/gradle.properties",
    "$HOME/.bunfig.toml",
    "$HOME/.m2/settings.xml",
    "$HOME/.yarnrc.yml",
    "$NPM_CONFIG_USERCONFIG",
    "$XDG_CONFIG_HOME/pnpm/rc",
];
/// A setting holds a credential if its name has one of these, or ends in `key`.
const CREDENTIAL_WORDS: &[&str] = &["_auth", "npmauth", "passphrase", "password", "secret", "token"];

const AGENT_LOGINS: &[&str] = &[
    "$CLAUDE_CONFIG_DIR/.claude.json",
    "$CLAUDE_CONFIG_DIR/.credentials.json",
    "$CLAUDE_CONFIG_DIR/maestro",
    "$CODEX_HOME/auth.json",
    "$CODEX_HOME/maestro",
    "$GEMINI_CLI_HOME/.gemini/.env",
    "$GEMINI_CLI_HOME/.gemini/oauth_creds.json",
    "$HOME/.claude.json",
    "$XDG_DATA_HOME/opencode/auth.json",
];

pub(crate) fn user_credentials(env: &Env) -> impl Iterator<Item = PathBuf> {
    let with_credential = |path: &PathBuf| fs::read(path).is_ok_and(|text| holds_credential(&text));
    let always = locate_all(CREDENTIALS, env).chain(locate_all(BROWSER_PROFILES, env));
    always.chain(locate_all(SETTINGS, env).filter(with_credential)).chain(disks())
}

/// Whoever may read a disk, as root may, can read every file on it.
fn disks() -> impl Iterator<Item = PathBuf> {
    let entries = ["/dev", "/dev/mapper"].into_iter().flat_map(fs::read_dir).flatten().flatten();
    let disks = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_block_device()));
    disks.map(|entry| entry.path()).filter(|disk| rustix::fs::access(disk, Access::READ_OK).is_ok())
}

/// The credential files that the `full` environment names and the `scrubbed` one does not.
pub fn named_credentials(full: &Env, scrubbed: &Env) -> Vec<PathBuf> {
    let withheld =
        NAMING.iter().filter(|name| !scrubbed.contains_key(**name)).filter_map(|name| full.get(*name));
    withheld.flat_map(std::env::split_paths).filter(|path| path.is_file()).collect()
}

/// Where the known agents keep their logins, given that environment.
pub fn agent_logins(env: &Env) -> impl Iterator<Item = PathBuf> {
    locate_all(AGENT_LOGINS, env)
}

fn holds_credential(settings: &[u8]) -> bool {
    let settings = String::from_utf8_lossy(settings).to_lowercase();
    let mut lines = settings.lines().filter(|line| !line.trim_start().starts_with(['#', ';']));
    lines.any(|line| sets_credential(line) || has_login_in_url(line))
}

/// As in `name = value`, `name: value` or `<name>value`.
fn sets_credential(line: &str) -> bool {
    line.match_indices(['=', ':', '>']).any(|(at, _)| {
        let before = line[..at].trim_end_matches([' ', '\t', '"', '\'']);
        let lead = before.trim_end_matches(|c: char| c.is_alphanumeric() || "_-.".contains(c));
        let name = &before[lead.len()..];
        let is_credential = name.ends_with("key") || CREDENTIAL_WORDS.iter().any(|word| name.contains(word));
        is_credential && !lead.ends_with("</") && is_literal(&line[at + 1..])
    })
}

fn has_login_in_url(line: &str) -> bool {
    let logins = line.split("://").skip(1).filter_map(|url| url.split(['/', ' ']).next()?.split_once('@'));
    logins.filter_map(|(login, _)| login.split_once(':')).any(|(_, password)| is_literal(password))
}

/// A value such as `${NPM_TOKEN}` only names a variable, which is scrubbed or passed like any other.
fn is_literal(value: &str) -> bool {
    !value.trim_start_matches([' ', '\t', '"', '\'']).starts_with('$')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_secret_is_found_in_each_tools_settings() {
        for settings in [
            "//localhost/:_authToken=decoy",
            "registry=https://me:decoy@localhost/",
            "npmAuthIdent: \"me:decoy\"",
            "a = { token = \"$A\", password = \"decoy\" }",
            "<server><password>de$coy</password></server>",
            "<passphrase>\r\n  decoy\r\n</passphrase>",
            "\u{feff}signing.password=de$coy",
            "password.nexus=decoy",
            "gpr.key=decoy",
            "gradle.publish.secret = decoy",
        ] {
            assert!(holds_credential(settings.as_bytes()), "{settings}");
        }
    }

    #[test]
    fn variables_comments_and_other_settings_are_no_secret() {
        for settings in [
            "//localhost/:_authToken=${NPM_TOKEN}",
            "@scope:registry=https://me:${SECRET}@localhost/@scope",
            "npmAuthToken: \"${NPM_TOKEN}\"",
            "<password>${env.PASSWORD}</password>",
            "# password=decoy",
            "org.gradle.jvmargs=-Xmx2g -Djavax.net.ssl.keyStore=/etc/store",
        ] {
            assert!(!holds_credential(settings.as_bytes()), "{settings}");
        }
    }
}
