//! The tools for tasks. Their answers are kept short, as they fill a model's context.

use maestro_api::{AddParams, TaskSummary, TasksQuery};
use maestro_rules::{Complexity, Dependency, Message, NewTask, Priority, Release, TaskId, message};
use maestro_text::Language;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::tool::Call;
use crate::{Place, forge};

const TASKS_IN_A_GROUP: usize = 20;
const TASKS_IN_A_PAGE: usize = 100;
const MOST_BODY_BYTES: usize = 8000;

/// Add a task to this repository's backlog. Another agent does it from the title and body alone, without this
/// conversation, so put all that it needs in the body. It returns at once, with the task's id.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AddTask {
    /// What to do, in a line.
    title: String,
    /// The details, and how to tell that it is done, in Markdown.
    #[serde(default)]
    body: String,
    /// `easy` (the default) writes the code at once, `medium` writes a spec first, `hard` splits the task into subtasks,
    /// and `auto` lets a planner choose.
    #[serde(default)]
    complexity: Sizing,
    /// 0 is the most urgent, 1 the default, and 2 the least.
    #[serde(default)]
    #[schemars(with = "u8", range(max = 2))]
    priority: Priority,
    /// The ids of tasks that must land first.
    #[serde(default)]
    after: Vec<u32>,
    /// Globs for the only files that it may change. Any file, if left out.
    #[serde(default)]
    scope: Vec<String>,
    /// Do not start it until the user does.
    #[serde(default)]
    hold: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Sizing {
    #[default]
    Easy,
    Medium,
    Hard,
    Auto,
}

impl Call for AddTask {
    const NAME: &'static str = "add_task";
    const ONLY_READS: bool = false;

    fn answer(self, place: &Place) -> Result<Value, Message> {
        let task = NewTask {
            body: self.body,
            complexity: match self.complexity {
                Sizing::Easy => Some(Complexity::Easy),
                Sizing::Medium => Some(Complexity::Medium),
                Sizing::Hard => Some(Complexity::Hard),
                Sizing::Auto => None,
            },
            priority: self.priority,
            deps: self.after.into_iter().map(|id| Dependency::Task(TaskId(id))).collect(),
            scope: self.scope,
            release: if self.hold { Release::Held } else { Release::ByAutonomy },
            ..NewTask::titled(self.title)
        };
        Ok(brief(&place.client.add(&AddParams { project: place.project()?.id, task })?.summary))
    }
}

/// What is going on in this repository: what needs the user, what is running, and what waits and why.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Overview {}

impl Call for Overview {
    const NAME: &'static str = "status";
    const ONLY_READS: bool = true;

    fn answer(self, place: &Place) -> Result<Value, Message> {
        let project = place.project()?;
        let tasks = place.client.tasks(&TasksQuery { project: Some(project.id), unfinished: Some(true) })?;
        let group = |belongs: fn(&&TaskSummary) -> bool| {
            let first: Vec<_> = tasks.iter().filter(belongs).take(TASKS_IN_A_GROUP).map(brief).collect();
            json!({"count": tasks.iter().filter(belongs).count(), "tasks": first})
        };
        let paused_agents =
            project.paused_agents.iter().map(|pause| Language::English.say_with_hint(&pause.message));
        Ok(json!({
            "project": project.name,
            "target": project.settings.target,
            "paused": project.paused,
            "paused_agents": paused_agents.collect::<Vec<_>>(),
            "cost_today_usd": project.cost_today_usd,
            "forge": place.client.forge(project.id).ok().as_ref().map(forge::brief),
            "needs_person": group(|task| task.needs_person),
            "running": group(|task| task.waiting.is_none()),
            "waiting": group(|task| task.waiting.is_some() && !task.needs_person),
        }))
    }
}

/// List this repository's tasks, finished ones too, newest first and a page at a time.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListTasks {
    /// How many to pass over. For the next page, give the `next` of the one before.
    #[serde(default)]
    skip: u32,
}

impl Call for ListTasks {
    const NAME: &'static str = "list_tasks";
    const ONLY_READS: bool = true;

    fn answer(self, place: &Place) -> Result<Value, Message> {
        let tasks =
            place.client.tasks(&TasksQuery { project: Some(place.project()?.id), unfinished: None })?;
        let page: Vec<_> =
            tasks.iter().rev().skip(self.skip as usize).take(TASKS_IN_A_PAGE).map(brief).collect();
        let next = Some(self.skip as usize + page.len()).filter(|&next| next < tasks.len());
        Ok(json!({"count": tasks.len(), "tasks": page, "next": next}))
    }
}

/// Show one task: why it waits, its plan or spec, and its latest attempt with the report, gates and reviews.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ShowTask {
    id: u32,
}

impl Call for ShowTask {
    const NAME: &'static str = "show_task";
    const ONLY_READS: bool = true;

    fn answer(self, place: &Place) -> Result<Value, Message> {
        let task = place.client.task(TaskId(self.id))?;
        if task.summary.project != place.project()?.id {
            return Err(message!("mcp.other_project", id = self.id));
        }
        let mut shown = brief(&task.summary);
        shown["body"] = task.body[..task.body.floor_char_boundary(MOST_BODY_BYTES)].into();
        shown["body_is_cut"] = (task.body.len() > MOST_BODY_BYTES).into();
        shown["branch"] = json!(task.summary.branch);
        shown["cost_usd"] = json!(task.summary.cost_usd);
        shown["deps"] = json!(task.summary.deps);
        shown["children"] = json!(task.children);
        shown["spec"] = json!(task.spec);
        shown["plan"] = json!(task.plan);
        shown["latest_attempt"] = json!(task.attempts.last());
        shown["landed"] = json!(task.landed);
        Ok(shown)
    }
}

fn brief(task: &TaskSummary) -> Value {
    json!({"id": task.id, "title": task.title, "status": task.status, "waiting": task.waiting, "activity": task.activity})
}
