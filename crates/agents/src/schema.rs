//! An answer's schema, in the form that suits each agent.

use serde_json::{Value, json};

use crate::{Agent, AgentKind};

impl Agent {
    /// In a `strict` schema every key is required, and an optional one is nullable. Only Codex needs that form. The
    /// others would refuse, or be told to refuse, answers that are valid.
    pub fn answer_schema(&self, strict: String) -> String {
        match serde_json::from_str(&strict) {
            Ok(mut schema) if self.kind != AgentKind::Codex => {
                relax(&mut schema);
                schema.to_string()
            }
            _ => strict,
        }
    }
}

fn relax(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.shift_remove("additionalProperties");
    schema.get_mut("items").into_iter().for_each(relax);
    let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
    properties.values_mut().for_each(relax);
    let is_nullable =
        |property: &Value| property["type"].as_array().is_some_and(|all| all.contains(&json!("null")));
    let required =
        properties.iter().filter(|(_, property)| !is_nullable(property)).map(|(name, _)| name.clone());
    let required = required.collect();
    schema.insert("required".into(), required);
}
