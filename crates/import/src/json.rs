//! The JSON of `gh issue list`, and Task Master's `tasks.json`.

use maestro_rules::{Complexity, Message, message};
use maestro_text::unix_lines;
use serde_json::Value;

use crate::fields::{self, Field, fold};
use crate::item::{Item, Status, check_room};

/// Task Master moves an untagged list under this tag by itself.
const DEFAULT_TAG: &str = "master";

pub(crate) fn items(text: &str) -> Result<Vec<Item>, Message> {
    let root: Value =
        serde_json::from_str(text).map_err(|error| message!("backlog.bad_json", cause = error))?;
    let mut items = Vec::new();
    for (tag, list) in lists(&root).ok_or_else(|| message!("backlog.unknown_json"))? {
        for (value, number) in list.iter().zip(1..) {
            check_room(items.len())?;
            let mut item = Item::at(message!("backlog.item", number = number));
            if tag != DEFAULT_TAG {
                item.place = message!("backlog.tagged_item", number = number, tag = tag);
                item.group = tag.to_owned();
            }
            fill(&mut item, value).map_err(|cause| item.error(cause))?;
            if root.is_array() {
                add_issue_details(&mut item, value);
            } else {
                add_task_master_details(&mut item, value);
            }
            items.push(item);
        }
    }
    Ok(items)
}

/// Each list of tasks, with its tag.
fn lists(root: &Value) -> Option<Vec<(&str, &Vec<Value>)>> {
    if let Some(list) = root.as_array().or(get(root, "tasks").as_array()) {
        return Some(vec![(DEFAULT_TAG, list)]);
    }
    let tags =
        root.as_object()?.iter().filter_map(|(tag, value)| Some((&**tag, get(value, "tasks").as_array()?)));
    Some(tags.collect::<Vec<_>>()).filter(|tags| !tags.is_empty())
}

/// The value whose key folds to `key`, or null.
fn get<'a>(object: &'a Value, key: &str) -> &'a Value {
    let mut entries = object.as_object().into_iter().flatten();
    entries.find(|(name, _)| fold(name) == key).map_or(&Value::Null, |(_, value)| value)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(unix_lines(text)),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string().trim_end_matches(".0").to_owned()),
        Value::Array(_) | Value::Object(_) => None,
    }
}

fn text(object: &Value, key: &str) -> String {
    scalar(get(object, key)).unwrap_or_default().trim().to_owned()
}

fn fill(item: &mut Item, value: &Value) -> Result<(), Message> {
    let object = value.as_object().ok_or_else(|| message!("backlog.not_an_object"))?;
    let entries: Vec<(&String, &Value)> = object.iter().collect();
    for (field, position) in fields::recognise(object.keys().map(String::as_str)) {
        let (name, value) = entries[position];
        let bad_value = || message!("backlog.bad_value", field = name);
        let value = value.get("nodes").unwrap_or(value);
        match (field, value) {
            (Field::Complexity, _) if let scored @ Some(_) = complexity_of_score(value) => {
                item.complexity = scored
            }
            (Field::Deps, Value::Array(deps)) => {
                for dep in
                    deps.iter().filter(|dep| fields::status(&text(dep, "state")) != Some(Status::Finished))
                {
                    fields::set(
                        item,
                        field,
                        &scalar(dep.get("number").unwrap_or(dep)).ok_or_else(bad_value)?,
                    )?;
                }
            }
            (_, Value::Array(values)) => {
                let lines: Option<Vec<String>> = values.iter().map(scalar).collect();
                fields::set(item, field, &lines.ok_or_else(bad_value)?.join("\n"))?;
            }
            _ => fields::set(item, field, &scalar(value).ok_or_else(bad_value)?)?,
        }
    }
    Ok(())
}

/// Task Master scores complexity from 1 to 10.
fn complexity_of_score(score: &Value) -> Option<Complexity> {
    Some(match scalar(score)?.parse().ok()? {
        1.0..5.0 => Complexity::Easy,
        5.0..8.0 => Complexity::Medium,
        8.0..=10.0 => Complexity::Hard,
        _ => return None,
    })
}

fn add_issue_details(item: &mut Item, issue: &Value) {
    let (url, number) = (text(issue, "url"), text(issue, "number"));
    let name = [url, number].into_iter().find(|name| !name.is_empty());
    item.key = name.map(|name| format!("issue:{}", name.to_lowercase()));
    for label in list(get(issue, "labels")) {
        let label = fold(&scalar(label).unwrap_or_else(|| text(label, "name")));
        let about = |subject: &str| label.strip_prefix(subject).or(label.strip_suffix(subject));
        // Alone, a label such as `medium` or `high` does not say what it measures.
        let alone = |words: &[&str]| words.contains(&&*label).then_some(&*label);
        let priority = about("priority").or(alone(&["p0", "p1", "p2", "p3", "p4", "urgent", "critical"]));
        item.priority = priority.and_then(fields::priority).unwrap_or(item.priority);
        let complexity = about("complexity").or(about("difficulty")).or(alone(&["easy", "hard"]));
        item.complexity = complexity.and_then(fields::complexity).unwrap_or(item.complexity);
    }
}

/// Subtasks are steps of one change, so they become a checklist in its body.
fn add_task_master_details(item: &mut Item, task: &Value) {
    let strategy = text(task, "teststrategy");
    if !strategy.is_empty() {
        item.add_paragraph(&format!("Test strategy: {strategy}"));
    }
    for subtask in list(get(task, "subtasks")) {
        let is_open = fields::status(&text(subtask, "status")).is_none_or(|status| status == Status::Open);
        let parts = ["title", "description", "details", "teststrategy"].map(|key| text(subtask, key));
        let lines: Vec<&str> = parts.iter().flat_map(|part| part.lines()).collect();
        item.add_paragraph(&format!("- [{}] {}", if is_open { ' ' } else { 'x' }, lines.join("\n  ")));
        if is_open {
            // A subtask names its siblings by number alone, and those of another task as `3.1`.
            let deps = list(get(subtask, "dependencies")).iter().filter_map(scalar);
            item.deps.extend(deps.filter(|dep| dep.contains('.')));
        }
    }
    let is_own_subtask = |dep: &String| dep.split_once('.').is_some_and(|(task, _)| task == item.id);
    item.deps.retain(|dep| !is_own_subtask(dep));
    for dep in &mut item.deps {
        if let Some((task, _)) = dep.split_once('.').filter(|(task, _)| task.parse::<u32>().is_ok()) {
            dep.truncate(task.len());
        }
    }
}
