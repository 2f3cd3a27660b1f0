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

/// How an agent is made to work with most of its folder read-only.
struct Arrangement {
    folder: &'static str,
    /// The parts that a run writes. A folder's name ends in a slash.
    written: &'static [&'static str],
    /// Those of them that the agent cannot do without, and finds in order if they are empty.
    made_empty: &'static [&'static str],
    /// A file that it renews by making others beside it.
    login: Option<&'static str>,
    /// Variables, and the places in the agent's folder that they name.
    redirected: &'static [(&'static str, &'static str)],
    links: Links,
}

/// Where the agent gets a folder of links in place of its own.
#[derive(PartialEq)]
enum Links {
    Nowhere,
    /// Read-only, in `LINKS`, so that its login can lead to the copy. The paths that it records there stay good.
    Lasting,
    /// In the run's temporary folder, for an agent that replaces files there at every start.
    Temporary,
}

const LINKS: &str = "maestro-links";

const READ_ONLY: Arrangement = Arrangement {
    folder: "",
    written: &[],
    made_empty: &[],
    login: None,
    redirected: &[],
    links: Links::Nowhere,
};

const ARRANGEMENTS: &[Arrangement] = &[
    Arrangement {
        folder: "$CLAUDE_CONFIG_DIR",
        written: &["maestro/", "projects/"],
        login: Some(".credentials.json"),
        redirected: &[("CLAUDE_SECURESTORAGE_CONFIG_DIR", "maestro/login")],
        ..READ_ONLY
    },
    Arrangement {
        folder: "$CODEX_HOME",
        written: &["auth.lock", "installation_id", "maestro/", "sessions/", "thread-writer-locks/"],
        made_empty: &["auth.lock", "installation_id"],
        login: Some("auth.json"),
        redirected: &[("CODEX_HOME", LINKS), ("CODEX_SQLITE_HOME", "maestro")],
        links: Links::Lasting,
    },
    Arrangement {
        folder: "$GEMINI_CLI_HOME/.gemini",
        written: &["history/", "oauth_creds.json", "tmp/"],
        links: Links::Temporary,
        ..READ_ONLY
    },
    Arrangement { folder: "$XDG_CONFIG_HOME/opencode", ..READ_ONLY },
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
        let is_for_it = |known: &&Arrangement| is_linux && locate(known.folder, env).as_ref() == Some(folder);
        match ARRANGEMENTS.iter().find(is_for_it) {
            Some(arrangement) => arrangement.apply(folder, policy),
            None => policy.writable.push(folder.clone()),
        }
    }
    policy.protected.extend(locate_all(if is_linux { &[] } else { EXECUTED }, env));
}

impl Arrangement {
    fn apply(&self, folder: &Path, policy: &mut Policy) {
        // What cannot be made is the agent's to complain about.
        for part in self.written.iter().filter(|part| part.ends_with('/')) {
            let _ = fs::create_dir(folder.join(part));
        }
        self.made_empty.iter().for_each(|file| drop(File::create_new(folder.join(file))));
        policy.writable.extend(self.written.iter().map(|part| folder.join(part.trim_end_matches('/'))));
        policy.login =
            self.login.map(|file| LentLogin { own: folder.join(file), folder: folder.join("maestro/login") });
        policy.variables.extend(
            self.redirected.iter().map(|&(name, place)| (name.to_owned(), text(&folder.join(place)))),
        );
        policy.mirrored = (self.links == Links::Temporary).then(|| folder.to_owned());
        if self.links == Links::Lasting {
            let _ = mirror(folder, &folder.join(LINKS), policy.login.as_ref());
        }
    }
}

impl Policy {
    /// Opens the run's temporary folder to it. Returns the variables that its agent needs in order to work confined.
    pub fn furnish(&mut self, temp: &Path) -> io::Result<Env> {
        self.writable.push(temp.to_owned());
        let mut variables = self.variables.clone();
        if let Some(folder) = &self.mirrored {
            mirror(folder, &temp.join(".gemini"), None)?;
            variables.insert("GEMINI_CLI_HOME".to_owned(), text(temp));
        }
        Ok(variables)
    }
}

fn mirror(folder: &Path, links: &Path, login: Option<&LentLogin>) -> io::Result<()> {
    fs::create_dir_all(links)?;
    for entry in fs::read_dir(folder)?.flatten().filter(|entry| entry.path() != links) {
        let lent = login.filter(|login| login.own == entry.path());
        let destination = lent.map_or(folder, |login| &login.folder).join(entry.file_name());
        // An earlier run's link is the same.
        let _ = symlink(destination, links.join(entry.file_name()));
    }
    Ok(())
}

fn text(path: &Path) -> String {
    path.display().to_string()
}
