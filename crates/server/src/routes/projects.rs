use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Query, State};
use maestro_api::{
    GcParams, GcResponse, ImportParams, ImportResponse, InitParams, InitResponse, LookupQuery, ProjectView,
    SetParams, SettingValue, SettingsText, WaitParams, WaitResponse,
};
use maestro_rules::{ProjectId, Stats};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::{App, Reply};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_projects, init_project))
        .routes(routes!(look_up_project))
        .routes(routes!(show_project))
        .routes(routes!(export_settings, replace_settings, set_setting))
        .routes(routes!(get_setting))
        .routes(routes!(pause_project))
        .routes(routes!(resume_project))
        .routes(routes!(import_tasks))
        .routes(routes!(project_stats))
        .routes(routes!(wait))
        .routes(routes!(collect_garbage))
}

/// List projects
#[utoipa::path(get, path = "/projects", responses((status = OK, body = Vec<ProjectView>)))]
async fn list_projects(State(app): State<App>) -> Reply<Vec<ProjectView>> {
    app.reply(move |daemon| daemon.projects()).await
}

/// Register a repository
#[utoipa::path(
    post, path = "/projects", request_body = InitParams,
    responses((status = OK, body = InitResponse))
)]
async fn init_project(State(app): State<App>, Json(params): Json<InitParams>) -> Reply<InitResponse> {
    app.reply(move |daemon| daemon.init(params)).await
}

/// Find the project that a folder belongs to
#[utoipa::path(
    get, path = "/projects/lookup", params(LookupQuery),
    responses((status = OK, body = ProjectView))
)]
async fn look_up_project(State(app): State<App>, Query(query): Query<LookupQuery>) -> Reply<ProjectView> {
    app.reply(move |daemon| daemon.look_up(query.path.as_ref())).await
}

/// Show a project
#[utoipa::path(
    get, path = "/projects/{id}", params(("id" = ProjectId, Path)),
    responses((status = OK, body = ProjectView))
)]
async fn show_project(State(app): State<App>, Path(id): Path<ProjectId>) -> Reply<ProjectView> {
    app.reply(move |daemon| daemon.project_view(id)).await
}

/// Show the settings as TOML
#[utoipa::path(
    get, path = "/projects/{id}/settings", params(("id" = ProjectId, Path)),
    responses((status = OK, body = SettingsText))
)]
async fn export_settings(State(app): State<App>, Path(id): Path<ProjectId>) -> Reply<SettingsText> {
    app.reply(move |daemon| daemon.settings_text(id)).await
}

/// Replace all settings
#[utoipa::path(
    put, path = "/projects/{id}/settings", params(("id" = ProjectId, Path)), request_body = SettingsText,
    responses((status = OK, body = ProjectView))
)]
async fn replace_settings(
    State(app): State<App>,
    Path(id): Path<ProjectId>,
    Json(params): Json<SettingsText>,
) -> Reply<ProjectView> {
    app.reply(move |daemon| daemon.replace_settings(id, &params)).await
}

/// Change one setting
#[utoipa::path(
    patch, path = "/projects/{id}/settings", params(("id" = ProjectId, Path)), request_body = SetParams,
    responses((status = OK, body = ProjectView))
)]
async fn set_setting(
    State(app): State<App>,
    Path(id): Path<ProjectId>,
    Json(params): Json<SetParams>,
) -> Reply<ProjectView> {
    app.reply(move |daemon| daemon.set(id, &params)).await
}

/// Show one setting
#[utoipa::path(
    get, path = "/projects/{id}/settings/{key}", params(("id" = ProjectId, Path), ("key" = String, Path)),
    responses((status = OK, body = SettingValue))
)]
async fn get_setting(
    State(app): State<App>,
    Path((id, key)): Path<(ProjectId, String)>,
) -> Reply<SettingValue> {
    app.reply(move |daemon| daemon.setting(id, &key)).await
}

/// Start nothing new, landings included
#[utoipa::path(
    post, path = "/projects/{id}/pause", params(("id" = ProjectId, Path)),
    responses((status = OK, body = ProjectView))
)]
async fn pause_project(State(app): State<App>, Path(id): Path<ProjectId>) -> Reply<ProjectView> {
    app.reply(move |daemon| daemon.pause_project(id)).await
}

/// Go on, and try paused agents again
#[utoipa::path(
    post, path = "/projects/{id}/resume", params(("id" = ProjectId, Path)),
    responses((status = OK, body = ProjectView))
)]
async fn resume_project(State(app): State<App>, Path(id): Path<ProjectId>) -> Reply<ProjectView> {
    app.reply(move |daemon| daemon.resume_project(id)).await
}

/// Add many tasks, all or none
#[utoipa::path(
    post, path = "/projects/{id}/import", params(("id" = ProjectId, Path)), request_body = ImportParams,
    responses((status = OK, body = ImportResponse))
)]
async fn import_tasks(
    State(app): State<App>,
    Path(id): Path<ProjectId>,
    Json(params): Json<ImportParams>,
) -> Reply<ImportResponse> {
    app.reply(move |daemon| daemon.import(id, params)).await
}

/// Show cost, time and rejections
#[utoipa::path(
    get, path = "/projects/{id}/stats", params(("id" = ProjectId, Path)),
    responses((status = OK, body = Stats))
)]
async fn project_stats(State(app): State<App>, Path(id): Path<ProjectId>) -> Reply<Stats> {
    app.reply(move |daemon| daemon.stats(id)).await
}

/// Wait until tasks are finished or need a person
#[utoipa::path(
    post, path = "/projects/{id}/wait", params(("id" = ProjectId, Path)), request_body = WaitParams,
    responses((status = OK, body = WaitResponse))
)]
async fn wait(
    State(app): State<App>,
    Path(id): Path<ProjectId>,
    Json(params): Json<WaitParams>,
) -> Reply<WaitResponse> {
    let asked = params.clone();
    app.call(move |daemon| daemon.begin_wait(id, &asked)).await?;
    let look = |at_last| {
        let ids = params.ids.clone();
        app.until(move |daemon| Ok(daemon.outlook(id, &ids, at_last)))
    };
    match tokio::time::timeout(params.timeout_ms.map_or(Duration::MAX, Duration::from_millis), look(false))
        .await
    {
        Ok(settled) => settled.map(Json),
        Err(_) => look(true).await.map(Json),
    }
}

/// Remove old logs, and worktrees that hold no work
#[utoipa::path(
    post, path = "/projects/{id}/gc", params(("id" = ProjectId, Path)), request_body = GcParams,
    responses((status = OK, body = GcResponse))
)]
async fn collect_garbage(
    State(app): State<App>,
    Path(id): Path<ProjectId>,
    Json(params): Json<GcParams>,
) -> Reply<GcResponse> {
    let runtime = tokio::runtime::Handle::current();
    app.reply(move |daemon| {
        daemon.collect_garbage(id, params.dry_run, |holds| {
            drop(runtime.block_on(daemon.changes().wait_for(|()| holds())))
        })
    })
    .await
}
