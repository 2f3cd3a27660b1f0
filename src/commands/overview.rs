//! `maestro` with no command.

use maestro_api::{ProjectView, TaskSummary, TasksQuery};
use maestro_rules::{Status, message};
use maestro_text::inert_line;

use crate::context::Context;
use crate::exit::Result;
use crate::render::style::{Mark, bold, dim, lines, section, with_hint};
use crate::render::task;
use crate::render::units::cost;

const TASKS_SHOWN: usize = 15;

#[derive(serde::Serialize)]
struct Overview {
    projects: Vec<ProjectView>,
    needs_person: Vec<TaskSummary>,
    running: Vec<TaskSummary>,
    waiting: Vec<TaskSummary>,
}

pub fn run(context: &Context) -> Result {
    let (here, client) = (context.project_if_any()?, context.client()?);
    let tasks = client
        .tasks(&TasksQuery { project: here.as_ref().map(|project| project.id), unfinished: Some(true) })?;
    let projects = here.map_or_else(|| client.projects(), |project| Ok(vec![project]))?;
    let (needs_person, others): (Vec<_>, Vec<_>) = tasks.into_iter().partition(|task| task.needs_person);
    let (running, waiting) = others.into_iter().partition(|task| task.waiting.is_none());
    context.answer(&Overview { projects, needs_person, running, waiting }, |overview| {
        if overview.projects.is_empty() {
            return with_hint(&message!("overview.welcome"));
        }
        overview.projects.iter().map(|project| render(overview, project)).collect::<Vec<_>>().join("\n\n")
    })
}

fn render(overview: &Overview, project: &ProjectView) -> String {
    let mut heading =
        vec![format!("{}  {}", bold(inert_line(&project.name)), dim(inert_line(&project.root)))];
    heading.extend(project.cost_today_usd.map(|usd| dim(say!("overview.today", cost = cost(Some(usd))))));
    heading
        .extend(project.paused.then(|| Mark::Caution.before(with_hint(&message!("waiting.project_paused")))));
    heading.extend(project.paused_agents.iter().map(|agent| Mark::Caution.before(with_hint(&agent.message))));
    let groups = [
        (say!("heading.needs_you"), &overview.needs_person),
        (say!("heading.running"), &overview.running),
        (say!("heading.waiting"), &overview.waiting),
    ];
    let mut sections = vec![lines(heading)];
    sections.extend(
        project.forge_pause.iter().map(|pause| section(say!("forge_line.name"), &with_hint(&pause.message))),
    );
    for (title, tasks) in groups {
        let mut tasks: Vec<_> = tasks.iter().filter(|task| task.project == project.id).collect();
        tasks.sort_by_key(|task| !(task.status.awaits_approval() || task.status == Status::NeedsAttention));
        if !tasks.is_empty() {
            sections.push(section(title, &task::briefs(&tasks, TASKS_SHOWN)));
        }
    }
    if sections.len() == 1 {
        sections.push(with_hint(&message!("overview.idle")));
    }
    sections.join("\n\n")
}
