//! OpenAI's Responses protocol, with Codex's tools.

use axum::response::Response;
use serde_json::{Value, json};

use crate::script::{items, text};
use crate::server::{error, event_stream, new_id};
use crate::{Fault, INPUT_TOKENS, OUTPUT_TOKENS, Reply, Turn};

pub(crate) fn respond(request: &Value, mut turn: Turn, ask: impl Fn(&Turn) -> Reply) -> Response {
    turn.tools = tool_names(request);
    for item in items(&request["input"]) {
        turn.tools.extend(tool_names(item));
        if item["role"] == "user" {
            turn.hear(&text(&item["content"]));
        }
        turn.results.extend(text(&item["type"]).ends_with("call_output").then(|| text(&item["output"])));
    }
    // Most models are given one tool, which runs JavaScript that calls the others.
    let code_mode = !turn.offers("exec_command");
    let in_code =
        |tool: &str, input: Value| custom_call("exec", &format!("text(await tools.{tool}({input}))"));
    let item = match ask(&turn) {
        Reply::Shell(command) if code_mode => in_code("exec_command", json!({"cmd": command})),
        Reply::Shell(command) => json!({
            "type": "function_call", "call_id": new_id("call"), "name": "exec_command",
            "arguments": json!({"cmd": command}).to_string(),
        }),
        Reply::Write { path, content } if code_mode => in_code("apply_patch", patch(&path, &content).into()),
        Reply::Write { path, content } => custom_call("apply_patch", &patch(&path, &content)),
        Reply::Call(tool, input) => in_code(&tool, input),
        Reply::Text(text) => say(&text),
        Reply::Json(answer) => say(&answer.to_string()),
        Reply::Fail(fault) => return fail(fault, &turn.model),
    };
    let id = new_id("resp");
    event_stream(&[
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": {
            "input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }}}),
    ])
}

/// Tools may be grouped in namespaces.
fn tool_names(holder: &Value) -> Vec<String> {
    items(&holder["tools"])
        .iter()
        .flat_map(|tool| tool_names(tool).into_iter().chain([text(&tool["name"])]))
        .collect()
}

fn patch(path: &str, content: &str) -> String {
    let lines: String = content.lines().map(|line| ["+", line, "\n"].concat()).collect();
    format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n")
}

fn custom_call(tool: &str, input: &str) -> Value {
    json!({"type": "custom_tool_call", "call_id": new_id("call"), "name": tool, "input": input})
}

fn say(text: &str) -> Value {
    json!({"type": "message", "role": "assistant", "id": new_id("msg"), "content": [{"type": "output_text", "text": text}]})
}

fn fail(fault: Fault, model: &str) -> Response {
    let body = |code: &str, message: &str| json!({"error": {"code": code, "message": message}});
    match fault {
        Fault::BadKey => error(401, &[], body("invalid_api_key", "Incorrect API key provided")),
        Fault::UnknownModel => {
            let message = format!("The model `{model}` does not exist or you do not have access to it.");
            error(404, &[], body("model_not_found", &message))
        }
        Fault::Refused => error(400, &[], body("invalid_request_error", "refused")),
        Fault::Overloaded => error(529, &[], body("overloaded", "Overloaded")),
        Fault::UsageLimit { resets_at } => {
            let headers = [
                ("x-codex-primary-used-percent", "100"),
                ("x-codex-primary-window-minutes", "300"),
                ("x-codex-primary-reset-at", &resets_at.to_string()),
            ];
            error(429, &headers, json!({"error": {"type": "usage_limit_reached", "resets_at": resets_at}}))
        }
    }
}
