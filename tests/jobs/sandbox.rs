use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use maestro_agents::Ending;
use maestro_sandbox::{Audience, Denial, Layout, scrub};
use maestro_worker::{Job, Report};

use crate::rig::{Rig, ended, passed};

fn confine(mut job: Job, layout: &Layout) -> Job {
    job.env = scrub(&job.env, Audience::Command, &[]);
    Job { sandbox: Some(layout.policy(&job.env)), ..job }
}

fn run(rig: &Rig, layout: &Layout, script: &str) -> Report {
    rig.run(&confine(rig.command(script), layout))
}

/// Checks that the sandbox, and nothing else, is what makes `script` fail.
#[track_caller]
fn refused(rig: &Rig, layout: &Layout, script: &str) -> Vec<Denial> {
    let report = run(rig, layout, script);
    assert_ne!(ended(&report).0, Ending::Exited(0), "{script}");
    passed(&rig.run(&rig.command(script)));
    report.denials
}

#[test]
fn a_run_writes_its_worktree_its_temp_folder_and_what_the_user_allows() {
    let rig = Rig::new();
    let layout = Layout { sandbox_write: vec!["~/extra/new".into()], ..rig.layout() };
    let script = "mkdir a; echo 1 > a/b; ln a/b c; mv c $TMPDIR; touch ~/extra/new/x ~/.cache/pip/x
        echo gone > /dev/null; echo shown > /dev/stderr; ls ~ /dev > /dev/null
        head -qc 1 /dev/urandom /dev/random /dev/zero /dev/stdin > /dev/null";
    assert_eq!(passed(&run(&rig, &layout, &format!("set -e; {script}"))), "shown\n");
}

#[test]
fn a_write_elsewhere_is_refused_and_explained() {
    let rig = Rig::new();
    let (profile, source) = (rig.write(".profile", "x"), rig.write(".cache/repo/a", "x"));
    rig.write(".maestro/worktrees/2/a", "x");
    let layout = rig.layout();
    assert_eq!(refused(&rig, &layout, "echo >> ~/.profile"), [Denial::Write(profile)]);
    assert_eq!(refused(&rig, &layout, "rm ~/.cache/repo/a"), [Denial::Protected(source)]);
    for script in
        ["perl -e 'truncate(q(../2/a), 0) or die'", "touch ~/new", "mv ~/.cache/repo ~/.cache/moved"]
    {
        refused(&rig, &layout, script);
    }
    refused(&rig, &Layout { writes: false, ..layout }, "touch a");
}

#[test]
fn credentials_and_maestros_state_are_hidden() {
    let rig = Rig::new();
    let key = rig.write("dotfiles/ssh/id", "dummy");
    symlink(key.parent().unwrap(), rig.home.join(".ssh")).unwrap();
    for file in [".maestro/state/token", ".codex/auth.json", ".config/gh/hosts.yml", ".config/other"] {
        rig.write(file, "dummy");
    }
    rig.write(".npmrc", "//localhost/:_authToken=dummy");
    let layout = rig.layout();
    assert_eq!(refused(&rig, &layout, "cat ~/.ssh/id"), [Denial::Read(rig.home.join(".ssh/id"))]);
    for file in ["dotfiles/ssh/id", ".codex/auth.json", ".config/gh/hosts.yml", ".npmrc"] {
        refused(&rig, &layout, &format!("cat ~/{file}"));
    }
    refused(&rig, &layout, "ln ~/.ssh/id linked");

    rig.write(".npmrc", "//localhost/:_authToken=${NPM_TOKEN}");
    let sandbox_read = vec!["~/.ssh/id".into(), "~/.config/gh".into(), "~/.maestro/state".into()];
    let layout = Layout { sandbox_read, agent_state: Some(Vec::new()), ..layout };
    passed(&run(&rig, &layout, "cd; cat .ssh/id .config/gh/hosts.yml .config/other .npmrc .codex/auth.json"));
    refused(&rig, &layout, "cat ~/.maestro/state/token");
}

