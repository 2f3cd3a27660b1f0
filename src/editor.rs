//! Lets a person change a text in their own editor.

use std::env;
use std::io::{self, Write};
use std::process::Command;

use maestro_rules::{Message, message};

use crate::{input, interrupt};

pub fn chosen() -> Option<String> {
    ["VISUAL", "EDITOR"].into_iter().filter_map(|name| env::var(name).ok()).find(|editor| !editor.is_empty())
}

/// Gives the edited text to `apply`, unless it is unchanged. If that fails the file is kept, and the error says to
/// pass it to `command`.
pub fn edit<T>(
    text: &str,
    suffix: &str,
    command: &str,
    apply: impl FnOnce(String) -> Result<T, Message>,
) -> Result<Option<T>, Message> {
    let editor = chosen().unwrap_or_else(|| "vi".to_owned());
    let open = || -> io::Result<_> {
        let mut file = tempfile::Builder::new().prefix("maestro-").suffix(suffix).tempfile()?;
        file.write_all(text.as_bytes())?;
        let mut shell = Command::new("sh");
        let status =
            interrupt::in_foreground(shell.args(["-c", &format!("{editor} \"$1\""), "sh"]).arg(file.path()))?;
        Ok((file, status))
    };
    let failed = |cause: String| message!("cli.editor_failed", editor = &editor, cause = cause);
    let (mut file, status) = open().map_err(|cause| failed(cause.to_string()))?;
    let result = match input::read_text(file.path()) {
        Ok(edited) if edited == text && status.success() => return Ok(None),
        Ok(edited) if edited == text => return Err(failed(status.to_string())),
        _ if !status.success() => Err(failed(status.to_string())),
        edited => edited.and_then(apply),
    };
    file.disable_cleanup(result.is_err());
    result.map(Some).map_err(|cause| {
        message!("cli.edit_kept", cause = cause, file = file.path().display(), command = command)
    })
}
