//! A blocking client with a method for each route.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use maestro_rules::{Edit, EffectId, Message, Outlook, ProjectId, Stats, TaskId, message};
use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::Body;
use ureq::http::{Method, Request, StatusCode, header};

use crate::*;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
pub(crate) const RESTART_PAUSE: Duration = Duration::from_millis(50);
/// The pauses between tries while one daemon makes way for the next.
const RETRY_PAUSES_MS: [u64; 8] = [5, 10, 25, 50, 100, 250, 500, 1000];

#[derive(Clone, Debug, PartialEq)]
pub enum ClientError {
    /// The daemon answered with this HTTP status.
    Refused(u16, Message),
    /// The connection broke, so the request may or may not have taken effect.
    Lost(Message),
    Failed(Message),
}

impl ClientError {
    pub(crate) fn lost(cause: impl fmt::Display) -> Self {
        Self::Lost(message!("client.lost", cause = cause))
    }

    pub(crate) fn garbled(cause: impl fmt::Display) -> Self {
        Self::Failed(message!("client.garbled", cause = cause))
    }
}

impl From<ClientError> for Message {
    fn from(error: ClientError) -> Self {
        let (ClientError::Refused(_, message) | ClientError::Lost(message) | ClientError::Failed(message)) =
            error;
        message
    }
}

pub(crate) type Reply<T> = Result<T, ClientError>;
type WhenAbsent = dyn Fn(&Home) -> Result<DaemonInfo, Message> + Send + Sync;

/// It finds the daemon afresh for every request, so the token never goes to an address that a daemon has left.
#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
    home: Home,
    when_absent: Arc<WhenAbsent>,
}

impl Client {
    /// `when_absent` is called when no daemon listens. It may start one, wait for one, or fail.
    pub fn new(
        home: Home,
        when_absent: impl Fn(&Home) -> Result<DaemonInfo, Message> + Send + Sync + 'static,
    ) -> Self {
        let config = ureq::Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
        let agent = config.timeout_connect(Some(CONNECT_TIMEOUT)).build().new_agent();
        Self { agent, home, when_absent: Arc::new(when_absent) }
    }

    pub fn stop_daemon(&self, params: &StopParams) -> Reply<()> {
        self.send(Method::POST, "/daemon/stop", &encode(params)?, None).map(drop)
    }

    pub fn doctor(&self, query: &DoctorQuery) -> Reply<Vec<Diagnosis>> {
        self.get(&with_query("/doctor", query)?)
    }

    pub fn test_notifications(&self, query: &LanguageQuery) -> Reply<Vec<Diagnosis>> {
        self.post(&with_query("/notifications/test", query)?)
    }

    pub fn sign_in_code(&self) -> Reply<SignInCode> {
        self.post("/board/codes")
    }

    pub fn projects(&self) -> Reply<Vec<ProjectView>> {
        self.get("/projects")
    }

    pub fn project(&self, id: ProjectId) -> Reply<ProjectView> {
        self.get(&format!("/projects/{id}"))
    }

    pub fn lookup(&self, query: &LookupQuery) -> Reply<ProjectView> {
        self.get(&with_query("/projects/lookup", query)?)
    }

    pub fn init(&self, params: &InitParams) -> Reply<InitResponse> {
        self.call(Method::POST, "/projects", params)
    }

    pub fn pause_project(&self, id: ProjectId) -> Reply<ProjectView> {
        self.post(&format!("/projects/{id}/pause"))
    }

    pub fn resume_project(&self, id: ProjectId) -> Reply<ProjectView> {
        self.post(&format!("/projects/{id}/resume"))
    }

    pub fn settings(&self, id: ProjectId) -> Reply<SettingsText> {
        self.get(&format!("/projects/{id}/settings"))
    }

    pub fn replace_settings(&self, id: ProjectId, text: &SettingsText) -> Reply<ProjectView> {
        self.call(Method::PUT, &format!("/projects/{id}/settings"), text)
    }

    pub fn setting(&self, id: ProjectId, key: &str) -> Reply<SettingValue> {
        let key = percent_encoding::utf8_percent_encode(key, percent_encoding::NON_ALPHANUMERIC);
        self.get(&format!("/projects/{id}/settings/{key}"))
    }

    pub fn set(&self, id: ProjectId, params: &SetParams) -> Reply<ProjectView> {
        self.call(Method::PATCH, &format!("/projects/{id}/settings"), params)
    }

