//! `maestro demo forge`: a bill splitter from an empty folder, with one module sent back by its review.

use std::time::Instant;

use maestro_api::{Caller, ContinueParams, StartForgeParams};
use maestro_rules::forge::{Depth, NewForge, PauseKind, Phase};
use maestro_rules::message;
use maestro_text::inert;

use super::stage::Stage;
use super::{Args, keep_the_board_up, register};
use crate::commands::forge::at_rest;
use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::follow::Follower;
use crate::render::style::{Mark, bold, section};
use crate::render::units;
use crate::{interrupt, launch, output};

const IDEA: &str = "a CLI that splits bills";
const SETTINGS: &str = "agent = \"scripted\"\nconcurrency = 2\n";

pub fn run(context: &Context, args: &Args) -> Result {
    let (start, mut follower) = (Instant::now(), Follower::new());
    interrupt::handle(follower.interrupter());
    output::note(&format!("{}\n{}\n", bold(say!("demo.title")), say!("forge_demo.introduction")));
    let stage = Stage::empty("bills", &[("agent.sh", include_str!("forge-agent.sh"))], args.keep)?;
    let client = launch::bystander(stage.home());
    let project = register(&client, &stage, args, SETTINGS)?.project;

    output::note(&bold(format_args!("$ maestro forge \"{IDEA}\" --no-research")));
    let wish = NewForge {
        idea: IDEA.to_owned(),
        depth: Depth::Normal,
        scale: None,
        research: false,
        sentinel: None,
    };
    let caller = Caller { path: project.root, ..Caller::default() };
    let mut after = client.start_forge(&StartForgeParams { caller, wish })?.last_event;
    let view = loop {
        let Some(view) = follower.follow_forge(&client, project.id, after)? else {
            return Ok(Exit::Interrupted);
        };
        output::note(&format!("\n{}\n", at_rest(&client, &view)?));
        match view.pause.as_ref().map(|pause| pause.kind) {
            Some(PauseKind::Features | PauseKind::Architecture) => {}
            _ if view.state.phase == Phase::Done => break view,
            _ => return Err(message!("demo.stuck").into()),
        }
        output::note(&format!("{}\n", Mark::Passed.before(bold(say!("forge_demo.confirming")))));
        follower = Follower::new();
        interrupt::handle(follower.interrupter());
        after = client.project(project.id)?.last_event;
        client.continue_forge(project.id, &ContinueParams::default())?;
    };

    if args.board {
        return keep_the_board_up();
    }

    let tests = stage.run("sh", &["test.sh"])?;
    let shares = stage.run("sh", &["bills", "100", "ann", "bob", "cy"])?;
    context.answer(
        &serde_json::json!({ "scripted": true, "forge": view, "tests": tests, "shares": shares }),
        |_| {
            let end = say!("forge_demo.end", time = units::duration(start.elapsed()));
            [
                section("$ sh test.sh", &inert(&tests)),
                section("$ sh bills 100 ann bob cy", &inert(&shares)),
                end,
            ]
            .join("\n\n")
        },
    )
}
