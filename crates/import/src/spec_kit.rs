//! spec-kit's `tasks.md`: a checklist of `T001 [P] [US1] …` that is meant to be done in order, except that
//! neighbours marked `[P]` may run side by side.

use std::sync::LazyLock;

use maestro_rules::Message;
use regex::Regex;

use crate::checklist::Entry;
use crate::item::Item;
use crate::link::check_dependency_count;

/// Headings are repeated in every task's body.
const MOST_CONTEXT_BYTES: usize = 300;

/// Captures the id, the labels and the title.
static TASK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^[*\[]*([Tt][0-9]{3,}[a-z]?)[*\]:.]*\s+((?:\[(?:[Pp]|[Uu][Ss][0-9]+)\]\s*)*)(.*)$")
});
static DEPENDS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u:\(?depends on:?((?:[ ,&-]*(?:and )?T[0-9]{3,}[a-z]?)+)\)?)"));
static ID: LazyLock<Regex> = LazyLock::new(|| pattern(r"[Tt][0-9]{3,}[a-z]?"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Files end with checklists of their own, so not every entry need have an id.
pub(crate) fn is_spec_kit(entries: &[Entry<'_>]) -> bool {
    entries.iter().filter(|entry| TASK.is_match(entry.text)).count() * 2 > entries.len()
}

pub(crate) fn items(text: &str, entries: &[Entry<'_>]) -> Result<Vec<Item>, Message> {
    let after =
        |start: &str| clip(text.lines().find_map(|line| line.strip_prefix(start)).unwrap_or_default());
    let (feature, input) = (after("# "), after("**Input**:"));
    let mut items = Vec::new();
    let (mut previous_stage, mut stage, mut parallel_under, mut dependencies) =
        (Vec::new(), Vec::new(), None, 0);
    for entry in entries {
        let parts = TASK.captures(entry.text).map(|found| found.extract().1);
        let [id, labels, title] = parts.unwrap_or(["", "", entry.text]);
        // Ids are renumbered when the file is made again, so they are kept out of the title and its key.
        let bare_title = DEPENDS.replace_all(title, |found: &regex::Captures<'_>| {
            let is_aside = found[0].starts_with('(') && found[0].ends_with(')');
            if is_aside { String::new() } else { found[0].to_owned() }
        });
        let mut item = entry.item(bare_title.trim());
        (item.group, item.id) = (feature.to_owned(), id.to_owned());
        for found in DEPENDS.captures_iter(&format!("{title}\n{}", item.body)) {
            // A note may say what depends on this task, as in "T014 depends on T012".
            let others = ID.find_iter(&found[1]).map(|other| other.as_str());
            item.deps.extend(others.filter(|other| !other.eq_ignore_ascii_case(id)).map(str::to_owned));
        }
        let trail = [feature, clip(entry.heading.1), id].into_iter().filter(|part| !part.is_empty());
        item.add_paragraph(&format!("From {}", trail.collect::<Vec<_>>().join(" / ")));
        item.add_paragraph(input);

        if !entry.is_ticked {
            let under = labels.to_ascii_uppercase().contains("[P]").then_some(entry.heading.0);
            if under.is_none() || under != parallel_under {
                previous_stage = std::mem::take(&mut stage);
            }
            parallel_under = under;
            stage.push(items.len());
            dependencies += previous_stage.len();
            check_dependency_count(dependencies)?;
            item.follows.clone_from(&previous_stage);
        }
        items.push(item);
    }
    Ok(items)
}

fn clip(text: &str) -> &str {
    text[..text.floor_char_boundary(MOST_CONTEXT_BYTES)].trim()
}
