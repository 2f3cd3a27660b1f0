//! A project's settings as a TOML text to read and edit.

use maestro_rules::Settings;
use toml::{Table, Value};

use crate::settings::to_table;
use crate::{Key, Shape, keys};

/// Reads back as the same settings. Every key is there with its meaning, and one that is not set is a comment.
///
/// Tables are written as dotted keys, so a line can be added anywhere without falling into one.
pub fn export_settings(settings: &Settings) -> String {
    let table = to_table(settings);
    let entry = |key: Key| {
        let lines =
            table.get(key.name).map(|value| assignments(key.name, value)).filter(|lines| !lines.is_empty());
        format!("# {}\n{}", key.meaning, lines.unwrap_or_else(|| placeholder(&key)))
    };
    keys::<Settings>().into_iter().map(entry).collect::<Vec<_>>().join("\n")
}

fn assignments(name: &str, value: &Value) -> String {
    let Value::Table(table) = value else {
        return Table::from_iter([(name.to_owned(), value.clone())]).to_string();
    };
    let inner = |(inner, value): (&String, &Value)| match value {
        Value::Table(_) => assignments(&format!("{name}.{inner}"), value),
        _ => format!("{name}.{}", assignments(inner, value)),
    };
    table.iter().map(inner).collect()
}

fn placeholder(key: &Key) -> String {
    let rest = match (key.name, key.shape) {
        ("agents", _) => ".ROLE = \"\"",
        ("models", _) => ".ROLE.COMPLEXITY = \"\"",
        (_, Shape::Table) => ".NAME = \"\"",
        (_, Shape::Number) => " = 10",
        _ => " = \"\"",
    };
    format!("# {}{rest}\n", key.name)
}
