//! A forge as the API shows it.

use std::collections::BTreeMap;

use maestro_agents::AgentKind;
use maestro_api::{Analysis, AnalyzeParams, ForgeReview, ForgeView, ModuleView};
use maestro_rules::forge::{Forge, PauseKind, Reviewed, Search};
use maestro_rules::{Message, NamedSpending, Outlook, ProjectId, Spending, State, Task, TaskId, Usage};
use maestro_text::Language;

use crate::daemon::now;
use crate::effects::{prompt_file, text};
use crate::live::Glance;
use crate::{Daemon, Result};

impl Daemon {
    pub fn forge_view(&self, id: ProjectId) -> Result<ForgeView> {
        let (glance, state) = (self.live.glance(), self.state());
        let forge = state.find_forge(id)?.clone();
        let (outlook, waiting) = self.forge_outlook(&state, &forge, &glance);
        let (pause, mut spent) = (state.forge_pause(&forge), Usage::default());
        paid_tasks(&state, &forge).for_each(|task| spent += state.task(task).spent);
        drop(state);

        let failed =
            pause.as_ref().filter(|pause| pause.kind == PauseKind::Failure).and_then(|pause| pause.task);
        let asks = pause.as_ref().is_some_and(|pause| pause.kind == PauseKind::Features);
        let asked =
            forge.clarification.iter().filter(|_| asks).flat_map(|clarified| clarified.questions.clone());
        let module = |(at, module): (usize, &maestro_rules::forge::Module)| ModuleView {
            name: module.name.clone(),
            deps: module.deps.clone(),
            stage: module.stage,
            items: module.items.clone(),
            task: module.lane.task,
            retry_count: module.lane.retries,
            review: review(&forge, Reviewed::Module(at)),
        };
        Ok(ForgeView {
            state: forge.snapshot().worded(|message| Language::English.say(message)),
            waiting: waiting.as_ref().map(|message| Language::English.say_with_hint(message)),
            waiting_message: waiting,
            outlook,
            manual_command: failed.map(|task| self.manual_command(task)).transpose()?.flatten(),
            pause,
            project: id,
            idea: forge.wish.idea.clone(),
            depth: forge.wish.depth,
            scale: forge.wish.scale.clone(),
            started_at: forge.started_at,
            ended_at: forge.ended_at,
            cost_usd: spent.cost_usd,
            questions: asked.collect(),
            features: forge.features().to_vec(),
            research: forge.research.iter().flatten().cloned().map(without_texts).collect(),
            documents: forge.documents().collect(),
            modules: forge.modules.iter().enumerate().map(module).collect(),
            reviews: [Reviewed::Architecture, Reviewed::Tasks, Reviewed::System]
                .map(|of| review(&forge, of))
                .into(),
            debts: forge.debts.clone(),
            timeline: forge.timeline(),
            events: forge.own_events().to_vec(),
            tasks: forge.tasks.clone(),
            live_tasks: forge.live_tasks(),
        })
    }

    /// The rules' outlook, and what holds up work that they take to be under way.
    pub(crate) fn forge_outlook(
        &self,
        state: &State,
        forge: &Forge,
        glance: &Glance,
    ) -> (Outlook, Option<Message>) {
        let filing = glance.project_stall(forge.project).filter(|_| state.is_filing(forge.project));
        if let Some(stall) = filing.filter(|stall| stall.needs_person) {
            return (Outlook::NeedsPerson, Some(stall.cause.clone()));
        }
        let stall_of = |task: &Task| glance.stall(task).filter(|stall| stall.needs_person);
        let (outlook, waiting) = state.forge_outlook(forge, now(), |task| stall_of(task).is_some());
        let stall = forge.live_tasks().into_iter().find_map(|task| stall_of(state.task(task)));
        (outlook, waiting.or(stall.map(|stall| stall.cause.clone())))
    }

    /// `None` while its files are being written, unless that is held up.
    pub fn filed_forge(&self, id: ProjectId) -> Result<Option<ForgeView>> {
        let is_filing = self.state().is_filing(id) && self.live.glance().project_stall(id).is_none();
        (!is_filing).then(|| self.forge_view(id)).transpose()
    }

