//! Holds off idle sleep, where the system allows it.

use std::process::{ChildStdin, Command, Stdio};

/// The hold lasts while the returned pipe is open, so it cannot outlive the worker.
pub(crate) fn hold() -> Option<ChildStdin> {
    let (program, arguments): (_, &[&str]) = if cfg!(target_os = "macos") {
        ("/usr/bin/caffeinate", &["-i"])
    } else {
        ("/usr/bin/systemd-inhibit", &["--what=idle", "--who=Maestro", "--why=a job is running"])
    };
    let mut command = Command::new(program);
    command.args(arguments).arg("/bin/cat").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().ok()?.stdin
}
