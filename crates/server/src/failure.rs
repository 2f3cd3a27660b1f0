//! Every response that is not a success has the same JSON body.

use axum::Json;
use axum::body::to_bytes;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use maestro_api::{ErrorResponse, MAX_REQUEST_BYTES};
use maestro_daemon::{Error, ErrorKind};
use maestro_rules::{Message, RefusalKind, message};

const MOST_REJECTION_BYTES: usize = 4096;

pub(crate) struct Failure(pub StatusCode, pub Message);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind {
            ErrorKind::Refused(RefusalKind::NotFound) => StatusCode::NOT_FOUND,
            ErrorKind::Refused(RefusalKind::Invalid) => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorKind::Refused(RefusalKind::Conflict) => StatusCode::CONFLICT,
            ErrorKind::Transient => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::Failed => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self(status, error.message)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.0, Json(ErrorResponse::from(self.1))).into_response()
    }
}

pub(crate) fn too_large() -> Failure {
    Failure(StatusCode::PAYLOAD_TOO_LARGE, message!("server.too_large", most = MAX_REQUEST_BYTES >> 20))
}

/// Rewrites the framework's own plain-text rejections.
pub(crate) async fn in_json(response: Response) -> Response {
    let status = response.status();
    let is_json = response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/json");
    match status {
        _ if is_json || !status.is_client_error() => response,
        StatusCode::PAYLOAD_TOO_LARGE => too_large().into_response(),
        StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => {
            Failure(status, message!("server.no_route")).into_response()
        }
        _ => {
            let cause = to_bytes(response.into_body(), MOST_REJECTION_BYTES).await.unwrap_or_default();
            Failure(status, message!("server.bad_request", cause = String::from_utf8_lossy(&cause)))
                .into_response()
        }
    }
}
