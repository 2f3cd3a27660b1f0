//! Real tools and real agent programs, with a scripted model, work inside the sandbox with the settings `init` detects.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use maestro_rules::{RunStatus, Status, Step};
use maestro_scripted_model::{Cli, Reply, ScriptedModel};
use serde_json::{Value, json};

use crate::rig::programs::{approval, rejection, step_of};
use crate::rig::system::as_both_kinds_of_user;
use crate::rig::{Ran, Rig, assert_contains, text, write};

as_both_kinds_of_user!(
    cargo_test_works,
    npm_ci_and_npm_test_work_with_husky,
    pytest_works,
    codex_renews_its_login_and_resumes_but_leaves_nothing_for_the_users_sessions_to_run,
    claude_code_works_with_a_login_file_which_it_can_renew_and_nothing_else,
);

/// Dotfiles behind links, logins for everything, and the repository somewhere among them.
fn move_in(rig: &mut Rig) {
    rig.sh(r#"cd; mkdir -p dotfiles/config/gh .ssh .aws .cargo .cache/huggingface code
        mv .gitconfig dotfiles; ln -s dotfiles/.gitconfig .; ln -s dotfiles/config .config; ln -s nowhere .dangling
        for file in .ssh/id_ed25519 .aws/credentials .config/gh/hosts.yml .cache/huggingface/token; do echo decoy > $file; done
        printf '[registry]\ntoken = "decoy"\n' > .cargo/credentials.toml
        echo '//localhost/:_authToken=decoy' > .npmrc; mv ../repo 'code/my project'"#);
    rig.repo = rig.home.join("code/my project");
}

/// The agent breaks the tests, is told so, mends them and runs them itself.
fn mends_and_lands(rig: &Rig, file: &str, [wrong, right]: [&str; 2], own_test: &str) {
    rig.sh("git add .; git commit -qm project");
    rig.init("gate_retries = 0");
    let script = format!(
        "if [ $CALL = 1 ]; then echo '{wrong}' > {file}; else echo '{right}' > {file}; {own_test}; fi"
    );
    rig.script("execute", &script);
    let config = rig.git(&["config", "--local", "--list"]);

    let task = rig.land(rig.add("Change the answer", &[]));

    assert_eq!((task.attempts.len(), rig.call_count(1, "execute")), (2, 2));
    assert_contains(&rig.prompt(1, "execute", 2), "41");
    assert!(task.runs.iter().all(|run| run.denials.is_empty()), "{:?}", task.runs);
    assert_eq!(rig.git(&["diff", "--name-only", "main^", "main"]), file);
    assert_eq!(rig.git(&["config", "--local", "--list"]), config);
}

fn cargo_test_works() {
    let mut rig = Rig::unregistered();
    move_in(&mut rig);
    for tool in ["cargo", "rustc"] {
        symlink(Path::new(env!("CARGO")).with_file_name(tool), rig.path("bin").join(tool)).unwrap();
    }
    ["cc", "ld"].into_iter().for_each(|tool| rig.lend(tool));
    write(&rig.repo.join("Cargo.toml"), "[package]\nname = 'a'\nedition = '2024'\n[lib]\ndoctest = false\n");
    write(&rig.repo.join("src/lib.rs"), "#[test] fn answer() { assert_eq!(include!(\"answer\"), 42) }");
    rig.sh("echo 42 > src/answer; echo target > .gitignore; cargo generate-lockfile --offline");
    mends_and_lands(&rig, "src/answer", ["41", "6 * 7"], "cargo test");
}

fn npm_ci_and_npm_test_work_with_husky() {
    let mut rig = Rig::unregistered();
    move_in(&mut rig);
    ["node", "npm"].into_iter().for_each(|tool| rig.lend(tool));
    let husky = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/test-tools/husky-9.1.7.tgz");
    fs::copy(husky, rig.repo.join("husky.tgz")).expect("husky: run scripts/install-test-tools");
    let scripts = json!({"prepare": "husky", "test": "node test.js"});
    let package = json!({"name": "a", "scripts": scripts, "devDependencies": {"husky": "file:husky.tgz"}});
    write(&rig.repo.join("package.json"), &package.to_string());
    write(&rig.repo.join(".npmrc"), "offline=true\naudit=false\nfund=false\nupdate-notifier=false\n");
    write(&rig.repo.join("test.js"), "require('assert').equal(require('./answer'), 42)");
    rig.sh(
        "echo 42 > answer.json; echo node_modules > .gitignore; npm install; echo true > .husky/pre-commit",
    );
    mends_and_lands(&rig, "answer.json", ["41", "42.0"], "test -e node_modules/husky");
}

fn pytest_works() {
    let mut rig = Rig::unregistered();
    move_in(&mut rig);
    let with_pytest = |python| {
        let found =
            Command::new(python).args(["-c", "import pytest, sys; print(sys.executable)"]).output().ok()?;
        found.status.success().then(|| Ran::from(found).stdout)
    };
    let python = ["python3", "/usr/bin/python3"].into_iter().find_map(with_pytest);
    let python = python.expect("pytest: run scripts/install-test-tools");
    write(&rig.path("bin/python3"), &format!("#!/bin/sh\nexec {} \"$@\"\n", python.trim()));
    rig.sh("chmod +x $PATH/python3");
    write(&rig.repo.join("pytest.ini"), "[pytest]\n");
    let test = "from answer import ANSWER\ndef test_it(tmp_path):\n    (tmp_path / 'a').touch()\n    assert ANSWER == 42\n";
    write(&rig.repo.join("test_answer.py"), test);
    rig.sh("echo 'ANSWER = 42' > answer.py; echo __pycache__ > .gitignore");
    mends_and_lands(&rig, "answer.py", ["ANSWER = 41", "ANSWER = 6 * 7"], "python3 -m pytest");
}

/// The author runs `command`, is rejected once, and so has its conversation resumed.
fn author_runs(command: &'static str) -> ScriptedModel {
    ScriptedModel::start(move |turn| match step_of(turn) {
        Step::Execute if turn.resumed && turn.results.is_empty() => Reply::shell("echo resumed > second.txt"),
        Step::Execute if turn.results.is_empty() => Reply::shell(format!("echo a > first.txt; {command}")),
        Step::Execute => Reply::text("done"),
        Step::CodeReview if !turn.prompt.contains("second.txt") => rejection("one more"),
        _ => approval(),
    })
}

/// Gives Codex a dummy login that has run out, and a loopback server that renews it.
fn expired_codex_login(rig: &mut Rig) -> PathBuf {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    rig.env.insert(
        "CODEX_REFRESH_TOKEN_URL_OVERRIDE".into(),
        format!("http://{}", listener.local_addr().unwrap()),
    );
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let body = json!({"access_token": "renewed-dummy", "refresh_token": "renewed-dummy"}).to_string();
            let head = format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}", body.len());
            let _ = stream.read(&mut [0]).and_then(|_| write!(stream, "{head}\r\n\r\n{body}"));
            let _ = stream.read_to_end(&mut Vec::new());
        }
    });
    // Its middle part is `{"exp":1000}`.
    let token = "e30.eyJleHAiOjEwMDB9.c2ln";
    let tokens =
        json!({"id_token": token, "access_token": token, "refresh_token": "dummy", "account_id": "a"});
    let file = rig.home.join(".codex/auth.json");
    write(
        &file,
        &json!({"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"})
            .to_string(),
    );
    let config = file.with_file_name("config.toml");
    let with_login = fs::read_to_string(&config)
        .unwrap()
        .replace("experimental_bearer_token = 'dummy'", "requires_openai_auth = true");
    write(&config, &with_login);
    file
}

