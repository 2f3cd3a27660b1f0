//! The decision record and the test results that an implementer must leave. They are its own account, so they can
//! only fail a module: `verify` is what passes it.

use maestro_rules::forge::{decisions_file, test_results_file, text_or_number};
use maestro_rules::{Message, message};
use serde::Deserialize;

use super::ModuleWork;

#[derive(Deserialize)]
struct Results {
    tasks: Vec<ItemResult>,
}

#[derive(Deserialize)]
struct ItemResult {
    #[serde(deserialize_with = "text_or_number")]
    id: String,
    passed: Count,
    failed: Count,
    #[serde(default)]
    scenarios: Vec<Scenario>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a number of tests")]
enum Count {
    Tests(u64),
    Any(bool),
}

#[derive(Deserialize)]
struct Scenario {
    passed: bool,
}

impl ItemResult {
    fn is_green(&self) -> bool {
        let is_red = matches!(self.failed, Count::Tests(1..) | Count::Any(true))
            || matches!(self.passed, Count::Any(false));
        let has_run = !matches!(self.passed, Count::Tests(0)) || !self.scenarios.is_empty();
        has_run && !is_red && self.scenarios.iter().all(|scenario| scenario.passed)
    }
}

pub(super) fn problems(work: &ModuleWork<'_>) -> Vec<Message> {
    let read = |path: &str| {
        let file = work.files.iter().find(|file| file.path == path && !file.text.trim().is_empty());
        file.map(|file| &*file.text).ok_or_else(|| message!("small_review.no_record", record = path))
    };
    let record = test_results_file(&work.module.name);
    let unreadable = |cause| message!("small_review.unreadable_results", record = &record, cause = cause);
    let mut problems: Vec<Message> = read(&decisions_file(&work.module.name)).err().into_iter().collect();
    match read(&record).and_then(|text| serde_json::from_str::<Results>(text).map_err(unreadable)) {
        Err(problem) => problems.push(problem),
        Ok(Results { tasks }) => {
            // An item that was accepted in an earlier run has shown its result already.
            let unreported =
                work.module.assigned.iter().filter(|id| tasks.iter().all(|result| result.id != **id));
            problems
                .extend(unreported.map(|id| message!("small_review.no_result", item = id, record = &record)));
            let red = tasks.iter().filter(|result| !result.is_green());
            problems.extend(
                red.map(|result| message!("small_review.not_green", item = &result.id, record = &record)),
            );
        }
    }
    problems
}
