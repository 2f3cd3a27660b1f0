pub mod analyze;
mod questions;

use std::env;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use maestro_api::{
    Caller, Client, ContinueParams, ForgeView, OpenForgeParams, OpenedForge, StartForgeParams,
};
use maestro_rules::forge::{Decision, Depth, NewForge, Phase};
use maestro_rules::{Outlook, ProjectId, message};

use super::init;
use crate::context::Context;
use crate::exit::{Error, Exit, Result};
use crate::follow::Follower;
use crate::output;
use crate::render::forge as render;
use crate::render::style::{Mark, with_hint};

#[derive(clap::Args)]
#[command(subcommand_negates_reqs = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// What to build, in a sentence or a page
    #[arg(required = true)]
    idea: Option<String>,
    /// `hands-off` fixes must-fix findings, `normal` gives suggestions one revision too, and `strict` also pauses at
    /// every verdict
    #[arg(long, default_value_t, value_parser = depths())]
    depth: Depth,
    /// How large a solution you want, such as "a weekend script"
    #[arg(long, value_name = "TEXT")]
    scale: Option<String>,
    /// Send no search for similar products
    #[arg(long)]
    no_research: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Answer the pause, with any edits you made to the documents, and follow forge to the next
    ///
    /// In a folder that has a forge's files and no record here, it takes that forge up.
    Continue(ContinueArgs),
    /// Show the phase, the modules and the timeline
    Status {
        /// Watch until the next pause, and show its document, without answering it
        #[arg(short, long)]
        follow: bool,
    },
    /// Propose improvements from the product's logs, the reviews and the costs
    Analyze(analyze::Args),
    /// Give the forge up, so that another idea can start; what has landed stays
    Abandon,
}

#[derive(clap::Args)]
pub struct ContinueArgs {
    /// Have the work revised, or answer a question
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    feedback: Option<String>,
    /// After five rounds of one review: go back to the architecture
    #[arg(long, conflicts_with = "accept_debt")]
    redesign: bool,
    /// After five rounds of one review: record the open findings, and go on
    #[arg(long, conflicts_with = "feedback")]
    accept_debt: bool,
}

fn depths() -> impl TypedValueParser<Value = Depth> {
    let names = [("hands-off", "无脑"), ("normal", "简单"), ("strict", "严格")];
    PossibleValuesParser::new(names.map(|(name, alias)| PossibleValue::new(name).alias(alias)))
        .try_map(|name| name.parse::<Depth>())
}

pub fn run(context: &Context, args: Args) -> Result {
    match args.action {
        Some(Action::Continue(args)) => go_on(context, args),
        Some(Action::Status { follow: false }) => status(context),
        Some(Action::Status { follow: true }) => {
            let opened = open(context, false)?;
            follow(context, opened.forge.project, opened.last_event)
        }
        Some(Action::Analyze(args)) => analyze::run(context, args),
        Some(Action::Abandon) => {
            let view = context.client()?.abandon_forge(open(context, false)?.forge.project)?;
            context.answer(&view, |_| say!("forge_line.abandoned"))
        }
        None => start(context, args),
    }
}

fn start(context: &Context, args: Args) -> Result {
    let idea = args.idea.unwrap_or_default();
    let is_near = |command: &&str| strsim::damerau_levenshtein(&idea.to_lowercase(), command) <= 2;
    if let Some(command) = ["continue", "status", "analyze", "abandon"].into_iter().find(is_near) {
        return Err(Error::Usage(message!("forge_line.did_you_mean", idea = &idea, command = command)));
    }
    let sentinel = sentinel();
    let wish = NewForge { idea, depth: args.depth, scale: args.scale, research: !args.no_research, sentinel };
    let params = StartForgeParams { caller: caller(context)?, wish };
    let opened = noted(context.client()?.start_forge(&params)?);
    follow(context, opened.forge.project, opened.last_event)
}

pub fn go_on(context: &Context, args: ContinueArgs) -> Result {
    let decision = match (args.redesign, args.accept_debt) {
        (true, _) => Decision::Redesign,
        (_, true) => Decision::AcceptDebt,
        _ => Decision::Continue,
    };
    let OpenedForge { forge, is_adopted, last_event, .. } = open(context, true)?;
    let has_more_to_say = args.feedback.is_some() || decision != Decision::Continue;
    // A pause that was reached after the command was given is one that nobody has seen.
    let revision = forge.pause.filter(|_| !is_adopted).map(|pause| pause.revision);
    if revision.is_some() || has_more_to_say {
        let params = ContinueParams { decision, feedback: args.feedback, revision };
        context.client()?.continue_forge(forge.project, &params)?;
    }
    follow(context, forge.project, last_event)
}

fn status(context: &Context) -> Result {
    let view = open(context, false)?.forge;
    let mut fields = serde_json::json!(view.state);
    fields["waiting"] = view.waiting.clone().into();
    context.answer(&fields, |_| render::status(&view))
}

fn open(context: &Context, adopt: bool) -> Result<OpenedForge> {
    let params = OpenForgeParams { caller: caller(context)?, adopt };
    Ok(noted(context.client()?.open_forge(&params)?))
}

pub fn sentinel() -> Option<String> {
    let path = std::path::absolute(env::var_os("SENTINEL_PATH")?).ok()?;
    Some(path.to_string_lossy().into_owned())
}

pub fn caller(context: &Context) -> Result<Caller> {
    Ok(Caller { path: context.folder()?, search_path: init::search_path(), locale: maestro_text::locale() })
}

fn noted(opened: OpenedForge) -> OpenedForge {
    opened.notes.iter().for_each(|note| output::note(&Mark::Caution.before(with_hint(note))));
    opened
}

fn follow(context: &Context, project: ProjectId, mut after: u64) -> Result {
    let client = &context.watching_client()?;
    let view = loop {
        let follower = Follower::new();
        follower.exit_on_interrupt(&message!("forge_line.left_running"));
        let Some(mut view) = follower.follow_forge(client, project, after)? else {
            return Ok(Exit::Interrupted);
        };
        if context.json || !output::is_attended() {
            break view;
        }
        let Some(answers) = questions::ask(&mut view.questions) else { break view };
        after = client.project(project)?.last_event;
        let revision = view.pause.map(|pause| pause.revision);
        client.continue_forge(
            project,
            &ContinueParams { feedback: Some(answers), revision, ..Default::default() },
        )?;
    };
    output::note("");
    if context.json { output::json(&view) } else { output::line(&at_rest(client, &view)?) }?;
    Ok(match view.outlook {
        Outlook::Finished if view.state.phase == Phase::Done => Exit::Done,
        Outlook::Finished => Exit::Failed,
        _ => Exit::NeedsPerson,
    })
}

/// With the whole of the document that the pause is on.
pub fn at_rest(client: &Client, view: &ForgeView) -> Result<String> {
    let document = view.pause.as_ref().and_then(|pause| pause.document);
    let text = document.map(|document| client.forge_document(view.project, document)).transpose()?;
    Ok(render::at_rest(view, document.zip(text.as_ref().map(|document| &*document.text))))
}
