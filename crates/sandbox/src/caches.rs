//! The caches that ordinary builds write. Never a tool's own programs or settings.

use std::cell::LazyCell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::place::{locate, locate_all};
use crate::{Env, Policy};

/// A run cannot create a cache, since it cannot write the folder above. So the caches of each tool that is
/// installed are made beforehand, and those of other tools do not litter the home folder.
const BY_TOOL: &[(&str, &[&str])] = &[
    ("sh", &["$XDG_CACHE_HOME", "$CARGO_TARGET_DIR"]),
    ("bun", &["$BUN_INSTALL/install/cache"]),
    ("cargo", &["$CARGO_HOME/registry", "$CARGO_HOME/git"]),
    ("dotnet", &["$HOME/.nuget/packages"]),
    ("go", &["$GOMODCACHE", "$GOPATH/pkg/sumdb", "$GOCACHE"]),
    (
        "java",
        &[
            "$GRADLE_USER_HOME/.tmp",
            "$GRADLE_USER_HOME/caches",
            "$GRADLE_USER_HOME/daemon",
            "$GRADLE_USER_HOME/jdks",
            "$GRADLE_USER_HOME/native",
            "$GRADLE_USER_HOME/notifications",
            "$GRADLE_USER_HOME/workers",
            "$GRADLE_USER_HOME/wrapper",
            "$HOME/.m2/repository",
            "$HOME/.m2/wrapper",
        ],
    ),
    ("npm", &["$NPM_CONFIG_CACHE"]),
    ("pnpm", &["$PNPM_HOME/store"]),
    ("python3", &["$PIP_CACHE_DIR"]),
    ("uv", &["$UV_CACHE_DIR"]),
    ("yarn", &["$HOME/.yarn/berry", "$YARN_CACHE_FOLDER"]),
];

/// Opened only where they already exist.
const IF_PRESENT: &[&str] = &[
    "$CARGO_HOME/.global-cache",
    "$CCACHE_DIR",
    "$DENO_DIR",
    "$HOME/.bundle/cache",
    "$HOME/.ccache",
    "$HOME/.ivy2/cache",
    "$HOME/.pnpm-store",
    "$HOME/Library/Caches",
    "$HOME/Library/pnpm/store",
    "$SCCACHE_DIR",
];

/// Without these, cargo goes on unlocked and parallel runs could damage its registry.
const CARGO_LOCKS: &[&str] = &["$CARGO_HOME/.package-cache", "$CARGO_HOME/.package-cache-mutate"];

/// Made beforehand when something protected or hidden lies in the cache folder, which then takes no new entries.
const IN_CACHE_HOME: &str = "composer deno go-build huggingface/hub huggingface/xet ms-playwright node node-gyp pip \
    pnpm pre-commit pypoetry typescript uv yarn";

/// The caches that exist, after making those that are needed. One that cannot be made is left out.
pub(crate) fn prepare(env: &Env, policy: &Policy) -> Vec<PathBuf> {
    let search_path = env.get("PATH").map_or("", String::as_str);
    let installed = |tool: &str| search_path.split(':').any(|folder| Path::new(folder).join(tool).is_file());
    let mut caches: Vec<PathBuf> = locate_all(IF_PRESENT, env).filter(|path| path.exists()).collect();
    for (tool, patterns) in BY_TOOL {
        let is_installed = LazyCell::new(|| installed(tool));
        let usable = |path: &PathBuf| path.exists() || *is_installed && fs::create_dir_all(path).is_ok();
        caches.extend(locate_all(patterns, env).filter(usable));
    }
    caches
        .extend(locate_all(CARGO_LOCKS, env).filter(|lock| lock.exists() || File::create_new(lock).is_ok()));
    let has_exception = |home: &PathBuf| {
        policy.protected.iter().any(|path| path.starts_with(home))
            || policy.hidden.iter().any(|path| path.starts_with(home) && path.exists())
    };
    if let Some(home) = locate("$XDG_CACHE_HOME", env).filter(has_exception) {
        let folders = IN_CACHE_HOME.split_whitespace().map(|name| home.join(name));
        caches.extend(folders.filter(|folder| fs::create_dir_all(folder).is_ok()));
    }
    caches
}
