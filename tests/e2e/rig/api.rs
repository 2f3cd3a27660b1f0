//! Raw requests to the rig's own daemon.

use std::fs;

use maestro_api::DaemonInfo;
use ureq::http::{Request, Response};
use ureq::{Agent, Body};

use super::{PATIENCE, Rig};

pub struct Api {
    pub daemon: DaemonInfo,
    /// The value of a right `Authorization` header.
    pub bearer: String,
}

impl Rig {
    pub fn api(&self) -> Api {
        let daemon: DaemonInfo = self.json(&["daemon", "status"]);
        Api { bearer: format!("Bearer {}", fs::read_to_string(&daemon.token_file).unwrap().trim()), daemon }
    }
}

impl Api {
    /// With no header but these. `path` follows `/api`.
    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Response<Body> {
        let config =
            Agent::config_builder().proxy(None).http_status_as_error(false).timeout_global(Some(PATIENCE));
        let request = Request::builder().method(method).uri(format!("{}/api{path}", self.daemon.url));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        config.build().new_agent().run(request.body(body).unwrap()).unwrap()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> serde_json::Value {
        let response = self.send("GET", path, &[("Authorization", &self.bearer)], "");
        assert_eq!(response.status(), 200, "{path}");
        serde_json::from_reader(response.into_body().into_reader()).unwrap()
    }
}
