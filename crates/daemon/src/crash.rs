//! Fail points, at which tests kill a debug build of the daemon. A release build has none.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use rustix::process::{Signal, getpid, kill_process};

/// `MAESTRO_CRASH_AT=N` dies at the Nth point that is passed, and `PREFIX#N` at the Nth whose name starts so.
static WANTED: LazyLock<Option<(String, u32)>> = LazyLock::new(|| {
    let wanted = std::env::var("MAESTRO_CRASH_AT").ok()?;
    let (prefix, nth) = wanted.rsplit_once('#').unwrap_or(("", &wanted));
    Some((prefix.to_owned(), nth.parse().ok()?))
});
static PASSED: AtomicU32 = AtomicU32::new(0);

/// The point's name is `boundary:subject`.
pub(crate) fn point(boundary: &str, subject: &str) {
    if cfg!(debug_assertions)
        && let Some((prefix, nth)) = &*WANTED
        && format!("{boundary}:{subject}").starts_with(prefix)
        && PASSED.fetch_add(1, Ordering::SeqCst) + 1 == *nth
    {
        eprintln!("crashing at {boundary}:{subject}");
        let _ = kill_process(getpid(), Signal::KILL);
    }
}
