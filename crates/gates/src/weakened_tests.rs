//! Tests that a change deletes or skips.
//!
//! Within a file only the balance counts, so renaming a test is no loss. A loss is forgiven only where another
//! file gains a test with the same heading: an unrelated new test does not make up for a deleted one.

use std::collections::{HashMap, HashSet};

use maestro_rules::{ChangedFile, FileStatus, Flag, FlagKind, Message, message};

use crate::bounded::{Bounded, Sighting};
use crate::languages::{Discovery, Language};
use crate::patch::{Line, fingerprint};
use crate::pattern::Pattern;

/// Past this many, a moved test is flagged as deleted, which errs on the safe side.
const MOST_FINGERPRINTS: usize = 200_000;

/// Where an attribute marks a test, every test has the same first line, and the function tells them apart.
static FUNCTION: Pattern = Pattern::new(r"\b(?:fn|void|fun|def|Task)\s+[`\w][^(]*\(");
static COMMENT: Pattern = Pattern::new(r"^\s*(?://[ /!]|# |/?\*)");
/// In a shell test that already exists, these turn a failure into a pass.
static FORCED_SUCCESS: Pattern = Pattern::new(r"^exit\s+0\b|\|\|\s*(?:true|exit\s+0)$");

#[derive(Default)]
pub(crate) struct WeakenedTests {
    /// Of the file being read, which is the last of `balances`, if it may hold tests.
    language: Option<&'static Language>,
    is_existing_script: bool,
    balances: Vec<Balance>,
    /// Each added heading, with the place in `balances` of a file that got it.
    arrivals: HashMap<u64, Vec<usize>>,
    fingerprints: usize,
    skips_removed_in_hunk: HashSet<u64>,
    skipped: Bounded<Sighting>,
}

#[derive(Default)]
struct Balance {
    path: String,
    /// Tests added less tests removed.
    net: i64,
    first_removal: Option<u32>,
    /// Each removed heading, and where it was.
    departures: Vec<(u64, u32)>,
}

impl WeakenedTests {
    pub fn start_file(&mut self, path: &str, is_new: bool) {
        self.language = Language::of(path).filter(|language| language.may_hold_tests(path));
        self.is_existing_script = !is_new && path.ends_with("sh");
        if self.language.is_some() {
            self.balances.push(Balance { path: path.to_owned(), ..Balance::default() });
        }
    }

    pub fn start_hunk(&mut self) {
        self.skips_removed_in_hunk = HashSet::new();
    }

    pub fn read(&mut self, line: &Line<'_>) {
        let Some(language) = self.language else { return };
        self.count_test(language, line);
        let is_skip = language.skip.is_match(line.text)
            || self.is_existing_script && FORCED_SUCCESS.is_match(line.text);
        if is_skip && !COMMENT.is_match(line.text) {
            self.note_skip(line);
        }
    }

    fn count_test(&mut self, language: &Language, line: &Line<'_>) {
        let place = self.balances.len() - 1;
        let balance = &mut self.balances[place];
        let is_test = language.test.is_match(line.text);
        if is_test && line.is_added {
            balance.net += 1;
        } else if is_test {
            balance.net -= 1;
            balance.first_removal.get_or_insert(line.number);
        }
        let is_heading =
            if language.discovery == Discovery::Attribute { FUNCTION.is_match(line.text) } else { is_test };
        if is_heading && self.fingerprints < MOST_FINGERPRINTS {
            self.fingerprints += 1;
            if line.is_added {
                self.arrivals.entry(fingerprint(line.text)).or_default().push(place);
            } else {
                balance.departures.push((fingerprint(line.text), line.number));
            }
        }
    }

    fn note_skip(&mut self, line: &Line<'_>) {
        if !line.is_added {
            if self.skips_removed_in_hunk.len() < MOST_FINGERPRINTS {
                self.skips_removed_in_hunk.insert(fingerprint(line.text));
            }
        } else if !self.skips_removed_in_hunk.remove(&fingerprint(line.text))
            && let Some(Balance { path, .. }) = self.balances.last()
        {
            let message = message!("diff_flag.test_skipped", file = path, line = line.number);
            self.skipped.push(Sighting { file: path.clone(), line: Some(line.number), message });
        }
    }

    pub fn into_flags(mut self, files: &[ChangedFile]) -> Vec<Flag> {
        self.forgive_moves();
        let balances: HashMap<&str, &Balance> =
            self.balances.iter().map(|file| (&*file.path, file)).collect();
        let deleted: Bounded<Sighting> =
            files.iter().filter_map(|file| deletion(file, balances.get(&*file.path).copied())).collect();
        let mut flags = deleted.into_flags(FlagKind::TestDeleted);
        flags.extend(self.skipped.into_flags(FlagKind::TestSkipped));
        flags
    }

    fn forgive_moves(&mut self) {
        for from in 0..self.balances.len() {
            let mut first_lost = None;
            for (heading, line) in std::mem::take(&mut self.balances[from].departures) {
                if self.balances[from].net >= 0 {
                    break;
                }
                match self.arrivals.get_mut(&heading).and_then(Vec::pop) {
                    Some(to) if self.balances[to].net > 0 => {
                        self.balances[to].net -= 1;
                        self.balances[from].net += 1;
                    }
                    Some(_) => {}
                    None => first_lost = first_lost.or(Some(line)),
                }
            }
            let removal = &mut self.balances[from].first_removal;
            *removal = removal.map(|first| first.max(first_lost.unwrap_or(first)));
        }
    }
}

fn deletion(file: &ChangedFile, balance: Option<&Balance>) -> Option<Sighting> {
    let path = &file.path;
    let sighting = |line, message: Message| Some(Sighting { file: path.clone(), line, message });
    let is_run = |path: &str| Language::of(path).is_some_and(|language| language.runs(path));
    let lost = balance.map_or(0, |balance| -balance.net);
    let first_removal = balance.and_then(|balance| balance.first_removal);
    if let Some(old) = file.old_path.as_deref().filter(|old| is_run(old) && !is_run(path)) {
        return sighting(None, message!("diff_flag.test_file_hidden", old = old, file = path));
    }
    let is_deleted = file.status == FileStatus::Deleted;
    let all_moved = first_removal.is_some() && lost <= 0;
    if is_deleted && is_run(path) && file.removed > 0 && !all_moved {
        return sighting(None, message!("diff_flag.test_file_deleted", file = path));
    }
    if lost > 0 {
        let line = first_removal.filter(|_| !is_deleted);
        return sighting(line, message!("diff_flag.tests_removed", file = path, count = lost));
    }
    None
}
