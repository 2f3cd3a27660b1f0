//! Reads the events of `codex exec --json`.

use std::io::BufRead;

use maestro_rules::{FailureKind, Usage};
use serde_json::Value;

use super::reset_time;
use super::rollout::{Rollout, tokens};
use crate::event::short_path;
use crate::exchange::{Reply, Spending};
use crate::pipes::{self, Field};
use crate::turns::Turns;
use crate::{Env, Event, Exchange, Request, failure};

const STDERR_SIGNS: &[(&str, FailureKind)] = &[
    ("no rollout found", FailureKind::ConversationLost),
    ("exceeds the maximum length", FailureKind::PromptTooLong),
    ("Error loading config", FailureKind::CannotStart),
    ("unexpected argument", FailureKind::CannotStart),
];

pub(super) fn read(
    request: &Request,
    env: &Env,
    stdout: impl BufRead,
    on_event: &mut dyn FnMut(Event),
) -> Exchange {
    let mut stream = Stream {
        request,
        on_event,
        exchange: Exchange { stderr_signs: STDERR_SIGNS, ..Exchange::default() },
        thread: String::new(),
        last_message: String::new(),
        total: None,
        turns: Turns::default(),
    };
    pipes::json_lines(stdout).for_each(|event| stream.take(&event));
    let Stream { mut exchange, thread, total, .. } = stream;
    let rollout = super::folder(env).and_then(|folder| Rollout::load(&folder, &thread)).unwrap_or_default();
    if let Reply::Failure(failure) = &mut exchange.reply
        && failure.kind == FailureKind::UsageLimit
    {
        failure.resets_at =
            rollout.resets_at.or_else(|| reset_time::in_message(&failure.detail, &reset_time::now(env)));
    }
    let spending = Spending::with_total_tokens(total.or(rollout.total), request);
    Exchange { spending, model: rollout.model, ..exchange }
}

struct Stream<'a> {
    request: &'a Request,
    on_event: &'a mut dyn FnMut(Event),
    exchange: Exchange,
    thread: String,
    last_message: String,
    total: Option<Usage>,
    turns: Turns,
}

impl Stream<'_> {
    fn take(&mut self, event: &Value) {
        match event["type"].text() {
            "thread.started" => {
                self.thread = event["thread_id"].text().to_owned();
                (self.on_event)(Event::Conversation(self.thread.clone()));
            }
            "item.started" => self.start(&event["item"]),
            "item.completed" => self.complete(&event["item"]),
            // Only `turn.failed` is final.
            "error" if event["message"].text().starts_with("Reconnecting") => {
                (self.on_event)(Event::retry(event["message"].text()));
            }
            "turn.completed" => {
                self.total = tokens(&event["usage"]);
                self.exchange.reply = Reply::Answer(self.last_message.clone());
                (self.on_event)(Event::Answered);
            }
            "turn.failed" => {
                let message = event["error"]["message"].text();
                self.exchange.reply = Reply::failure(failure::classify(message, None), message);
                (self.on_event)(Event::Answered);
            }
            _ => {}
        }
    }

    fn start(&mut self, item: &Value) {
        let summary = match item["type"].text() {
            "command_execution" => format!("$ {}", without_shell(item["command"].text())),
            "file_change" => {
                let paths = item["changes"].items().iter().map(|change| change["path"].text());
                let paths: Vec<_> = paths.map(|path| short_path(path, &self.request.worktree)).collect();
                format!("Edit {}", paths.join(", "))
            }
            "mcp_tool_call" => format!("{}.{}", item["server"].text(), item["tool"].text()),
            "web_search" => format!("WebSearch {}", item["query"].text()),
            _ => return,
        };
        (self.on_event)(Event::tool_call(&summary));
        self.turns.tool_started();
        if self.turns.exceed(self.request.max_turns) && self.exchange.over_limit.is_none() {
            self.exchange.over_limit = Some(FailureKind::MaxTurns);
            (self.on_event)(Event::OverLimit);
        }
    }

    fn complete(&mut self, item: &Value) {
        match item["type"].text() {
            "agent_message" => {
                self.last_message = item["text"].text().to_owned();
                (self.on_event)(Event::message(&self.last_message));
            }
            "command_execution" | "file_change" | "mcp_tool_call" | "web_search" => {
                self.turns.tool_ended();
                let failed = matches!(item["status"].text(), "failed" | "declined");
                if item["status"] == "declined" {
                    (self.on_event)(Event::denial(&format!("$ {}", without_shell(item["command"].text()))));
                }
                (self.on_event)(Event::tool_result(item["aggregated_output"].text(), failed));
            }
            _ => {}
        }
    }
}

/// The script of `/bin/bash -c 'script'`.
fn without_shell(command: &str) -> String {
    match shlex::split(command).as_deref() {
        Some([_, flag, script]) if flag == "-c" || flag == "-lc" => script.clone(),
        _ => command.to_owned(),
    }
}
