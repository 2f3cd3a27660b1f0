//! Reads a repository's files to propose its commands. Nothing is run.

mod hooks;
mod node;
mod python;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use maestro_text::saved_text;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detected {
    pub verify: Option<String>,
    pub setup: Option<String>,
    /// Commands from the repository's hooks, by the name they would have in `checks`.
    pub proposed_checks: BTreeMap<String, String>,
}

/// One language's commands.
#[derive(Default)]
struct Commands {
    verify: Option<String>,
    setup: Option<String>,
}

/// A file that marks a project, and the command that tests it. These tools fetch what they need by themselves.
/// Within a group the first match wins.
const MARKED: &[&[(&str, &str)]] = &[
    &[("go.mod", "go test ./...")],
    &[
        ("mvnw", "./mvnw -B test"),
        ("gradlew", "./gradlew --no-daemon test"),
        ("pom.xml", "mvn -B test"),
        ("build.gradle", "gradle --no-daemon test"),
        ("build.gradle.kts", "gradle --no-daemon test"),
        ("build.sbt", "sbt test"),
    ],
    &[("deno.json", "deno test"), ("deno.jsonc", "deno test")],
    &[("Package.swift", "swift test")],
    &[("build.zig", "zig build test")],
];

/// A file that marks a project, the command that tests it, its lock file, and the command that installs from that.
const INSTALLED: &[(&str, &str, &str, &str)] = &[
    (".rspec", "bundle exec rspec", "Gemfile.lock", "bundle install"),
    ("mix.exs", "mix test", "mix.lock", "mix deps.get"),
    ("phpunit.xml", "vendor/bin/phpunit", "composer.lock", "composer install --no-interaction"),
    ("phpunit.xml.dist", "vendor/bin/phpunit", "composer.lock", "composer install --no-interaction"),
];

/// `hooks` are the repository's active git hooks. Where several languages are found, all their commands are joined.
pub fn detect(root: &Path, hooks: &[(String, PathBuf)]) -> Detected {
    let root = Root(root);
    let mut found = vec![cargo(root), node::commands(root), python::commands(root)];
    let marked = MARKED.iter().filter_map(|group| group.iter().find(|(file, _)| root.has(file)));
    found.extend(marked.map(|(_, verify)| Commands { verify: Some((*verify).to_owned()), setup: None }));
    found.extend(INSTALLED.iter().filter(|(file, ..)| root.has(file)).map(|&(_, verify, lock, setup)| {
        Commands { verify: Some(verify.to_owned()), setup: root.has(lock).then(|| setup.to_owned()) }
    }));
    let (verify, setup): (Vec<_>, Vec<_>) =
        found.into_iter().map(|found| (found.verify, found.setup)).unzip();
    Detected {
        verify: one_after_another(verify).or_else(|| task_runner(root)),
        setup: one_after_another(setup),
        proposed_checks: hooks::checks(root, hooks),
    }
}

fn one_after_another(commands: Vec<Option<String>>) -> Option<String> {
    let mut commands: Vec<String> = commands.into_iter().flatten().collect();
    commands.dedup();
    (!commands.is_empty()).then(|| commands.join(" && "))
}

fn cargo(root: Root) -> Commands {
    let verify = root.text("Cargo.toml").map(|manifest| {
        let table: toml::Table = manifest.parse().unwrap_or_default();
        // In a workspace with a root package, plain `cargo test` leaves the members out.
        let has_both = table.contains_key("workspace") && table.contains_key("package");
        if has_both { "cargo test --workspace" } else { "cargo test" }.to_owned()
    });
    Commands { verify, setup: None }
}

fn task_runner(root: Root) -> Option<String> {
    let runners = [
        ("GNUmakefile", "make"),
        ("Makefile", "make"),
        ("makefile", "make"),
        ("justfile", "just"),
        ("Justfile", "just"),
    ];
    let defines = |text: &str, wanted: &str| {
        let rules = text
            .lines()
            .filter(|line| !line.starts_with(['\t', ' ', '#']))
            .filter_map(|line| line.split_once(':'));
        let mut targets = rules.filter(|(targets, rest)| !rest.starts_with('=') && !targets.contains('='));
        targets.any(|(targets, _)| targets.split_whitespace().any(|target| target == wanted))
    };
    runners.into_iter().find_map(|(file, runner)| {
        let text = root.text(file)?;
        ["test", "check"]
            .into_iter()
            .find(|target| defines(&text, target))
            .map(|target| format!("{runner} {target}"))
    })
}

#[derive(Clone, Copy)]
struct Root<'a>(&'a Path);

impl Root<'_> {
    fn has(self, file: &str) -> bool {
        self.0.join(file).is_file()
    }

    /// `None` for anything but a text file of modest size.
    fn text(self, file: impl AsRef<Path>) -> Option<String> {
        const LARGEST: u64 = 4 << 20;
        let path = self.0.join(file);
        path.metadata().ok().filter(|found| found.is_file() && found.len() <= LARGEST)?;
        Some(saved_text("", &std::fs::read(path).ok()?).ok()?.into_owned())
    }
}
