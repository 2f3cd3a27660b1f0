//! The JSON Schema of each answer.

use std::sync::LazyLock;

use maestro_rules::forge::{Assessment, Breakdown, Clarification, Design, axes};
use maestro_rules::{Plan, Review, Spec, Step, Triage};
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

static TRIAGE: LazyLock<String> = LazyLock::new(strict_schema::<Triage>);
static SPEC: LazyLock<String> = LazyLock::new(strict_schema::<Spec>);
static PLAN: LazyLock<String> = LazyLock::new(strict_schema::<Plan>);
static REVIEW: LazyLock<String> = LazyLock::new(strict_schema::<Review>);

/// The schema in the strict form that structured output needs, or `None` where the answer is prose.
pub fn schema(step: Step) -> Option<String> {
    let schema = match step {
        Step::Triage => &TRIAGE,
        Step::Spec => &SPEC,
        Step::Decompose => &PLAN,
        Step::CodeReview | Step::SecurityReview => &REVIEW,
        Step::Execute | Step::Resolve | Step::Implement => return None,
        Step::Clarify => return Some(strict_schema::<Clarification>()),
        Step::Design => return Some(strict_schema::<Design>()),
        Step::Breakdown => return Some(strict_schema::<Breakdown>()),
        Step::ArchitectureReview | Step::TaskReview | Step::ModuleReview | Step::SystemReview => {
            return Some(assessment_schema(step));
        }
    };
    Some(String::clone(schema))
}

/// A strict schema has no open maps, so each axis is a key. What the step does not ask for is left out.
fn assessment_schema(step: Step) -> String {
    strict_schema_with::<Assessment>(|schema| {
        let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
        let named: serde_json::Map<_, _> =
            axes(step).iter().map(|axis| (axis.to_string(), json!({"type": "string"}))).collect();
        let description = properties["axes"]["description"].take();
        properties["axes"] = json!({"description": description, "type": "object", "properties": named, "required": axes(step)});
        properties.retain(|name, _| match name.as_str() {
            "axes" => !named.is_empty(),
            "features" => step == Step::SystemReview,
            _ => true,
        });
        let all = properties.keys().cloned().collect();
        schema.insert("required".into(), all);
    })
}

fn strict_schema<T: JsonSchema>() -> String {
    strict_schema_with::<T>(|_| {})
}

fn strict_schema_with<T: JsonSchema>(adjust: impl FnOnce(&mut Schema)) -> String {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.meta_schema = None;
        settings.inline_subschemas = true;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    adjust(&mut schema);
    RecursiveTransform(make_strict).transform(&mut schema);
    schema.to_value().to_string()
}

/// Every key becomes required, an optional one nullable, and no other is allowed.
fn make_strict(schema: &mut Schema) {
    // Validators refuse formats such as `uint32`, and the bounds are only those of Rust's integers.
    for keyword in ["title", "default", "format", "minimum", "maximum"] {
        schema.remove(keyword);
    }
    let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
    for (_, optional) in properties.iter_mut().filter(|(name, _)| !required.contains(&json!(name))) {
        if let Some(kind) = optional.get_mut("type").filter(|kind| kind.is_string()) {
            *kind = json!([kind.take(), "null"]);
        }
    }
    let all = properties.keys().cloned().collect();
    schema.insert("required".into(), all);
    schema.insert("additionalProperties".into(), false.into());
}
