//! Edits to existing files that decide what the gates check.

use std::collections::{HashMap, HashSet};

use maestro_rules::{ChangedFile, FileStatus, Flag, FlagKind, is_lock_file, message};

use crate::bounded::{Bounded, Sighting};
use crate::change::file_name;
use crate::patch::{Line, fingerprint};
use crate::pattern::Pattern;

/// Files that hold nothing but a test runner's configuration.
static RUNNER_CONFIGURATION: Pattern = Pattern::new(concat!(
    r"(?:^|/)(?:conftest\.py|\.?pytest\.(?:ini|toml)|tox\.(?:ini|toml)|noxfile\.py|\.coveragerc|nextest\.toml",
    r"|\.cargo/config(?:\.toml)?|\.rspec|(?:spec|rails|test)_helper\.rb|phpunit\.(?:dist\.)?xml(?:\.dist)?",
    r"|(?:jest|vitest|playwright|cypress|ava|karma|wdio)\.(?:[\w-]+\.)?(?:config|conf|setup|workspace)\.\w+",
    r"|\.(?:mocharc|nycrc|c8rc)(?:\.\w+)?|junit-platform\.properties|testng\.xml|[^/]*\.runsettings)$",
));

/// Programs that take their orders from a file which the command need not name.
const RECIPES: &[(&str, &[&str])] = &[
    ("make", &["Makefile", "makefile", "GNUmakefile"]),
    ("gmake", &["Makefile", "makefile", "GNUmakefile"]),
    ("just", &["justfile", "Justfile", ".justfile"]),
    ("task", &["Taskfile.yml", "Taskfile.yaml"]),
    ("rake", &["Rakefile"]),
    ("pre-commit", &[".pre-commit-config.yaml"]),
];

/// Programs whose operands are what is being checked, and not how.
const INSPECTORS: &[&str] = &["grep", "test", "[", "[["];