#[test]
fn a_link_that_one_run_leaves_opens_nothing_for_the_next() {
    let rig = Rig::new();
    rig.write("documents/a", "x");
    let layout = Layout { sandbox_write: vec!["out".into()], ..rig.layout() };
    passed(&run(&rig, &layout, "rmdir out && ln -s ~/documents out"));
    refused(&rig, &layout, "echo >> ~/documents/a");
}

#[test]
fn the_workers_environment_is_out_of_reach() {
    let rig = Rig::new();
    refused(&rig, &rig.layout(), "cat /proc/$PPID/environ");
}

#[test]
fn git_can_look_but_not_move_a_ref_or_push() {
    let rig = Rig::new();
    rig.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
    rig.write(".cache/repo/a", "one\n");
    passed(&rig.run(&rig.command(
        "set -e; git init -q --bare ~/remote; cd ~/.cache/repo; git init -qb main; git add a; git commit -qm first
         git worktree add -qb task ~/.maestro/worktrees/1",
    )));
    let layout = rig.layout();
    let report =
        run(&rig, &layout, "echo two > a; git status -s && git log --format=%s && git diff --numstat");
    assert_eq!(passed(&report), " M a\nfirst\n1\t1\ta\n");
    for script in [
        "git commit -am x",
        "git update-ref refs/heads/main HEAD",
        "git config a.b c",
        "git push ~/remote task",
    ] {
        refused(&rig, &layout, script);
    }
}

/// A job that finds the real `tool`, and nothing else of this machine's `PATH`.
fn with_tools(rig: &Rig, tools: &[&Path], script: &str) -> Job {
    let bin = rig.home.join("bin");
    fs::create_dir(&bin).expect("a folder");
    for tool in tools {
        symlink(tool, bin.join(tool.file_name().expect("a name"))).expect("a link");
    }
    let mut job = rig.command(script);
    job.env.insert("PATH".into(), format!("{}:/usr/bin:/bin", bin.display()));
    confine(job, &rig.layout())
}

#[test]
fn cargo_builds_with_a_fetched_dependency() {
    let rig = Rig::new();
    rig.write(".cargo/credentials.toml", "[registry]\ntoken = \"dummy\"\n");
    rig.write("dep/Cargo.toml", "[package]\nname = \"dep\"\nedition = \"2024\"\n");
    rig.write("dep/src/lib.rs", "pub const WORD: &str = \"built\";");
    passed(&rig.run(&rig.command(
        "cd ~/dep; git init -q; git add .; git -c user.name=T -c user.email=t@example.com commit -qm x",
    )));
    let manifest = format!(
        "[package]\nname = \"a\"\nedition = \"2024\"\n[dependencies]\ndep.git = \"file://{}/dep\"\n",
        rig.home.display()
    );
    rig.write(".maestro/worktrees/1/Cargo.toml", &manifest);
    rig.write(".maestro/worktrees/1/src/main.rs", "fn main() { print!(\"{}\", dep::WORD) }");
    let cargo = Path::new(env!("CARGO"));
    let job = with_tools(&rig, &[cargo, &cargo.with_file_name("rustc")], "cargo build && target/debug/a");
    let report = rig.run(&job);
    assert!(passed(&report).ends_with("\nbuilt") && !passed(&report).contains("warning"), "{report:?}");
    refused(&rig, &rig.layout(), "touch ~/.cargo/config.toml");
}

#[test]
fn npm_installs_and_tests() {
    let rig = Rig::new();
    rig.write(".npmrc", "//localhost/:_authToken=dummy");
    rig.write(".maestro/worktrees/1/.npmrc", "offline=true\naudit=false\nupdate-notifier=false\n");
    rig.write("dep/package.json", r#"{"name": "dep", "version": "1.0.0"}"#);
    rig.write("dep/index.js", "console.log('tested')");
    rig.write(".maestro/worktrees/1/package.json", r#"{"scripts": {"test": "node node_modules/dep"}}"#);
    let [node, npm] = ["node", "npm"].map(|tool| which::which(tool).expect("Node.js is installed"));
    let job = with_tools(
        &rig,
        &[&node, &npm],
        "npm install --install-links ~/dep && npm ci --install-links && npm test",
    );
    assert!(passed(&rig.run(&job)).ends_with("tested\n"));
    assert!(rig.home.join(".npm/_cacache").is_dir());
}
