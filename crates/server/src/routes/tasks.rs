use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use maestro_api::{
    AddParams, ApproveParams, DiffQuery, DiffResponse, ExportResponse, LanguageQuery, PatchResponse,
    RejectParams, RetryParams, TakeoverResponse, TaskSummary, TaskView, TasksQuery, WaiveParams,
};
use maestro_daemon::Error;
use maestro_rules::{Edit, TaskId, message};
use serde::Serializer;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::{App, Reply};
use crate::failure::Failure;

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_tasks, add_task))
        .routes(routes!(show_task, edit_task))
        .routes(routes!(approve_tasks))
        .routes(routes!(reject_task))
        .routes(routes!(waive_gates))
        .routes(routes!(start_task))
        .routes(routes!(retry_task))
        .routes(routes!(cancel_task))
        .routes(routes!(pause_task))
        .routes(routes!(resume_task))
        .routes(routes!(revert_task))
        .routes(routes!(take_over_task))
        .routes(routes!(export_task))
        .routes(routes!(task_diff))
        .routes(routes!(task_patch))
}

/// List tasks
#[utoipa::path(get, path = "/tasks", params(TasksQuery), responses((status = OK, body = Vec<TaskSummary>)))]
async fn list_tasks(
    State(app): State<App>,
    Query(query): Query<TasksQuery>,
) -> Result<impl IntoResponse, Failure> {
    let encode = |tasks: &mut dyn Iterator<Item = TaskSummary>| {
        let mut json = serde_json::Serializer::new(Vec::new());
        json.collect_seq(tasks).map(|()| json.into_inner()).map_err(|_| Error::failed(message!("daemon.bug")))
    };
    let json = app.call(move |daemon| daemon.tasks(&query, encode)?).await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], json))
}

/// Add a task
#[utoipa::path(post, path = "/tasks", request_body = AddParams, responses((status = OK, body = TaskView)))]
async fn add_task(State(app): State<App>, Json(params): Json<AddParams>) -> Reply<TaskView> {
    app.reply(move |daemon| daemon.add(params)).await
}

/// Show a task
#[utoipa::path(
    get, path = "/tasks/{id}", params(("id" = TaskId, Path)),
    responses((status = OK, body = TaskView))
)]
async fn show_task(State(app): State<App>, Path(id): Path<TaskId>) -> Reply<TaskView> {
    app.reply(move |daemon| daemon.task_view(id)).await
}

/// Edit a task that nothing is running for
#[utoipa::path(
    patch, path = "/tasks/{id}", params(("id" = TaskId, Path)), request_body = Edit,
    responses((status = OK, body = TaskView))
)]
async fn edit_task(
    State(app): State<App>,
    Path(id): Path<TaskId>,
    Json(params): Json<Edit>,
) -> Reply<TaskView> {
    app.reply(move |daemon| daemon.steer(id, |turn, id| turn.edit(id, params))).await
}

/// Approve tasks, all or none
#[utoipa::path(
    post, path = "/approvals", request_body = ApproveParams,
    responses((status = OK, body = Vec<TaskSummary>))
)]
async fn approve_tasks(State(app): State<App>, Json(params): Json<ApproveParams>) -> Reply<Vec<TaskSummary>> {
    app.reply(move |daemon| daemon.approve(params)).await
}

/// Send a plan, spec or change back
#[utoipa::path(
    post, path = "/tasks/{id}/reject", params(("id" = TaskId, Path)), request_body = RejectParams,
    responses((status = OK, body = TaskView))
)]
async fn reject_task(
    State(app): State<App>,
    Path(id): Path<TaskId>,
    Json(params): Json<RejectParams>,
) -> Reply<TaskView> {
    app.reply(move |daemon| daemon.steer(id, move |turn, id| turn.reject(id, &params.reason))).await
}

/// Accept red gates for the current commit
#[utoipa::path(
    post, path = "/tasks/{id}/waive", params(("id" = TaskId, Path)), request_body = WaiveParams,
    responses((status = OK, body = TaskView))
)]
async fn waive_gates(
    State(app): State<App>,
    Path(id): Path<TaskId>,
    Json(params): Json<WaiveParams>,
) -> Reply<TaskView> {
    app.reply(move |daemon| daemon.waive(id, params)).await
}

