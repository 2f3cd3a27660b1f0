//! Reads Claude Code's `stream-json` events.

use std::collections::VecDeque;
use std::io::BufRead;

use maestro_rules::{AgentFailure, FailureKind, Usage};
use serde_json::Value;

use crate::event::{excerpt, one_line, short_path};
use crate::exchange::{Reply, Spending};
use crate::failure::{self, epoch_seconds};
use crate::pipes::{self, Field};
use crate::{Event, Exchange, Request};

/// A denial names only a call's id, and follows the call closely.
const REMEMBERED_CALLS: usize = 64;

pub(super) fn read(request: &Request, stdout: impl BufRead, on_event: &mut dyn FnMut(Event)) -> Exchange {
    let mut stream = Stream {
        request,
        on_event,
        exchange: Exchange::default(),
        tokens: Usage::default(),
        total_cost: None,
        message_id: String::new(),
        calls: VecDeque::new(),
        denied: false,
        error: String::new(),
        rejection: None,
    };
    pipes::json_lines(stdout).for_each(|event| stream.take(&event));
    Exchange {
        spending: Spending::with_total_cost(stream.tokens, stream.total_cost, request),
        ..stream.exchange
    }
}

struct Stream<'a> {
    request: &'a Request,
    on_event: &'a mut dyn FnMut(Event),
    exchange: Exchange,
    /// Summed over messages, which is too low for output, until a result gives the real figures.
    tokens: Usage,
    total_cost: Option<f64>,
    message_id: String,
    /// The id and summary of recent tool calls.
    calls: VecDeque<(String, String)>,
    denied: bool,
    /// The marker on the last message, if the program wrote that message to report an error.
    error: String,
    /// The last word on the subscription's limit, if that was a refusal.
    rejection: Option<Value>,
}

