//! The key tables in `docs/` are generated from the types' comments and defaults.

use maestro_config::{Config, Key, Notifications, get_setting, keys};
use maestro_rules::Settings;
use serde_json::{Value, json};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs");

fn default_of(key: &str) -> String {
    let value = get_setting(&Settings::default(), key).expect("a known key");
    match key {
        "target" => "the branch checked out at `init`".to_owned(),
        "agent" => "the first one found".to_owned(),
        "verify" | "setup" => "[detected](#what-init-detects)".to_owned(),
        "env" => "`PATH` as it was at `init`".to_owned(),
        _ if [Value::Null, json!([]), json!({})].contains(&value) => "none".to_owned(),
        _ => format!("`{value}`"),
    }
}

/// Replaces the rows of the table with this head.
fn fill(page: &str, head: &str, rows: impl Iterator<Item = String>) -> String {
    let (before, rest) = page.split_once(head).expect("the table's head");
    let rest = rest.split_inclusive('\n').skip_while(|line| line.starts_with('|'));
    format!("{before}{head}{}{}", rows.collect::<String>(), rest.collect::<String>())
}

fn meanings(keys: Vec<Key>) -> impl Iterator<Item = String> {
    keys.into_iter().map(|key| format!("| `{}` | {} |\n", key.name, key.meaning))
}

fn check(name: &str, generate: impl Fn(&str) -> String) {
    let file = format!("{DOCS}/{name}");
    let page = std::fs::read_to_string(&file).expect("a readable page");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&file, generate(&page)).expect("a writable page");
    } else {
        assert!(page == generate(&page), "run `UPDATE_DOCS=1 cargo test -p maestro-config`");
    }
}

#[test]
fn the_settings_page_is_current() {
    check("settings.md", |page| {
        let settings = keys::<Settings>().into_iter();
        let settings =
            settings.map(|key| format!("| `{}` | {} | {} |\n", key.name, default_of(key.name), key.meaning));
        let page = fill(page, "| Key | Default | Meaning |\n| --- | --- | --- |\n", settings);
        fill(&page, "| Key | Meaning |\n| --- | --- |\n", meanings(keys::<Config>()))
    });
}

#[test]
fn the_keys_for_notifications_are_current() {
    let head = "| Key of `[notifications]` | Meaning |\n| --- | --- |\n";
    check("integrations.md", |page| fill(page, head, meanings(keys::<Notifications>())));
}
