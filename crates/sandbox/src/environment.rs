//! A run's environment: the user's, less whatever would let it push, publish or deploy.

use std::collections::BTreeMap;

/// Environment variables by name.
pub type Env = BTreeMap<String, String>;

/// Who an environment is for.
#[derive(Clone, Copy, Debug)]
pub enum Audience<'a> {
    /// Gets the well-known model keys, and the variables named here.
    Agent { model_keys: &'a [String] },
    /// A gate or `setup`. Gets no model key.
    Command,
}

const MODEL_KEYS: &[&str] = &[
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_CUSTOM_HEADERS",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AZURE_OPENAI_API_KEY",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_API_KEY",
    "DASHSCOPE_API_KEY",
    "DEEPSEEK_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "GROQ_API_KEY",
    "MISTRAL_API_KEY",
    "MOONSHOT_API_KEY",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
    "XAI_API_KEY",
];

/// A name with one of these between its underscores holds a secret, whichever service it is for.
const SECRET_WORDS: &[&str] = &["AUTH", "CREDENTIAL", "CREDENTIALS", "JWT", "KEY", "PASS", "PAT", "SECRETS"];
/// So does one with a word that ends in one of these, as `PGPASSWORD` does.
const SECRET_ENDINGS: &[&str] = &["APIKEY", "PASSPHRASE", "PASSWD", "PASSWORD", "SECRET", "TOKEN"];

/// Not secrets themselves, but ways to reach one, or to point git at another repository.
const DOORS: &[&str] = &[
    "DBUS_SESSION_BUS_ADDRESS",
    "DOCKER_CERT_PATH",
    "DOCKER_HOST",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SSH",
    "GIT_SSH_COMMAND",
    "GIT_WORK_TREE",
    "GPG_AGENT_INFO",
    "KUBECONFIG",
    "NETRC",
    "SSH_AGENT_PID",
    "SSH_AUTH_SOCK",
    "TMUX",
];
const DOOR_PREFIXES: &[&str] =
    &["AWS_CONTAINER_", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_", "OP_SESSION_", "VSCODE_GIT_"];

/// Whether a variable of this name is taken to hold a secret.
pub fn is_secret(name: &str) -> bool {
    let secret =
        |word: &str| SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|end| word.ends_with(end));
    MODEL_KEYS.contains(&name)
        || !is_door(name) && name.to_ascii_uppercase().split(['_', '-', ':']).any(secret)
}

fn is_door(name: &str) -> bool {
    DOORS.contains(&name)
        || name.contains("ASKPASS")
        || DOOR_PREFIXES.iter().any(|start| name.starts_with(start))
}

/// The environment for a run. What the user names in `pass_env` is always kept.
pub fn scrub(env: &Env, audience: Audience<'_>, pass_env: &[String]) -> Env {
    let for_model = |name: &String| match audience {
        Audience::Agent { model_keys } => model_keys.contains(name) || MODEL_KEYS.contains(&name.as_str()),
        Audience::Command => false,
    };
    let kept =
        |name: &String| pass_env.contains(name) || for_model(name) || !is_secret(name) && !is_door(name);
    let mut env: Env = env
        .iter()
        .filter(|(name, _)| kept(name))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect();

    // An empty helper clears the list of them.
    configure_git(&mut env, "credential.helper", "");
    env.insert("GIT_TERMINAL_PROMPT".to_owned(), "0".to_owned());
    // Its install step would write the repository's config.
    env.insert("HUSKY".to_owned(), "0".to_owned());
    env
}

/// Turns a plain `git push` to one of these remotes away, even where its address holds a token or it asks for none.
pub fn forbid_pushing(env: &mut Env, remote_urls: &[String]) {
    for url in remote_urls {
        configure_git(env, "url.no-pushing-from-a-maestro-run://.pushInsteadOf", url);
    }
}

fn configure_git(env: &mut Env, key: &str, value: &str) {
    let count: usize = env.get("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
    env.insert(format!("GIT_CONFIG_KEY_{count}"), key.to_owned());
    env.insert(format!("GIT_CONFIG_VALUE_{count}"), value.to_owned());
    env.insert("GIT_CONFIG_COUNT".to_owned(), count.saturating_add(1).to_string());
}

#[cfg(test)]
mod tests {
    use super::*;

    const DROPPED: &str = "GH_TOKEN GITHUB_PAT npm_config__authToken CARGO_REGISTRIES_X_TOKEN TWINE_PASSWORD \
        AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY GOOGLE_APPLICATION_CREDENTIALS PGPASSWORD SSH_AUTH_SOCK \
        GIT_ASKPASS GIT_DIR GIT_CONFIG_VALUE_3";
    const KEPT: &str = "PATH PWD GIT_AUTHOR_NAME TOKENIZERS_PARALLELISM MAX_THINKING_TOKENS AWS_REGION";
    const MODEL: &str = "ANTHROPIC_API_KEY MY_MODEL_KEY";

    fn survivors(audience: Audience<'_>, pass_env: &[String]) -> String {
        let names = || [DROPPED, KEPT, MODEL].into_iter().flat_map(str::split_whitespace);
        let env = scrub(&names().map(|name| (name.into(), "x".into())).collect(), audience, pass_env);
        names().filter(|name| env.contains_key(*name)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn model_keys_reach_agents_only() {
        assert_eq!(survivors(Audience::Command, &[]), KEPT);
        let agent = Audience::Agent { model_keys: &["MY_MODEL_KEY".into()] };
        assert_eq!(survivors(agent, &[]), format!("{KEPT} {MODEL}"));
    }

    #[test]
    fn passed_names_are_kept() {
        assert_eq!(survivors(Audience::Command, &["GH_TOKEN".into()]), format!("GH_TOKEN {KEPT}"));
    }

    #[test]
    fn passed_git_settings_come_before_ours() {
        let env =
            Env::from([("GIT_CONFIG_COUNT".into(), "1".into()), ("GIT_CONFIG_KEY_0".into(), "a.b".into())]);
        let env = scrub(&env, Audience::Command, &env.keys().cloned().collect::<Vec<_>>());
        let settings =
            ["GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_0", "GIT_CONFIG_KEY_1"].map(|name| env[name].as_str());
        assert_eq!(settings, ["2", "a.b", "credential.helper"]);
    }
}
