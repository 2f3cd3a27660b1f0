//! Maestro runs no git hooks, so what they would have checked is proposed as `checks`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Root;

/// The hooks that judge a tree. Others need a message or arguments that only git can give.
const JUDGING: [&str; 2] = ["pre-commit", "pre-push"];
const LEFTHOOK_FILES: [&str; 4] = ["lefthook.yml", ".lefthook.yml", "lefthook.yaml", "lefthook.toml"];
/// Words in a hook that a tool installed. The tool's own files say what it runs.
const INSTALLED_BY_A_TOOL: [&str; 4] = ["pre-commit.com", "lefthook", "husky", "git lfs pre-push"];

pub(super) fn checks(root: Root, hooks: &[(String, PathBuf)]) -> BTreeMap<String, String> {
    let mut checks = BTreeMap::new();
    for (name, path) in hooks.iter().filter(|(name, _)| JUDGING.contains(&name.as_str())) {
        checks.extend(plain(root, path).map(|command| (name.clone(), command)));
    }
    if root.has(".pre-commit-config.yaml") {
        checks.insert("pre-commit".to_owned(), "pre-commit run --all-files".to_owned());
    }
    let lefthook = LEFTHOOK_FILES.into_iter().find_map(|file| root.text(file)).unwrap_or_default();
    for hook in JUDGING {
        checks.extend(husky(root, hook).map(|command| (format!("husky-{hook}"), command)));
        if lefthook.lines().any(|line| line.trim_start_matches('[').starts_with(hook)) {
            checks.insert(format!("lefthook-{hook}"), format!("lefthook run {hook} --all-files"));
        }
    }
    checks
}

fn plain(root: Root, path: &Path) -> Option<String> {
    let text = root.text(path).unwrap_or_default();
    if path.iter().any(|part| part == ".husky") || INSTALLED_BY_A_TOOL.iter().any(|sign| text.contains(sign))
    {
        return None;
    }
    // A hook among the repository's own files is in every worktree too.
    let own = path.strip_prefix(root.0).ok().filter(|inside| !inside.starts_with(".git"));
    let path = own.map_or_else(|| path.to_owned(), |inside| Path::new(".").join(inside));
    Some(shlex::try_quote(path.to_str()?).ok()?.into_owned())
}

/// Husky runs the script with `sh -e` and the project's tools on the path. Up to version 8 the script began by
/// reading a file that git ignores, which a worktree lacks.
fn husky(root: Root, hook: &str) -> Option<String> {
    let script = root.text(format!(".husky/{hook}"))?;
    let is_command = |line: &&str| !line.is_empty() && !line.starts_with('#') && !line.contains("_/husky.sh");
    script.lines().map(str::trim).find(is_command)?;
    let run = match script.contains("_/husky.sh") {
        true => format!("sh -ec \"$(grep -v _/husky.sh .husky/{hook})\""),
        false => format!("sh -e .husky/{hook}"),
    };
    Some(format!("PATH=\"node_modules/.bin:$PATH\" {run}"))
}
