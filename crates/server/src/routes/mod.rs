//! The routes, and the OpenAPI document made from them.

mod board;
mod daemon;
mod forge;
mod history;
mod projects;
mod tasks;
mod watch;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::middleware::{from_fn_with_state, map_response};
use axum::routing::get;
use axum::{Json, Router};
use maestro_api::{ActivityNotification, ErrorResponse, EventNotification, MAX_REQUEST_BYTES};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;

use crate::app::App;
use crate::{failure, guard};

#[derive(OpenApi)]
#[openapi(
    info(title = "Maestro", description = "The daemon's API, on loopback."),
    servers((url = "/api")),
    security(("token" = [])),
    components(schemas(maestro_rules::Argument, ErrorResponse, EventNotification, ActivityNotification))
)]
struct Document;

fn api() -> OpenApiRouter<App> {
    OpenApiRouter::with_openapi(Document::openapi())
        .merge(daemon::routes())
        .merge(projects::routes())
        .merge(tasks::routes())
        .merge(history::routes())
        .merge(forge::routes())
        .merge(watch::routes())
        .merge(board::routes())
}

pub fn openapi() -> utoipa::openapi::OpenApi {
    let mut document = api().into_openapi();
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let refusal = ResponseBuilder::new()
        .description("Why it was not done")
        .content("application/json", Content::new(Some(Ref::from_schema_name("ErrorResponse"))))
        .build();
    for item in document.paths.paths.values_mut() {
        for operation in [&mut item.get, &mut item.post, &mut item.put, &mut item.patch].into_iter().flatten()
        {
            operation.responses.responses.insert("default".to_owned(), refusal.clone().into());
        }
    }
    document
}

pub(crate) fn router(app: App) -> Router {
    let api = Router::from(api())
        .route("/openapi.json", get(async || Json(openapi())))
        .fallback(async || StatusCode::NOT_FOUND)
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(map_response(failure::in_json))
        .layer(from_fn_with_state(app.clone(), guard::require_token));
    Router::new()
        .nest("/api", api)
        .merge(crate::board::router())
        .layer(from_fn_with_state(app.clone(), guard::require_own_address))
        .with_state(app)
}
