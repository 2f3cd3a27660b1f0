//! Answers an agent that asks before it uses a tool.

use std::path::{Component, Path};

use agent_client_protocol_schema::v1::{ToolCallUpdateFields, ToolKind};

use crate::Request;

const READING_GIT_COMMANDS: &[&str] =
    &["blame", "diff", "log", "ls-files", "ls-tree", "rev-parse", "show", "status"];

pub(super) fn allows(request: &Request, call: &ToolCallUpdateFields) -> bool {
    match call.kind.unwrap_or_default() {
        ToolKind::Read | ToolKind::Search | ToolKind::Think | ToolKind::Fetch => true,
        // A planning mode would wait for a person.
        ToolKind::SwitchMode => false,
        ToolKind::Edit | ToolKind::Delete | ToolKind::Move => {
            let mut paths = call.locations.iter().flatten().map(|location| &location.path);
            request.writes && (request.sandboxed || paths.all(|path| is_inside(path, &request.worktree)))
        }
        ToolKind::Execute => request.writes || request.sandboxed || command(call).is_some_and(only_reads_git),
        _ => request.writes,
    }
}

pub(super) fn command(call: &ToolCallUpdateFields) -> Option<&str> {
    call.raw_input.as_ref().and_then(|input| input["command"].as_str()).or(call.title.as_deref())
}

fn is_inside(path: &Path, worktree: &Path) -> bool {
    let inside = path.is_relative()
        || path.starts_with(worktree)
        || worktree.canonicalize().is_ok_and(|real| path.starts_with(real));
    inside && !path.components().any(|part| part == Component::ParentDir)
}

/// Only plain words are accepted, so that the shell has nothing to expand, redirect or chain.
fn only_reads_git(command: &str) -> bool {
    let plain = command.chars().all(|c| c.is_alphanumeric() || " -_./:=,~^@%+".contains(c));
    let words: Vec<_> = command.split_whitespace().filter(|&word| word != "--no-pager").collect();
    // Git takes any unambiguous start of `--output`, which writes a file.
    let writes_file = words.iter().any(|word| word.starts_with("--ou"));
    plain && !writes_file && matches!(words[..], ["git", name, ..] if READING_GIT_COMMANDS.contains(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_git_commands_that_read_count_as_reading() {
        for command in ["git log --oneline -5", "git --no-pager diff HEAD~1..HEAD -- src/a.rs"] {
            assert!(only_reads_git(command), "{command}");
        }
        for command in [
            "git log > x",
            "git log; touch x",
            "git log\ntouch x",
            "git diff --output=x",
            "git commit",
            "git -c a=b log",
            "ls",
        ] {
            assert!(!only_reads_git(command), "{command}");
        }
    }

    #[test]
    fn a_path_cannot_climb_out_of_the_worktree() {
        let inside = |path: &str| is_inside(path.as_ref(), "/project/wt".as_ref());
        assert!(inside("/project/wt/a") && inside("a"));
        assert!(!inside("/project/wt/../a") && !inside("/project/wt2/a") && !inside("../a"));
    }
}
