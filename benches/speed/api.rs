//! Calls of the daemon's API, on one connection that stays open.

use std::fs;
use std::io::{BufRead, BufReader};

use ureq::http::Request;

use crate::maestro::Maestro;

pub struct Api {
    agent: ureq::Agent,
    url: String,
    token: String,
}

impl Api {
    pub fn of(maestro: &Maestro<'_>) -> Self {
        let daemon = maestro.daemon();
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        Self { agent, url: daemon.url, token: fs::read_to_string(daemon.token_file).unwrap() }
    }

    /// `call` is a method, a path and perhaps a JSON body, with spaces between. It must succeed.
    #[track_caller]
    pub fn call(&self, call: &str) -> Vec<u8> {
        let mut parts = call.splitn(3, ' ');
        let (method, path) = (parts.next().unwrap(), parts.next().unwrap());
        let request = Request::builder()
            .method(method)
            .uri(format!("{}/api{path}", self.url))
            .header("Authorization", format!("Bearer {}", self.token))
            .header("Content-Type", "application/json");
        let response = self.agent.run(request.body(parts.next().unwrap_or("")).unwrap());
        let mut body = BufReader::new(response.expect(call).into_body().into_reader());
        // This stream never ends, and its first line holds every task.
        let end = if path.ends_with("/watch") { b'\n' } else { 0 };
        let mut answer = Vec::new();
        body.read_until(end, &mut answer).unwrap();
        answer
    }
}
