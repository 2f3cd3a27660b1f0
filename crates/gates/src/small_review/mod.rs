//! The gates on one of forge's modules: its two records, and the small review of each item.
//!
//! Every problem names an `item` or a `file` where it can, so that only the items at fault are redone. Secrets and
//! stray files are for the ordinary gates, whose problems name files too.

mod interfaces;
mod records;
mod repetition;

use maestro_rules::forge::{Document, ItemStatus, Module, PlannedItem};
use maestro_rules::{Argument, Gate, GateResult, Message, message};

use crate::bounded::Bounded;
use crate::languages::Language;

/// A module as one commit has it.
#[derive(Clone, Copy, Debug)]
pub struct ModuleWork<'a> {
    pub module: &'a Module,
    /// The files that the module's globs cover, and its two records.
    pub files: &'a [ModuleFile],
    /// Every path that the commit changes.
    pub changed: &'a [String],
}

#[derive(Clone, Debug)]
pub struct ModuleFile {
    pub path: String,
    /// Empty for one that is not worth reading: binary, generated or very large.
    pub text: String,
}

impl ModuleFile {
    fn is_test(&self) -> bool {
        Language::of(&self.path).is_some_and(|language| language.runs(&self.path))
    }
}

impl ModuleWork<'_> {
    /// Those that are being built. The others have been judged before.
    fn items(&self) -> impl Iterator<Item = &PlannedItem> {
        self.module.items.iter().filter(|item| item.status == ItemStatus::InProgress).map(|item| &item.plan)
    }
}

pub fn review_module(work: &ModuleWork<'_>) -> [GateResult; 2] {
    let edited = work.changed.iter().filter(|path| Document::is_at(path));
    let problems = (work.items().flat_map(|item| review_item(work, item)))
        .chain(repetition::problems(work))
        .chain(edited.map(|path| message!("small_review.forge_document", file = path)));
    [
        GateResult::of(
            Gate::ModuleRecords,
            records::problems(work).into_iter().collect::<Bounded<_>>().into_problems(),
        ),
        GateResult::of(Gate::SmallReview, problems.collect::<Bounded<_>>().into_problems()),
    ]
}

fn review_item(work: &ModuleWork<'_>, item: &PlannedItem) -> Vec<Message> {
    let covers = item.scope().matcher();
    let own: Vec<&ModuleFile> = work.files.iter().filter(|file| covers(&file.path)).collect();
    // An item may exist to delete files.
    if own.is_empty() && !work.changed.iter().any(|path| covers(path)) {
        return vec![message!("small_review.no_files", item = &item.id, globs = Argument::list(&item.files))];
    }
    // A test that calls a function does not show that it exists.
    let is_all_tests = own.iter().all(|file| file.is_test());
    let sources: Vec<&str> =
        own.iter().filter(|file| is_all_tests || !file.is_test()).map(|file| &*file.text).collect();
    item.interfaces
        .iter()
        .filter_map(|signature| interfaces::problem(&item.id, signature, &sources))
        .collect()
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "/*", "* ", "# ", "-- ", "<!--"].iter().any(|start| line.starts_with(start))
}
