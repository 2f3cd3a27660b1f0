//! A task's change.

use maestro_api::DiffResponse;
use maestro_rules::{ChangedFile, FileStatus};
use maestro_text::{inert, inert_line};

use super::style::{bad, bold, dim, good, lines, notable, warning};
use super::table::Table;
use super::units::{added_and_removed, diff_stat};

/// The first `most` files, and the totals.
pub fn files(diff: &DiffResponse, most: usize) -> String {
    let mut table = Table::default();
    diff.files.iter().take(most).for_each(|file| table.row(file_row(file)));
    let more = diff.files.len().saturating_sub(most);
    let more = (more > 0).then(|| dim(say!("label.more", count = more)));
    let table = (!diff.files.is_empty()).then(|| table.whole());
    lines(table.into_iter().chain(more).chain([diff_stat(diff.stat)]))
}

fn file_row(file: &ChangedFile) -> [String; 4] {
    let status = match file.status {
        FileStatus::Added => good('A'),
        FileStatus::Modified => warning('M'),
        FileStatus::Deleted => bad('D'),
        FileStatus::Renamed => notable('R'),
    };
    let path =
        file.old_path.as_ref().map_or_else(|| file.path.clone(), |old| format!("{old} → {}", file.path));
    let size = if file.binary { say!("label.binary") } else { added_and_removed(file.added, file.removed) };
    [
        status,
        inert_line(&path),
        size,
        if file.generated { dim(say!("label.generated")) } else { String::new() },
    ]
}

/// Line ends stay as they are, so that the patch still applies.
pub fn patch(patch: &str) -> String {
    let (mut text, mut in_header) = (String::with_capacity(patch.len()), false);
    for line in patch.split_inclusive('\n') {
        let content = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
        in_header = line.starts_with("diff ") || in_header && !line.starts_with("@@");
        let shown = inert(content);
        text.push_str(&match line.as_bytes()[0] {
            _ if in_header => bold(shown),
            b'+' => good(shown),
            b'-' => bad(shown),
            b'@' => notable(shown),
            _ => shown.into_owned(),
        });
        text.push_str(&line[content.len()..]);
    }
    text
}
