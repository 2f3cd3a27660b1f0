//! One run: open or load a session, choose its model, and send the prompt.

use agent_client_protocol_schema::ProtocolVersion;
use agent_client_protocol_schema::v1::{
    AGENT_METHOD_NAMES as METHODS, ErrorCode, InitializeRequest, LoadSessionRequest, NewSessionRequest,
    PromptRequest, PromptResponse, StopReason,
};
use maestro_rules::{FailureKind, Usage};
use serde::Deserialize;
use serde_json::{Value, json};

use super::connection::{Broken, Connection};
use super::progress::Progress;
use crate::adapter::{PROMPT_OPENING, Wire};
use crate::exchange::Reply;
use crate::pipes::Field;
use crate::{Event, Exchange, Request, failure};

pub(super) fn converse(request: &Request, prompt: &str, wire: Wire) -> Exchange {
    let mut session = Session {
        request,
        connection: Connection::new(wire.stdin, wire.stdout),
        progress: Progress::new(request, wire.on_event),
        model: None,
        tokens: Usage::default(),
    };
    let reply = session.open().and_then(|id| session.prompt(id, prompt)).unwrap_or_else(|failed| failed);
    let Session { connection, mut progress, model, tokens, .. } = session;
    progress.end_message();
    if !matches!(reply, Reply::Missing) {
        (progress.on_event)(Event::Answered);
    }
    connection.close();
    Exchange {
        reply,
        model,
        spending: progress.spending(tokens),
        over_limit: progress.over_limit,
        ..Exchange::default()
    }
}

struct Session<'a, 'b> {
    request: &'a Request,
    connection: Connection<'b>,
    progress: Progress<'a>,
    model: Option<String>,
    tokens: Usage,
}

impl Session<'_, '_> {
    /// The session's id.
    fn open(&mut self) -> Result<String, Reply> {
        let hello = InitializeRequest::new(ProtocolVersion::V1);
        let agent =
            self.connection.call(METHODS.initialize, hello, None).map_err(or(FailureKind::CannotStart))?;
        let worktree = &self.request.worktree;
        let (id, session) = if let Some(conversation) = &self.request.resume {
            let load = LoadSessionRequest::new(conversation.id.clone(), worktree);
            let session = self.connection.call(METHODS.session_load, load, None);
            (conversation.id.clone(), session.map_err(or(FailureKind::ConversationLost))?)
        } else {
            let session = self.connection.call(METHODS.session_new, NewSessionRequest::new(worktree), None);
            let session = session.map_err(or(FailureKind::Crashed))?;
            (session["sessionId"].text().to_owned(), session)
        };
        if agent["agentCapabilities"]["loadSession"] == true {
            (self.progress.on_event)(Event::Conversation(id.clone()));
        }
        self.choose_model(&id, &session)?;
        Ok(id)
    }

    /// A model is one of a session's options. Before those existed it had a field and a method of its own.
    fn choose_model(&mut self, id: &str, session: &Value) -> Result<(), Reply> {
        let option = session["configOptions"].items().iter().find(|option| option["category"] == "model");
        let current = option.map_or(&session["models"]["currentModelId"], |option| &option["currentValue"]);
        if let Some(model) = self.request.model.as_ref().filter(|&model| current != model) {
            let (method, params) = match option {
                Some(option) => (
                    METHODS.session_set_config_option,
                    json!({"sessionId": id, "configId": option["id"], "value": model}),
                ),
                None => ("session/set_model", json!({"sessionId": id, "modelId": model})),
            };
            self.connection.call(method, params, None).map_err(or(FailureKind::UnknownModel))?;
        }
        self.model = self.request.model.clone().or(current.as_str().map(str::to_owned));
        Ok(())
    }

    fn prompt(&mut self, id: String, prompt: &str) -> Result<Reply, Reply> {
        let mut text = [PROMPT_OPENING, prompt].concat();
        // The protocol has no structured output.
        if let Some(schema) = &self.request.schema {
            text.extend(["\n\nEnd with a message that is only JSON, valid against this schema:\n", schema]);
        }
        let params = PromptRequest::new(id, vec![text.into()]);
        let result = self.connection.call(METHODS.session_prompt, params, Some(&mut self.progress));
        let result = result.map_err(or(FailureKind::Crashed))?;
        let response = PromptResponse::deserialize(&result)
            .map_err(|error| Reply::failure(FailureKind::Crashed, &error.to_string()))?;
        if let Some(usage) = response.usage {
            // Agents differ on whether input counts cached tokens, but not on whether the total does.
            let output_tokens = usage.output_tokens.saturating_add(usage.thought_tokens.unwrap_or(0));
            let input_tokens = usage.total_tokens.saturating_sub(output_tokens).max(usage.input_tokens);
            self.tokens = Usage { input_tokens, output_tokens, cost_usd: None };
        }
        let stop_reason = result["stopReason"].text();
        Ok(match response.stop_reason {
            StopReason::EndTurn => Reply::Answer(self.progress.end_message()),
            StopReason::MaxTurnRequests => Reply::failure(FailureKind::MaxTurns, stop_reason),
            _ => Reply::failure(FailureKind::Crashed, stop_reason),
        })
    }
}

/// The failure that an error names, or else `usual`.
fn or(usual: FailureKind) -> impl Fn(Broken) -> Reply {
    move |broken| {
        let Broken::Refused(error) = broken else { return Reply::Missing };
        let mut detail = error["message"].text().to_owned();
        if !error["data"].is_null() {
            detail = format!("{detail} {}", error["data"]);
        }
        // Gemini CLI passes the HTTP status on as the code, and gives 500 to every error that has none.
        let status = error["code"].as_u64().filter(|&code| code != 500);
        let kind = match failure::classify(&detail, status) {
            _ if error["code"] == i32::from(ErrorCode::AuthRequired) => FailureKind::Authentication,
            FailureKind::Crashed => usual,
            kind => kind,
        };
        Reply::failure(kind, &detail)
    }
}
