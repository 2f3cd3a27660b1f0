//! Who may call: a holder of the token or a board that is signed in, at the loopback address, and no web page but our own.

use std::time::SystemTime;

use axum::extract::{Request, State};
use axum::http::{HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use maestro_api::MAX_REQUEST_BYTES;
use maestro_rules::message;
use subtle::ConstantTimeEq;

use crate::app::App;
use crate::failure::{Failure, too_large};

/// A header that is not text counts as there, and as matching nothing.
fn text(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

/// A foreign name that resolves to loopback, or a foreign page, gets nothing.
pub(crate) async fn require_own_address(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let port = app.info.url.rsplit(':').next().unwrap_or_default();
    let host = text(&request, header::HOST).unwrap_or_default();
    if !matches!(host.rsplit_once(':'), Some(("127.0.0.1" | "localhost", named)) if named == port) {
        return Err(Failure(StatusCode::FORBIDDEN, message!("server.foreign_host")));
    }
    if text(&request, header::ORIGIN).is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
        return Err(Failure(StatusCode::FORBIDDEN, message!("server.foreign_origin")));
    }
    Ok(next.run(request).await)
}

pub(crate) async fn require_token(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let given = text(&request, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    let is_ours = |(scheme, token): (&str, &str)| {
        let is_token = bool::from(token.trim().as_bytes().ct_eq(app.token.as_bytes()));
        scheme.eq_ignore_ascii_case("bearer") && (is_token || app.sign_in.accepts(token, SystemTime::now()))
    };
    if !given.is_some_and(is_ours) {
        return Err(Failure(StatusCode::UNAUTHORIZED, message!("server.unauthorised")));
    }
    if text(&request, header::CONTENT_TYPE).is_some_and(|kind| !kind.starts_with("application/json")) {
        return Err(Failure(StatusCode::UNSUPPORTED_MEDIA_TYPE, message!("server.not_json")));
    }
    if text(&request, header::CONTENT_LENGTH).and_then(|length| length.parse().ok()) > Some(MAX_REQUEST_BYTES)
    {
        return Err(too_large());
    }
    Ok(next.run(request).await)
}
