//! The gates, on patches that real git wrote and on patches written out here.

mod flags;
mod reading;
mod secrets;

use std::fmt::Write;

use maestro_gates::{Change, inspect};
use maestro_rules::{ChangedFile, FileStatus, Gate, Inspection, Scope, is_lock_file};
use maestro_text::Language;

/// A change, built a file at a time, each as one hunk at line 10.
#[derive(Default)]
struct Diff {
    files: Vec<ChangedFile>,
    patch: String,
    scope: Scope,
    commands: Vec<String>,
    nested: Vec<String>,
}

impl Diff {
    fn of(path: &str, removed: &str, added: &str) -> Self {
        Self::default().edit(path, removed, added)
    }

    fn edit(mut self, path: &str, removed: &str, added: &str) -> Self {
        let (old, new) = (removed.lines().count() as u64, added.lines().count() as u64);
        let start = if new == 0 { 9 } else { 10 };
        writeln!(self.patch, "--- a/{path}\n+++ b/{path}\n@@ -10,{old} +{start},{new} @@").expect("a string");
        self.patch.extend(removed.lines().map(|line| format!("-{line}\n")));
        self.patch.extend(added.lines().map(|line| format!("+{line}\n")));
        self.files.push(ChangedFile {
            path: path.into(),
            added: new,
            removed: old,
            generated: is_lock_file(path),
            ..ChangedFile::default()
        });
        self
    }

    /// Sets the status of the last file.
    fn being(mut self, status: FileStatus) -> Self {
        self.files.last_mut().expect("a file").status = status;
        self
    }

    fn rename(mut self, old: &str, new: &str) -> Self {
        self.files.push(ChangedFile {
            path: new.into(),
            old_path: Some(old.into()),
            ..ChangedFile::default()
        });
        self.being(FileStatus::Renamed)
    }

    fn gated_by(mut self, command: &str) -> Self {
        self.commands.push(command.into());
        self
    }

    fn inspect_patch(&self, patch: &[u8]) -> std::io::Result<Inspection> {
        let change = Change {
            files: &self.files,
            nested_repositories: &self.nested,
            scope: &self.scope,
            max_diff_lines: 5,
            gate_commands: &self.commands,
        };
        inspect(&change, patch)
    }

    fn inspect(&self) -> Inspection {
        self.inspect_patch(self.patch.as_bytes()).expect("a well-formed patch")
    }

    fn problems(&self, gate: Gate) -> Vec<String> {
        problems(&self.inspect(), gate)
    }
}

fn problems(inspection: &Inspection, gate: Gate) -> Vec<String> {
    let results = inspection.gates.iter().filter(|result| result.gate == gate);
    results.flat_map(|result| &result.problems).map(|problem| Language::English.say(problem)).collect()
}

#[test]
fn a_plain_change_passes_every_gate_in_order() {
    let inspection = Diff::of("src/a.rs", "old", "new\nnewer").inspect();
    let names: Vec<String> = inspection.gates.iter().map(|result| result.gate.to_string()).collect();
    assert_eq!(names, ["scope", "size", "secrets", "nested-repositories", "conflict-markers"]);
    assert!(inspection.gates.iter().all(|result| !result.is_red()) && inspection.flags.is_empty());
    assert_eq!((inspection.stat.files, inspection.stat.added, inspection.stat.removed), (1, 2, 1));
}

#[test]
fn scope_covers_lock_files_and_both_ends_of_a_rename() {
    let mut diff =
        Diff::of("web/yarn.lock", "", "x").rename("old.rs", "src/a.rs").rename("src/b.rs", "new.rs");
    diff.scope = Scope::parse(&["src".into()]).unwrap();
    assert_eq!(
        diff.problems(Gate::Scope),
        ["old.rs is outside the task's scope (src)", "new.rs is outside the task's scope (src)"]
    );
}

#[test]
fn size_leaves_out_lock_files_and_generated_files() {
    let many = "x\n".repeat(9);
    let mut diff =
        Diff::of("bundle.js", "", &many).edit("Cargo.lock", "", &many).edit("a", "1\n2", "3\n4\n5");
    diff.files[0].generated = true;
    assert!(diff.problems(Gate::Size).is_empty());
    assert_eq!(
        diff.edit("b", "", "6").problems(Gate::Size),
        ["the change has 6 lines and the most is 5; the largest files are a (5), b (1)"]
    );
}

#[test]
fn problems_are_bounded_in_number() {
    let diff = Diff { nested: (0..500).map(|n| format!("vendor/{n}")).collect(), ..Diff::default() };
    let problems = diff.problems(Gate::NestedRepositories);
    assert_eq!((problems.len(), &*problems[20]), (21, "and 480 more"));
}

#[test]
fn conflict_markers_are_told_from_underlines() {
    let found = |path, removed, added| Diff::of(path, removed, added).problems(Gate::ConflictMarkers);
    assert_eq!(
        found("a.md", "", "x\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> t"),
        ["a.md:11 has a conflict marker"]
    );
    assert_eq!(found("a.rs", "", "}\n======="), ["a.rs:11 has a conflict marker"]);
    assert_eq!(found("a.txt", "", ">>>>>>> theirs\r"), ["a.txt:10 has a conflict marker"]);
    assert_eq!(found("a.md", "", "||||||| base"), ["a.md:10 has a conflict marker"]);
    for (path, added) in [
        ("a.md", "A long title\n======="),
        ("a.py", "Example\n======="),
        ("a.c", "<<<<<<<<<<"),
        ("a.md", "|||||||"),
    ] {
        assert!(found(path, "<<<<<<< HEAD", added).is_empty(), "{added}");
    }
}
