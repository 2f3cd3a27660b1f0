//! Keeps a run from leaving, in its agent's state, something that the user's own sessions would execute.
//!
//! Landlock cannot protect a file in a folder that takes new files. Codex needs to create them to start, and
//! Claude Code to renew a login that it keeps in a file. On Linux those two folders are writable as a whole.

use std::path::PathBuf;

use crate::Env;
use crate::place::{locate, locate_all};

/// What Claude Code needs in order to resume a conversation. It works without writing anything else.
const CLAUDE_DATA: &[&str] = &["$CLAUDE_CONFIG_DIR/projects"];

const EXECUTED: &[&str] = &[
    "$CLAUDE_CONFIG_DIR/.claude.json",
    "$CLAUDE_CONFIG_DIR/CLAUDE.md",
    "$CLAUDE_CONFIG_DIR/agents",
    "$CLAUDE_CONFIG_DIR/commands",
    "$CLAUDE_CONFIG_DIR/hooks",
    "$CLAUDE_CONFIG_DIR/local",
    "$CLAUDE_CONFIG_DIR/plugins",
    "$CLAUDE_CONFIG_DIR/settings.json",
    "$CLAUDE_CONFIG_DIR/skills",
    "$CODEX_HOME/AGENTS.md",
    "$CODEX_HOME/config.toml",
    "$CODEX_HOME/hooks.json",
    "$CODEX_HOME/rules",
];

/// The part of an agent's `state` that a run may write.
pub(crate) fn writable(state: &[PathBuf], env: &Env) -> Vec<PathBuf> {
    let claude = locate("$CLAUDE_CONFIG_DIR", env);
    let mut paths = Vec::new();
    // That file names MCP servers to start, and Claude Code runs without saving it.
    for path in state.iter().filter(|path| !path.ends_with(".claude.json")) {
        if cfg!(target_os = "linux")
            && claude.as_ref() == Some(path)
            && !path.join(".credentials.json").exists()
        {
            paths.extend(locate_all(CLAUDE_DATA, env));
        } else {
            paths.push(path.clone());
        }
    }
    paths
}

/// What stays read-only within it.
pub(crate) fn protected(env: &Env) -> impl Iterator<Item = PathBuf> {
    locate_all(if cfg!(target_os = "linux") { &[] } else { EXECUTED }, env)
}
