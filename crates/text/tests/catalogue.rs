//! Keeps the catalogue and the code that uses it in step.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use maestro_rules::message;
use maestro_text::Language;
use regex::Regex;

fn files_under(folder: &Path, suffix: &str) -> Vec<PathBuf> {
    let paths =
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.expect("a readable folder").path());
    let expand = |path: PathBuf| if path.is_dir() { files_under(&path, suffix) } else { vec![path] };
    paths.flat_map(expand).filter(|path| path.to_string_lossy().ends_with(suffix)).collect()
}

/// Each entry's key, with the names of its placeholders.
fn catalogue(locale: &str) -> BTreeMap<String, BTreeSet<String>> {
    matches_in(locale, r"%\{(\w+)\}")
}

/// Each entry's key, with what the pattern's group matches in its text.
fn matches_in(locale: &str, pattern: &str) -> BTreeMap<String, BTreeSet<String>> {
    let pattern = Regex::new(pattern).expect("a valid pattern");
    let mut entries = BTreeMap::new();
    for file in
        files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("locales"), &format!(".{locale}.toml"))
    {
        let text = fs::read_to_string(&file).expect("a readable catalogue");
        let groups: BTreeMap<String, BTreeMap<String, String>> =
            toml::from_str(&text).expect("groups of texts");
        for (group, texts) in groups {
            for (name, text) in texts {
                let names = pattern.captures_iter(&text).map(|found| found[1].to_owned()).collect();
                assert!(
                    entries.insert(format!("{group}.{name}"), names).is_none(),
                    "{group}.{name} is there twice"
                );
            }
        }
    }
    entries
}

/// The names before `=` at the top level of a macro call, given the text after its key.
fn argument_names(rest: &str) -> BTreeSet<String> {
    let (mut depth, mut names) = (0, BTreeSet::new());
    for (at, c) in rest.char_indices() {
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 0 => break,
            ')' | ']' | '}' => depth -= 1,
            ',' if depth == 0 => {
                let name = rest[at + 1..].split_once(" =").map_or("", |(name, _)| name.trim());
                if !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
                    names.insert(name.to_owned());
                }
            }
            _ => {}
        }
    }
    names
}

/// Every `message!` in the product's source, with the names of its arguments.
fn uses() -> Vec<(String, BTreeSet<String>)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let call = Regex::new(r#"\b(?:message|say)!\(\s*"([\w.-]+)""#).expect("a valid pattern");
    let crates = fs::read_dir(root.join("crates")).expect("the crates").flatten().map(|entry| entry.path());
    let sources = crates.chain([root]).flat_map(|package| files_under(&package.join("src"), ".rs"));
    let mut uses = Vec::new();
    for source in sources.map(|file| fs::read_to_string(file).expect("readable source")) {
        for found in call.captures_iter(&source) {
            uses.push((found[1].to_owned(), argument_names(&source[found.get_match().end()..])));
        }
    }
    uses
}

#[test]
fn every_message_has_an_entry_and_gives_what_the_entry_needs() {
    let catalogue = catalogue("en");
    let mut faults = Vec::new();
    for (key, given) in uses() {
        let Some(needed) = catalogue.get(&key) else {
            faults.push(format!("{key} has no entry"));
            continue;
        };
        let needed_by_hint = catalogue.get(&format!("{key}_hint")).into_iter().flatten();
        let missing = needed.iter().chain(needed_by_hint).filter(|name| !given.contains(*name));
        faults.extend(missing.map(|name| format!("{key} is not given `{name}`")));
    }
    assert_eq!(faults, Vec::<String>::new());
}

#[test]
fn every_entry_is_used() {
    let used: BTreeSet<String> = uses().into_iter().map(|(key, _)| key).collect();
    let unused: Vec<String> =
        catalogue("en").into_keys().filter(|key| !used.contains(key.trim_end_matches("_hint"))).collect();
    assert_eq!(unused, Vec::<String>::new());
}

#[test]
fn the_chinese_catalogue_has_the_same_keys_placeholders_and_commands() {
    // A command counts up to any example text in quotes.
    let kept = r#"(%\{\w+\}|`maestro [^`"]*)"#;
    let (english, chinese) = (matches_in("en", kept), matches_in(Language::Chinese.code(), kept));
    let keys: BTreeSet<_> = english.keys().chain(chinese.keys()).collect();
    let faults: Vec<_> = keys.into_iter().filter(|&key| english.get(key) != chinese.get(key)).collect();
    assert!(faults.is_empty(), "these differ between the .en.toml and .zh-CN.toml files: {faults:#?}");
}

#[test]
fn an_argument_is_never_read_as_a_placeholder() {
    let message = message!("invalid.scope_glob", glob = "%{cause}", cause = "why");
    assert_eq!(Language::English.say(&message), "`%{cause}` is not a valid glob: why");
}