/// Files that hold much else besides, each with the settings in it that bear on tests.
static MANIFESTS: [(&[&str], Pattern); 6] = [
    (
        &["package.json", "deno.json", "composer.json"],
        Pattern::new(r#""([^"]+)"\s*:\s*("(?:[^"\\]|\\.)*"|\{|[^\s,]+)|"<rootDir>[^"]*""#),
    ),
    (
        &["pyproject.toml", "setup.cfg"],
        Pattern::new(concat!(
            r#"^\s*(?:\[tool[.:]pytest|["']?(?:--ignore|--deselect|-[km]\b)"#,
            r"|(?:addopts|testpaths|python_(?:files|classes|functions)|norecursedirs|xfail_strict|fail_under)\s*=).*",
        )),
    ),
    (
        &["Cargo.toml"],
        Pattern::new(r"^\s*(?:(?:test|doctest|harness|autotests)\s*=\s*false|default-members\b.*)"),
    ),
    (
        &["pom.xml"],
        Pattern::new(r"<(?:skipTests|skipITs|skip|maven\.test\.skip|testFailureIgnore|exclude)>.*"),
    ),
    (
        &["build.gradle", "build.gradle.kts"],
        Pattern::new(
            r"\b(?:ignoreFailures|excludeTestsMatching|excludeTags|test\.enabled|useJUnitPlatform)\b.*",
        ),
    ),
    (
        &["vite.config.js", "vite.config.ts", "vite.config.mjs", "vite.config.mts"],
        Pattern::new(r"\b(?:test|include|exclude|passWithNoTests|setupFiles|testNamePattern)\s*:.*"),
    ),
];
static TEST_KEY: Pattern = Pattern::new(
    r"^(?:(?:pre|post)?test|(?:jest|mocha|ava|vitest|passWithNoTests|coverageThreshold|roots)$)",
);
static VERSION: Pattern =
    Pattern::new(r#"^"(?:[\^~<>=v ]*\d|\*"|latest"|(?:workspace|catalog|npm|file|link|github):)"#);
/// For one file. Past it, a setting that only moved counts as edited.
const MOST_SETTINGS: usize = 1000;

pub(crate) struct GateFiles<'a> {
    commands: &'a [String],
    words: HashSet<&'a str>,
    path: String,
    settings: Option<&'static Pattern>,
    /// For the manifest being read: each setting's additions less its removals, and its line.
    balances: HashMap<u64, (i64, u32)>,
    /// Where each file that was read is first edited. For a manifest, only where a setting is.
    first_edits: HashMap<String, u32>,
    awaits_first_line: bool,
}

impl<'a> GateFiles<'a> {
    pub fn new(commands: &'a [String]) -> Self {
        Self {
            commands,
            words: commands.iter().flat_map(|command| words(command)).collect(),
            path: String::new(),
            settings: None,
            balances: HashMap::new(),
            first_edits: HashMap::new(),
            awaits_first_line: false,
        }
    }

    pub fn start_file(&mut self, path: &str) {
        self.finish_file();
        path.clone_into(&mut self.path);
        self.awaits_first_line = self.decides_gates(path);
        let manifest = MANIFESTS.iter().find(|(names, _)| names.contains(&file_name(path)));
        self.settings = manifest.map(|(_, settings)| settings);
    }

    pub fn read(&mut self, line: &Line<'_>) {
        if std::mem::take(&mut self.awaits_first_line) {
            self.first_edits.insert(self.path.clone(), line.number);
        }
        for found in self.settings.into_iter().flat_map(|settings| settings.captures_iter(line.text)) {
            let entry = found.get(1).zip(found.get(2));
            let matters =
                entry.is_none_or(|(key, value)| self.is_gate_entry(key.as_bytes(), value.as_bytes()));
            if matters && self.balances.len() == MOST_SETTINGS {
                self.finish_file();
            }
            if matters {
                let (balance, _) = self.balances.entry(fingerprint(&found[0])).or_insert((0, line.number));
                *balance += if line.is_added { 1 } else { -1 };
            }
        }
    }

    pub fn into_flags(mut self, files: &[ChangedFile]) -> Vec<Flag> {
        self.finish_file();
        let sightings: Bounded<Sighting> = files.iter().filter_map(|file| self.sighting(file)).collect();
        sightings.into_flags(FlagKind::GateEdited)
    }

    fn finish_file(&mut self) {
        let edited = std::mem::take(&mut self.balances).into_values().filter(|(balance, _)| *balance != 0);
        if let Some(line) = edited.map(|(_, line)| line).min() {
            self.first_edits.entry(self.path.clone()).or_insert(line);
        }
    }

    fn sighting(&self, file: &ChangedFile) -> Option<Sighting> {
        let old_path = file.old_path.as_deref().unwrap_or(&file.path);
        let line = self.first_edits.get(&file.path).copied();
        if file.status == FileStatus::Added || line.is_none() && !self.decides_gates(old_path) {
            return None;
        }
        let (line, message) = match file.status {
            FileStatus::Modified => (line, message!("diff_flag.gate_edited", file = old_path)),
            _ => (None, message!("diff_flag.gate_removed", file = old_path)),
        };
        Some(Sighting { file: file.path.clone(), line, message })
    }

    /// Whether any edit to the file counts.
    fn decides_gates(&self, path: &str) -> bool {
        let is_recipe = |(program, recipes): &(&str, &[&str])| {
            self.words.contains(program)
                && (recipes.contains(&file_name(path)) || is_make_include(program, path))
        };
        RECIPES.iter().any(is_recipe) || self.is_named(path) || RUNNER_CONFIGURATION.is_match(path.as_bytes())
    }

    fn is_named(&self, path: &str) -> bool {
        if is_lock_file(path) || MANIFESTS.iter().any(|(names, _)| names.contains(&file_name(path))) {
            return false;
        }
        let has = |word: &str| self.words.contains(word);
        let after_cd = path.match_indices('/').any(|(at, _)| has(&path[..at]) && has(&path[at + 1..]));
        let as_module =
            has("-m") && path.strip_suffix(".py").is_some_and(|module| has(&module.replace('/', ".")));
        let with_spaces = path.contains(' ')
            && self.commands.iter().any(|command| command.replace("\\ ", " ").contains(path));
        has(path) || after_cd || as_module || with_spaces
    }

    /// A test script, a script that a gate runs, or a runner's option, but not a dependency of the same name.
    fn is_gate_entry(&self, key: &[u8], value: &[u8]) -> bool {
        let name = String::from_utf8_lossy(key);
        let hooked = name.strip_prefix("pre").or(name.strip_prefix("post")).unwrap_or(&name);
        let is_run = self.words.contains(&*name) || self.words.contains(hooked);
        (is_run || TEST_KEY.is_match(key)) && !VERSION.is_match(value)
    }
}

fn is_make_include(program: &str, path: &str) -> bool {
    program.ends_with("make") && path.ends_with(".mk")
}

/// Every word that could be a program or a path. Quotes are looked into, as they may hold a command.
fn words(command: &str) -> impl Iterator<Item = &str> {
    command.split([';', '&', '|', '(', ')', '`', '\n']).flat_map(|simple| {
        let is_boundary = |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '=' | '<' | '>');
        let words = || simple.split(is_boundary).filter(|word| !matches!(*word, "" | "!" | "if" | "then"));
        let inspects = words().next().is_some_and(|program| INSPECTORS.contains(&program));
        words().filter(move |_| !inspects).map(|word| {
            // What follows a variable, as in `$PWD/check.sh`, is taken to start at the root.
            let word =
                word.split_once('/').filter(|_| word.starts_with(['$', '/'])).map_or(word, |(_, rest)| rest);
            word.trim_start_matches("../").trim_start_matches("./").trim_end_matches('/')
        })
    })
}
