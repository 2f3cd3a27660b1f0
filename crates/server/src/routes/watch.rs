//! A project and its tasks, kept current by sending what differs from what the reader has.
//!
//! Events would not do: why a task waits changes with what happens to other tasks.

use std::collections::HashMap;
use std::time::Duration;

use axum::extract::{Path, State};
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::stream::{StreamExt, once, unfold};
use maestro_api::{
    ACTIVITY_EVENT, ActivityNotification, ProjectView, TaskSummary, TasksQuery, WatchNotification,
};
use maestro_rules::{ProjectId, TaskId};
use tokio::sync::{broadcast, watch};
use tokio::time::{Instant, sleep_until};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::failure::Failure;

const SHORTEST_REST: Duration = Duration::from_millis(80);
const LONGEST_REST: Duration = Duration::from_secs(1);
/// A reader rests so many times as long as its last look took, so that a large project's work does not wait for it.
const REST_PER_LOOK: u32 = 10;

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(watch_project))
}

struct Watcher {
    app: App,
    id: ProjectId,
    project: Option<ProjectView>,
    tasks: HashMap<TaskId, TaskSummary>,
    rested_at: Instant,
    changes: watch::Receiver<()>,
    activity: broadcast::Receiver<ActivityNotification>,
}

impl Watcher {
    /// `None` if the reader has it all.
    async fn look(&mut self) -> Result<Option<WatchNotification>, Failure> {
        let (id, began) = (self.id, Instant::now());
        let query = TasksQuery { project: Some(id), ..TasksQuery::default() };
        let (project, mut tasks) = self
            .app
            .call(move |daemon| {
                Ok((daemon.project_view(id)?, daemon.tasks(&query, |all| all.collect::<Vec<_>>())?))
            })
            .await?;
        tasks.retain_mut(|task| {
            task.waiting = None;
            self.tasks.get(&task.id) != Some(task)
        });
        self.tasks.extend(tasks.iter().map(|task| (task.id, task.clone())));
        self.rested_at =
            Instant::now() + (began.elapsed() * REST_PER_LOOK).clamp(SHORTEST_REST, LONGEST_REST);
        let is_news = self.project.replace(project.clone()).as_ref() != Some(&project) || !tasks.is_empty();
        Ok(is_news.then_some(WatchNotification { project, tasks }))
    }

    async fn next(&mut self) -> Option<Result<Event, axum::Error>> {
        loop {
            let changed = async {
                sleep_until(self.rested_at).await;
                self.changes.changed().await
            };
            tokio::select! {
                changed = changed => {
                    changed.ok()?;
                    if let Some(news) = self.look().await.ok()? {
                        return Some(Event::default().json_data(news));
                    }
                }
                Ok(activity) = self.activity.recv() => {
                    if activity.project == self.id {
                        return Some(Event::default().event(ACTIVITY_EVENT).json_data(activity));
                    }
                }
            }
        }
    }
}

/// Follow a project and its tasks as they change
#[utoipa::path(
    get, path = "/projects/{id}/watch", params(("id" = ProjectId, Path)),
    responses((status = OK, content_type = "text/event-stream", body = WatchNotification))
)]
async fn watch_project(
    State(app): State<App>,
    Path(id): Path<ProjectId>,
) -> Result<impl IntoResponse, Failure> {
    let (changes, activity) = (app.daemon.changes(), app.daemon.activity());
    let mut watcher = Watcher {
        app,
        id,
        project: None,
        tasks: HashMap::new(),
        rested_at: Instant::now(),
        changes,
        activity,
    };
    let everything = Event::default().json_data(watcher.look().await?);
    let news = unfold(watcher, |mut watcher| async { Some((watcher.next().await?, watcher)) });
    Ok(Sse::new(once(async { everything }).chain(news)).keep_alive(KeepAlive::default()))
}
