//! The peer: Sloop, with a flow that tests the tree it lands and two reviews that do nothing.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::backlog::Workload;
use crate::site::{Site, pause};

const VERSION: &str = "0.6.0";
const LOOK_GAP: Duration = Duration::from_millis(50);

/// Installs it from crates.io, once, unless `SLOOP_BINARY` names it.
fn program() -> PathBuf {
    if let Some(named) = std::env::var_os("SLOOP_BINARY") {
        return named.into();
    }
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers");
    let mut install = Command::new(env!("CARGO"));
    install
        .args(["install", "--quiet", "--locked", "sloop-daemon", "--version", VERSION, "--root"])
        .arg(&root);
    assert!(install.status().unwrap().success(), "the peer could not be installed");
    root.join("bin/sloop")
}

pub fn land_backlog(site: &Site, workload: &Workload) -> Duration {
    let program = program();
    let sloop = |args: &[&str]| site.run(&program, args, &[0]);
    sloop(&["init"]);
    let work = format!(
        "name=task-${{PWD##*/}}.txt{}; echo $name > $name; git add $name; git commit -q -m $name",
        pause(workload.agent_seconds)
    );
    let config = format!(
        "version: 1\nworktree_dir: .worktrees\nscheduler:\n  max_parallel_tasks: {}\nagent:\n  default_target: sh\n  targets:\n    sh:\n      cmd: [sh, -c, {work:?}, '{{prompt}}']\n",
        workload.concurrency
    );
    let stages = [
        "{name: build, action: agent, result_check: {builtin: commits}}".to_owned(),
        "{name: code, action: {exec: ['true']}, result_check: none}".to_owned(),
        "{name: security, action: {exec: ['true']}, result_check: none}".to_owned(),
        "{name: sync, action: {builtin: sync}, result_check: none, fail_action: {return_to: build, attempts: 1}}".to_owned(),
        format!("{{name: verify, action: {{exec: [sh, -c, {:?}]}}, result_check: none}}", site.suite(workload.tests)),
        "{name: merge, action: {builtin: merge, ff_only: true}, result_check: none, fail_action: {return_to: sync, attempts: 10}}".to_owned(),
    ];
    site.write("repo/.agents/sloop/config.yaml", &config);
    site.write("repo/.agents/sloop/flows/train.yaml", &format!("stages:\n  - {}\n", stages.join("\n  - ")));
    site.write("repo/.git/info/exclude", ".worktrees\n");
    sloop(&["pause"]);
    for task in 0..workload.tasks {
        let ticket = format!(".agents/sloop/tickets/{task}.md");
        site.write(
            &format!("repo/{ticket}"),
            &format!("---\nname: Task {task}\nblocked_by: []\n---\n\nWrite a file.\n"),
        );
        sloop(&["post", &ticket, "--flow", "train"]);
    }
    site.git(&["add", "-A"]);
    site.git(&["commit", "-q", "-m", "Add the tickets"]);

    let began = Instant::now();
    sloop(&["resume"]);
    loop {
        let shown: serde_json::Value = serde_json::from_str(&sloop(&["--json", "show"])).unwrap();
        let count = |state: &str| shown["data"]["tickets"][state].as_u64().unwrap();
        if count("ready") + count("claimed") == 0 {
            break;
        }
        std::thread::sleep(LOOK_GAP);
    }
    let taken = began.elapsed();
    sloop(&["stop"]);
    taken
}
