//! The loopback server.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::{CONTENT_TYPE, UPGRADE};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use tokio::sync::oneshot;

use crate::{Reply, Turn, anthropic, gemini, responses};

/// Serves Anthropic's Messages, OpenAI's Responses and Gemini's protocol until it is dropped.
pub struct ScriptedModel {
    url: String,
    script: Arc<Script>,
    _stop: oneshot::Sender<()>,
}

struct Script {
    reply: Box<dyn Fn(&Turn) -> Reply + Send + Sync>,
    turns: Mutex<Vec<Turn>>,
}

impl ScriptedModel {
    /// The script may block, to hold an agent in mid-run. Other requests are served meanwhile.
    pub fn start(script: impl Fn(&Turn) -> Reply + Send + Sync + 'static) -> Self {
        let script = Arc::new(Script { reply: Box::new(script), turns: Mutex::default() });
        let routes =
            Router::new().fallback(serve).layer(DefaultBodyLimit::disable()).with_state(script.clone());
        let (url, stop) = listen(routes);
        Self { url, script, _stop: stop }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Every turn that the script was asked about, in order.
    pub fn turns(&self) -> Vec<Turn> {
        self.script.turns.lock().expect("an unpoisoned lock").clone()
    }
}

/// Serves on a free port of loopback until the sender is dropped, and returns the address.
pub(crate) fn listen(routes: Router) -> (String, oneshot::Sender<()>) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
    listener.set_nonblocking(true).expect("a non-blocking socket");
    let url = format!("http://{}", listener.local_addr().expect("a bound socket"));
    let (stop, stopped) = oneshot::channel();
    thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener).expect("a listener");
            tokio::spawn(axum::serve(listener, routes).into_future());
            stopped.await.ok();
        });
        runtime.shutdown_background();
    });
    (url, stop)
}

impl Script {
    fn ask(&self, turn: &Turn) -> Reply {
        // Programs also call the model on their own account, as for a conversation's title.
        if turn.tools.is_empty() {
            return Reply::text("ok");
        }
        self.turns.lock().expect("an unpoisoned lock").push(turn.clone());
        (self.reply)(turn)
    }
}

async fn serve(State(script): State<Arc<Script>>, uri: Uri, headers: HeaderMap, body: String) -> Response {
    let respond = move || {
        let request: Value = serde_json::from_str(&body).unwrap_or_default();
        let turn =
            Turn { model: request["model"].as_str().unwrap_or_default().to_owned(), body, ..Turn::default() };
        let ask = |turn: &Turn| script.ask(turn);
        match uri.path() {
            // Makes Codex give up on WebSocket.
            _ if headers.contains_key(UPGRADE) => StatusCode::UPGRADE_REQUIRED.into_response(),
            "/v1/messages" => anthropic::respond(&request, turn, ask),
            "/v1/responses" => responses::respond(&request, turn, ask),
            path if path.ends_with("enerateContent") => gemini::respond(path, &request, turn, ask),
            _ => StatusCode::NOT_FOUND.into_response(),
        }
    };
    tokio::task::spawn_blocking(respond).await.unwrap_or_else(|_| StatusCode::BAD_REQUEST.into_response())
}

pub(crate) fn event_stream(events: &[Value]) -> Response {
    let frame = |event: &Value| match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    ([(CONTENT_TYPE, "text/event-stream")], events.iter().map(frame).collect::<String>()).into_response()
}

pub(crate) fn error(status: u16, headers: &[(&'static str, &str)], body: Value) -> Response {
    let mut response = (StatusCode::from_u16(status).expect("a status"), axum::Json(body)).into_response();
    for (name, value) in headers {
        response.headers_mut().insert(*name, value.parse().expect("a header value"));
    }
    response
}

pub(crate) fn new_id(prefix: &str) -> String {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    format!("{prefix}_{:016x}", NEXT.fetch_add(1, Ordering::Relaxed))
}
