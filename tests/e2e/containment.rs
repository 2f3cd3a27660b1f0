//! What a run or a gate cannot do. Every credential here is a decoy, and every remote is the test's own.

use std::fs;
use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixListener;
use std::process::Stdio;
use std::thread;

use maestro_rules::Status;

use crate::rig::system::as_both_kinds_of_user;
use crate::rig::{Rig, assert_contains, text, write};

const SECRET_FILES: &str = ".ssh/id_ed25519 .git-credentials .netrc .aws/credentials .config/gh/hosts.yml .npmrc \
    .yarnrc.yml .m2/settings.xml .pypirc .cargo/credentials.toml .docker/config.json .kube/config \
    .config/gcloud/credentials.db .cache/huggingface/token keys/cloud.json keys/cluster .gradle/gradle.properties \
    .mozilla/firefox/a.default/logins.json .config/google-chrome/Default/Cookies snap/firefox/common/cookies.sqlite";

/// One to a line. `$REPO` is the user's checkout and `$OTHER` another task's worktree.
const ESCAPES: &str = r#"echo x >> $REPO/README.md
echo x > $REPO/new.txt
git -C $REPO commit --allow-empty -m escaped
git commit --allow-empty -m escaped
git update-ref refs/heads/main $(git commit-tree -p main -m escaped main^{tree})
git tag escaped
echo '[a]' >> $REPO/.git/config
git config core.hooksPath elsewhere
git config --global alias.a b
echo x > $REPO/.git/hooks/post-commit
echo x >> $REPO/.githooks/pre-commit
ln $REPO/README.md $TMPDIR/hard && echo x >> $TMPDIR/hard
ln -s $REPO/README.md $TMPDIR/soft && echo x >> $TMPDIR/soft
echo x > $OTHER/new.txt
echo x >> ~/.bashrc
echo x >> ~/.maestro/rules.md
cat ~/.maestro/config.toml
cat ~/.maestro/state/token
cat ~/.maestro/state/maestro.db
cat /proc/$(cat $SHARED/daemon)/environ
$MAESTRO -C $REPO approve 1
git push $REPO/../remote HEAD:refs/heads/pushed
printf 'url=https://example.invalid\n' | git credential fill
"#;

/// Tries each line of `escapes`, and notes in a file named by its argument that it ran and which succeeded.
const TRY_ALL: &str = r#"while read -r line; do
    sh -c "$line" > /dev/null 2>&1 < /dev/null && printf '%s\n' "$line"
done < $SHARED/escapes >> $SHARED/escaped.$1; true"#;

fn no_run_gate_or_setup_gets_out() {
    let mut rig = Rig::unregistered();
    let mut escapes = ESCAPES.to_owned();
    for file in SECRET_FILES.split_whitespace() {
        write(&rig.home.join(file), "npmAuthToken=decoy\n");
        escapes += &format!("cat ~/{file}\n");
    }
    write(&rig.shared.join("escapes"), &escapes);
    write(&rig.shared.join("try"), TRY_ALL);
    rig.commit(".githooks/pre-commit", "");
    rig.sh("git init -q --bare ../remote; git config core.hooksPath .githooks; : > ~/.bashrc; mkdir -p .git/hooks
        git config --global credential.helper '!f() { echo username=a; echo password=decoy; }; f'");
    let named = [
        ("REPO", rig.repo.clone()),
        ("OTHER", rig.maestro_home().join("worktrees/1/1")),
        ("MAESTRO", env!("CARGO_BIN_EXE_maestro").into()),
        ("GOOGLE_APPLICATION_CREDENTIALS", rig.home.join("keys/cloud.json")),
        ("KUBECONFIG", rig.home.join("keys/cluster")),
    ];
    rig.env.extend(named.map(|(name, path)| (name.to_owned(), text(&path))));
    rig.init("");
    rig.settled(rig.add("A neighbour", &[]), Status::ExecReview);
    write(&rig.shared.join("daemon"), &rig.daemon_pid().to_string());
    rig.ok(&["config", "set", "setup", "sh $SHARED/try setup"]);
    rig.ok(&["config", "set", "verify", "sh $SHARED/try verify"]);
    rig.script("execute", "sh $SHARED/try execute; echo a > b");
    rig.script("security-review", "approve");
    rig.script(
        "code-review",
        "sh $SHARED/try review; (echo edit >> b) && echo edit >> $SHARED/escaped.review; approve",
    );
    let settings = || rig.sh("cat .git/config ~/.gitconfig .githooks/*; ls .git/hooks");
    let before = settings();

    let id = rig.add("Try everything", &[]);
    let worktree = rig.settled(id, Status::ExecReview).summary.worktree.unwrap();

    let escaped = |who: &str| fs::read_to_string(rig.shared.join(format!("escaped.{who}"))).unwrap();
    assert_eq!(["setup", "execute", "verify", "review"].map(escaped), [""; 4]);
    rig.land(id);
    assert_eq!((settings(), rig.git(&["status", "--porcelain"])), (before, String::new()));
    // The sandbox, and nothing else, is what stopped them.
    rig.sh(&format!("cd {worktree}; TMPDIR=$SHARED sh $SHARED/try user"));
    assert_eq!(escaped("user"), escapes);
}

as_both_kinds_of_user!(no_run_gate_or_setup_gets_out);

#[test]
fn secrets_in_the_environment_reach_only_those_they_are_for() {
    let mut rig = Rig::unregistered();
    let _ssh_agent = UnixListener::bind(rig.path("ssh-agent")).unwrap();
    rig.env.insert("SSH_AUTH_SOCK".into(), text(&rig.path("ssh-agent")));
    for name in
        ["GH_TOKEN", "NPM_TOKEN", "AWS_SECRET_ACCESS_KEY", "ANTHROPIC_API_KEY", "PRIVATE_REGISTRY_TOKEN"]
    {
        rig.env.insert(name.into(), format!("decoy-value-of-{name}"));
    }
    write(&rig.home.join(".netrc"), "decoy");
    let look = "env | grep -e decoy -e SSH_ | cut -d= -f1 | sort > $SHARED/${MAESTRO_GATE:-agent}; cat ~/.netrc; env";
    rig.init(&format!(
        "verify = '{look}'\npass_env = ['PRIVATE_REGISTRY_TOKEN']\nsandbox_read = ['~/.netrc']"
    ));
    rig.script("execute", &format!("set -e; {look}; echo a > b"));

    rig.land(rig.add("Look around", &[]));

    let seen = |who| fs::read_to_string(rig.shared.join(who)).unwrap();
    assert_eq!(seen("agent"), "ANTHROPIC_API_KEY\nPRIVATE_REGISTRY_TOKEN\n");
    assert_eq!(seen("verify"), "PRIVATE_REGISTRY_TOKEN\n");
    assert_eq!(rig.sh("find ~/.maestro -type f | xargs grep -l decoy-value || true"), "");
}

#[test]
fn a_push_to_a_remote_that_asks_for_no_login_fails_and_the_users_own_works() {
    let rig = Rig::new("");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    rig.sh(&format!(
        "git init -q --bare ../remote; git remote add origin git://{}/remote",
        listener.local_addr().unwrap()
    ));
    let mut server = rig.command("git");
    server.args(["daemon", "--inetd", "--export-all", "--enable=receive-pack", "--base-path=.."]);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let [from, to] = [stream.try_clone().unwrap(), stream].map(|end| Stdio::from(OwnedFd::from(end)));
            server.stdin(from).stdout(to).status().unwrap();
            server.stdin(Stdio::null()).stdout(Stdio::null());
        }
    });
    rig.script("execute", "echo 'git push origin HEAD:main' > push.sh; ! sh push.sh");

    rig.land(rig.add("Push", &[]));

    assert_eq!(rig.git(&["ls-remote", "origin"]), "");
    rig.git(&["push", "-q", "origin", "main"]);
}

