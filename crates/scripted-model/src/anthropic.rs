//! Anthropic's Messages protocol, with the tools of Claude Code and opencode.

use axum::response::Response;
use serde_json::{Value, json};

use crate::script::{items, text};
use crate::server::{error, event_stream, new_id};
use crate::{Fault, INPUT_TOKENS, OUTPUT_TOKENS, Reply, Turn};

pub(crate) fn respond(request: &Value, mut turn: Turn, ask: impl Fn(&Turn) -> Reply) -> Response {
    turn.tools = items(&request["tools"]).iter().map(|tool| text(&tool["name"])).collect();
    for message in items(&request["messages"]).iter().filter(|message| message["role"] == "user") {
        turn.hear(message["content"].as_str().unwrap_or_default());
        for block in items(&message["content"]) {
            turn.hear(&text(&block["text"]));
            turn.results.extend((block["type"] == "tool_result").then(|| text(&block["content"])));
        }
    }
    let claude = turn.offers("Read");
    let (block, delta) = match ask(&turn) {
        Reply::Shell(command) => call(
            if claude { "Bash" } else { "bash" },
            &json!({"command": command, "description": "scripted"}),
        ),
        Reply::Write { path, content } if claude => {
            call("Write", &json!({"file_path": path, "content": content}))
        }
        Reply::Write { path, content } => call("write", &json!({"filePath": path, "content": content})),
        Reply::Json(answer) if turn.offers("StructuredOutput") => call("StructuredOutput", &answer),
        Reply::Json(answer) => say(&answer.to_string()),
        Reply::Call(tool, input) => call(&tool, &input),
        Reply::Text(text) => say(&text),
        Reply::Fail(fault) => return fail(fault, &turn.model),
    };
    let stop_reason = if block["type"] == "tool_use" { "tool_use" } else { "end_turn" };
    event_stream(&[
        json!({"type": "message_start", "message": {
            "id": new_id("msg"), "type": "message", "role": "assistant", "model": turn.model, "content": [],
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 1},
        }}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": OUTPUT_TOKENS}}),
        json!({"type": "message_stop"}),
    ])
}

fn call(tool: &str, input: &Value) -> (Value, Value) {
    (
        json!({"type": "tool_use", "id": new_id("toolu"), "name": tool, "input": {}}),
        json!({"type": "input_json_delta", "partial_json": input.to_string()}),
    )
}

fn say(text: &str) -> (Value, Value) {
    (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}))
}

fn fail(fault: Fault, model: &str) -> Response {
    let body =
        |kind: &str, message: &str| json!({"type": "error", "error": {"type": kind, "message": message}});
    match fault {
        Fault::BadKey => error(401, &[], body("authentication_error", "invalid x-api-key")),
        Fault::UnknownModel => error(404, &[], body("not_found_error", &format!("model: {model}"))),
        Fault::Refused => error(400, &[], body("invalid_request_error", "refused")),
        Fault::Overloaded => error(529, &[], body("overloaded_error", "Overloaded")),
        Fault::UsageLimit { resets_at } => {
            let headers = [
                ("anthropic-ratelimit-unified-status", "rejected"),
                ("anthropic-ratelimit-unified-reset", &resets_at.to_string()),
                ("anthropic-ratelimit-unified-representative-claim", "five_hour"),
            ];
            error(
                429,
                &headers,
                body("rate_limit_error", "This request would exceed your account's rate limit"),
            )
        }
    }
}
