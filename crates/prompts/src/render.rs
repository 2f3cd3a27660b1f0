//! Fills in the templates.

use std::sync::LazyLock;

use maestro_rules::{MAX_DEPTH, MAX_DIFF_BYTES, Message, Step};
use maestro_text::{Language, inert_line};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

use crate::{Context, excerpt};

macro_rules! templates {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../templates/", $name, ".md.j2")))),*]
    };
}

/// A step's template has the step's name.
const TEMPLATES: &[(&str, &str)] = templates![
    "triage",
    "spec",
    "decompose",
    "execute",
    "resolve",
    "code-review",
    "security-review",
    "clarify",
    "design",
    "breakdown",
    "implement",
    "architecture-review",
    "task-review",
    "module-review",
    "system-review",
    "forge/brief",
    "forge/step",
    "forge/review",
    "follow-up",
    "correction",
    "parts/layout",
    "parts/memory",
    "parts/failure",
    "parts/findings",
    "parts/task",
    "parts/conflict",
    "parts/author",
    "parts/review",
    "parts/json",
];

pub(crate) static ENVIRONMENT: LazyLock<Environment<'static>> =
    LazyLock::new(|| environment().expect("the built-in templates are valid"));

/// The context lacks something that the step needs.
#[derive(Debug, thiserror::Error)]
#[error("cannot write the prompt: {0}")]
pub struct RenderError(#[from] minijinja::Error);

#[derive(Serialize)]
struct Variables<'a> {
    #[serde(flatten)]
    context: &'a Context,
    step: Step,
    writes: bool,
    levels_left: u8,
    max_diff_bytes: usize,
    diff_is_cut: bool,
    error: Option<&'a Message>,
}

/// The whole prompt, for a fresh conversation.
pub fn prompt(step: Step, context: &Context) -> Result<String, RenderError> {
    render(&step.to_string(), step, context, None)
}

/// For a conversation that already had the [`prompt`]: only `memory.last_failure`.
pub fn follow_up(step: Step, context: &Context) -> Result<String, RenderError> {
    render("follow-up", step, context, None)
}

/// Asks again after the answer that [`parse`](crate::parse) refused with `error`. Unless the conversation is
/// `resumed`, the whole prompt comes first.
pub fn correction(
    step: Step,
    context: &Context,
    error: &Message,
    resumed: bool,
) -> Result<String, RenderError> {
    let correction = render("correction", step, context, Some(error))?;
    Ok(if resumed { correction } else { format!("{}\n{correction}", prompt(step, context)?) })
}

fn render(name: &str, step: Step, context: &Context, error: Option<&Message>) -> Result<String, RenderError> {
    let variables = Variables {
        context,
        step,
        writes: step.writes(),
        levels_left: MAX_DEPTH.saturating_sub(context.task.depth),
        max_diff_bytes: MAX_DIFF_BYTES,
        diff_is_cut: context.submission.as_ref().is_some_and(|work| work.diff.len() > MAX_DIFF_BYTES),
        error,
    };
    Ok(ENVIRONMENT.get_template(name)?.render(Serde(variables))?)
}

fn environment() -> Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_debug(false);
    environment.add_filter("start", excerpt::start);
    environment.add_filter("end", excerpt::end);
    environment.add_filter("block", excerpt::block);
    environment.add_filter("external", crate::forge::external_content);
    environment.add_filter("line", inert_line);
    environment.add_filter("say", |message: Serde<Message>| inert_line(&Language::English.say(&message)));
    environment.add_filter("hint", |message: Serde<Message>| Language::English.hint(&message));
    for (name, source) in TEMPLATES {
        environment.add_template(name, source)?;
    }
    Ok(environment)
}