impl Stream<'_> {
    fn take(&mut self, event: &Value) {
        match (event["type"].text(), event["subtype"].text()) {
            ("system", "init") => {
                self.exchange.model = Some(event["model"].text().to_owned());
                (self.on_event)(Event::Conversation(event["session_id"].text().to_owned()));
            }
            ("system", "model_fallback") => {
                self.exchange.model = Some(event["fallback_model"].text().to_owned());
                (self.on_event)(Event::retry(event["content"].text()));
            }
            ("system", "api_retry") => {
                let (error, attempt, most) =
                    (event["error"].text(), &event["attempt"], &event["max_retries"]);
                (self.on_event)(Event::retry(&format!("{error} ({attempt}/{most})")));
            }
            ("system", "permission_denied") => {
                let call = self.calls.iter().find(|(id, _)| event["tool_use_id"] == **id);
                (self.on_event)(Event::denial(
                    call.map_or(event["tool_name"].text(), |(_, summary)| summary),
                ));
                self.denied = true;
            }
            ("rate_limit_event", _) => {
                self.rejection =
                    Some(&event["rate_limit_info"]).filter(|info| info["status"] == "rejected").cloned();
            }
            ("assistant", _) => self.take_message(event),
            ("user", _) => {
                for block in
                    event["message"]["content"].items().iter().filter(|block| block["type"] == "tool_result")
                {
                    let parts: Vec<_> =
                        block["content"].items().iter().map(|part| part["text"].text()).collect();
                    let text = [block["content"].text(), &parts.join("\n")].concat();
                    (self.on_event)(Event::tool_result(&text, block["is_error"] == true));
                }
            }
            ("result", _) => self.take_result(event),
            _ => {}
        }
    }

    fn take_message(&mut self, event: &Value) {
        let message = &event["message"];
        self.error = event["error"].text().to_owned();
        // Each block of a message comes as an event of its own, with the same usage.
        if message["id"] != self.message_id {
            self.message_id = message["id"].text().to_owned();
            self.tokens += tokens(&message["usage"]);
        }
        for block in message["content"].items() {
            match block["type"].text() {
                "text" => (self.on_event)(Event::message(block["text"].text())),
                "tool_use" => {
                    let summary = self.summary(block["name"].text(), &block["input"]);
                    (self.on_event)(Event::tool_call(&summary));
                    self.calls.truncate(REMEMBERED_CALLS);
                    self.calls.push_front((one_line(block["id"].text()), one_line(&summary)));
                }
                _ => {}
            }
        }
    }

    fn summary(&self, tool: &str, input: &Value) -> String {
        match tool {
            "Bash" => format!("$ {}", input["command"].text()),
            "Glob" | "Grep" => format!("{tool} {}", input["pattern"].text()),
            _ => format!("{tool} {}", short_path(input["file_path"].text(), &self.request.worktree)),
        }
    }

    fn take_result(&mut self, result: &Value) {
        (self.on_event)(Event::Conversation(result["session_id"].text().to_owned()));
        if result["usage"].is_object() {
            self.tokens = tokens(&result["usage"]);
        }
        // For a model that it does not know, as behind a gateway, it borrows another model's price.
        let mut models = result["modelUsage"].as_object().into_iter().flatten();
        let guessed = models.any(|(_, usage)| usage["costBasis"] == "unknown");
        self.total_cost = result["total_cost_usd"].as_f64().filter(|_| !guessed);
        // Older versions report denials only here.
        for call in result["permission_denials"].items().iter().filter(|_| !self.denied) {
            let summary = self.summary(call["tool_name"].text(), &call["tool_input"]);
            (self.on_event)(Event::denial(&summary));
        }
        // The subtype alone says nothing: it is "success" after an API error too.
        let failed = result["is_error"] == true
            || result["subtype"].text().starts_with("error")
            || !self.error.is_empty();
        self.exchange.reply = match &result["structured_output"] {
            _ if failed => Reply::Failure(self.failure(result)),
            Value::Null => Reply::Answer(result["result"].text().to_owned()),
            structured => Reply::Answer(structured.to_string()),
        };
        (self.on_event)(Event::Answered);
    }

    fn failure(&self, result: &Value) -> AgentFailure {
        let errors: Vec<_> = result["errors"].items().iter().map(Field::text).collect();
        let detail = if errors.is_empty() { result["result"].text().to_owned() } else { errors.join("\n") };
        let markers = ["subtype", "terminal_reason", "startup_failure_reason", "api_error"]
            .map(|name| result[name].text());
        let marked = markers.into_iter().chain([self.error.as_str()]).find_map(marked_kind);
        let kind = marked.unwrap_or_else(|| match self.rejection {
            Some(_) if result["subtype"] == "success" => FailureKind::UsageLimit,
            _ if detail.starts_with("No conversation found") => FailureKind::ConversationLost,
            // After any other end, the text may be the model's.
            _ if result["terminal_reason"].as_str().is_some_and(|reason| reason != "api_error") => {
                FailureKind::Crashed
            }
            _ => failure::classify(&detail, result["api_error_status"].as_u64()),
        });
        let rejection = self.rejection.as_ref().filter(|_| kind == FailureKind::UsageLimit);
        let resets_at = rejection.and_then(|info| epoch_seconds(&info["resetsAt"]));
        AgentFailure { resets_at, ..AgentFailure::new(kind, excerpt(&detail)) }
    }
}

fn marked_kind(marker: &str) -> Option<FailureKind> {
    Some(match marker {
        "error_max_turns" => FailureKind::MaxTurns,
        "error_max_budget_usd" => FailureKind::Budget,
        "error_max_structured_output_retries" => FailureKind::InvalidAnswer,
        "prompt_too_long" | "blocking_limit" => FailureKind::PromptTooLong,
        "resume_target_not_found" => FailureKind::ConversationLost,
        "no_credential" | "authentication_failed" => FailureKind::Authentication,
        "billing_error" => FailureKind::Billing,
        "usage_limit_reached" | "rate_limit" => FailureKind::UsageLimit,
        "connection_failed" | "request_timeout" | "server_error" => FailureKind::Outage,
        "model_not_found" => FailureKind::UnknownModel,
        _ => return None,
    })
}

fn tokens(usage: &Value) -> Usage {
    let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let input_tokens = input.map(|name| usage[name].count()).into_iter().fold(0, u64::saturating_add);
    Usage { input_tokens, output_tokens: usage["output_tokens"].count(), cost_usd: None }
}
