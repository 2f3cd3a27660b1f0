use std::collections::VecDeque;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use maestro_api::{ACTIVITY_EVENT, ActivityNotification, EventNotification, EventsQuery, LogPage, LogQuery};
use maestro_rules::EffectId;
use tokio::sync::{broadcast, watch};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::{App, Reply};
use crate::failure::Failure;

/// A job announces only samples of its output, so a follower also looks by itself.
const LOG_LOOK_GAP: Duration = Duration::from_millis(250);

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(events)).routes(routes!(log))
}

/// One reader's place in the events. It holds at most a page, however slowly it is read.
struct Follower {
    app: App,
    query: EventsQuery,
    after: u64,
    page: VecDeque<EventNotification>,
    changes: watch::Receiver<()>,
    activity: broadcast::Receiver<ActivityNotification>,
}

impl Follower {
    async fn next(&mut self) -> Option<Result<Event, axum::Error>> {
        loop {
            if let Some(event) = self.page.pop_front() {
                self.after = event.id;
                return Some(Event::default().id(event.id.to_string()).json_data(event));
            }
            self.changes.mark_unchanged();
            let (query, after) = (self.query.clone(), self.after);
            self.page = self.app.call(move |daemon| daemon.events(&query, after)).await.ok()?.into();
            if !self.page.is_empty() {
                continue;
            }
            if self.query.follow == Some(false) {
                return None;
            }
            tokio::select! {
                biased;
                changed = self.changes.changed() => changed.ok()?,
                Ok(activity) = self.activity.recv() => {
                    let EventsQuery { project, task, .. } = self.query;
                    if project.is_none_or(|id| id == activity.project) && task.is_none_or(|id| Some(id) == activity.task) {
                        return Some(Event::default().event(ACTIVITY_EVENT).json_data(activity));
                    }
                }
            }
        }
    }
}

/// Replay and follow events
#[utoipa::path(get, path = "/events", params(EventsQuery), responses((status = OK, content_type = "text/event-stream", body = String)))]
async fn events(
    State(app): State<App>,
    headers: HeaderMap,
    Query(mut query): Query<EventsQuery>,
) -> Result<impl IntoResponse, Failure> {
    let last_seen = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok());
    query.after = last_seen.or(query.after);
    let asked = query.clone();
    let after = app.call(move |daemon| daemon.replay_start(&asked)).await?;
    let (changes, activity) = (app.daemon.changes(), app.daemon.activity());
    let follower = Follower { app, query, after, page: VecDeque::new(), changes, activity };
    let stream = futures_util::stream::unfold(follower, |mut follower| async {
        Some((follower.next().await?, follower))
    });
    Ok(Sse::new(stream).keep_alive(KeepAlive::default()))
}

/// Read a page of a run's transcript or a command's output
#[utoipa::path(get, path = "/logs/{id}", params(("id" = EffectId, Path), LogQuery), responses((status = OK, body = LogPage)))]
async fn log(
    State(app): State<App>,
    Path(id): Path<EffectId>,
    Query(query): Query<LogQuery>,
) -> Reply<LogPage> {
    let (mut changes, mut activity) = (app.daemon.changes(), app.daemon.activity());
    loop {
        let page = app.call(move |daemon| daemon.log(id, query.offset.unwrap_or(0))).await?;
        if page.ended || !page.text.is_empty() || query.follow != Some(true) {
            return Ok(Json(page));
        }
        tokio::select! {
            _ = changes.changed() => {}
            _ = activity.recv() => {}
            () = tokio::time::sleep(LOG_LOOK_GAP) => {}
        }
    }
}
