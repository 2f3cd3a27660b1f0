//! What `cargo install` and `scripts/package` make.

use std::process::Command;

use serde_json::Value;

use crate::rig::{Ran, Rig, assert_contains, text};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// With a second, `cargo install --git` would ask which package is meant.
#[test]
fn maestro_is_the_only_binary_in_the_workspace() {
    let metadata = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(metadata).current_dir(ROOT).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let targets = metadata["packages"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|package| package["targets"].as_array().unwrap());
    let binaries: Vec<_> =
        targets.filter(|target| target["kind"][0] == "bin").map(|target| &target["name"]).collect();
    assert_eq!(binaries, ["maestro"]);
}

#[test]
fn the_archive_unpacks_into_a_prefix() {
    let rig = Rig::empty();
    ["gzip", "install", "tar"].iter().for_each(|tool| rig.lend(tool));
    rig.lend(if which::which("sha256sum").is_ok() { "sha256sum" } else { "shasum" });
    // Compressing the unoptimised binary would take most of this test's time.
    rig.stand_in("built", concat!("exec '", env!("CARGO_BIN_EXE_maestro"), "' \"$@\""));
    let install = format!(
        "tar -xzf \"$('{ROOT}/scripts/package' ../bin/built)\" --strip-components 1 && bin/maestro --version"
    );
    let ran = Ran::from(
        rig.command("sh").args(["-c", &install]).env("CARGO_TARGET_DIR", text(&rig.shared)).output().unwrap(),
    );
    assert_eq!(ran.code, Some(0), "{ran:?}");
    assert_contains(&ran.stdout, env!("CARGO_PKG_VERSION"));
    let files = [
        "man/man1/maestro-add.1",
        "bash-completion/completions/maestro",
        "zsh/site-functions/_maestro",
        "doc/maestro/LICENSE",
    ];
    for file in files {
        assert!(rig.repo.join("share").join(file).metadata().unwrap().len() > 0, "{file}");
    }
}
