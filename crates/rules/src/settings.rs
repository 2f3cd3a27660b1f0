//! A project's settings. The field comments are the reference that people read.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Complexity, Gate, Message, Role, Span, message};

const MAX_CONCURRENCY: u32 = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The branch where work lands.
    pub target: String,
    /// The agent for every role that `agents` does not name.
    pub agent: String,
    /// An agent for each role: `planner`, `executor`, `reviewer`, `conflict`.
    pub agents: BTreeMap<Role, String>,
    /// The model for planners and executors. Reviews are never downgraded by it.
    pub model: Option<String>,
    /// A model for each role and complexity, as in `models.reviewer.hard`.
    pub models: BTreeMap<Role, BTreeMap<Complexity, String>>,
    /// Which tasks start by themselves: none (`manual`), easy ones (`auto-easy`) or all (`auto-approved`).
    pub autonomy: Autonomy,
    /// Approve a plan of five or fewer easy subtasks without asking. Acts only under `auto-approved`.
    pub auto_approve_plan: bool,
    /// Land a change that passed `verify` and both reviews, and raised no flag, without asking. Acts only under
    /// `auto-approved`.
    pub auto_approve_exec: bool,
    /// How many tasks run at once.
    pub concurrency: u32,
    /// New tasks wait while this many await approval.
    pub max_awaiting_review: u32,
    /// How often a failed task is tried again before it needs attention.
    pub max_retries: u32,
    /// The wait after an agent's error or timeout. It doubles each time.
    #[schemars(with = "String")]
    pub retry_backoff: Span,
    /// The longest a planner's or author's run may take.
    #[schemars(with = "String")]
    pub timeout: Span,
    /// The shell command that runs the project's tests.
    pub verify: Option<String>,
    /// More shell commands that must pass, by name. They run in this order, before `verify`.
    #[schemars(with = "BTreeMap<String, String>")]
    #[schema(value_type = BTreeMap<String, String>)]
    pub checks: IndexMap<String, String>,
    /// The longest that `setup`, a check or `verify` may take.
    #[schemars(with = "String")]
    pub gate_timeout: Span,
    /// How often a red command is run again before anyone is blamed.
    pub gate_retries: u32,
    /// The message of a task's commits, with `{title}` and `{id}` filled in.
    pub commit_template: String,
    /// The most lines a change may add and remove, lock files and generated files aside.
    pub max_diff_lines: u64,
    /// The shell command that makes a worktree ready. It runs again when a lock file changes.
    pub setup: Option<String>,
    /// Globs for ignored files, such as `.env`, to copy from your checkout into every worktree.
    pub copy: Vec<String>,
    /// Whether worktrees get their submodules.
    pub submodules: bool,
    /// Environment variables for every run and gate.
    pub env: BTreeMap<String, String>,
    /// Text for every prompt.
    pub agent_rules: Option<String>,
    /// Your locale at `init`, unless it meant English. Agents and notifications use its language if `config.toml`
    /// sets no `language`.
    pub locale: Option<String>,
    /// The most one task may cost over its whole life, in US dollars.
    pub task_budget_usd: Option<f64>,
    /// The most the project may cost in a calendar day, in US dollars.
    pub daily_budget_usd: Option<f64>,
    /// Whether the operating system confines runs and gates: `on` or `off`.
    pub sandbox: Switch,
    /// More paths that every run and gate may write.
    pub sandbox_write: Vec<String>,
    /// Credential files that runs and gates may read all the same, as a private dependency may need.
    pub sandbox_read: Vec<String>,
    /// Names of credential variables that runs and gates get all the same.
    pub pass_env: Vec<String>,
    /// Where forge searches GitHub for similar products.
    pub github_api_url: String,
    /// Where forge searches Product Hunt, if `PRODUCT_HUNT_TOKEN` is set.
    pub product_hunt_api_url: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Autonomy {
    Manual,
    AutoEasy,
    AutoApproved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Switch {
    On,
    Off,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            target: String::new(),
            agent: String::new(),
            agents: BTreeMap::new(),
            model: None,
            models: BTreeMap::new(),
            autonomy: Autonomy::AutoApproved,
            auto_approve_plan: false,
            auto_approve_exec: false,
            concurrency: 1,
            max_awaiting_review: 50,
            max_retries: 2,
            retry_backoff: Span::seconds(30),
            timeout: Span::seconds(30 * 60),
            verify: None,
            checks: IndexMap::new(),
            gate_timeout: Span::seconds(10 * 60),
            gate_retries: 1,
            commit_template: "{title} (task {id})".to_owned(),
            max_diff_lines: 2000,
            setup: None,
            copy: Vec::new(),
            submodules: true,
            env: BTreeMap::new(),
            agent_rules: None,
            locale: None,
            task_budget_usd: None,
            daily_budget_usd: None,
            sandbox: Switch::On,
            sandbox_write: Vec::new(),
            sandbox_read: Vec::new(),
            pass_env: Vec::new(),
            github_api_url: "https://api.github.com".to_owned(),
            product_hunt_api_url: "https://api.producthunt.com/v2/api/graphql".to_owned(),
        }
    }
}

