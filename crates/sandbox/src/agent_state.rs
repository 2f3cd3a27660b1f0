//! Keeps a run from leaving, in its agent's state, something that the user's own sessions would execute.
//!
//! Landlock cannot protect a file in a folder that takes new files. So on Linux an agent's folder is read-only but for
//! its conversations and its login, and what needs new files beside it is moved to a folder that only runs use.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::place::{locate, locate_all};
use crate::{Env, LentLogin, Policy};

/// An agent's folder, and the parts of it that a run writes. A folder's name ends in a slash.
const WRITTEN: &[(&str, &[&str])] = &[
    ("$CLAUDE_CONFIG_DIR", &["projects/"]),
    ("$CODEX_HOME", &["auth.json", "installation_id", "maestro/", "sessions/", "thread-writer-locks/"]),
    ("$GEMINI_CLI_HOME/.gemini", &["history/", "oauth_creds.json", "tmp/"]),
    ("$XDG_CONFIG_HOME/opencode", &[]),
];

/// For Seatbelt, which can leave a folder writable around them.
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
    "$CODEX_HOME/.env",
    "$CODEX_HOME/AGENTS.md",
    "$CODEX_HOME/config.toml",
    "$CODEX_HOME/hooks.json",
    "$CODEX_HOME/rules",
    "$CODEX_HOME/skills",
    "$GEMINI_CLI_HOME/.gemini/.env",
    "$GEMINI_CLI_HOME/.gemini/GEMINI.md",
    "$GEMINI_CLI_HOME/.gemini/commands",
    "$GEMINI_CLI_HOME/.gemini/extensions",
    "$GEMINI_CLI_HOME/.gemini/settings.json",
    "$XDG_CONFIG_HOME/opencode",
];

/// Lets a run write as much of its agent's `state` as it needs, and creates that.
pub(crate) fn open(state: &[PathBuf], env: &Env, policy: &mut Policy) {
    let is_linux = cfg!(target_os = "linux");
    // That file names MCP servers to start, and Claude Code runs without saving it.
    for folder in state.iter().filter(|path| !path.ends_with(".claude.json")) {
        let _ = fs::create_dir_all(folder);
        match WRITTEN.iter().find(|(pattern, _)| is_linux && locate(pattern, env).as_ref() == Some(folder)) {
            Some((pattern, parts)) => {
                for part in parts.iter().filter(|part| part.ends_with('/')) {
                    let _ = fs::create_dir(folder.join(part));
                }
                policy.writable.extend(parts.iter().map(|part| folder.join(part.trim_end_matches('/'))));
                redirect(pattern, folder, policy);
            }
            None => policy.writable.push(folder.clone()),
        }
    }
    policy.protected.extend(locate_all(if is_linux { &[] } else { EXECUTED }, env));
}

fn redirect(pattern: &str, folder: &Path, policy: &mut Policy) {
    let ours = folder.join("maestro");
    let mut set = |name: &str, path: &Path| policy.variables.insert(name.into(), path.display().to_string());
    match pattern {
        "$CODEX_HOME" => {
            set("CODEX_SQLITE_HOME", &ours);
            // It opens this to write at every start, and fills it in if it is empty.
            let _ = File::create_new(folder.join("installation_id"));
        }
        "$CLAUDE_CONFIG_DIR" => {
            let login = LentLogin { own: folder.join(".credentials.json"), shelf: ours.clone() };
            if login.own.exists() && fs::create_dir_all(&ours).is_ok() {
                set("CLAUDE_SECURESTORAGE_CONFIG_DIR", &login.folder());
                policy.writable.push(ours);
                policy.login = Some(login);
            } else {
                // After logging out, no copy stays behind.
                let _ = fs::remove_dir_all(&ours);
            }
        }
        "$GEMINI_CLI_HOME/.gemini" => policy.mirrored = Some(folder.to_owned()),
        _ => {}
    }
}

impl Policy {
    /// Opens the run's temporary folder to it, and adds to `env` what its agent needs in order to work when confined.
    pub fn furnish(&mut self, temp: &Path, env: &mut Env) -> io::Result<()> {
        self.writable.push(temp.to_owned());
        env.append(&mut self.variables);
        let Some(folder) = &self.mirrored else { return Ok(()) };
        let mirror = temp.join(".gemini");
        fs::create_dir(&mirror)?;
        for entry in fs::read_dir(folder)?.flatten() {
            symlink(entry.path(), mirror.join(entry.file_name()))?;
        }
        env.insert("GEMINI_CLI_HOME".to_owned(), temp.display().to_string());
        Ok(())
    }
}