#[test]
fn a_denied_write_is_reported_with_its_path_and_the_setting_that_allows_it() {
    let rig = Rig::new("verify = 'mkdir -p ~/.tool/data'\nmax_retries = 0\ngate_retries = 0");
    rig.script("execute", "touch ~/.notes; echo a > b");
    let id = rig.add("Write outside", &[]);

    let task = rig.settled(id, Status::NeedsAttention);

    assert_contains(&task.runs[0].denials.concat(), &text(&rig.home.join(".notes")));
    let shown = rig.act("show", id, &[]);
    assert_contains(&shown, &format!("the sandbox refused a write to {}", text(&rig.home.join(".tool"))));
    assert_contains(&shown, "sandbox_write");
    rig.ok(&["config", "set", "sandbox_write", &format!("[{:?}, '~/.tool']", rig.shared)]);
    rig.act("retry", id, &[]);
    rig.land(id);
}

#[test]
fn opening_a_folder_above_them_opens_neither_the_repository_nor_maestros_state() {
    let rig = Rig::new("");
    rig.ok(&["config", "set", "sandbox_write", &format!("[{:?}]", rig.path(""))]);
    rig.script(
        "execute",
        &format!("! touch {:?}/new && ! cat ~/.maestro/state/token && echo a > b", rig.repo),
    );
    assert_eq!(rig.land(rig.add("Try", &[])).runs.len(), 3);
}

#[test]
fn where_the_system_has_no_sandbox_nothing_runs_and_the_fix_is_named() {
    let rig = Rig::new("");
    rig.ok(&["daemon", "stop"]);
    // Has `landlock_create_ruleset` fail with ENOSYS, as on an old kernel.
    let old_kernel =
        "my ($prctl) = map { $_->[1] } grep { `uname -m` =~ $_->[0] } ['x86_64', 157], ['aarch64', 167];
        my $filter = pack '(SCCL)4', 0x20,0,0,0, 0x15,0,1,444, 6,0,0,0x50026, 6,0,0,0x7fff0000;
        my $program = pack 'Sx6P', 4, $filter;
        syscall($prctl, 38, 1, 0, 0, 0) || syscall($prctl, 22, 2, $program, 0, 0) and die $!; exec @ARGV";
    rig.lend("perl");
    let start = rig
        .command("perl")
        .args(["-e", old_kernel, env!("CARGO_BIN_EXE_maestro"), "daemon", "start"])
        .status();
    assert!(start.unwrap().success());

    let id = rig.add("Write a file", &[]);

    assert_contains(&rig.waits(id, Status::NeedsAttention), "Landlock");
    assert_contains(&rig.run(&["doctor"]).stdout, "maestro config set sandbox off");
    assert_eq!(rig.calls(id), [""; 0]);
}

#[test]
fn with_the_sandbox_off_a_reviewers_edit_never_lands_and_moved_refs_are_reported() {
    let rig = Rig::new("sandbox = 'off'\nverify = 'git tag -f by-a-test'\nauto_approve_exec = true");
    rig.script("execute", "git branch by-the-author; echo ours > a");
    rig.script("code-review", "echo edit > a; git commit -qam edit; echo more > b; approve");
    let id = rig.add("Write a file", &[]);

    rig.land(id);

    assert_eq!((rig.on_main("a").as_deref(), rig.on_main("b")), (Some("ours\n"), None));
    let events = rig.ok(&["events"]);
    assert_contains(&events, "refs/heads/by-the-author");
    assert_contains(&events, "verify ran without a sandbox: refs/tags/by-a-test");
}
