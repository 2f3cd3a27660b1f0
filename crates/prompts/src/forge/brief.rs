//! The brief: all that an agent with a fresh context knows about the product.

use std::collections::BTreeMap;

use maestro_rules::forge::{
    Assessment, Clarification, Debt, Document, Forge, ForgeState, ItemFinding, Module, NewForge, Reviewed,
    Rounds, Search, axes, decisions_file, test_results_file,
};
use maestro_rules::{Message, Step, message};
use maestro_text::Language;
use minijinja::value::Serde;
use serde::Serialize;

use super::skills::{self, Skill};
use crate::render::ENVIRONMENT;

/// The brief's last section, which is read back from disk before a run starts.
pub const RUN_STATUS_HEADING: &str = "## Run status";

/// What a brief needs that is not in the forge's state.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Inputs {
    /// Forge's documents as they now stand.
    pub documents: BTreeMap<Document, String>,
    pub user_profile: Option<String>,
    /// The name and decision record of each earlier module that has one.
    pub decisions: Vec<(String, String)>,
}

/// Forge's part of a prompt.
#[derive(Clone, Debug, Serialize)]
pub struct Briefing {
    /// The text of `forge-brief.md`.
    pub brief: String,
    skills: Vec<Skill>,
    axes: &'static [&'static str],
    /// A module's decision record and its test results.
    records: Option<[String; 2]>,
}

#[derive(Serialize)]
struct Variables<'a> {
    step: Step,
    role: Option<&'a str>,
    listed: &'a [String],
    wish: &'a NewForge,
    #[serde(flatten)]
    inputs: &'a Inputs,
    clarification: Option<&'a Clarification>,
    research: Option<&'a [Search]>,
    modules: &'a [Module],
    module: Option<&'a Module>,
    records: &'a Option<[String; 2]>,
    /// What the last round left open: to fix for an author, to check first for a reviewer.
    open: &'a [ItemFinding],
    last_review: Option<&'a Assessment>,
    feedback: Vec<&'a str>,
    debts: &'a [Debt],
    run_status: String,
}

/// The review that a step makes or answers, and the step whose work a person's feedback was about.
fn subject<'a>(forge: &'a Forge, step: Step, module: Option<&'a Module>) -> (Option<&'a Rounds>, Step) {
    match step {
        Step::Design | Step::ArchitectureReview => (Some(forge.rounds(Reviewed::Architecture)), Step::Design),
        Step::Breakdown | Step::TaskReview => (Some(forge.rounds(Reviewed::Tasks)), Step::Breakdown),
        Step::SystemReview => (Some(forge.rounds(Reviewed::System)), step),
        _ => (module.map(|module| &module.review), step),
    }
}

impl Briefing {
    /// `on_target` reads a file from the target, if it is there.
    pub fn new(
        forge: &Forge,
        step: Step,
        module: Option<&str>,
        inputs: &Inputs,
        on_target: impl Fn(&str) -> Result<Option<String>, Message>,
    ) -> Result<Self, Message> {
        let status = forge.snapshot_of(module).worded(|message| Language::English.say(message));
        let module = module.and_then(|name| forge.module(name));
        let (rounds, about) = subject(forge, step, module);
        let open = rounds.map_or(&[][..], |rounds| &rounds.open);
        let (role, listed) = skills::table(step, !open.is_empty(), status.retry_count);
        let records = module.map(|module| [decisions_file(&module.name), test_results_file(&module.name)]);
        let said = forge.feedback.iter().filter(|(step, _)| *step == about).map(|(_, text)| text);
        let variables = Variables {
            step,
            role,
            listed: &listed,
            wish: &forge.wish,
            inputs,
            clarification: forge.clarification.as_ref(),
            research: forge.research.as_deref(),
            modules: &forge.modules,
            module,
            records: &records,
            open,
            last_review: rounds.and_then(|rounds| rounds.last.as_ref()),
            feedback: said
                .chain(module.iter().flat_map(|module| &module.feedback))
                .map(String::as_str)
                .collect(),
            debts: &forge.debts,
            run_status: run_status(&status),
        };
        let brief =
            ENVIRONMENT.get_template("forge/brief").and_then(|template| template.render(Serde(variables)));
        let brief = brief.map_err(|error| message!("forge.cannot_brief", cause = error))?;
        let skills = role.map(|role| skills::load(role, &listed, on_target)).transpose()?.unwrap_or_default();
        Ok(Self { brief, skills, axes: axes(step), records })
    }
}

/// The section that a brief ends with: the state's fields, one a line.
fn run_status(state: &ForgeState) -> String {
    const FIELDS: [&str; 9] = [
        "phase",
        "current_module",
        "current_task_index",
        "must_fix_count",
        "suggestion_count",
        "retry_count",
        "review_round",
        "locked",
        "module_review_passed",
    ];
    let state = serde_json::json!(state);
    let line = |field: &str| {
        let value = state[field].as_str().map_or_else(|| state[field].to_string(), str::to_owned);
        format!("{}\n", format!("- {field}: {value}").trim_end())
    };
    format!("{RUN_STATUS_HEADING}\n\n{}", FIELDS.map(line).concat())
}

/// A stranger's text, in a tag that it cannot close: it is left with no `<` of its own.
pub(crate) fn external_content(text: &str, source: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;");
    format!("<external_content source=\"{source}\">\n{}\n</external_content>", text.trim_end())
}
