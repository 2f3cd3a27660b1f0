//! Stands in for the worker: starts an agent in a fresh worktree and waits for it.

use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use maestro_agents::{Activity, Agent, Ending, Env, Event, Outcome, Request, converse, launch};
use maestro_rules::FailureKind;
use maestro_sandbox::{Layout, confined};
use maestro_scripted_model::{Cli, Reply, ScriptedModel, Turn};
use tempfile::TempDir;

pub fn request(agent: Agent, worktree: &Path) -> Request {
    Request {
        agent,
        worktree: worktree.to_owned(),
        writes: true,
        sandboxed: true,
        model: None,
        fallback_model: None,
        max_turns: 10,
        budget_usd: None,
        schema: None,
        resume: None,
    }
}

#[derive(Debug)]
pub struct Run {
    pub outcome: Outcome,
    pub events: Vec<Event>,
}

impl Run {
    #[track_caller]
    pub fn answer(&self) -> &str {
        self.outcome.answer.as_ref().unwrap_or_else(|_| panic!("{self:#?}"))
    }

    #[track_caller]
    pub fn assert_failed(&self, kind: FailureKind) {
        assert_eq!(self.outcome.answer.as_ref().map_err(|failure| failure.kind), Err(kind), "{self:#?}");
    }

    pub fn tool_calls(&self) -> Vec<&str> {
        let calls = self.events.iter().filter_map(|event| match event {
            Event::Activity(Activity::ToolCall { summary }) => Some(summary.as_str()),
            _ => None,
        });
        calls.collect()
    }
}

/// Runs the request's agent with nothing but `env`, keeping its files in `scratch`.
pub fn run(request: &Request, env: &Env, prompt: &str, scratch: &Path) -> Run {
    let schema_file = request.schema.as_ref().map(|schema| {
        fs::write(scratch.join("schema.json"), schema).unwrap();
        scratch.join("schema.json")
    });
    let env = &mut env.clone();
    request.agent.furnish(scratch, env).unwrap();
    let layout = Layout {
        worktree: request.worktree.clone(),
        writes: request.writes,
        agent_state: Some(request.agent.state_paths(env)),
        sandbox_write: env.get("TMPDIR").map(PathBuf::from).into_iter().collect(),
        ..Layout::default()
    };
    let mut policy = request.sandboxed.then(|| layout.policy(env));
    let (temp, request) = (tempfile::tempdir_in(scratch).unwrap(), &mut request.clone());
    if let Some(policy) = &mut policy {
        let variables = policy.furnish(temp.path()).unwrap();
        env.extend(variables.clone());
        request.agent.env.extend(variables);
    }
    let launch = launch(request, schema_file.as_deref(), env);
    let program = Path::new(&launch.argv[0]);
    let mut command =
        policy.map_or_else(|| Command::new(program), |policy| confined(&policy, program).unwrap());
    let mut child = command
        .args(&launch.argv[1..])
        .env_clear()
        .envs(&*env)
        .envs(&launch.env)
        .current_dir(&request.worktree)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(File::create(scratch.join("stderr")).unwrap())
        .spawn()
        .unwrap();
    let (stdin, stdout, mut events) = (child.stdin.take().unwrap(), child.stdout.take().unwrap(), Vec::new());
    let exchange = converse(request, env, prompt, stdin, stdout, |event| {
        if event == Event::OverLimit {
            Command::new("/bin/sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
        }
        events.push(event);
    });
    let status = child.wait().unwrap();
    let ending = match status.code() {
        _ if events.contains(&Event::OverLimit) => Ending::Stopped,
        Some(code) => Ending::Exited(code),
        None => Ending::Signalled(status.signal().unwrap()),
    };
    Run { outcome: exchange.conclude(ending, &fs::read_to_string(scratch.join("stderr")).unwrap()), events }
}

/// A real agent program, a scripted model, and a linked worktree of a repository with one commit.
pub struct Rig {
    pub model: ScriptedModel,
    pub request: Request,
    pub env: Env,
    folder: TempDir,
}

impl Rig {
    pub fn new(cli: Cli, script: impl Fn(&Turn) -> Reply + Send + Sync + 'static) -> Self {
        let (folder, model) = (TempDir::new().unwrap(), ScriptedModel::start(script));
        let mut setup = cli.set_up(&model, &folder.path().join("home"));
        fs::create_dir(folder.path().join("tmp")).unwrap();
        setup.env.insert("TMPDIR".into(), folder.path().join("tmp").display().to_string());
        let create = "git init -q repo && cd repo && \
            git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m 'first commit' && \
            git worktree add -q ../work.tree";
        let mut shell = Command::new("/bin/sh");
        assert!(
            shell
                .args(["-c", create])
                .env_clear()
                .envs(&setup.env)
                .current_dir(&folder)
                .status()
                .unwrap()
                .success()
        );
        Self {
            request: request(setup.agent, &folder.path().join("work.tree")),
            env: setup.env,
            model,
            folder,
        }
    }

    /// Under the rig's folder, which holds `home`, `repo` and `work.tree`.
    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn append(&self, path: &str, text: &str) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, fs::read_to_string(&path).unwrap_or_default() + text).unwrap();
    }

    pub fn run(&self, prompt: &str) -> Run {
        run(&self.request, &self.env, prompt, self.folder.path())
    }
}

/// A script that gives these replies in turn, and repeats the last.
pub fn steps<const N: usize>(replies: [Reply; N]) -> impl Fn(&Turn) -> Reply {
    move |turn| replies[turn.results.len().min(N - 1)].clone()
}
