//! What goes to agents and what comes back, through the crate's public functions.

mod answers;
mod rendering;
mod schemas;

use maestro_rules::Step;

const STEPS: [Step; 7] = [
    Step::Triage,
    Step::Spec,
    Step::Decompose,
    Step::Execute,
    Step::Resolve,
    Step::CodeReview,
    Step::SecurityReview,
];
