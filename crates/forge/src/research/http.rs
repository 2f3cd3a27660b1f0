//! Requests to one service, bounded in time and size.

use std::io::Read;
use std::thread;
use std::time::Duration;

use maestro_rules::{Message, message};
use serde::de::DeserializeOwned;
use ureq::http::{Response, StatusCode, header};
use ureq::{Agent, Body, RequestBuilder};

const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_REPLY_BYTES: u64 = 2 << 20;
/// A rate limit that ends sooner than this is waited out, once.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

pub(super) struct Http<'a> {
    agent: Agent,
    base: &'a str,
    token: Option<&'a str>,
}

pub(super) struct Reply {
    pub text: String,
    /// Whether a `Link` header offers another page.
    pub has_next: bool,
}

impl Reply {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Message> {
        serde_json::from_str(&self.text).map_err(|cause| message!("research.garbled", cause = cause))
    }
}

impl<'a> Http<'a> {
    pub fn new(base: &'a str, token: Option<&'a str>) -> Self {
        Self { agent: maestro_https::client(TIMEOUT), base: base.trim_end_matches('/'), token }
    }

    /// `None` if there is no such thing.
    pub fn get(&self, path: &str, query: &[(&str, &str)], accept: &str) -> Result<Option<Reply>, Message> {
        self.send(|| {
            let request = self.agent.get(format!("{}{path}", self.base)).query_pairs(query.iter().copied());
            self.authorised(request).header(header::ACCEPT, accept).call()
        })
    }

    pub fn post(&self, json: &serde_json::Value) -> Result<Reply, Message> {
        let request = || self.authorised(self.agent.post(self.base)).content_type("application/json");
        self.send(|| request().send(json.to_string()))?.ok_or_else(not_found)
    }

    fn authorised<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        match self.token {
            Some(token) => request.header(header::AUTHORIZATION, format!("Bearer {token}")),
            None => request,
        }
    }

    fn send(
        &self,
        request: impl Fn() -> Result<Response<Body>, ureq::Error>,
    ) -> Result<Option<Reply>, Message> {
        let unreachable =
            |cause: &dyn std::fmt::Display| message!("research.unreachable", url = self.base, cause = cause);
        let mut response = request().map_err(|cause| unreachable(&cause))?;
        let wait = text_of(&response, "retry-after").parse().map(Duration::from_secs);
        if let Some(wait) = wait.ok().filter(|wait| *wait <= LONGEST_WAIT && !response.status().is_success())
        {
            thread::sleep(wait);
            response = request().map_err(|cause| unreachable(&cause))?;
        }
        let (status, has_next) = (response.status(), text_of(&response, "link").contains("rel=\"next\""));
        let is_used_up = text_of(&response, "x-ratelimit-remaining") == "0";
        let mut bytes = Vec::new();
        let mut body = response.into_body().into_reader().take(MAX_REPLY_BYTES);
        body.read_to_end(&mut bytes).map_err(|cause| unreachable(&cause))?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        match status {
            StatusCode::NOT_FOUND => Ok(None),
            StatusCode::TOO_MANY_REQUESTS => Err(message!("research.rate_limited")),
            StatusCode::FORBIDDEN if is_used_up || text.contains("rate limit") => {
                Err(message!("research.rate_limited"))
            }
            _ if status.is_success() => Ok(Some(Reply { text, has_next })),
            _ => Err(message!("research.refused", status = status)),
        }
    }
}

pub(super) fn not_found() -> Message {
    message!("research.refused", status = StatusCode::NOT_FOUND)
}

fn text_of<'a>(response: &'a Response<Body>, name: &str) -> &'a str {
    response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
