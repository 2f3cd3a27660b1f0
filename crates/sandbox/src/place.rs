//! Where a tool keeps something, given the run's environment.

use std::path::PathBuf;

use crate::Env;

/// Variables that name a folder, each with where that folder is when it is unset.
const DEFAULTS: &[(&str, &str)] = &[
    ("BUN_INSTALL", "$HOME/.bun"),
    ("CARGO_HOME", "$HOME/.cargo"),
    ("CLAUDE_CONFIG_DIR", "$HOME/.claude"),
    ("CODEX_HOME", "$HOME/.codex"),
    ("DOCKER_CONFIG", "$HOME/.docker"),
    ("GEMINI_CLI_HOME", "$HOME"),
    ("GNUPGHOME", "$HOME/.gnupg"),
    ("GOMODCACHE", "$GOPATH/pkg/mod"),
    ("GOPATH", "$HOME/go"),
    ("GRADLE_USER_HOME", "$HOME/.gradle"),
    ("HF_HOME", "$XDG_CACHE_HOME/huggingface"),
    ("NPM_CONFIG_CACHE", "$HOME/.npm"),
    ("NPM_CONFIG_USERCONFIG", "$HOME/.npmrc"),
    ("PNPM_HOME", "$XDG_DATA_HOME/pnpm"),
    ("XDG_CACHE_HOME", "$HOME/.cache"),
    ("XDG_CONFIG_HOME", "$HOME/.config"),
    ("XDG_DATA_HOME", "$HOME/.local/share"),
];

/// The path that a pattern such as `$CARGO_HOME/registry` stands for, unless its variable has no value.
pub(crate) fn locate(pattern: &str, env: &Env) -> Option<PathBuf> {
    let (name, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
    let name = name.strip_prefix('$')?;
    let set = env.get(name).or_else(|| env.get(&name.to_lowercase())).map(PathBuf::from);
    let default = || locate(DEFAULTS.iter().find(|(known, _)| *known == name)?.1, env);
    let mut path = set.filter(|path| path.is_absolute()).or_else(default)?;
    path.extend(rest.split_terminator('/'));
    Some(path)
}

pub(crate) fn locate_all(patterns: &[&str], env: &Env) -> impl Iterator<Item = PathBuf> {
    patterns.iter().filter_map(|pattern| locate(pattern, env))
}
