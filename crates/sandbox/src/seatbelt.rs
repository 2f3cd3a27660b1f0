//! The macOS backend: a generated profile for `sandbox-exec`, in which the last matching rule decides.

use std::path::{Path, PathBuf};

use crate::Policy;

#[cfg(not(target_os = "linux"))]
const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

const BASE: &str = r#"(version 1)
(allow default)
(deny file-write*)
(deny signal)
(allow signal (target same-sandbox))
(deny process-info*)
(allow process-info* (target same-sandbox))
(deny appleevent-send)
(deny lsopen)
(deny job-creation)
(deny network-outbound (remote unix-socket))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
(allow file-write* (regex #"^/dev/(ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))
"#;

/// Whether this system can confine a run.
#[cfg(not(target_os = "linux"))]
pub fn check_available() -> Result<(), crate::Unavailable> {
    Path::new(SANDBOX_EXEC).is_file().then_some(()).ok_or(crate::Unavailable::NoSeatbelt)
}

/// A command for `program` that is bound by `policy`, as is all that it starts.
#[cfg(not(target_os = "linux"))]
pub fn confined(policy: &Policy, program: &Path) -> Result<std::process::Command, crate::Unavailable> {
    check_available()?;
    let mut command = std::process::Command::new(SANDBOX_EXEC);
    command.arg("-p").arg(profile(&policy.resolved())).arg("--").arg(program);
    Ok(command)
}

fn profile(policy: &Policy) -> String {
    let lists: [(&[PathBuf], &[&str]); 4] = [
        (
            &policy.writable,
            &["(allow file-read-data file-write* @)", "(allow network-outbound (remote unix-socket @))"],
        ),
        (&policy.protected, &["(deny file-write* @)"]),
        (&policy.hidden, &["(deny file-read-data file-write* @)"]),
        (&policy.readable, &["(allow file-read-data @)"]),
    ];
    let mut rules: Vec<(&PathBuf, &[&str])> =
        lists.iter().flat_map(|&(paths, forms)| paths.iter().map(move |path| (path, forms))).collect();
    rules.sort_by_key(|(path, _)| path.iter().count());
    let rules = rules.into_iter().flat_map(|(path, forms)| {
        forms.iter().map(move |form| form.replace('@', &format!("(subpath {})", quoted(path))))
    });
    // Rules match paths, so renaming a folder above an exception would move it out from under its rule.
    let above = policy.protected.iter().chain(&policy.hidden).flat_map(|path| path.ancestors().skip(1));
    let pins = above
        .filter(|folder| policy.writable.iter().any(|open| folder.starts_with(open)))
        .map(|folder| format!("(deny file-write-unlink (literal {}))", quoted(folder)));
    rules.chain(pins).fold(BASE.to_owned(), |profile, rule| profile + &rule + "\n")
}

fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn longer_paths_come_later_and_stay_text() {
        let policy = Policy {
            writable: vec!["/c/repo/a\"@\\".into(), "/c".into()],
            protected: vec!["/c/repo".into()],
            hidden: vec!["/keys".into()],
            readable: vec!["/keys/known".into()],
            ..Policy::default()
        };
        let expected = r#"(allow file-read-data file-write* (subpath "/c"))
(allow network-outbound (remote unix-socket (subpath "/c")))
(deny file-read-data file-write* (subpath "/keys"))
(deny file-write* (subpath "/c/repo"))
(allow file-read-data (subpath "/keys/known"))
(allow file-read-data file-write* (subpath "/c/repo/a\"@\\"))
(allow network-outbound (remote unix-socket (subpath "/c/repo/a\"@\\")))
(deny file-write-unlink (literal "/c"))
"#;
        assert_eq!(profile(&policy).strip_prefix(BASE), Some(expected));
    }
}
