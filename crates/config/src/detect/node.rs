//! npm, pnpm, Yarn and Bun.

use serde_json::Value;

use super::{Commands, Root};

/// A lock file, its package manager, and how that installs without changing it.
const LOCK_FILES: [(&str, &str, &str); 6] = [
    ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "yarn", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun", "bun install --frozen-lockfile"),
    ("bun.lockb", "bun", "bun install --frozen-lockfile"),
    ("package-lock.json", "npm", "npm ci"),
    ("npm-shrinkwrap.json", "npm", "npm ci"),
];

pub(super) fn commands(root: Root) -> Commands {
    let package = root.text("package.json").and_then(|text| serde_json::from_str::<Value>(&text).ok());
    let Some(package) = package else { return Commands::default() };
    let declared = package["packageManager"].as_str().and_then(|named| named.split('@').next());
    let present = LOCK_FILES.into_iter().filter(|(file, ..)| root.has(file));
    let locked = present.min_by_key(|(_, manager, _)| Some(*manager) != declared);
    let has_dependencies = ["dependencies", "devDependencies"]
        .into_iter()
        .any(|key| package[key].as_object().is_some_and(|named| !named.is_empty()));
    let setup = match locked {
        Some((_, "yarn", _)) if root.has(".yarnrc.yml") => Some("yarn install --immutable"),
        Some((.., install)) => Some(install),
        // A lock file written here would end up in every task's commit.
        None => has_dependencies.then_some("npm install --no-package-lock"),
    };
    // `npm init` writes a test script that only fails.
    let is_real = |script: &str| !script.trim().is_empty() && !script.contains("no test specified");
    let verify = package["scripts"]["test"].as_str().is_some_and(is_real).then(|| match locked {
        // `bun test` is Bun's own runner, not the script.
        Some((_, "bun", _)) => "bun run test".to_owned(),
        Some((_, manager, _)) => format!("{manager} test"),
        None => "npm test".to_owned(),
    });
    Commands { verify, setup: setup.map(str::to_owned) }
}
