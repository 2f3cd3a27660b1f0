//! The variables that hold a model's key, and keeping their values out of what a run leaves behind.

use crate::Env;

/// What an agent that works with any provider may need.
pub(crate) const COMMON_MODEL_KEYS: &[&str] = &[
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "AZURE_OPENAI_API_KEY",
    "DEEPSEEK_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "GROQ_API_KEY",
    "MISTRAL_API_KEY",
    "OPENAI_API_KEY",
    "OPENCODE_API_KEY",
    "OPENROUTER_API_KEY",
    "XAI_API_KEY",
];

pub(crate) const BEDROCK_KEYS: &[&str] = &[
    "AWS_ACCESS_KEY_ID",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AWS_CONTAINER_AUTHORIZATION_TOKEN",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
];

pub(crate) const VERTEX_KEYS: &[&str] = &["GOOGLE_APPLICATION_CREDENTIALS"];

/// Shorter values are stand-ins such as `not-needed`, which also occur in ordinary text.
const MIN_KEY_BYTES: usize = 16;

pub(crate) fn names(lists: &[&[&str]]) -> Vec<String> {
    lists.concat().into_iter().map(str::to_owned).collect()
}

/// Each key's name and value. Deliberately not `Debug`.
#[derive(Default)]
pub(crate) struct Secrets(Vec<(String, String)>);

impl Secrets {
    pub fn new(names: Vec<String>, env: &Env) -> Self {
        let with_value = |name| env.get(&name).map(|value| (name, value.clone()));
        Self(
            names
                .into_iter()
                .filter_map(with_value)
                .filter(|(_, value)| value.len() >= MIN_KEY_BYTES)
                .collect(),
        )
    }

    pub fn hide(&self, text: &mut String) {
        for (name, value) in &self.0 {
            if text.contains(value) {
                *text = text.replace(value, &format!("[{name}]"));
            }
        }
    }
}
