//! Turns the updates of a prompt turn into common events, and collects the answer.

use std::collections::HashMap;
use std::mem;

use agent_client_protocol_schema::v1::{
    ContentBlock, SessionUpdate, ToolCallContent, ToolCallId, ToolCallStatus, ToolCallUpdate,
    ToolCallUpdateFields, ToolKind,
};
use maestro_rules::{FailureKind, Usage};

use super::permission;
use crate::event::{one_line, short_path};
use crate::exchange::Spending;
use crate::turns::Turns;
use crate::{Event, MAX_ANSWER_BYTES, Request};

/// Calls that an agent never reports as ended are forgotten past this many.
const MAX_OPEN_CALLS: usize = 256;

pub(super) struct Progress<'a> {
    request: &'a Request,
    pub on_event: &'a mut dyn FnMut(Event),
    /// What the agent has said since its last tool call.
    message: String,
    calls: HashMap<String, Call>,
    turns: Turns,
    total_cost: Option<f64>,
    pub over_limit: Option<FailureKind>,
}

#[derive(Default)]
struct Call {
    kind: ToolKind,
    summary: String,
    shown: bool,
}

impl<'a> Progress<'a> {
    pub fn new(request: &'a Request, on_event: &'a mut dyn FnMut(Event)) -> Self {
        let (message, calls, turns) = Default::default();
        Self { request, on_event, message, calls, turns, total_cost: None, over_limit: None }
    }

    pub fn take(&mut self, update: SessionUpdate) {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                self.message.push_str(text(&chunk.content));
                if self.message.len() > 2 * MAX_ANSWER_BYTES {
                    self.message
                        .drain(..self.message.ceil_char_boundary(self.message.len() - MAX_ANSWER_BYTES));
                }
            }
            SessionUpdate::ToolCall(call) => {
                self.end_message();
                self.turns.tool_started();
                self.update_call(&call.into(), false);
            }
            SessionUpdate::ToolCallUpdate(update) => self.update_call(&update, false),
            SessionUpdate::UsageUpdate(usage) => {
                let cost = usage.cost.filter(|cost| cost.currency == "USD");
                self.total_cost = cost.map(|cost| cost.amount).or(self.total_cost);
            }
            _ => {}
        }
        if self.over_limit.is_none() {
            self.over_limit = self.passed_cap();
            if self.over_limit.is_some() {
                (self.on_event)(Event::OverLimit);
            }
        }
    }

    /// Whether the call may go ahead.
    pub fn permit(&mut self, mut call: ToolCallUpdate) -> bool {
        let id = key(&call.tool_call_id);
        call.fields.status = None;
        self.update_call(&call, true);
        let known = &self.calls[&id];
        call.fields.kind = Some(known.kind);
        let allowed = self.over_limit.is_none() && permission::allows(self.request, &call.fields);
        if !allowed && self.over_limit.is_none() {
            (self.on_event)(Event::denial(&known.summary));
            self.turns.tool_ended();
        }
        allowed
    }

    /// Reports and returns what the agent has said since its last tool call.
    pub fn end_message(&mut self) -> String {
        if !self.message.trim().is_empty() {
            (self.on_event)(Event::message(&self.message));
        }
        mem::take(&mut self.message)
    }

    pub fn spending(&self, tokens: Usage) -> Spending {
        Spending::with_total_cost(tokens, self.total_cost, self.request)
    }

    fn passed_cap(&self) -> Option<FailureKind> {
        let spent = self.spending(Usage::default()).run.cost_usd;
        if self.turns.exceed(self.request.max_turns) {
            return Some(FailureKind::MaxTurns);
        }
        spent
            .zip(self.request.budget_usd)
            .filter(|(spent, budget)| spent > budget)
            .map(|_| FailureKind::Budget)
    }

    /// A call is announced before its arguments are known, so it is shown only once it starts or asks to.
    fn update_call(&mut self, update: &ToolCallUpdate, asking: bool) {
        if self.calls.len() > MAX_OPEN_CALLS {
            self.calls.clear();
        }
        let (id, fields) = (key(&update.tool_call_id), &update.fields);
        let call = self.calls.entry(id.clone()).or_default();
        call.kind = fields.kind.unwrap_or(call.kind);
        if let Some(summary) = summary(call.kind, fields, self.request) {
            call.summary = one_line(&summary);
        }
        let started = asking || fields.status.is_some_and(|status| status != ToolCallStatus::Pending);
        if started && !mem::replace(&mut call.shown, true) {
            (self.on_event)(Event::tool_call(&call.summary));
        }
        if let Some(status @ (ToolCallStatus::Completed | ToolCallStatus::Failed)) = fields.status {
            let texts = fields.content.iter().flatten().filter_map(|content| match content {
                ToolCallContent::Content(block) => Some(text(&block.content)),
                _ => None,
            });
            (self.on_event)(Event::tool_result(
                &texts.collect::<Vec<_>>().join("\n"),
                status == ToolCallStatus::Failed,
            ));
            self.calls.remove(&id);
            self.turns.tool_ended();
        }
    }
}

fn key(id: &ToolCallId) -> String {
    one_line(&id.0)
}

fn text(block: &ContentBlock) -> &str {
    match block {
        ContentBlock::Text(content) => &content.text,
        _ => "",
    }
}

fn summary(kind: ToolKind, fields: &ToolCallUpdateFields, request: &Request) -> Option<String> {
    let path = fields.locations.iter().flatten().find_map(|location| location.path.to_str());
    match (kind, path.map(|path| short_path(path, &request.worktree))) {
        (ToolKind::Execute, _) => permission::command(fields).map(|command| format!("$ {command}")),
        (ToolKind::Read, Some(path)) => Some(format!("Read {path}")),
        (ToolKind::Edit, Some(path)) => Some(format!("Edit {path}")),
        _ => fields.title.clone(),
    }
}
