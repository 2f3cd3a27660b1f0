//! Which model a run gets, and what stands in when that one is not available.

use crate::{Complexity, Role, Settings};

/// Claude's aliases, strongest first. `fable` takes part only where the project names it.
const FALLBACK_CHAIN: [&str; 3] = ["opus", "sonnet", "fable"];

/// Follows the newest Opus. For Claude when nothing else names a model.
pub const CLAUDE_DEFAULT: &str = FALLBACK_CHAIN[0];

/// The model that the project or the environment names for a run. `None` leaves it to the agent's own default.
pub fn chosen_model(
    settings: &Settings,
    role: Role,
    complexity: Complexity,
    variable: impl Fn(&str) -> Option<String>,
) -> Option<String> {
    let by_role = settings.models.get(&role).and_then(|models| models.get(&complexity));
    let general = settings.model.as_ref().filter(|_| matches!(role, Role::Planner | Role::Executor));
    let role_name = match role {
        Role::Planner => "PLAN",
        Role::Executor => "EXEC",
        Role::Reviewer => "REVIEW",
        Role::Conflict => "CONFLICT",
    };
    let from_environment = variable(&format!("MAESTRO_MODEL_{role_name}_{complexity}").to_uppercase());
    [by_role.cloned(), general.cloned(), from_environment]
        .into_iter()
        .flatten()
        .find(|name| !name.trim().is_empty())
}

/// The next of Claude's models to try when `unavailable` is not to be had.
///
/// One outside the chain has none: a mistyped or cheap model must not quietly become the dearest.
pub fn fallback_model(settings: &Settings, unavailable: &str) -> Option<&'static str> {
    let mut named = settings.models.values().flat_map(|models| models.values()).chain(&settings.model);
    let names_fable = named.any(|model| model.contains("fable"));
    match FALLBACK_CHAIN.iter().position(|alias| unavailable.contains(alias))? {
        0 => Some(FALLBACK_CHAIN[1]),
        1 => names_fable.then_some(FALLBACK_CHAIN[2]),
        _ => Some(CLAUDE_DEFAULT),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_specific_choice_wins_and_reviews_ignore_the_general_one() {
        let mut settings = Settings { model: Some("general".into()), ..Settings::default() };
        settings.models.entry(Role::Executor).or_default().insert(Complexity::Hard, "specific".into());
        let environment = |name: &str| name.ends_with("_EASY").then(|| name.to_owned());
        for (role, complexity, expected) in [
            (Role::Executor, Complexity::Hard, Some("specific")),
            (Role::Executor, Complexity::Easy, Some("general")),
            (Role::Planner, Complexity::Hard, Some("general")),
            (Role::Reviewer, Complexity::Easy, Some("MAESTRO_MODEL_REVIEW_EASY")),
            (Role::Conflict, Complexity::Easy, Some("MAESTRO_MODEL_CONFLICT_EASY")),
            (Role::Reviewer, Complexity::Hard, None),
        ] {
            assert_eq!(chosen_model(&settings, role, complexity, environment).as_deref(), expected);
        }
    }

    #[test]
    fn fable_stands_in_only_where_the_project_names_it() {
        let plain = Settings::default();
        let named = Settings { model: Some("claude-fable-5".into()), ..Settings::default() };
        assert_eq!(fallback_model(&plain, "claude-opus-4-8"), Some("sonnet"));
        assert_eq!(fallback_model(&plain, "sonnet"), None);
        assert_eq!(fallback_model(&plain, "haiku"), None);
        assert_eq!(fallback_model(&named, "sonnet"), Some("fable"));
        assert_eq!(fallback_model(&named, "claude-fable-5"), Some("opus"));
    }
}