impl Settings {
    pub fn agent_for(&self, role: Role) -> &str {
        self.agents.get(&role).unwrap_or(&self.agent)
    }

    /// The project's commands in the order they run. A blank one counts as not set.
    pub fn commands(&self) -> impl Iterator<Item = (Gate, &str)> {
        let setup = self.setup.iter().map(|command| (Gate::Setup, command));
        let checks = self.checks.iter().map(|(name, command)| (Gate::Check(name.clone()), command));
        let verify = self.verify.iter().map(|command| (Gate::Verify, command));
        let all = setup.chain(checks).chain(verify);
        all.map(|(gate, command)| (gate, command.as_str())).filter(|(_, command)| !command.trim().is_empty())
    }

    pub fn command(&self, wanted: &Gate) -> Option<&str> {
        self.commands().find(|(gate, _)| gate == wanted).map(|(_, command)| command)
    }

    /// Whether any command judges a tree. `setup` alone only prepares for those.
    pub fn has_tests(&self) -> bool {
        self.commands().any(|(gate, _)| gate != Gate::Setup)
    }

    pub fn approves_plans(&self) -> bool {
        self.auto_approve_plan && self.autonomy == Autonomy::AutoApproved
    }

    pub fn approves_changes(&self) -> bool {
        self.auto_approve_exec && self.autonomy == Autonomy::AutoApproved
    }

    /// Whether a tree's result under these settings holds under the others too.
    pub(crate) fn tests_like(&self, other: &Self) -> bool {
        self.commands().eq(other.commands())
            && (&self.target, &self.copy, &self.env) == (&other.target, &other.copy, &other.env)
            && (self.submodules, self.sandbox, self.gate_timeout)
                == (other.submodules, other.sandbox, other.gate_timeout)
            && (&self.sandbox_write, &self.sandbox_read) == (&other.sandbox_write, &other.sandbox_read)
            && self.pass_env == other.pass_env
    }

    /// Checks what the types cannot. A fault comes with the key it is about.
    pub fn validate(&self) -> Result<(), (&'static str, Message)> {
        let positive = |budget: Option<f64>| budget.is_none_or(|usd| usd.is_finite() && usd > 0.0);
        let above_zero = [
            ("concurrency", self.concurrency > 0),
            ("max_awaiting_review", self.max_awaiting_review > 0),
            ("max_diff_lines", self.max_diff_lines > 0),
            ("timeout", !self.timeout.0.is_zero()),
            ("gate_timeout", !self.gate_timeout.0.is_zero()),
            ("task_budget_usd", positive(self.task_budget_usd)),
            ("daily_budget_usd", positive(self.daily_budget_usd)),
        ];
        if let Some((key, _)) = above_zero.into_iter().find(|(_, holds)| !holds) {
            return Err((key, message!("invalid.not_above_zero", key = key)));
        }
        if self.concurrency > MAX_CONCURRENCY {
            return Err(("concurrency", message!("invalid.concurrency", most = MAX_CONCURRENCY)));
        }
        if let Some(name) = self.env.keys().find(|name| name.is_empty() || name.contains(['=', '\0'])) {
            return Err(("env", message!("invalid.variable_name", name = name)));
        }
        let unfilled = self.commit_template.replace("{title}", "x").replace("{id}", "1");
        if unfilled.trim().is_empty() || unfilled.contains(['{', '}']) {
            return Err(("commit_template", message!("invalid.commit_template")));
        }
        Ok(())
    }
}
