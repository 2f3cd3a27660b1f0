//! Keeps the terminal from echoing keys. An echoed Enter or `^C` moves the cursor, and strands a live line above it.

use std::io::{self, IsTerminal};

use rustix::process::getpgrp;
use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcgetpgrp, tcsetattr};

/// The modes that were turned off. Dropping it turns them on again.
pub struct Muted(LocalModes);

impl Muted {
    pub fn new() -> Option<Self> {
        // A pager that reads our output saves the modes as it finds them, and may put them back after we have gone.
        let modes = if io::stdout().is_terminal() { LocalModes::ECHO } else { LocalModes::ECHOCTL };
        change_modes(|before| before - modes).map(|before| Self(before & modes))
    }
}

impl Drop for Muted {
    fn drop(&mut self) {
        change_modes(|before| before | self.0);
    }
}

/// Returns them as they were. A job in the background would be stopped for trying.
fn change_modes(change: impl FnOnce(LocalModes) -> LocalModes) -> Option<LocalModes> {
    let terminal = io::stderr();
    tcgetpgrp(&terminal).ok().filter(|foreground| *foreground == getpgrp())?;
    let mut settings = tcgetattr(&terminal).ok()?;
    let before = settings.local_modes;
    settings.local_modes = change(before);
    tcsetattr(&terminal, OptionalActions::Now, &settings).ok().map(|()| before)
}
