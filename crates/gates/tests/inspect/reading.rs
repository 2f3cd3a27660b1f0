use std::fs;
use std::path::Path;
use std::process::Command;

use maestro_rules::Gate;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::secrets::random;
use crate::{Diff, problems};

fn git(folder: &Path, args: &[&str]) -> Vec<u8> {
    let mut git = Command::new("git");
    git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).env("GIT_CONFIG_NOSYSTEM", "1");
    let output = git.current_dir(folder).args(args).output().expect("git runs");
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

#[test]
fn real_git_with_odd_names_and_content_that_looks_like_headers() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    git(root, &["init", "-q"]);
    fs::write(root.join("plain"), "keep\n-- a/decoy\nkeep too\nno newline").unwrap();
    git(root, &["add", "."]);
    let before = String::from_utf8(git(root, &["write-tree"])).unwrap();
    let content = b"keep\n++ b/decoy\n@@ -1 +1 @@\ndiff --git a/x b/x\n\xff\xfe\nkeep too\n<<<<<<< \xe9";
    for name in ["plain", "a space", "tab\t\"quote\" \\", "中文"] {
        fs::write(root.join(name), content).unwrap();
    }
    fs::write(root.join("binary"), b"\0\n<<<<<<< x\n").unwrap();
    git(root, &["add", "."]);

    let expected = ["a space", "plain", "tab\t\"quote\" \\", "中文"]
        .map(|name| format!("{name}:7 has a conflict marker"));
    for context in ["-U0", "-U3"] {
        let patch = git(root, &["diff", "--cached", context, before.trim()]);
        assert_eq!(
            problems(&Diff::default().inspect_patch(&patch).unwrap(), Gate::ConflictMarkers),
            expected
        );
    }
}

#[test]
fn a_damaged_patch_is_never_clean() {
    for hunk in
        ["@@ -0,0 +1,2 @@\n+a\n", "@@ -0,0 +1 @@\n+a\n+b\n", "@@ -0,0 +1,2 @@\n+a\ndiff\n", "@@ x @@\n"]
    {
        let patch = format!("--- a/x\n+++ b/x\n{hunk}");
        assert!(Diff::default().inspect_patch(patch.as_bytes()).is_err(), "{hunk}");
    }
}

#[test]
fn a_secret_is_found_once_wherever_it_falls_in_a_very_long_line() {
    for offset in [0, 65_400, 65_520, 65_534, 200_000] {
        let line = format!("{} ghp_{} {}\n<<<<<<< x", ";".repeat(offset), random(36, 1), ";".repeat(70_000));
        let inspection = Diff::of("min.js", "", &line).inspect();
        assert_eq!(problems(&inspection, Gate::Secrets).len(), 1, "{offset}");
        assert_eq!(problems(&inspection, Gate::ConflictMarkers), ["min.js:11 has a conflict marker"]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_content_hides_or_moves_what_follows_it(
        lines in prop::collection::vec(r#"(\+\+ b/x|-- a/x|@@ -1 \+1 @@|\\ No|diff --git|)[a-c"\\ ]{0,4}"#, 0..8),
    ) {
        let content: String = lines.iter().map(|line| format!("{line}\n")).collect();
        let found = Diff::of("a", &content, &format!("{content}<<<<<<<")).problems(Gate::ConflictMarkers);
        prop_assert_eq!(found, [format!("a:{} has a conflict marker", 10 + lines.len())]);
    }
}
