//! A scripted stand-in for a web service, such as those that forge searches.

use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Response, Uri, header};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::server::listen;

/// Serves on loopback until it is dropped.
pub struct StandIn {
    url: String,
    requests: Arc<Mutex<Vec<Request>>>,
    _stop: oneshot::Sender<()>,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    pub query: String,
    pub authorization: String,
    pub body: String,
}

#[derive(Clone, Debug)]
pub struct Page {
    status: u16,
    headers: Vec<(&'static str, &'static str)>,
    body: String,
}

impl Page {
    pub fn text(body: impl Into<String>) -> Self {
        Self { status: 200, headers: Vec::new(), body: body.into() }
    }

    pub fn json(body: Value) -> Self {
        Self::text(body.to_string()).header("content-type", "application/json")
    }

    /// A page of GitHub's repository search.
    pub fn repositories(names: &[&str]) -> Self {
        let item = |name| json!({"full_name": name, "html_url": format!("https://github.invalid/{name}"), "description": null});
        let items: Vec<Value> = names.iter().map(item).collect();
        Self::json(json!({"total_count": items.len(), "incomplete_results": false, "items": items}))
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.push((name, value));
        self
    }
}

impl StandIn {
    pub fn start(script: impl Fn(&Request) -> Page + Send + Sync + 'static) -> Self {
        let (script, requests) = (Arc::new(script), Arc::<Mutex<Vec<Request>>>::default());
        let seen = requests.clone();
        let answer = move |uri: Uri, headers: HeaderMap, body: String| async move {
            let authorization = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
            let [path, query, authorization] = [Some(uri.path()), uri.query(), authorization]
                .map(|text| text.unwrap_or_default().to_owned());
            let request = Request { path, query, authorization, body };
            let page = script(&request);
            seen.lock().expect("an unpoisoned lock").push(request);
            let response = page
                .headers
                .iter()
                .fold(Response::builder(), |response, (name, value)| response.header(*name, *value));
            response.status(page.status).body(Body::from(page.body)).expect("a valid response")
        };
        let (url, stop) = listen(Router::new().fallback(answer));
        Self { url, requests, _stop: stop }
    }

    /// An address that refuses every connection. Its port stays taken, so that nothing else comes to answer there.
    pub fn closed_url() -> String {
        let socket = Box::leak(Box::new(tokio::net::TcpSocket::new_v4().expect("a socket")));
        socket.bind((Ipv4Addr::LOCALHOST, 0).into()).expect("a free port");
        format!("http://{}", socket.local_addr().expect("a bound socket"))
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().expect("an unpoisoned lock").clone()
    }
}
