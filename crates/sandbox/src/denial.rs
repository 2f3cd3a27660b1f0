//! Finds what the sandbox refused. The system does not tell us, so the evidence is what the run printed.

use std::path::{Path, PathBuf};

use maestro_rules::{Message, message};
use serde::{Deserialize, Serialize};

use crate::Policy;
use crate::real_paths::RealPaths;

const REFUSALS: &[&str] = &["permission denied", "operation not permitted", "eacces", "eperm"];
const MOST_PATHS: usize = 16;

/// A path that a run was refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Denial {
    Read(PathBuf),
    Write(PathBuf),
    /// A write to the repository or to Maestro's own files, which no setting should allow.
    Protected(PathBuf),
}

impl Denial {
    /// Names the path, and in its hint the setting that would allow it.
    pub fn message(&self) -> Message {
        match self {
            Self::Read(path) => message!("sandbox.denied_read", path = path.display()),
            Self::Write(path) => message!("sandbox.denied_write", path = path.display()),
            Self::Protected(path) => message!("sandbox.denied_protected", path = path.display()),
        }
    }
}

impl Policy {
    /// The refusals in `output` that this policy accounts for.
    pub fn denials(&self, output: &str) -> Vec<Denial> {
        let paths = denied_paths(output);
        if paths.is_empty() {
            return Vec::new();
        }
        let policy = self.resolved();
        paths.into_iter().filter_map(|path| policy.explain(path)).collect()
    }

    fn explain(&self, path: PathBuf) -> Option<Denial> {
        let real = RealPaths::default().followed(&path);
        let depth = |list: &[PathBuf]| {
            list.iter().filter(|rule| real.starts_with(rule)).map(|rule| rule.iter().count()).max()
        };
        let (writable, hidden) = (depth(&self.writable), depth(&self.hidden));
        let protected = depth(&self.protected);
        if hidden > depth(&self.readable) && hidden >= writable {
            Some(if protected.is_some() { Denial::Protected(path) } else { Denial::Read(path) })
        } else if protected.is_some() && protected >= writable {
            Some(Denial::Protected(path))
        } else {
            // A program names itself, as in `/bin/mkdir: cannot create …`.
            (writable.is_none() && !is_program(&real)).then_some(Denial::Write(path))
        }
    }
}

fn is_program(path: &Path) -> bool {
    path.is_file() && path.parent().is_some_and(|folder| folder.ends_with("bin"))
}

/// The absolute paths that `output` says were refused, each once.
fn denied_paths(output: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let mut previous = "";
    for line in output.lines().map(str::trim).filter(|line| !line.is_empty() && *line != "Caused by:") {
        let lowercase = line.to_ascii_lowercase();
        if REFUSALS.iter().any(|refusal| lowercase.contains(refusal)) {
            // Rust programs give the cause on a line of its own, after the one with the path.
            let found =
                last_path(line).or_else(|| last_path(previous).filter(|_| line.contains("(os error")));
            paths.extend(found.map(PathBuf::from).filter(|path| !paths.contains(path)));
        }
        if paths.len() == MOST_PATHS {
            break;
        }
        previous = line;
    }
    paths
}

fn last_path(line: &str) -> Option<&str> {
    let (mut rest, mut found) = (without_script_name(line), None);
    while let Some(start) = rest.find('/') {
        let (before, from) = rest.split_at(start);
        let opener = before.chars().next_back();
        let end = match opener {
            Some('\'' | '"' | '`' | '‘') => from.find(['\'', '"', '`', '’']),
            _ => from.find([' ', ':', ',', ')']),
        };
        let (path, after) = from.split_at(end.unwrap_or(from.len()));
        if path.len() > 1 && opener.is_none_or(|opener| " '\"`‘(=".contains(opener)) {
            found = Some(path);
        }
        rest = after;
    }
    found
}

/// A shell begins with its script and a line number, as in `/a/b.sh: 3: …` or `/a/b.sh: line 3: …`.
fn without_script_name(line: &str) -> &str {
    let mut parts = line.splitn(3, ": ").skip(1);
    let is_numbered =
        parts.next().is_some_and(|part| part.trim_start_matches("line ").parse::<u32>().is_ok());
    parts.next().filter(|_| is_numbered).unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_path_in_each_tools_words() {
        for (output, path) in [
            ("/bin/sh: 1: cannot create /opt/a: Permission denied", "/opt/a"),
            ("/opt/b.sh: line 3: /opt/a: Permission denied", "/opt/a"),
            ("touch: cannot touch '/opt/a b': Permission denied", "/opt/a b"),
            ("mkdir: cannot create directory ‘/opt/é’: Permission denied", "/opt/é"),
            ("Error: EACCES: permission denied, mkdir '/opt/a'", "/opt/a"),
            ("PermissionError: [Errno 13] Permission denied: '/opt/a'", "/opt/a"),
            ("error: failed to open `/opt/a`\n\nCaused by:\n  Permission denied (os error 13)", "/opt/a"),
            ("mkdir /opt/a: operation not permitted\r\nmkdir /opt/a: operation not permitted", "/opt/a"),
        ] {
            assert_eq!(denied_paths(output), [PathBuf::from(path)], "{output}");
        }
    }

    #[test]
    fn ignores_other_lines() {
        let output =
            "wrote /opt/a\ngit@host: Permission denied (publickey).\nhttp://h/x, src/a: permission denied
            /opt/a.sh: 1: cannot create out: Permission denied\n/opt/a.sh: line 2: out: Permission denied";
        assert_eq!(denied_paths(output), Vec::<PathBuf>::new());
    }
}
