//! Secrets in added lines. A problem says where one is and of what kind, and never repeats it.

use std::sync::LazyLock;

use maestro_rules::{Message, is_lock_file, message};
use regex::bytes::Regex;

use crate::bounded::Bounded;
use crate::patch::Line;
use crate::pattern::{Pattern, compile};

/// Credentials that their issuer made recognisable.
static TOKENS: [(&str, Pattern); 17] = [
    ("AWS", Pattern::new(r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b")),
    ("GitHub", Pattern::new(r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})")),
    ("GitLab", Pattern::new(r"\bgl(?:pat|rt|dt)-[\w-]{20,}")),
    ("Slack", Pattern::new(r"\b(?:xox[abeprs]|xapp-\d)-[A-Z0-9]{6,}-[A-Za-z0-9-]{10,}")),
    ("Slack", Pattern::new(r"hooks\.slack\.com/services/T\w{6,}/B\w{6,}/\w{20,}")),
    ("Stripe", Pattern::new(r"\b(?:[sr]k_live|whsec)_[A-Za-z0-9]{20,}")),
    ("Google", Pattern::new(r"\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{24,})")),
    ("Anthropic", Pattern::new(r"\bsk-ant-[a-z]+\d+-[\w-]{24,}")),
    ("OpenAI", Pattern::new(r"\bsk-(?:(?:proj|svcacct|admin)-[\w-]{32,}|[A-Za-z0-9]{32,})")),
    ("npm", Pattern::new(r"\bnpm_[A-Za-z0-9]{36}\b")),
    ("PyPI", Pattern::new(r"\bpypi-Ag[\w-]{50,}")),
    ("Hugging Face", Pattern::new(r"\bhf_[A-Za-z0-9]{34}\b")),
    ("SendGrid", Pattern::new(r"\bSG\.[\w-]{22}\.[\w-]{43}")),
    ("DigitalOcean", Pattern::new(r"\bdo[opr]_v1_[a-f0-9]{64}")),
    ("Shopify", Pattern::new(r"\bshp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}")),
    ("Azure", Pattern::new(r"\bAccountKey=[A-Za-z0-9+/]{86}==")),
    ("age", Pattern::new(r"\bAGE-SECRET-KEY-1[A-Z0-9]{58}")),
];

static KEY_HEADER: Pattern = Pattern::new(r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----");
/// Code that parses keys has the header too. Only a key has base64 right after it.
static KEY_BODY: Pattern = Pattern::new(
    r#"^(?:[\s"'`+#*,]|\\[nr])*([A-Za-z0-9+/]{16,})=*(?:$|["'`\\]|\s*-----|\s[A-Za-z0-9+/]{16})"#,
);
/// An encrypted key has two lines of fields and a blank one before its body.
const KEY_BODY_WITHIN_LINES: u32 = 4;

static URL_PASSWORD: Pattern = Pattern::new(r#"://[^\s:/@"']*:([^\s:/@"']{10,})@([\w.-]+)"#);

/// Captures the end of the name, then a value that is quoted, or bare and last on its line.
static ASSIGNMENT: Pattern = Pattern::new(concat!(
    r"(?i:secret|token|passw(?:or)?d|passphrase|credential|(?:api|access|auth|private|signing|encryption)[_-]?key)",
    r#"([\w-]*)["'\]]*\s*(?::\s*[\w&' ]+=|:=|=>|[:=])\s*"#,
    r#"(?:["'`]([^\s"'`\\]{16,})["'`]|([\w+/=-]{16,})(?:$|\s+#))"#,
));

/// Nearly every line is cleared by this one pass, and the patterns above are then never compiled.
static ANY: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = TOKENS.iter().map(|(_, token)| token).chain([&KEY_HEADER, &URL_PASSWORD, &ASSIGNMENT]);
    compile(&patterns.map(|pattern| pattern.source).collect::<Vec<_>>().join("|"))
});

static PLACEHOLDER: Pattern = Pattern::new(
    r"(?i)example|sample|placeholder|dummy|redacted|change.?me|your[_-]|fake[_-]|not.?a?.?real|xxxxx|\.\.\.|\$\{|\{\{",
);
/// Typed by hand, a reference to a secret, or a digest of one.
static MADE_UP: Pattern = Pattern::new(
    r"(?i)123456|abcdef|qwerty|test|mock|secret|passw|://|^[$<%{/]|^(?:sha\d+[-:]|0x[0-9a-f]{40}$)",
);
/// The end of a name such as `token_id`, whose value is about a secret and is not one.
static ABOUT_A_SECRET: Pattern = Pattern::new(
    r"(?i)^iz|(?:ids?|hash|sha\d*|digest|name|url|uri|path|file|address|arn|chars|alphabet|pattern|regex)$",
);

#[derive(Default)]
pub(crate) struct Secrets {
    path: String,
    /// Lock files and generated files are full of random text, so only definite shapes count there.
    is_machine_written: bool,
    key_header_line: Option<u32>,
    reported_line: Option<u32>,
    problems: Bounded<Message>,
}

impl Secrets {
    pub fn start_file(&mut self, path: &str, is_generated: bool) {
        path.clone_into(&mut self.path);
        self.is_machine_written = is_generated || is_lock_file(path);
        self.key_header_line = None;
        self.reported_line = None;
    }

    pub fn read(&mut self, line: &Line<'_>) {
        if !line.is_added || self.reported_line == Some(line.number) {
            return;
        }
        let open_key = self.key_header_line.filter(|at| line.number.abs_diff(*at) <= KEY_BODY_WITHIN_LINES);
        if let Some(header_line) = open_key.filter(|_| starts_key_body(line.text)) {
            self.report(header_line, message!("secret_kind.private_key"));
        } else if ANY.is_match(line.text) {
            if KEY_HEADER.is_match(line.text) {
                self.key_header_line = Some(line.number);
            }
            if let Some(kind) = self.kind_in(line.text) {
                self.report(line.number, kind);
            }
        }
    }

    pub fn into_problems(self) -> Vec<Message> {
        self.problems.into_problems()
    }

    fn kind_in(&self, text: &[u8]) -> Option<Message> {
        let has_real = |token: &Pattern| token.find_iter(text).any(|found| !is_placeholder(found.as_bytes()));
        if let Some((issuer, _)) = TOKENS.iter().find(|(_, token)| has_real(token)) {
            Some(message!("secret_kind.token", issuer = issuer))
        } else if KEY_HEADER.split(text).skip(1).any(starts_key_body) {
            Some(message!("secret_kind.private_key"))
        } else if has_url_password(text) {
            Some(message!("secret_kind.url_password"))
        } else {
            (!self.is_machine_written && has_assignment(text)).then(|| message!("secret_kind.assignment"))
        }
    }

    fn report(&mut self, line: u32, kind: Message) {
        self.key_header_line = None;
        self.reported_line = Some(line);
        self.problems.push(message!("diff_gate.secret", file = &self.path, line = line, kind = kind));
    }
}

fn starts_key_body(text: &[u8]) -> bool {
    KEY_BODY.captures(text).is_some_and(|found| !PLACEHOLDER.is_match(&found[1]))
}

fn has_url_password(text: &[u8]) -> bool {
    let is_local = |host: &[u8]| matches!(host, b"localhost" | b"127.0.0.1");
    URL_PASSWORD.captures_iter(text).any(|found| looks_random(&found[1]) && !is_local(&found[2]))
}

fn has_assignment(text: &[u8]) -> bool {
    ASSIGNMENT.captures_iter(text).any(|found| {
        let value = found.get(2).or(found.get(3));
        !ABOUT_A_SECRET.is_match(&found[1]) && value.is_some_and(|value| looks_random(value.as_bytes()))
    })
}

fn is_placeholder(value: &[u8]) -> bool {
    let mostly_one_run = value.chunk_by(|a, b| a == b).any(|run| run.len() * 3 > value.len());
    mostly_one_run || PLACEHOLDER.is_match(value)
}

/// Entropy alone takes long identifiers for keys. Unlike words, random text also keeps switching between
/// digits, small letters and capitals.
fn looks_random(value: &[u8]) -> bool {
    const LEAST_BITS_PER_BYTE: f64 = 3.0;
    let is_switch = |pair: &&[u8]| {
        let (a, b) = (pair[0], pair[1]);
        let digit_beside_letter = a.is_ascii_digit() != b.is_ascii_digit();
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (digit_beside_letter || a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    let bytes_per_switch = if value.iter().any(u8::is_ascii_digit) { 5 } else { 4 };
    value.windows(2).filter(is_switch).count() * bytes_per_switch > value.len()
        && entropy(value) >= LEAST_BITS_PER_BYTE
        && !is_placeholder(value)
        && !MADE_UP.is_match(value)
}

fn entropy(value: &[u8]) -> f64 {
    let mut counts = [0u32; 256];
    value.iter().for_each(|byte| counts[usize::from(*byte)] += 1);
    let shares =
        counts.iter().filter(|count| **count > 0).map(|count| f64::from(*count) / value.len() as f64);
    shares.map(|share| -share * share.log2()).sum()
}
