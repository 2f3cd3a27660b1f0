//! The lines, records and paths that git prints and reads, which need not be UTF-8.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

fn without_newline(bytes: &[u8]) -> &[u8] {
    bytes.strip_suffix(b"\n").unwrap_or(bytes)
}

/// One line of output, without its end.
pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(without_newline(bytes)).into_owned()
}

pub(crate) fn path(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

pub(crate) fn path_line(bytes: &[u8]) -> PathBuf {
    path(without_newline(bytes))
}

pub(crate) fn records(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

pub(crate) fn nul_separated(paths: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| [path.as_ref().as_bytes(), b"\0"].concat()).collect()
}

/// Splits `N` words off the front of a record, each ended by a space or a tab. The rest is a path.
pub(crate) fn fields<const N: usize>(record: &[u8]) -> ([&str; N], &[u8]) {
    let mut parts = record.splitn(N + 1, |byte| b" \t".contains(byte));
    let words = [(); N].map(|()| parts.next().and_then(|word| str::from_utf8(word).ok()).unwrap_or_default());
    (words, parts.next().unwrap_or_default())
}
