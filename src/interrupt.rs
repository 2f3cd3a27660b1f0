//! Ctrl-C, and the other signals that ask a command to end.

use std::process::{self, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, Once, PoisonError};
use std::{io, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::exit::Exit;

static HANDLER: Mutex<Option<Box<dyn Fn() + Send>>> = Mutex::new(None);
static CHILD_HAS_TERMINAL: AtomicBool = AtomicBool::new(false);

/// Calls `handler` on another thread, in place of ending the process.
pub fn handle(handler: impl Fn() + Send + 'static) {
    *HANDLER.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(handler));
    listen();
}

/// Runs an editor, a pager or a shell. Meanwhile Ctrl-C is that program's alone.
pub fn in_foreground(command: &mut Command) -> io::Result<ExitStatus> {
    listen();
    CHILD_HAS_TERMINAL.store(true, Ordering::SeqCst);
    let status = command.status();
    CHILD_HAS_TERMINAL.store(false, Ordering::SeqCst);
    status
}

pub fn exit() -> ! {
    process::exit(Exit::Interrupted as i32)
}

fn listen() {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| {
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGHUP]) else { return };
        thread::spawn(move || {
            let is_ours = |signal: &i32| *signal != SIGINT || !CHILD_HAS_TERMINAL.load(Ordering::SeqCst);
            for _ in signals.forever().filter(is_ours) {
                match &*HANDLER.lock().unwrap_or_else(PoisonError::into_inner) {
                    Some(handler) => handler(),
                    None => exit(),
                }
            }
        });
    });
}
