//! The built page, served so that no text in it can run, load anything or be framed.

use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use rust_embed::Embed;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

/// A debug build reads the folder on each request, so `vite build --watch` needs no `cargo build`.
#[derive(Embed)]
#[folder = "../../web/dist"]
struct Bundle;

pub(super) async fn index(request: HeaderMap) -> Response {
    file(Path("index.html".to_owned()), request).await
}

pub(super) async fn file(Path(name): Path<String>, request: HeaderMap) -> Response {
    let Some(file) = Bundle::iter().find(|known| *known == name).and_then(|known| Bundle::get(&known)) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let version = format!("\"{}\"", hex::encode(file.metadata.sha256_hash()));
    let is_cached = request.get(header::IF_NONE_MATCH).is_some_and(|cached| *cached == version);
    let headers = [
        (header::CONTENT_TYPE, file.metadata.mimetype()),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        // The files' names never change, so the browser asks each time whether they have.
        (header::CACHE_CONTROL, "no-cache"),
        (header::ETAG, &version),
    ];
    match is_cached {
        true => (StatusCode::NOT_MODIFIED, headers).into_response(),
        false => (headers, file.data.clone()).into_response(),
    }
}
