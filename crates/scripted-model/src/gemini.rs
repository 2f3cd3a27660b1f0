//! Gemini's protocol, with Gemini CLI's tools.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::script::{items, text};
use crate::server::{error, event_stream};
use crate::{Fault, INPUT_TOKENS, OUTPUT_TOKENS, Reply, Turn};

/// `path` ends in `/MODEL:METHOD`.
pub(crate) fn respond(path: &str, request: &Value, mut turn: Turn, ask: impl Fn(&Turn) -> Reply) -> Response {
    turn.model = path.rsplit(['/', ':']).nth(1).unwrap_or_default().to_owned();
    let declarations =
        items(&request["tools"]).iter().flat_map(|group| items(&group["functionDeclarations"]));
    turn.tools = declarations.map(|tool| text(&tool["name"])).collect();
    let from_user = items(&request["contents"]).iter().filter(|content| content["role"] == "user");
    for part in from_user.flat_map(|content| items(&content["parts"])) {
        turn.hear(&text(&part["text"]));
        turn.results.extend(part.get("functionResponse").map(|result| result["response"].to_string()));
    }
    let call = |name: &str, args: Value| json!({"functionCall": {"name": name, "args": args}});
    let part = match ask(&turn) {
        Reply::Shell(command) => call("run_shell_command", json!({"command": command})),
        Reply::Write { path, content } => call("write_file", json!({"file_path": path, "content": content})),
        Reply::Call(tool, input) => call(&tool, input),
        Reply::Text(text) => json!({"text": text}),
        Reply::Json(answer) => json!({"text": answer.to_string()}),
        Reply::Fail(fault) => return fail(fault),
    };
    let response = json!({
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    });
    if path.ends_with(":streamGenerateContent") {
        event_stream(&[response])
    } else {
        Json(response).into_response()
    }
}

fn fail(fault: Fault) -> Response {
    let (code, status, message) = match fault {
        Fault::BadKey => (401, "UNAUTHENTICATED", "API key not valid"),
        Fault::UnknownModel => (404, "NOT_FOUND", "Requested entity was not found."),
        Fault::UsageLimit { .. } => (429, "RESOURCE_EXHAUSTED", "Resource has been exhausted"),
        Fault::Refused => (400, "INVALID_ARGUMENT", "Refused."),
        Fault::Overloaded => (503, "UNAVAILABLE", "The model is overloaded."),
    };
    error(code, &[], json!({"error": {"code": code, "message": message, "status": status}}))
}
