//! Shows a person what awaits their approval, and asks.

use std::io;

use maestro_api::{ApproveParams, Client, ClientError, DiffQuery, RejectParams, TaskView};
use maestro_rules::{Status, TaskId, message};
use rustix::termios::{QueueSelector, tcflush};

use crate::commands::diff;
use crate::exit::{Error, Result};
use crate::output;
use crate::render::style::{bold, section};
use crate::render::{attempt, change, planning, task};

const FILES_SHOWN: usize = 30;

#[derive(PartialEq)]
pub enum Answer {
    Decided,
    Left,
}

pub fn ask(client: &Client, id: TaskId) -> Result<Answer> {
    loop {
        let task = client.task(id)?;
        if !task.summary.status.awaits_approval() {
            return Ok(Answer::Decided);
        }
        let commit = task.summary.head.as_ref().filter(|_| task.summary.status == Status::ExecReview);
        let on_screen =
            commit.map(|commit| DiffQuery { to: Some(commit.to_string()), ..DiffQuery::default() });
        output::note(&format!("\n{}\n", subject(client, &task, on_screen.as_ref())?));
        // Keys pressed before the question must not answer it.
        let _ = tcflush(io::stdin(), QueueSelector::IFlush);
        match decide(client, &task, on_screen.as_ref()) {
            Err(Error::Failed(refusal)) => drop(Error::Failed(refusal).report(false)),
            answer => return answer,
        }
    }
}

fn subject(client: &Client, task: &TaskView, change: Option<&DiffQuery>) -> Result<String, ClientError> {
    let mut sections = vec![task::heading(&task.summary)];
    match (task.summary.status, change, task.attempts.last()) {
        (Status::PlanReview, ..) => sections.extend(task.plan.as_ref().map(planning::plan)),
        (Status::SpecReview, ..) => sections.extend(task.spec.as_ref().map(planning::spec)),
        (_, Some(change), Some(attempt)) => {
            sections.extend(task::report(attempt));
            sections.push(section(
                say!("heading.files"),
                &change::files(&client.diff(task.summary.id, change)?, FILES_SHOWN),
            ));
            sections.push(section(task::attempt_heading(attempt), &attempt::evidence(attempt)));
        }
        _ => {}
    }
    Ok(sections.join("\n\n"))
}

fn decide(client: &Client, task: &TaskView, change: Option<&DiffQuery>) -> Result<Answer> {
    let id = task.summary.id;
    let question = match change {
        Some(_) => say!("follow.ask_change", target = &task.target),
        None => say!("follow.ask_plan"),
    };
    loop {
        let Some(choice) = read_answer(&question) else { return Ok(Answer::Left) };
        match (choice.to_lowercase().as_str(), change) {
            ("a" | "approve" | "y" | "yes", _) => {
                // A plan or spec has no commit to name, so make sure that it is still the one on screen.
                let now = client.task(id)?;
                if (&now.plan, &now.spec, now.summary.status) != (&task.plan, &task.spec, task.summary.status)
                {
                    return Err(message!("follow.changed", id = id).into());
                }
                client.approve(&ApproveParams {
                    ids: vec![id],
                    commit: change.and_then(|change| change.to.clone()),
                })?;
                return Ok(Answer::Decided);
            }
            ("r" | "reject" | "n" | "no", _) => {
                if let Some(reason) =
                    read_answer(&say!("follow.ask_reason")).filter(|reason| !reason.is_empty())
                {
                    client.reject(id, &RejectParams { reason })?;
                    return Ok(Answer::Decided);
                }
            }
            ("d" | "diff", Some(change)) => diff::page(&client.patch(id, change)?, id)?,
            ("l" | "leave" | "q", _) => return Ok(Answer::Left),
            _ => {}
        }
    }
}

/// `None` once the input has ended.
fn read_answer(question: &str) -> Option<String> {
    output::note_text(&format!("{} ", bold(question)));
    let answer = io::stdin().lines().next().and_then(Result::ok);
    if answer.is_none() {
        output::note("");
    }
    answer.map(|answer| answer.trim().to_owned())
}