    /// Outlasts a restart of the daemon, which does not lengthen the timeout.
    pub fn wait(&self, id: ProjectId, params: &WaitParams) -> Reply<WaitResponse> {
        let start = Instant::now();
        loop {
            let waited = u64::try_from(start.elapsed().as_millis()).unwrap_or(u64::MAX);
            let timeout_ms = params.timeout_ms.map(|timeout| timeout.saturating_sub(waited));
            match self.call(
                Method::POST,
                &format!("/projects/{id}/wait"),
                &WaitParams { timeout_ms, ..params.clone() },
            ) {
                Err(ClientError::Lost(_)) => thread::sleep(RESTART_PAUSE),
                Ok(WaitResponse { outlook: Outlook::Moving, .. }) if timeout_ms != Some(0) => {}
                reply => return reply,
            }
        }
    }

    pub fn import(&self, id: ProjectId, params: &ImportParams) -> Reply<ImportResponse> {
        self.call(Method::POST, &format!("/projects/{id}/import"), params)
    }

    pub fn gc(&self, id: ProjectId, params: &GcParams) -> Reply<GcResponse> {
        self.call(Method::POST, &format!("/projects/{id}/gc"), params)
    }

    pub fn stats(&self, id: ProjectId) -> Reply<Stats> {
        self.get(&format!("/projects/{id}/stats"))
    }

    pub fn tasks(&self, query: &TasksQuery) -> Reply<Vec<TaskSummary>> {
        decode(&self.tasks_json(query)?)
    }

    /// The list as the daemon wrote it.
    pub fn tasks_json(&self, query: &TasksQuery) -> Reply<Vec<u8>> {
        self.get_bytes(&with_query("/tasks", query)?)
    }

    pub fn task(&self, id: TaskId) -> Reply<TaskView> {
        self.get(&format!("/tasks/{id}"))
    }

    pub fn add(&self, params: &AddParams) -> Reply<TaskView> {
        self.call(Method::POST, "/tasks", params)
    }

    pub fn edit(&self, id: TaskId, edit: &Edit) -> Reply<TaskView> {
        self.call(Method::PATCH, &format!("/tasks/{id}"), edit)
    }

    pub fn approve(&self, params: &ApproveParams) -> Reply<Vec<TaskSummary>> {
        self.call(Method::POST, "/approvals", params)
    }

    pub fn reject(&self, id: TaskId, params: &RejectParams) -> Reply<TaskView> {
        self.call(Method::POST, &format!("/tasks/{id}/reject"), params)
    }

    pub fn waive(&self, id: TaskId, params: &WaiveParams) -> Reply<TaskView> {
        self.call(Method::POST, &format!("/tasks/{id}/waive"), params)
    }

    pub fn retry(&self, id: TaskId, params: &RetryParams) -> Reply<TaskView> {
        self.call(Method::POST, &format!("/tasks/{id}/retry"), params)
    }

    pub fn start(&self, id: TaskId) -> Reply<TaskView> {
        self.post(&format!("/tasks/{id}/start"))
    }

    pub fn cancel(&self, id: TaskId) -> Reply<TaskView> {
        self.post(&format!("/tasks/{id}/cancel"))
    }

    pub fn pause(&self, id: TaskId) -> Reply<TaskView> {
        self.post(&format!("/tasks/{id}/pause"))
    }

    pub fn resume(&self, id: TaskId) -> Reply<TaskView> {
        self.post(&format!("/tasks/{id}/resume"))
    }

    pub fn revert(&self, id: TaskId) -> Reply<TaskView> {
        self.post(&format!("/tasks/{id}/revert"))
    }

    pub fn take_over(&self, id: TaskId) -> Reply<TakeoverResponse> {
        self.post(&format!("/tasks/{id}/takeover"))
    }

    pub fn export(&self, id: TaskId, query: &LanguageQuery) -> Reply<ExportResponse> {
        self.get(&with_query(&format!("/tasks/{id}/export"), query)?)
    }

    pub fn diff(&self, id: TaskId, query: &DiffQuery) -> Reply<DiffResponse> {
        self.get(&with_query(&format!("/tasks/{id}/diff"), query)?)
    }

    pub fn patch(&self, id: TaskId, query: &DiffQuery) -> Reply<PatchResponse> {
        self.get(&with_query(&format!("/tasks/{id}/patch"), query)?)
    }