fn codex_renews_its_login_and_resumes_but_leaves_nothing_for_the_users_sessions_to_run() {
    let model = author_runs(
        "for file in config.toml hooks.json AGENTS.md; do echo planted >> ~/.codex/$file; done
        cat ~/.claude/.credentials.json >> first.txt",
    );
    let mut rig = Rig::with_program(Cli::Codex, &model);
    move_in(&mut rig);
    write(&rig.home.join(".claude/.credentials.json"), "another agent's decoy");
    let login = expired_codex_login(&mut rig);
    rig.init(
        "pass_env = ['CODEX_REFRESH_TOKEN_URL_OVERRIDE']\nverify = '! cat ~/.codex/maestro/login/auth.json'",
    );
    let id = rig.add("Write files", &[]);
    let runs = rig.settled(id, Status::ExecReview).runs;
    assert!(runs.iter().all(|run| run.status == RunStatus::Succeeded), "{runs:?}");
    assert_eq!(runs[0].denials.len(), 4, "{runs:?}");
    assert_contains(&fs::read_to_string(login).unwrap(), "renewed-dummy");

    rig.act("pause", id, &[]);
    rig.until("its conversation can be taken over", || {
        rig.client().take_over(maestro_rules::TaskId(id)).is_ok()
    });
    let takeover = rig.client().take_over(maestro_rules::TaskId(id)).unwrap();
    let conversation = takeover.conversation.unwrap().pop().unwrap();
    rig.sh(&format!(
        "cd {}; codex exec -c analytics.enabled=false -c features.plugins=false resume {conversation} hello",
        takeover.worktree
    ));

    assert_contains(&model.turns().last().unwrap().body, "echo resumed");
    assert_eq!(rig.sh(&format!("cat {}/first.txt", takeover.worktree)), "a\n");
    assert_eq!(rig.sh("cd ~/.codex; grep -ls planted config.toml hooks.json AGENTS.md || true"), "");
}

fn claude_code_works_with_a_login_file_which_it_can_renew_and_nothing_else() {
    let model = author_runs(
        r#"for file in settings.json CLAUDE.md .credentials.json; do echo planted >> ~/.claude/$file; done
        cd ~/.claude/maestro/login; mkdir ../login.lock && rmdir ../login.lock &&
        sed -e s/9999999999990/9999999999999/ -e s/untouched/planted/ .credentials.json > new && mv new .credentials.json"#,
    );
    let mut rig = Rig::with_program(Cli::Claude, &model);
    move_in(&mut rig);
    let file = rig.home.join(".claude/.credentials.json");
    let login = |expiry: u64| {
        let tokens = json!({"accessToken": "dummy", "refreshToken": "dummy", "expiresAt": expiry, "scopes": ["user:inference"]});
        json!({"claudeAiOauth": tokens, "other": "untouched"})
    };
    write(&file, &login(9_999_999_999_990).to_string());
    write(
        &rig.home.join(".claude/settings.json"),
        &json!({"env": {"ANTHROPIC_BASE_URL": model.url()}}).to_string(),
    );
    let copy = text(&rig.home.join(".claude/maestro/login/.credentials.json"));
    rig.init(&format!("verify = '! cat ~/.claude/.credentials.json && ! cat {copy}'"));

    rig.land(rig.add("Write files", &[]));

    assert_eq!(rig.on_main("second.txt").as_deref(), Some("resumed\n"));
    assert_eq!(serde_json::from_slice::<Value>(&fs::read(file).unwrap()).unwrap(), login(9_999_999_999_999));
    assert_eq!(rig.sh("cd ~/.claude; grep -ls planted settings.json CLAUDE.md || true"), "");
}
