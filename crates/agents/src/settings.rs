//! Finding and reading an agent's own settings. A file that cannot be read is the agent's to complain about.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Env;

/// The variable's value, unless it is empty.
pub(crate) fn variable<'a>(env: &'a Env, name: &str) -> Option<&'a str> {
    env.get(name).map(String::as_str).filter(|value| !value.is_empty())
}

pub(crate) fn in_home(env: &Env, path: &str) -> Option<PathBuf> {
    variable(env, "HOME").map(|home| Path::new(home).join(path))
}

/// The folder that the variable names, or else the usual one in the user's home.
pub(crate) fn folder(env: &Env, name: &str, usual: &str) -> Option<PathBuf> {
    variable(env, name).map(PathBuf::from).or_else(|| in_home(env, usual))
}

pub(crate) fn load_json(folder: Option<PathBuf>, name: &str) -> Value {
    serde_json::from_str(&load(folder, name)).unwrap_or_default()
}

pub(crate) fn load_toml(folder: Option<PathBuf>, name: &str) -> Value {
    toml::from_str(&load(folder, name)).unwrap_or_default()
}

pub(crate) fn load(folder: Option<PathBuf>, name: &str) -> String {
    // A run may be able to write here, and opening a pipe that it left would block.
    let file = folder.map(|folder| folder.join(name)).filter(|file| file.is_file());
    let text = file.and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default();
    text.trim_start_matches('\u{feff}').to_owned()
}
