//! The tools for forge. None answers a pause: that is the person's confirmation.

use maestro_api::{ForgeView, StartForgeParams};
use maestro_rules::Message;
use maestro_rules::forge::{Depth, NewForge};
use maestro_text::Language;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Place;
use crate::tool::Call;

/// Start a forge, which takes a whole product idea through features, architecture, modules and reviews in this folder.
/// It runs `git init` if need be, and returns at once. The forge then pauses for the user to confirm the features.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StartForge {
    /// The product, in the user's own words.
    idea: String,
    /// `hands-off` fixes only must-fix findings, `normal` (the default) also gives suggestions one revision, and `strict`
    /// also pauses at every verdict.
    #[serde(default)]
    #[schemars(with = "String", extend("enum" = ["hands-off", "normal", "strict"]))]
    depth: Depth,
    /// How large a solution is wanted.
    #[serde(default)]
    scale: String,
    /// Do not search the web for similar products.
    #[serde(default)]
    no_research: bool,
}

impl Call for StartForge {
    const NAME: &'static str = "start_forge";
    const ONLY_READS: bool = false;

    fn answer(self, place: &Place) -> Result<Value, Message> {
        let wish = NewForge {
            idea: self.idea,
            depth: self.depth,
            scale: Some(self.scale).filter(|scale| !scale.is_empty()),
            research: !self.no_research,
            sentinel: place.sentinel.clone(),
        };
        let opened = place.client.start_forge(&StartForgeParams { caller: place.caller.clone(), wish })?;
        let mut shown = brief(&opened.forge);
        shown["notes"] = opened.notes.iter().map(|note| Language::English.say_with_hint(note)).collect();
        Ok(shown)
    }
}

/// Where this repository's forge stands: its phase, what it waits for, its questions, features, modules and documents.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ForgeStatus {}

impl Call for ForgeStatus {
    const NAME: &'static str = "forge_status";
    const ONLY_READS: bool = true;

    fn answer(self, place: &Place) -> Result<Value, Message> {
        let forge = place.client.forge(place.project()?.id)?;
        let mut shown = brief(&forge);
        shown["questions"] = json!(forge.questions);
        shown["features"] = json!(forge.features);
        shown["modules"] =
            forge.modules.iter().map(|module| json!({"name": module.name, "stage": module.stage})).collect();
        shown["documents"] = forge.documents.iter().map(|document| document.path()).collect();
        shown["last_review_issue"] = json!(forge.state.last_review_issue);
        shown["cost_usd"] = json!(forge.cost_usd);
        Ok(shown)
    }
}

pub(crate) fn brief(forge: &ForgeView) -> Value {
    json!({"phase": forge.state.phase, "outlook": forge.outlook, "waiting": forge.waiting})
}
