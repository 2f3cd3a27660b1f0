//! Blocking JSON-RPC with one request of ours in flight at a time.

use std::io::{BufRead, Write};
use std::sync::mpsc::SyncSender;

use agent_client_protocol_schema::v1::{
    CLIENT_METHOD_NAMES, Error, PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest,
    RequestPermissionResponse, SelectedPermissionOutcome, SessionNotification,
};
use serde::Serialize;
use serde_json::{Value, from_value, json};

use super::progress::Progress;
use crate::pipes::{self, Field};

pub(super) struct Connection<'a> {
    outgoing: SyncSender<String>,
    stdout: &'a mut dyn BufRead,
    last_id: u64,
}

pub(super) enum Broken {
    /// The agent's output ended.
    Closed,
    /// The `error` member of its response.
    Refused(Value),
}

impl<'a> Connection<'a> {
    pub fn new(stdin: Box<dyn Write + Send>, stdout: &'a mut dyn BufRead) -> Self {
        Self { outgoing: pipes::feed(stdin), stdout, last_id: 0 }
    }

    /// Sends a request and serves the agent until it responds. Without `progress`, updates are dropped, as
    /// when it replays a conversation, and nothing is permitted.
    pub fn call(
        &mut self,
        method: &str,
        params: impl Serialize,
        mut progress: Option<&mut Progress>,
    ) -> Result<Value, Broken> {
        self.last_id += 1;
        let send = |mut message: Value| {
            message["jsonrpc"] = "2.0".into();
            // The queue is full only if the agent keeps asking without reading a reply.
            self.outgoing.try_send(format!("{message}\n")).ok();
        };
        send(json!({"id": self.last_id, "method": method, "params": params}));
        for mut message in pipes::json_lines(&mut self.stdout) {
            let (id, params) = (message["id"].take(), message["params"].take());
            match message["method"].text() {
                "" if id != self.last_id => {}
                "" if message["error"].is_null() => return Ok(message["result"].take()),
                "" => return Err(Broken::Refused(message["error"].take())),
                name if name == CLIENT_METHOD_NAMES.session_update => {
                    if let (Some(progress), Ok(SessionNotification { update, .. })) =
                        (&mut progress, from_value(params))
                    {
                        progress.take(update);
                    }
                }
                _ if id.is_null() => {}
                name if name == CLIENT_METHOD_NAMES.session_request_permission => {
                    let decided = progress
                        .as_mut()
                        .zip(from_value(params).ok())
                        .and_then(|(progress, asked)| decide(progress, asked));
                    let outcome = decided
                        .map_or(RequestPermissionOutcome::Cancelled, RequestPermissionOutcome::Selected);
                    send(json!({"id": id, "result": RequestPermissionResponse::new(outcome)}));
                }
                _ => send(json!({"id": id, "error": Error::method_not_found()})),
            }
        }
        Err(Broken::Closed)
    }

    /// Closes the agent's input, which ends it, and reads what is left.
    pub fn close(self) {
        drop(self.outgoing);
        std::io::copy(self.stdout, &mut std::io::sink()).ok();
    }
}

/// Never an "always" option, which the agent might save to the user's settings.
fn decide(progress: &mut Progress, asked: RequestPermissionRequest) -> Option<SelectedPermissionOutcome> {
    let kind = if progress.permit(asked.tool_call) {
        PermissionOptionKind::AllowOnce
    } else {
        PermissionOptionKind::RejectOnce
    };
    let option = asked.options.into_iter().find(|option| option.kind == kind)?;
    Some(SelectedPermissionOutcome::new(option.option_id))
}
