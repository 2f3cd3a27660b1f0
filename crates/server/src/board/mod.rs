//! The board's page and its way of signing in. These are the only routes that need no credential.

mod page;
mod sign_in;

use axum::Router;
use axum::middleware::map_response;
use axum::routing::get;

pub(crate) use sign_in::SignIn;

use crate::app::App;
use crate::failure;

pub(crate) fn router() -> Router<App> {
    Router::new()
        .route("/sign-in", get(sign_in::challenge).post(sign_in::redeem))
        .layer(map_response(failure::in_json))
        .route("/", get(page::index))
        .route("/projects/{*view}", get(page::index))
        .route("/{file}", get(page::file))
}
