//! Telling one failure from another by what an agent program reports. A model's prose never comes here.

use maestro_rules::FailureKind::{self, *};
use maestro_rules::Timestamp;
use serde_json::Value;

/// Lowercase phrases from the programs and the services behind them. The first match wins.
const PHRASES: &[(FailureKind, &[&str])] = &[
    (UsageLimit, &["usage limit", "hit your limit", "resource_exhausted", "exhausted your"]),
    (
        Billing,
        &["quota exceeded", "insufficient_quota", "credit balance", "out of credits", "insufficient balance"],
    ),
    (
        PromptTooLong,
        &["context window", "prompt is too long", "context length", "exceeds the maximum length"],
    ),
    (
        Authentication,
        &[
            "missing environment variable",
            "not logged in",
            "sign in again",
            "authentication required",
            "invalid api key",
            "invalid x-api-key",
            "incorrect api key",
            "api key not valid",
            "api key is missing",
        ],
    ),
    (
        UnknownModel,
        &[
            "does not exist or you do not have access",
            "model is not supported",
            "model not found",
            "requested entity was not found",
            "error: model: ",
        ],
    ),
    (UsageLimit, &["rate limit", "too many requests"]),
    (
        Outage,
        &[
            "overloaded",
            "high demand",
            "at capacity",
            "connection failed",
            "cannot connect",
            "fetch failed",
            "stream disconnected",
            "idle timeout",
            "request timed out",
        ],
    ),
];

/// The kind that an error's text names, or else the one its HTTP status implies.
pub(crate) fn classify(text: &str, status: Option<u64>) -> FailureKind {
    let text = text.to_lowercase();
    let named = PHRASES.iter().find(|(_, phrases)| phrases.iter().any(|phrase| text.contains(phrase)));
    match (named, status.or_else(|| status_in(&text))) {
        (Some(&(kind, _)), _) => kind,
        (_, Some(401 | 403)) => Authentication,
        (_, Some(402)) => Billing,
        (_, Some(404)) => UnknownModel,
        (_, Some(413)) => PromptTooLong,
        (_, Some(429)) => UsageLimit,
        (_, Some(408 | 500..=599)) => Outage,
        _ => Crashed,
    }
}

/// As in `unexpected status 401 Unauthorized` or `last status: 429`.
fn status_in(text: &str) -> Option<u64> {
    text.split_once("status")?.1.trim_start_matches([':', ' ', '"']).get(..3)?.parse().ok()
}

pub(crate) fn epoch_seconds(seconds: &Value) -> Option<Timestamp> {
    seconds.as_i64()?.checked_mul(1000).map(Timestamp)
}
