use std::time::Duration;

use axum::Json;
use axum::extract::{Path, State};
use maestro_api::{
    Analysis, AnalyzeParams, ContinueParams, DocumentText, ForgeView, ForgeWaitParams, OpenForgeParams,
    OpenedForge, StartForgeParams,
};
use maestro_rules::forge::Document;
use maestro_rules::{Outlook, ProjectId};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::{App, Reply};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(start_forge))
        .routes(routes!(open_forge))
        .routes(routes!(show_forge))
        .routes(routes!(continue_forge))
        .routes(routes!(abandon_forge))
        .routes(routes!(wait_for_forge))
        .routes(routes!(read_forge_document, write_forge_document))
        .routes(routes!(analyze_forge))
}

/// Start a forge from an idea
#[utoipa::path(post, path = "/forges", request_body = StartForgeParams, responses((status = OK, body = OpenedForge)))]
async fn start_forge(State(app): State<App>, Json(params): Json<StartForgeParams>) -> Reply<OpenedForge> {
    app.reply(move |daemon| daemon.start_forge(params)).await
}

/// Find or adopt a folder's forge, and mend its mirror files
#[utoipa::path(
    post, path = "/forges/open", request_body = OpenForgeParams,
    responses((status = OK, body = OpenedForge))
)]
async fn open_forge(State(app): State<App>, Json(params): Json<OpenForgeParams>) -> Reply<OpenedForge> {
    let opened = app.call(move |daemon| daemon.open_forge(params)).await?;
    let (id, is_adopted) = (opened.forge.project, opened.is_adopted);
    let forge = app.until(move |daemon| daemon.filed_forge(id)).await?;
    // Writing the mirrors again has logged the same notes.
    let last_event = if is_adopted || opened.notes.is_empty() {
        opened.last_event
    } else {
        app.call(move |daemon| daemon.project_view(id)).await?.last_event
    };
    Ok(Json(OpenedForge { forge, last_event, ..opened }))
}

/// Show a project's forge
#[utoipa::path(
    get, path = "/projects/{id}/forge", params(("id" = ProjectId, Path)),
    responses((status = OK, body = ForgeView))
)]
async fn show_forge(State(app): State<App>, Path(id): Path<ProjectId>) -> Reply<ForgeView> {
    app.reply(move |daemon| daemon.forge_view(id)).await
}

/// Answer the pause
#[utoipa::path(
    post, path = "/projects/{id}/forge/continue", params(("id" = ProjectId, Path)), request_body = ContinueParams,
    responses((status = OK, body = ForgeView))
)]
async fn continue_forge(
    State(app): State<App>,
    Path(id): Path<ProjectId>,
    Json(params): Json<ContinueParams>,
) -> Reply<ForgeView> {
    app.reply(move |daemon| daemon.continue_forge(id, params)).await
}

/// Give the forge up, keeping what has landed
#[utoipa::path(
    post, path = "/projects/{id}/forge/abandon", params(("id" = ProjectId, Path)),
    responses((status = OK, body = ForgeView))
)]
async fn abandon_forge(State(app): State<App>, Path(id): Path<ProjectId>) -> Reply<ForgeView> {
    app.call(move |daemon| daemon.abandon_forge(id)).await?;
    app.until(move |daemon| daemon.filed_forge(id)).await.map(Json)
}

/// Wait until the forge is done or needs a person
#[utoipa::path(
    post, path = "/projects/{id}/forge/wait", params(("id" = ProjectId, Path)), request_body = ForgeWaitParams,
    responses((status = OK, body = ForgeView))
)]
async fn wait_for_forge(
    State(app): State<App>,
    Path(id): Path<ProjectId>,
    Json(params): Json<ForgeWaitParams>,
) -> Reply<ForgeView> {
    app.call(move |daemon| daemon.begin_wait(id, &Default::default())).await?;
    let at_rest = app
        .until(move |daemon| Ok(Some(daemon.forge_view(id)?).filter(|view| view.outlook != Outlook::Moving)));
    match tokio::time::timeout(params.timeout_ms.map_or(Duration::MAX, Duration::from_millis), at_rest).await
    {
        Ok(view) => view.map(Json),
        Err(_) => app.reply(move |daemon| daemon.forge_view(id)).await,
    }
}

/// Read one of forge's documents
#[utoipa::path(
    get, path = "/projects/{id}/forge/documents/{document}",
    params(("id" = ProjectId, Path), ("document" = inline(Document), Path)),
    responses((status = OK, body = DocumentText))
)]
async fn read_forge_document(
    State(app): State<App>,
    Path((id, document)): Path<(ProjectId, Document)>,
) -> Reply<DocumentText> {
    app.reply(move |daemon| daemon.forge_document(id, document)).await
}

/// Edit a document at a pause
#[utoipa::path(
    put, path = "/projects/{id}/forge/documents/{document}",
    params(("id" = ProjectId, Path), ("document" = inline(Document), Path)), request_body = DocumentText,
    responses((status = OK, body = DocumentText))
)]
async fn write_forge_document(
    State(app): State<App>,
    Path((id, document)): Path<(ProjectId, Document)>,
    Json(text): Json<DocumentText>,
) -> Reply<DocumentText> {
    app.reply(move |daemon| daemon.edit_forge_document(id, document, text)).await
}

/// Propose improvements from the product's logs and the forge's history
#[utoipa::path(
    post, path = "/projects/{id}/forge/analysis", params(("id" = ProjectId, Path)), request_body = AnalyzeParams,
    responses((status = OK, body = Analysis))
)]
async fn analyze_forge(
    State(app): State<App>,
    Path(id): Path<ProjectId>,
    Json(params): Json<AnalyzeParams>,
) -> Reply<Analysis> {
    app.reply(move |daemon| daemon.analyze_forge(id, &params)).await
}
