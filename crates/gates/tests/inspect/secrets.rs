//! Secrets are put together here at run time, so that this file holds none.

use maestro_rules::Gate;

use crate::Diff;

pub fn random(length: usize, seed: u64) -> String {
    let alphabet: Vec<char> = ('a'..='z').chain('A'..='Z').chain('0'..='9').collect();
    let states = std::iter::successors(Some(seed), |state| {
        Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407))
    });
    states.skip(2).take(length).map(|state| alphabet[(state >> 33) as usize % alphabet.len()]).collect()
}

fn found(path: &str, added: &str) -> Vec<String> {
    Diff::of(path, "", added).problems(Gate::Secrets)
}

#[test]
fn each_kind_is_named_with_its_line_and_never_repeated() {
    let header = format!("-----BEGIN RSA {} KEY-----", "PRIVATE");
    let assigned = "random value given to a name for a secret";
    let cases = [
        (format!("id = AKIA{}", random(16, 1).to_uppercase()), "AWS credential"),
        (format!("\"ghp_{}\"", random(36, 2)), "GitHub credential"),
        (format!("sk-ant-api03-{}", random(90, 3)), "Anthropic credential"),
        (format!("key: sk-proj-{}", random(90, 4)), "OpenAI credential"),
        (format!("xoxb-{}-{}", 902_837_465_102_u64, random(24, 5)), "Slack credential"),
        (format!("sk_live_{}", random(24, 6)), "Stripe credential"),
        (format!("{header}\n{}\n{}", random(64, 7), random(64, 8)), "private key"),
        (format!("{header}\nProc-Type: 4,ENCRYPTED\nDEK-Info: a\n\n{}", random(64, 7)), "private key"),
        (format!("\"key\": \"{header}\\n{}\\n\"", random(64, 8)), "private key"),
        (format!("postgres://app:{}@db.internal/app", random(20, 9)), "password in a URL"),
        (format!("AWS_SECRET_ACCESS_KEY={}", random(40, 10)), assigned),
        (format!("const API_KEY: &str = \"{}\";", random(32, 11)), assigned),
        (format!("  \"dbPassword\": \"{}!\",", random(24, 12)), assigned),
    ];
    for (text, kind) in cases {
        assert_eq!(
            found("a", &format!("x\n{text}")),
            [format!("a:11 adds what looks like a secret ({kind})")]
        );
        assert!(Diff::of("a", &text, "gone").problems(Gate::Secrets).is_empty());
    }
}

#[test]
fn nearly_every_random_key_is_caught() {
    let caught = (0..500).filter(|seed| !found("a", &format!("token = '{}'", random(32, *seed))).is_empty());
    assert!(caught.count() >= 485);
}

#[test]
fn placeholders_references_and_digests_are_left_alone() {
    let lines = [
        "AKIAIOSFODNN7EXAMPLE".to_owned(),
        format!("ghp_{}", "x".repeat(36)),
        format!("sk-{}", "0".repeat(48)),
        "API_KEY=your-api-key-goes-here-123".into(),
        "password = \"correct-horse-battery-staple\"".into(),
        "token = process.env.GITHUB_TOKEN".into(),
        "let token = fetchOAuth2TokenFromKeychain(user);".into(),
        "secret: ${{ secrets.DEPLOY_KEY_V2 }}".into(),
        "tokenType: \"OAuth2AuthorizationCodeGrant\"".into(),
        "postgres://user:password@db/app postgres://u:${DB_PASSWORD}@db/app".into(),
        format!("if line == \"-----BEGIN {} KEY-----\" {{\n    return parse(rest);", "PRIVATE"),
        format!("token_id = \"{}\"", random(32, 1)),
        format!("\"js-tokens\": \"sha512-{}\"", random(86, 2)),
        format!("checksum = \"{}\"", random(64, 3)),
    ];
    for line in lines {
        assert!(found("a", &line).is_empty(), "{line}");
    }
}

#[test]
fn in_a_lock_file_only_definite_shapes_count() {
    assert!(found("yarn.lock", &format!("\"jsonwebtoken\": \"{}\"", random(40, 1))).is_empty());
    assert_eq!(found("yarn.lock", &format!("resolved https://ghp_{}@host/x", random(36, 1))).len(), 1);
}
