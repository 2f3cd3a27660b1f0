//! Changes that the resolution of a conflict lost.

use maestro_rules::{Flag, FlagKind, message};

use crate::bounded::{Bounded, Sighting};

/// A file's blob id at each corner of a merge, or `None` where it does not exist.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MergedFile {
    pub path: String,
    pub base: Option<String>,
    /// On the target's side.
    pub target: Option<String>,
    /// On the side of the task whose landing conflicted.
    pub task: Option<String>,
    pub result: Option<String>,
    pub conflicted: bool,
}

/// Flags each conflicted file where one side was taken whole, and each other file whose change was undone.
pub fn dropped_changes(files: &[MergedFile]) -> Vec<Flag> {
    files.iter().filter_map(sighting).collect::<Bounded<_>>().into_flags(FlagKind::ChangeDropped)
}

fn sighting(file: &MergedFile) -> Option<Sighting> {
    let MergedFile { path, base, target, task, result, conflicted } = file;
    // An edit that met a deletion without conflict was carried to the file's new name.
    let followed_rename =
        !conflicted && base.is_some() && result.is_none() && target.is_some() != task.is_some();
    let is_lost = |side: &Option<String>, other: &Option<String>| {
        let replaced = result == base || result == other || result.is_none();
        side != base && side != result && replaced && !followed_rename
    };
    let message = match (is_lost(target, task), is_lost(task, target)) {
        (true, true) => message!("diff_flag.both_changes_dropped", file = path),
        (true, false) => message!("diff_flag.target_change_dropped", file = path),
        (false, true) => message!("diff_flag.task_change_dropped", file = path),
        (false, false) => return None,
    };
    Some(Sighting { file: path.clone(), line: None, message })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `blobs` is a letter each for base, target, task and result, with `-` for none.
    fn verdict(blobs: &str, conflicted: bool) -> String {
        let blob = |at: usize| Some(blobs[at..=at].to_owned()).filter(|blob| blob != "-");
        let (base, target, task, result) = (blob(0), blob(1), blob(2), blob(3));
        let flags =
            dropped_changes(&[MergedFile { path: "a".into(), base, target, task, result, conflicted }]);
        flags.iter().filter_map(|flag| flag.message.key.split(['.', '_']).nth(2)).collect()
    }

    #[test]
    fn a_conflict_must_keep_something_of_both_sides() {
        let cases = [
            ("abcd", ""),
            ("abcb", "task"),
            ("abcc", "target"),
            ("abca", "both"),
            ("abc-", "both"),
            ("-bcb", "task"),
        ];
        for (blobs, lost) in cases.into_iter().chain([("ab--", "target"), ("ab-b", "task")]) {
            assert_eq!(verdict(blobs, true), lost, "{blobs}");
        }
    }

    #[test]
    fn an_unconflicted_change_may_be_adapted_but_not_undone() {
        for blobs in ["aabb", "abab", "aabc", "abcd", "abbb", "aaab", "aa--", "--bb", "ab--"] {
            assert_eq!(verdict(blobs, false), "", "{blobs}");
        }
        let cases =
            [("aaba", "task"), ("abaa", "target"), ("--b-", "task"), ("a-aa", "target"), ("abba", "both")];
        for (blobs, lost) in cases.into_iter().chain([("abcb", "task"), ("aab-", "task")]) {
            assert_eq!(verdict(blobs, false), lost, "{blobs}");
        }
    }
}
