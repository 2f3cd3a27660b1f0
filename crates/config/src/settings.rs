//! Changing a project's settings, from a TOML text or one key at a time.

use maestro_rules::{Message, Settings};
use toml::{Table, Value};

use crate::fault::{Document, explain, unknown_key};
use crate::{Shape, keys};

/// The keys in `toml` win over `base`. Tables such as `env` are merged, and lists are replaced.
pub fn overlay_settings(base: &Settings, toml: &str) -> Result<Settings, Message> {
    let document = Document::new(toml);
    // Read alone first, while each value still has its line.
    document.read::<Settings>()?;
    let mut table = to_table(base);
    merge(&mut table, document.read()?);
    let settings = from_table(table)?;
    settings.validate().map_err(|(key, fault)| document.at_key(&[key], fault))?;
    Ok(settings)
}

/// `key` is as in `concurrency` or `checks.lint`. One that is not set is `null`.
pub fn get_setting(settings: &Settings, key: &str) -> Result<serde_json::Value, Message> {
    let (path, _) = resolve(key)?;
    let all = serde_json::json!(settings);
    Ok(path.iter().fold(&all, |value, name| &value[name]).clone())
}

/// `value` is as a person types it, and the key says how it is read. None, or an empty one, restores the default.
pub fn set_setting(settings: &Settings, key: &str, value: Option<&str>) -> Result<Settings, Message> {
    let (path, shape) = resolve(key)?;
    let mut table = to_table(settings);
    // In a table, an entry that is set again keeps its place: the order of `checks` is the order they run in.
    if value.is_none_or(str::is_empty) || shape == Shape::Table {
        remove(&mut table, &path);
    }
    if let Some(typed) = value.filter(|typed| !typed.is_empty()) {
        merge(&mut table, nested(&path, interpret(typed, shape)));
    }
    let settings = from_table(table)?;
    settings.validate().map_err(|(_, fault)| fault)?;
    Ok(settings)
}

/// The names that lead to a key, and the shape of its value.
fn resolve(key: &str) -> Result<(Vec<&str>, Shape), Message> {
    // The name of a check or a variable may itself hold dots.
    let depth = if key.starts_with("models.") { 3 } else { 2 };
    let path: Vec<&str> = key.splitn(depth, '.').collect();
    let known = keys::<Settings>();
    let found =
        known.iter().find(|known| known.name == path[0] && (path.len() == 1 || known.shape == Shape::Table));
    let Some(found) = found.filter(|_| !path.contains(&"")) else {
        return Err(unknown_key(key, &known.iter().map(|key| key.name).collect::<Vec<_>>()));
    };
    if path.len() == 1 {
        return Ok((path, found.shape));
    }
    let (shape, sample) = if path.len() == depth {
        (Shape::Text, Value::from(""))
    } else {
        (Shape::Table, Table::new().into())
    };
    from_table(nested(&path, sample))?;
    Ok((path, shape))
}

/// What does not fit the shape stays text, for the settings' own types to refuse.
fn interpret(typed: &str, shape: Shape) -> Value {
    // A glob may begin with a bracket too, as `[ab].env` does.
    let inside = typed.trim().strip_prefix('[').map(str::trim);
    // Outside braces a comma parts several values, and `A,B` taken as one would match nothing.
    let has_several =
        typed.split('}').any(|part| part.split('{').next().is_some_and(|bare| bare.contains(',')));
    let is_meant_as_list = has_several || inside.is_some_and(|rest| rest.starts_with(['"', '\'', ']']));
    match shape {
        Shape::Text => typed.into(),
        Shape::List if !is_meant_as_list => vec![typed].into(),
        _ => typed.trim().parse().unwrap_or_else(|_| typed.into()),
    }
}

fn nested(path: &[&str], value: Value) -> Table {
    let value = if path.len() > 1 { nested(&path[1..], value).into() } else { value };
    Table::from_iter([(path[0].to_owned(), value)])
}

/// A table that this leaves empty goes too.
fn remove(table: &mut Table, path: &[&str]) {
    if let (Some(Value::Table(inner)), [_, rest @ ..]) = (table.get_mut(path[0]), path)
        && !rest.is_empty()
    {
        remove(inner, rest);
        if !inner.is_empty() {
            return;
        }
    }
    table.retain(|name, _| name != path[0]);
}

fn merge(base: &mut Table, overlay: Table) {
    for (name, value) in overlay {
        match (base.get_mut(&name), value) {
            (Some(Value::Table(inner)), Value::Table(more)) => merge(inner, more),
            (_, value) => drop(base.insert(name, value)),
        }
    }
}

pub(crate) fn to_table(settings: &Settings) -> Table {
    Table::try_from(settings).expect("settings that came from TOML fit in TOML")
}

fn from_table(table: Table) -> Result<Settings, Message> {
    serde_path_to_error::deserialize(table).map_err(|error| explain(&error))
}
