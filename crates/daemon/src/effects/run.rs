//! Running an agent, and reading its answer.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use maestro_agents::{Agent, AgentKind, Request};
use maestro_rules::{
    AgentFailure, Answer, CLAUDE_DEFAULT, CommitId, Complexity, FailureKind, Outcome, Report as Written,
    Role, RunEnd, RunOrder, Switch, Task, chosen_model, fallback_model,
};
use maestro_text::Language;
use maestro_worker::{Job, JobResult, Report, Work};

use super::job::Place;
use super::{Doing, environment};
use crate::live::Running;
use crate::{Error, Result, lock};

const PROBE_PROMPT: &str =
    "This only checks that you can be reached. Use no tool, and reply with the word: ready";
const PROBE_TIMEOUT: Duration = Duration::from_secs(120);
const PROBE_TURNS: u32 = 2;

/// Both reviews share a worktree, and may end at the same moment.
static REWINDING: Mutex<()> = Mutex::new(());

type Reading = std::result::Result<Answer, AgentFailure>;

/// Who does a run.
struct Cast {
    agent: Agent,
    /// `None` leaves the choice to the agent.
    model: Option<String>,
}

impl Doing<'_> {
    fn cast(&self, agent: &str, role: Role, complexity: Complexity) -> Result<Cast> {
        let agent = self.daemon.config()?.agent(agent).map_err(Error::failed)?;
        let env = environment(self.daemon, &self.settings);
        let has_no_default = agent.kind == AgentKind::Claude && agent.configured_model(&env).is_none();
        let chosen = chosen_model(&self.settings, role, complexity, |name| env.get(name).cloned());
        Ok(Cast { model: chosen.or_else(|| has_no_default.then(|| CLAUDE_DEFAULT.to_owned())), agent })
    }

    pub(super) fn run(&self, order: &RunOrder) -> Result<Outcome> {
        let task = self.task()?;
        let complexity = task.complexity.unwrap_or(Complexity::Easy);
        // A run that is under way is seen to its end even if its agent is no longer configured.
        let cast = self.cast(&order.agent, order.step.role(), complexity);
        let cast = cast.map(|cast| Cast { model: order.fallback_model.clone().or(cast.model), ..cast });
        let model = cast.as_ref().ok().and_then(|cast| {
            cast.model
                .clone()
                .or_else(|| cast.agent.configured_model(&environment(self.daemon, &self.settings)))
        });
        let is_claude = cast.as_ref().is_ok_and(|cast| cast.agent.kind == AgentKind::Claude);
        self.running.progress().model.clone_from(&model);

        let describe = || self.describe_run(order, &task, cast?, complexity).map(Some);
        let Some(report) = self.see_through(describe)? else { return Ok(Outcome::Interrupted) };
        let mut end = self.conclude(&order.agent, report, |text| {
            maestro_prompts::parse(order.step, text, task.depth)
                .and_then(|answer| self.vet(order.step, answer))
                .map_err(|fault| AgentFailure::new(FailureKind::InvalidAnswer, Language::English.say(&fault)))
        });
        let stand_in =
            model.as_deref().filter(|_| is_claude).and_then(|model| fallback_model(&self.settings, model));
        end.fallback_model = stand_in.map(str::to_owned);
        end.model = end.model.or(model);
        if let Err(failure) = &mut end.answer
            && matches!(
                failure.kind,
                FailureKind::Crashed | FailureKind::InvalidAnswer | FailureKind::CannotStart
            )
            && let Err(full) = self.require_room()
        {
            *failure = AgentFailure::new(FailureKind::WorkerLost, Language::English.say(&full.message));
        }
        self.withdraw_brief(order, &task);
        end.moved_refs = self.moved_refs()?;
        if self.settings.sandbox == Switch::Off
            && let Some(head) = task.head.as_ref().filter(|_| order.step.role() == Role::Reviewer)
        {
            self.undo_review(order, head)?;
        }
        Ok(Outcome::Ran(Box::new(end)))
    }

    fn undo_review(&self, order: &RunOrder, head: &CommitId) -> Result<()> {
        let _one_at_a_time = lock(&REWINDING);
        self.running.progress().has_ended = true;
        let is_reviewing = |other: &Arc<Running>| {
            other.effect.task == self.effect.task && other.effect.work.is_job() && !other.progress().has_ended
        };
        match self.slot(order.slot)?.rewind(head) {
            Ok(saved) => self.tell_saved(&saved),
            // The other reviewer may be editing at this moment, and is undone in its turn.
            Err(_) if self.daemon.live.all().iter().any(is_reviewing) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn describe_run(&self, order: &RunOrder, task: &Task, cast: Cast, complexity: Complexity) -> Result<Job> {
        let prompt = self.prompt(order, task)?;
        self.keep_forge_prompt(task, &prompt)?;
        let request = Request {
            writes: order.step.writes(),
            max_turns: order.step.max_turns(complexity),
            budget_usd: order.budget_usd,
            schema: maestro_prompts::schema(order.step).map(|strict| cast.agent.answer_schema(strict)),
            resume: order.resume.clone(),
            ..self.request(cast, self.worktree(order.slot))
        };
        self.agent_job(request, &order.step.to_string(), prompt, order.step.timeout(&self.settings))
    }

    /// The least that can be asked of an agent: to read, briefly.
    fn request(&self, cast: Cast, worktree: std::path::PathBuf) -> Request {
        Request {
            agent: cast.agent,
            worktree,
            writes: false,
            sandboxed: self.settings.sandbox == Switch::On,
            model: cast.model,
            fallback_model: None,
            max_turns: PROBE_TURNS,
            budget_usd: None,
            schema: None,
            resume: None,
        }
    }

    fn agent_job(&self, request: Request, step: &str, prompt: String, timeout: Duration) -> Result<Job> {
        let variables =
            [("MAESTRO_STEP", step.to_owned()), ("MAESTRO_MODEL", request.model.clone().unwrap_or_default())];
        let variables = variables.map(|(name, value)| (name.to_owned(), value)).into();
        let agent = request.agent.clone();
        let place = Place { worktree: request.worktree.clone(), writes: request.writes, agent: Some(&agent) };
        self.job(place, variables, timeout, Work::Agent { request: Box::new(request), prompt })
    }

    pub(super) fn probe(&self, agent: &str, role: Role) -> Result<Outcome> {
        let describe = || {
            // Codex starts only inside a repository, and no project's files are any of a probe's business.
            let folder = self.daemon.home.worktrees().join("probe");
            std::fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
            self.daemon.git(&self.settings)?.init(&folder)?;
            let request = self.request(self.cast(agent, role, Complexity::Easy)?, folder);
            self.agent_job(request, "probe", PROBE_PROMPT.to_owned(), PROBE_TIMEOUT).map(Some)
        };
        let Some(report) = self.see_through(describe)? else { return Ok(Outcome::Interrupted) };
        Ok(Outcome::Ran(Box::new(
            self.conclude(agent, report, |text| Ok(Answer::Report(Written::Written(text.to_owned())))),
        )))
    }

    fn conclude(&self, agent: &str, report: Report, read: impl FnOnce(&str) -> Reading) -> RunEnd {
        let mut end = read_report(report, read);
        if let Err(failure) = &mut end.answer
            && failure.kind == FailureKind::Authentication
            && let Some(agent) = self.daemon.config().ok().and_then(|config| config.agent(agent).ok())
        {
            failure.remedy = Some(Box::new(agent.login_remedy(&environment(self.daemon, &self.settings))));
        }
        end
    }
}

fn read_report(report: Report, read: impl FnOnce(&str) -> Reading) -> RunEnd {
    let outcome = match report.result {
        JobResult::Agent(outcome) => outcome,
        JobResult::Failed(failure) => {
            return RunEnd::failed(AgentFailure::new(
                failure.kind(),
                Language::English.say(&failure.message()),
            ));
        }
        JobResult::Command { .. } => return RunEnd::failed(AgentFailure::new(FailureKind::WorkerLost, "")),
    };
    let by_sandbox = report.denials.iter().map(|denial| Language::English.say_with_hint(&denial.message()));
    RunEnd {
        usage: outcome.usage,
        model: outcome.model,
        conversation: outcome.conversation,
        denials: outcome.denials.into_iter().chain(by_sandbox).collect(),
        ..RunEnd::of(outcome.answer.and_then(|text| read(&text)))
    }
}
