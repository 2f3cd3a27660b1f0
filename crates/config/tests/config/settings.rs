//! A project's settings, as TOML and key by key.

use maestro_config::{export_settings, get_setting, overlay_settings, set_setting};
use maestro_rules::Settings;
use serde_json::json;

use crate::refusal;

fn read(toml: &str) -> Settings {
    overlay_settings(&Settings::default(), toml).expect("valid settings")
}

#[test]
fn given_keys_win_tables_merge_and_lists_are_replaced() {
    let base = read("verify = 'old'\nconcurrency = 3\ncopy = ['a']\nenv = { PATH = '/bin', A = '1' }");
    let merged = overlay_settings(&base, "verify = 'new'\ncopy = ['b']\n[env]\nA = '2'").unwrap();
    assert_eq!(
        merged,
        read("verify = 'new'\nconcurrency = 3\ncopy = ['b']\nenv = { PATH = '/bin', A = '2' }")
    );
}

#[test]
fn a_byte_order_mark_and_crlf_read_like_a_clean_text() {
    let clean = "agent_rules = '''\none\ntwo'''\ntask_budget_usd = 5\n";
    assert_eq!(read(&format!("\u{feff}{}", clean.replace('\n', "\r\n"))), read(clean));
}

#[test]
fn a_fault_names_its_line_and_what_was_meant() {
    for (toml, expected) in [
        ("concurency = 2", "unknown key `concurency`; did you mean `concurrency`?"),
        ("autonomy = 'auto_easy'", "`auto_easy` is not known in `autonomy`; did you mean `auto-easy`?"),
        ("sandbox = 'yes'", "`yes` is not known in `sandbox`; the choices are `on`, `off`"),
        ("sandbox = false", "`sandbox` must be text in quotes"),
        ("agents.reveiwer = 'x'", "did you mean `reviewer`?"),
        ("concurrency = -1", "`concurrency` must be a whole number"),
        ("concurrency = 0", "`concurrency` must be above zero"),
        ("task_budget_usd = nan", "`task_budget_usd` must be above zero"),
        ("timeout = 30", "expected a length of time such as \"30s\""),
        ("copy = '.env'", "`copy` must be a list"),
        ("checks.lint = 1", "`checks.lint` must be text in quotes"),
        ("checks = 'lint'", "`checks` must be a table"),
        ("verify = make test", "this is not valid TOML"),
        ("target = 'again'", "this is not valid TOML"),
    ] {
        let said = refusal(overlay_settings(&Settings::default(), &format!("target = 'main'\r\n\n{toml}\n")));
        assert!(said.starts_with("line 3: ") && said.contains(expected), "{toml}: {said}");
    }
}

#[test]
fn an_export_reads_back_the_same_and_shows_what_is_not_set() {
    let settings = read(
        r#"
        agent_rules = "quotes \"\"\" and '''\r\nand a second line"
        checks = { z = "first", "a.b c" = "second" }
        models = { reviewer = { hard = "opus" } }
        retry_backoff = "90s"
        daily_budget_usd = 0.1
        copy = [".env"]
        "#,
    );
    for settings in [settings, Settings::default()] {
        let text = export_settings(&settings);
        assert_eq!(read(&text), settings);
        assert!(read(&text).checks.keys().eq(settings.checks.keys()));
        assert!(text.contains("\n# verify = \"\"\n") && text.contains("\nconcurrency = 1\n"), "{text}");
        assert!(read(&format!("{text}verify = 'added'")).verify.is_some());
    }
}

#[test]
fn a_typed_value_is_read_as_its_key_needs_and_unsetting_restores_the_default() {
    for (key, typed, expected) in [
        ("verify", "true", json!("true")),
        ("verify", "[ -f a ]", json!("[ -f a ]")),
        ("concurrency", "4", json!(4)),
        ("task_budget_usd", "5", json!(5.0)),
        ("auto_approve_exec", "true", json!(true)),
        ("copy", ".env", json!([".env"])),
        ("copy", "[ab].env", json!(["[ab].env"])),
        ("copy", r#"[".env","a"]"#, json!([".env", "a"])),
        ("copy", "{a,b}/*.{env,pem}", json!(["{a,b}/*.{env,pem}"])),
        ("sandbox", "off", json!("off")),
        ("timeout", "90m", json!("1h 30m")),
        ("env.PORT", "80", json!("80")),
        ("checks.lint.js", "eslint .", json!("eslint .")),
        ("checks", "{ a = 'b' }", json!({ "a": "b" })),
        ("models.reviewer.hard", "opus", json!("opus")),
    ] {
        let settings = set_setting(&Settings::default(), key, Some(typed)).unwrap();
        assert_eq!(get_setting(&settings, key).unwrap(), expected, "{key}");
        for nothing in [None, Some("")] {
            assert_eq!(set_setting(&settings, key, nothing).unwrap(), Settings::default(), "{key}");
        }
    }
    assert_eq!(get_setting(&Settings::default(), "models.planner.easy").unwrap(), json!(null));
}

#[test]
fn checks_keep_their_order_when_one_is_changed_or_removed() {
    let settings = read("checks = { d = '1', c = '2', b = '3', a = '4' }");
    let settings =
        set_setting(&set_setting(&settings, "checks.d", None).unwrap(), "checks.c", Some("5")).unwrap();
    assert_eq!(settings.checks.keys().collect::<Vec<_>>(), ["c", "b", "a"]);
}

#[test]
fn a_bad_key_or_typed_value_is_refused() {
    for (key, typed, expected) in [
        ("verfy", "x", "did you mean `verify`?"),
        ("verify.x", "x", "unknown key `verify.x`"),
        ("checks.", "x", "unknown key `checks.`"),
        ("models.planer.easy", "x", "did you mean `planner`?"),
        ("models.planner", "opus", "`models.*` must be a table"),
        ("concurrency", "many", "`concurrency` must be a whole number"),
        ("concurrency", "0", "must be above zero"),
        ("submodules", "yes", "`submodules` must be `true` or `false`"),
        ("copy", "[.env,a]", "`copy` must be a list"),
        ("pass_env", "NPM_TOKEN,GH_TOKEN", "`pass_env` must be a list, such as"),
        ("sandbox", "false", "the choices are `on`, `off`"),
    ] {
        let said = refusal(set_setting(&Settings::default(), key, Some(typed)));
        assert!(said.contains(expected), "{key}: {said}");
    }
    assert!(refusal(get_setting(&Settings::default(), "agents.planer")).contains("`planner`"));
}