    /// Gives the task's agent the prompt of its last run, in the task's worktree or else the checkout.
    fn manual_command(&self, id: TaskId) -> Result<Option<String>> {
        let runs = self.reader().runs(id)?;
        let with_prompt = runs.iter().rev().map(|run| (run, prompt_file(&self.home, run.id)));
        let Some((run, prompt)) = with_prompt.into_iter().find(|(_, file)| file.exists()) else {
            return Ok(None);
        };
        let Some(agent) = self.config().ok().and_then(|config| config.agent(&run.agent).ok()) else {
            return Ok(None);
        };
        let state = self.state();
        let task = state.task(id);
        let worktree = task
            .slot
            .filter(|_| task.branch.is_some())
            .map(|slot| text(&self.home.worktree(task.project, slot)));
        let quote = |word: &str| shlex::try_quote(word).map(String::from).unwrap_or_default();
        let (folder, prompt) =
            (quote(worktree.as_ref().unwrap_or(&state.project(task.project).root)), quote(&text(&prompt)));
        let program = agent.command.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
        Ok(Some(match agent.kind {
            AgentKind::Claude => format!("cd {folder} && {program} -p < {prompt}"),
            AgentKind::Codex => format!("cd {folder} && {program} exec - < {prompt}"),
            AgentKind::Command => {
                format!("cd {folder} && MAESTRO_STEP={} MAESTRO_TASK={id} {program} < {prompt}", run.step)
            }
            _ => format!("cd {folder} && {} < {prompt}", quote(&agent.command[0])),
        }))
    }

    pub fn analyze_forge(&self, id: ProjectId, params: &AnalyzeParams) -> Result<Analysis> {
        let forge = self.forge(id)?;
        let tasks: Vec<TaskId> = paid_tasks(&self.state(), &forge).collect();
        let mut by_step: BTreeMap<String, Spending> = BTreeMap::new();
        for task in tasks {
            for run in self.reader().runs(task)? {
                let spent = by_step.entry(run.step.to_string()).or_default();
                spent.runs += 1;
                spent.duration_ms +=
                    run.ended_at.map_or(0, |end| end.since(run.started_at).as_millis() as u64);
                spent.input_tokens = spent.input_tokens.saturating_add(run.usage.input_tokens);
                spent.output_tokens = spent.output_tokens.saturating_add(run.usage.output_tokens);
                match run.usage.cost_usd {
                    Some(cost) => *spent.cost_usd.get_or_insert(0.0) += cost,
                    None => spent.runs_of_unknown_cost += 1,
                }
            }
        }
        let mut by_step: Vec<(String, Spending)> = by_step.into_iter().collect();
        let cost = |spent: &Spending| spent.cost_usd.unwrap_or(0.0);
        by_step.sort_by(|(_, a), (_, b)| cost(b).total_cmp(&cost(a)).then(b.duration_ms.cmp(&a.duration_ms)));
        let (proposals, remarks) =
            maestro_forge::analyze(&forge, &params.logs, &by_step, self.project_language(id));
        let spending =
            by_step.into_iter().map(|(step, spending)| NamedSpending { name: Some(step), spending });
        Ok(Analysis { timeline: forge.timeline(), spending: spending.collect(), proposals, remarks })
    }
}

/// Its own tasks, and those that resolved their conflicts.
fn paid_tasks<'a>(state: &'a State, forge: &'a Forge) -> impl Iterator<Item = TaskId> + 'a {
    forge.tasks.iter().flat_map(|&id| [Some(id), state.task(id).remediation]).flatten()
}

fn review(forge: &Forge, reviewed: Reviewed) -> ForgeReview {
    let rounds = forge.rounds(reviewed).clone();
    ForgeReview {
        step: reviewed.step(),
        rounds: rounds.verdicts,
        last: rounds.last,
        open: rounds.open,
        recorded: rounds.recorded,
    }
}

fn without_texts(mut search: Search) -> Search {
    search.found.iter_mut().for_each(|competitor| competitor.text.clear());
    search
}
