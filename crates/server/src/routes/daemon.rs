use axum::Json;
use axum::extract::{Query, State};
use maestro_api::{DaemonInfo, Diagnosis, DoctorQuery, LanguageQuery, StopParams};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::{App, Reply};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(daemon_info))
        .routes(routes!(stop_daemon))
        .routes(routes!(doctor))
        .routes(routes!(test_notifications))
}

/// Say which daemon this is
#[utoipa::path(get, path = "/daemon", responses((status = OK, body = DaemonInfo)))]
async fn daemon_info(State(app): State<App>) -> Json<DaemonInfo> {
    Json(DaemonInfo::clone(&app.info))
}

/// Stop the daemon
#[utoipa::path(post, path = "/daemon/stop", request_body = StopParams, responses((status = OK, body = DaemonInfo)))]
async fn stop_daemon(State(app): State<App>, Json(params): Json<StopParams>) -> Reply<DaemonInfo> {
    let info = DaemonInfo::clone(&app.info);
    // On its own, so that a caller who goes away leaves no daemon that starts nothing and never ends.
    let stopping = tokio::spawn(async move {
        let mut ended = Ok(());
        if params.kill {
            ended = app.call(|daemon| daemon.stop_jobs()).await;
            if ended.is_ok() {
                ended = app.until(|daemon| Ok((!daemon.has_jobs()).then_some(()))).await;
            }
        }
        app.stop.notify_one();
        ended
    });
    stopping.await.unwrap_or(Ok(())).map(|()| Json(info))
}

/// Check what work needs
#[utoipa::path(get, path = "/doctor", params(DoctorQuery), responses((status = OK, body = Vec<Diagnosis>)))]
async fn doctor(State(app): State<App>, Query(query): Query<DoctorQuery>) -> Reply<Vec<Diagnosis>> {
    app.reply(move |daemon| daemon.diagnose(query.project)).await
}

/// Send a test notification to every receiver
#[utoipa::path(post, path = "/notifications/test", params(LanguageQuery), responses((status = OK, body = Vec<Diagnosis>)))]
async fn test_notifications(
    State(app): State<App>,
    Query(query): Query<LanguageQuery>,
) -> Reply<Vec<Diagnosis>> {
    app.reply(move |daemon| daemon.test_notifications(query.language)).await
}
