use maestro_prompts::{parse, schema};
use maestro_rules::Step::*;
use serde_json::{Value, json};

use crate::STEPS;

/// Checks that the schema is strict, and returns a value for it with `null` wherever that is allowed.
fn sparsest_value(schema: &Value) -> Value {
    let keywords = ["type", "description", "enum", "items", "properties", "required", "additionalProperties"];
    let object = schema.as_object().expect("a schema");
    assert!(object.keys().all(|keyword| keywords.contains(&keyword.as_str())), "{schema}");
    let item = schema.get("items").map(sparsest_value);
    match schema["type"].as_str() {
        Some("object") => {
            let properties = schema["properties"].as_object().expect("properties");
            assert_eq!(schema["required"], json!(properties.keys().collect::<Vec<_>>()));
            assert_eq!(schema["additionalProperties"], false);
            properties.iter().map(|(name, property)| (name.clone(), sparsest_value(property))).collect()
        }
        Some("array") => json!([item]),
        Some("integer") => json!(1),
        Some("string") => schema["enum"].get(0).cloned().unwrap_or(json!("text")),
        _ => {
            assert_eq!(schema["type"][1], "null", "{schema}");
            Value::Null
        }
    }
}

#[test]
fn every_schema_is_strict_and_what_it_allows_is_read() {
    let of_forge =
        [Clarify, Design, ArchitectureReview, Breakdown, TaskReview, Implement, ModuleReview, SystemReview];
    for step in STEPS.into_iter().chain(of_forge) {
        assert_eq!(schema(step).is_none(), step.writes());
        let Some(schema) = schema(step) else { continue };
        let answer = sparsest_value(&serde_json::from_str(&schema).unwrap()).to_string();
        assert_eq!(parse(step, &answer, 1).map(drop), Ok(()), "{answer}");
    }
}