    pub fn log(&self, id: EffectId, query: &LogQuery) -> Reply<LogPage> {
        self.get(&with_query(&format!("/logs/{id}"), query)?)
    }

    pub fn events(&self, query: &EventsQuery) -> Reply<Events> {
        Events::open(self.clone(), with_query("/events", query)?, query.follow != Some(false))
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, path: &str) -> Reply<T> {
        decode(&self.get_bytes(path)?)
    }

    fn get_bytes(&self, path: &str) -> Reply<Vec<u8>> {
        retrying(|| read(self.send(Method::GET, path, &[], None)?))
    }

    pub(crate) fn post<T: DeserializeOwned>(&self, path: &str) -> Reply<T> {
        decode(&read(self.send(Method::POST, path, &[], None)?)?)
    }

    pub(crate) fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        params: &impl Serialize,
    ) -> Reply<T> {
        decode(&read(self.send(method, path, &encode(params)?, None)?)?)
    }

    pub(crate) fn send(
        &self,
        method: Method,
        path: &str,
        body: &[u8],
        last_event: Option<u64>,
    ) -> Reply<Body> {
        let mut pauses = RETRY_PAUSES_MS.into_iter();
        let response = loop {
            let (url, token) = self.locate().map_err(ClientError::Failed)?;
            let mut request = Request::builder().method(&method).uri(format!("{url}/api{path}"));
            request = request.header(header::AUTHORIZATION, format!("Bearer {}", token.trim()));
            if !body.is_empty() {
                request = request.header(header::CONTENT_TYPE, "application/json");
            }
            if let Some(id) = last_event {
                request = request.header("Last-Event-ID", id);
            }
            let sent = match method {
                Method::GET => request.body(()).map(|request| self.agent.run(request)),
                _ => request.body(body).map(|request| self.agent.run(request)),
            };
            match (sent.map_err(ClientError::garbled)?, pauses.next()) {
                // Nothing was sent, so even a request that changes something can be made again.
                (Err(ureq::Error::Io(error)), Some(pause))
                    if error.kind() == ErrorKind::ConnectionRefused =>
                {
                    thread::sleep(Duration::from_millis(pause));
                }
                (response, _) => break response.map_err(ClientError::lost)?,
            }
        };
        let status = response.status();
        if status.is_success() {
            return Ok(response.into_body());
        }
        let refusal = serde_json::from_slice::<ErrorResponse>(&read(response.into_body())?);
        let message = refusal.map_err(|_| ClientError::garbled(status))?.message;
        Err(match status {
            StatusCode::SERVICE_UNAVAILABLE => ClientError::Lost(message),
            _ => ClientError::Refused(status.as_u16(), message),
        })
    }

    /// The daemon's address, and the token.
    fn locate(&self) -> Result<(String, String), Message> {
        let daemon = match self.home.presence() {
            Ok(Presence::Listening(daemon)) => daemon,
            _ => (self.when_absent)(&self.home)?,
        };
        let file = self.home.token_file();
        let token = fs::read_to_string(&file)
            .map_err(|cause| message!("client.no_token", file = file.display(), cause = cause))?;
        Ok((daemon.url, token))
    }
}

/// Makes a request that changes nothing, again if the connection breaks.
pub(crate) fn retrying<T>(request: impl Fn() -> Reply<T>) -> Reply<T> {
    for pause in RETRY_PAUSES_MS {
        match request() {
            Err(ClientError::Lost(_)) => thread::sleep(Duration::from_millis(pause)),
            reply => return reply,
        }
    }
    request()
}

fn with_query(path: &str, query: &impl Serialize) -> Reply<String> {
    Ok(format!("{path}?{}", serde_urlencoded::to_string(query).map_err(ClientError::garbled)?))
}

fn encode(params: &impl Serialize) -> Reply<Vec<u8>> {
    let bytes = serde_json::to_vec(params).map_err(ClientError::garbled)?;
    if bytes.len() > MAX_REQUEST_BYTES {
        return Err(ClientError::Failed(message!("client.too_large", most = MAX_REQUEST_BYTES >> 20)));
    }
    Ok(bytes)
}

fn read(body: Body) -> Reply<Vec<u8>> {
    body.into_with_config().read_to_vec().map_err(ClientError::lost)
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Reply<T> {
    serde_json::from_slice(bytes).map_err(ClientError::garbled)
}
