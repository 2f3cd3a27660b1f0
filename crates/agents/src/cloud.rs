//! Clouds that serve models. Their credentials can also deploy, so only an agent set to use one gets them.

use std::path::PathBuf;

use crate::{Env, settings};

pub(crate) struct Cloud {
    pub name: &'static str,
    pub keys: &'static [&'static str],
    /// Each variable that moves a credential, and its usual place in the user's home.
    places: &'static [(&'static str, &'static str)],
}

pub(crate) const BEDROCK: Cloud = Cloud {
    name: "Amazon Bedrock",
    keys: &[
        "AWS_ACCESS_KEY_ID",
        "AWS_BEARER_TOKEN_BEDROCK",
        "AWS_CONTAINER_AUTHORIZATION_TOKEN",
        "AWS_CONTAINER_CREDENTIALS_FULL_URI",
        "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
        "AWS_SECRET_ACCESS_KEY",
        "AWS_SESSION_TOKEN",
        "AWS_SHARED_CREDENTIALS_FILE",
        "AWS_WEB_IDENTITY_TOKEN_FILE",
    ],
    places: &[("AWS_SHARED_CREDENTIALS_FILE", ".aws")],
};

pub(crate) const VERTEX: Cloud = Cloud {
    name: "Google Vertex AI",
    keys: &["GOOGLE_APPLICATION_CREDENTIALS"],
    places: &[("CLOUDSDK_CONFIG", ".config/gcloud")],
};

pub(crate) const FOUNDRY: Cloud = Cloud {
    name: "Microsoft Foundry",
    keys: &["ANTHROPIC_FOUNDRY_API_KEY", "AZURE_CLIENT_SECRET"],
    places: &[("AZURE_CONFIG_DIR", ".azure")],
};

impl Cloud {
    pub fn credential_paths(&self, env: &Env) -> Vec<PathBuf> {
        let both = |(name, usual): &(&str, &str)| {
            [settings::variable(env, name).map(PathBuf::from), settings::in_home(env, usual)]
        };
        self.places.iter().flat_map(both).flatten().collect()
    }
}
