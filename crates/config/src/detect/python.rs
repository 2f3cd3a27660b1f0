//! pytest and unittest, under uv, Poetry, PDM, Pipenv or none of them.

use std::path::PathBuf;

use super::{Commands, Root};

/// A lock file, how to run Python in its environment, and how to make that.
const LOCK_FILES: [(&str, &str, &str); 4] = [
    ("uv.lock", "uv run", "uv sync --frozen"),
    ("poetry.lock", "poetry run", "poetry install --no-interaction"),
    ("pdm.lock", "pdm run", "pdm sync"),
    ("Pipfile.lock", "pipenv run", "pipenv sync --dev"),
];
const MAY_NAME_PYTEST: [&str; 6] =
    ["pyproject.toml", "setup.cfg", "tox.ini", "Pipfile", "requirements.txt", "requirements-dev.txt"];
const TEST_FOLDERS: [&str; 3] = ["tests", "test", "."];

pub(super) fn commands(root: Root) -> Commands {
    let locked = LOCK_FILES.into_iter().find(|(file, ..)| root.has(file));
    let pytest = || locked.map_or("python3 -m pytest".to_owned(), |(_, run, _)| format!("{run} pytest"));
    let names_pytest =
        ["pytest.ini", "conftest.py", "tests/conftest.py"].into_iter().any(|file| root.has(file))
            || MAY_NAME_PYTEST
                .into_iter()
                .any(|file| root.text(file).is_some_and(|text| text.contains("pytest")));
    let tests = TEST_FOLDERS
        .into_iter()
        .map(|folder| (folder, test_files(root, folder)))
        .find(|(_, files)| !files.is_empty());
    // unittest would pass over plain test functions in silence, so it is chosen only where every file uses it.
    let is_unittest = |file: &PathBuf| {
        file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"test"))
            && root.text(file).is_some_and(|text| {
                text.contains("TestCase") && !text.contains("pytest") && !text.contains("\ndef test")
            })
    };
    let verify = match tests {
        _ if names_pytest => Some(pytest()),
        Some((folder, files)) if files.iter().all(is_unittest) => {
            let python = locked.map_or("python3".to_owned(), |(_, run, _)| format!("{run} python"));
            let is_found_unaided = folder == "." || root.has(&format!("{folder}/__init__.py"));
            let start = if is_found_unaided { String::new() } else { format!(" -s {folder}") };
            Some(format!("{python} -m unittest discover{start}"))
        }
        Some(_) => Some(pytest()),
        None => None,
    };
    Commands { verify, setup: locked.map(|(.., setup)| setup.to_owned()) }
}

fn test_files(root: Root, folder: &str) -> Vec<PathBuf> {
    let is_test =
        |name: &String| name.ends_with("_test.py") || name.starts_with("test_") && name.ends_with(".py");
    let entries = std::fs::read_dir(root.0.join(folder)).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(is_test).map(|name| PathBuf::from(folder).join(name)).collect()
}
