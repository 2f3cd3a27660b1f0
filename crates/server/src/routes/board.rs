use std::time::SystemTime;

use axum::Json;
use axum::extract::State;
use maestro_api::{Catalogue, SignInCode};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::{App, Reply};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(issue_code)).routes(routes!(catalogue))
}

/// Make a code that signs one browser in
#[utoipa::path(post, path = "/board/codes", responses((status = OK, body = SignInCode)))]
async fn issue_code(State(app): State<App>) -> Reply<SignInCode> {
    Ok(Json(app.sign_in.issue(SystemTime::now())?))
}

/// List the text of every message
#[utoipa::path(get, path = "/board/catalogue", responses((status = OK, body = Catalogue)))]
async fn catalogue(State(app): State<App>) -> Reply<Catalogue> {
    app.reply(|daemon| {
        // A fault in the file is itself a message, which cannot be shown without the catalogue.
        let language = daemon.config().ok().and_then(|config| config.language);
        let language = language.map(|language| language.code().to_owned());
        Ok(Catalogue { language, texts: maestro_text::catalogue() })
    })
    .await
}
