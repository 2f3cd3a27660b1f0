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
        "fish/vendor_completions.d/maestro.fish",
        "doc/maestro/LICENSE",
        "doc/maestro/CHANGELOG.md",
    ];
    for file in files {
        assert!(rig.repo.join("share").join(file).metadata().unwrap().len() > 0, "{file}");
    }
}

/// It builds what is committed, and runs the demo where there is no checkout and no Node.
#[test]
#[ignore = "makes a release build"]
fn what_cargo_installs_from_git_and_its_archive_each_run_the_demo() {
    let rig = Rig::empty();
    let (installed, unpacked) = (rig.path("installed"), rig.path("unpacked"));
    let install = r#"cargo install --locked --git "file://$0" --root "$1" && mkdir "$2" &&
        tar -xzf "$("$0/scripts/package" "$1/bin/maestro")" -C "$2" --strip-components 1"#;
    let mut shell = Command::new("sh");
    shell
        .args(["-c", install, ROOT])
        .args([&installed, &unpacked])
        .env("CARGO_TARGET_DIR", rig.path("build"));
    assert!(shell.status().unwrap().success());
    for prefix in [installed, unpacked] {
        let ran = Ran::from(rig.command(prefix.join("bin/maestro")).arg("demo").output().unwrap());
        assert_eq!(ran.code, Some(0), "{ran:?}");
    }
}
