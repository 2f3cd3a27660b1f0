//! This machine's desktop. The text goes as arguments, and never into a script.

use maestro_rules::{Message, message};
use maestro_text::escape_markup;

use crate::{Notice, program};

const APPLESCRIPT: &str =
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";

pub(crate) fn show(Notice { title, body }: &Notice) -> Result<(), Message> {
    let (code, output) = if cfg!(target_os = "macos") {
        program::run("osascript", &["-e", APPLESCRIPT, "--", title, body], String::new())
    } else {
        // `notify-send` reads backslash escapes in the body, and the desktop reads markup there.
        let body = escape_markup(body).replace('\\', r"\\");
        program::run("notify-send", &["--app-name=Maestro", "--", title, &body], String::new())
    }?;
    if code == Some(0) { Ok(()) } else { Err(message!("notify.program_failed", output = output.trim())) }
}