/// Release a task
#[utoipa::path(
    post, path = "/tasks/{id}/start", params(("id" = TaskId, Path)),
    responses((status = OK, body = TaskView))
)]
async fn start_task(State(app): State<App>, Path(id): Path<TaskId>) -> Reply<TaskView> {
    app.reply(move |daemon| daemon.steer(id, |turn, id| turn.start_task(id))).await
}

/// Give a parked or failed task a fresh start
#[utoipa::path(
    post, path = "/tasks/{id}/retry", params(("id" = TaskId, Path)), request_body = RetryParams,
    responses((status = OK, body = TaskView))
)]
async fn retry_task(
    State(app): State<App>,
    Path(id): Path<TaskId>,
    Json(params): Json<RetryParams>,
) -> Reply<TaskView> {
    app.reply(move |daemon| daemon.retry(id, params.note)).await
}

/// Cancel a task and its subtasks
#[utoipa::path(
    post, path = "/tasks/{id}/cancel", params(("id" = TaskId, Path)),
    responses((status = OK, body = TaskView))
)]
async fn cancel_task(State(app): State<App>, Path(id): Path<TaskId>) -> Reply<TaskView> {
    app.reply(move |daemon| daemon.steer(id, |turn, id| turn.cancel(id))).await
}

/// Pause a task and its subtasks
#[utoipa::path(
    post, path = "/tasks/{id}/pause", params(("id" = TaskId, Path)),
    responses((status = OK, body = TaskView))
)]
async fn pause_task(State(app): State<App>, Path(id): Path<TaskId>) -> Reply<TaskView> {
    app.reply(move |daemon| daemon.steer(id, |turn, id| turn.pause(id))).await
}

/// Resume a task, or hand it back after a takeover
#[utoipa::path(
    post, path = "/tasks/{id}/resume", params(("id" = TaskId, Path)),
    responses((status = OK, body = TaskView))
)]
async fn resume_task(State(app): State<App>, Path(id): Path<TaskId>) -> Reply<TaskView> {
    app.reply(move |daemon| daemon.steer(id, |turn, id| turn.resume(id))).await
}

/// Add a task that undoes a landed one
#[utoipa::path(
    post, path = "/tasks/{id}/revert", params(("id" = TaskId, Path)),
    responses((status = OK, body = TaskView))
)]
async fn revert_task(State(app): State<App>, Path(id): Path<TaskId>) -> Reply<TaskView> {
    app.reply(move |daemon| daemon.revert(id)).await
}

/// Pause a task and ready its worktree for a person
#[utoipa::path(
    post, path = "/tasks/{id}/takeover", params(("id" = TaskId, Path)),
    responses((status = OK, body = TakeoverResponse))
)]
async fn take_over_task(State(app): State<App>, Path(id): Path<TaskId>) -> Reply<TakeoverResponse> {
    app.call(move |daemon| daemon.steer(id, |turn, id| turn.take_over(id))).await?;
    app.until(move |daemon| daemon.taken_over(id)).await.map(Json)
}

/// Describe a task as a pull request
#[utoipa::path(
    get, path = "/tasks/{id}/export", params(("id" = TaskId, Path), LanguageQuery),
    responses((status = OK, body = ExportResponse))
)]
async fn export_task(
    State(app): State<App>,
    Path(id): Path<TaskId>,
    Query(query): Query<LanguageQuery>,
) -> Reply<ExportResponse> {
    app.reply(move |daemon| daemon.export(id, query.language)).await
}

/// List the files that a task changes
#[utoipa::path(
    get, path = "/tasks/{id}/diff", params(("id" = TaskId, Path), DiffQuery),
    responses((status = OK, body = DiffResponse))
)]
async fn task_diff(
    State(app): State<App>,
    Path(id): Path<TaskId>,
    Query(query): Query<DiffQuery>,
) -> Reply<DiffResponse> {
    app.reply(move |daemon| daemon.diff(id, &query)).await
}

/// Show a task's change as a unified diff
#[utoipa::path(
    get, path = "/tasks/{id}/patch", params(("id" = TaskId, Path), DiffQuery),
    responses((status = OK, body = PatchResponse))
)]
async fn task_patch(
    State(app): State<App>,
    Path(id): Path<TaskId>,
    Query(query): Query<DiffQuery>,
) -> Reply<PatchResponse> {
    app.reply(move |daemon| daemon.patch(id, &query)).await
}
