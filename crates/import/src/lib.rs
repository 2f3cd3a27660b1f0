//! Reads a backlog file into tasks: a Markdown checklist, spec-kit's `tasks.md`, CSV, the JSON of
//! `gh issue list`, or Task Master's `tasks.json`.

mod checklist;
mod fields;
mod item;
mod json;
mod link;
mod spec_kit;
mod table;

use std::path::Path;

use maestro_rules::{Message, NewTask, message};
use maestro_text::{saved_text, unix_lines};

pub const MAX_FILE_BYTES: usize = 16 << 20;
/// Finished ones included.
pub const MAX_ITEMS: usize = 10_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Backlog {
    /// In the file's order, except that each comes after those it depends on.
    ///
    /// A task's `source` is the same however the file is saved, named, ordered or extended. It is made from an issue's
    /// address or number, and otherwise from the title, since other ids get renumbered and recur from file to file.
    pub tasks: Vec<NewTask>,
    /// How many items are left out as ticked, closed, done, cancelled or deferred.
    pub skipped: usize,
    /// The columns of a table that mean nothing to Maestro.
    pub ignored_columns: Vec<String>,
}

/// Reads all of a file's tasks, or says where and why it cannot. The name's extension gives the format; without
/// a known one, the content does.
pub fn read(file_name: &str, bytes: &[u8]) -> Result<Backlog, Message> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(message!("backlog.too_large", file = file_name, most = MAX_FILE_BYTES >> 20));
    }
    let text = unix_lines(&saved_text(file_name, bytes)?);
    let extension = Path::new(file_name).extension().map(|extension| extension.to_ascii_lowercase());
    match extension.as_ref().and_then(|extension| extension.to_str()) {
        Some("csv" | "tsv") => read_table(&text),
        Some("json") => link::link(json::items(&text)?),
        Some("md" | "markdown") => read_markdown(&text),
        _ if checklist::has_entry(&text) => read_markdown(&text),
        _ if text.trim_start().starts_with(['[', '{']) => link::link(json::items(&text)?),
        _ => read_table(&text),
    }
}

fn read_table(text: &str) -> Result<Backlog, Message> {
    let (items, ignored_columns) = table::items(text)?;
    Ok(Backlog { ignored_columns, ..link::link(items)? })
}

fn read_markdown(text: &str) -> Result<Backlog, Message> {
    let entries = checklist::entries(text)?;
    if spec_kit::is_spec_kit(&entries) {
        link::link(spec_kit::items(text, &entries)?)
    } else {
        link::link(entries.iter().map(|entry| entry.item(entry.text)).collect())
    }
}
