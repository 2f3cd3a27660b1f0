//! Reads an agent's answer. An invalid one is refused, never repaired.

use maestro_rules::forge::ForgeAnswer;
use maestro_rules::{Answer, Message, Plan, Report, Review, Spec, Step, message};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{excerpt, json_block};

/// Larger JSON is refused.
pub const MAX_JSON_BYTES: usize = 1024 * 1024;
/// A longer report keeps its end, and a longer question its start.
pub const MAX_REPORT_BYTES: usize = 64 * 1024;
/// The parser's complaint quotes the value, which can be any length.
const MAX_CAUSE_BYTES: usize = 500;

/// Reads the answer to a step of a task at `depth`. The answer to a writing step is never an error.
pub fn parse(step: Step, text: &str, depth: u8) -> Result<Answer, Message> {
    match step {
        Step::Triage => read(text).map(Answer::Triage),
        Step::Spec => read(text).and_then(|spec: Spec| spec.validate().map(|()| Answer::Spec(spec))),
        Step::Decompose => {
            read(text).and_then(|plan: Plan| plan.validate(depth).map(|()| Answer::Plan(plan)))
        }
        Step::Execute | Step::Resolve | Step::Implement => Ok(Answer::Report(report(text))),
        Step::CodeReview | Step::SecurityReview => review(text).map(Answer::Review),
        Step::Clarify => for_forge(step, ForgeAnswer::Clarification(read(text)?)),
        Step::Design => for_forge(step, ForgeAnswer::Design(read(text)?)),
        Step::Breakdown => for_forge(step, ForgeAnswer::Breakdown(read(text)?)),
        Step::ArchitectureReview | Step::TaskReview | Step::ModuleReview | Step::SystemReview => {
            review(text)?;
            for_forge(step, ForgeAnswer::Assessment(read(text)?))
        }
    }
}

fn for_forge(step: Step, answer: ForgeAnswer) -> Result<Answer, Message> {
    answer.validate(step).map(|()| Answer::Forge(answer))
}

fn read<T: DeserializeOwned>(text: &str) -> Result<T, Message> {
    deserialize(json_block::find(text)?.json)
}

fn deserialize<T: DeserializeOwned>(json: &str) -> Result<T, Message> {
    if json.len() > MAX_JSON_BYTES {
        return Err(message!("answer.too_large", bytes = json.len(), most = MAX_JSON_BYTES));
    }
    // Serde would also fill a struct from an array, by position.
    if !json.starts_with('{') {
        return Err(message!("answer.not_an_object"));
    }
    let invalid = |path: &str, error: &serde_json::Error| {
        let path = excerpt::start(format!("$.{path}").trim_end_matches(['.', '?']), MAX_CAUSE_BYTES);
        message!("answer.invalid", path = path, cause = excerpt::start(&error.to_string(), MAX_CAUSE_BYTES))
    };
    let mut reader = serde_json::Deserializer::from_str(json);
    let value = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| invalid(&error.path().to_string(), error.inner()))?;
    reader.end().map_err(|error| invalid("", &error))?;
    Ok(value)
}

fn report(text: &str) -> Report {
    #[derive(Deserialize)]
    struct Question {
        blocked: String,
    }
    match read::<Question>(text) {
        Ok(Question { blocked }) if !blocked.trim().is_empty() => {
            Report::Blocked(excerpt::start(blocked.trim(), MAX_REPORT_BYTES))
        }
        _ => Report::Written(excerpt::end(text.trim(), MAX_REPORT_BYTES)),
    }
}

fn review(text: &str) -> Result<Review, Message> {
    let block = json_block::find(text)?;
    let review: Review = deserialize(block.json)?;
    if review.approves() && !block.after.is_empty() && !is_sign_off(block.after) {
        return Err(message!("answer.approval_not_last"));
    }
    Ok(review)
}

/// An approval with more after it may be a quotation that the reviewer goes on to dispute, and there is no end of
/// ways to dispute. So it stands only before whole sentences from this list; otherwise the reviewer is asked again.
fn is_sign_off(text: &str) -> bool {
    const SIGN_OFFS: [&str; 20] = [
        "done",
        "all done",
        "that is all",
        "that's all",
        "that's it",
        "end of review",
        "review complete",
        "that is my review",
        "that is my verdict",
        "approved",
        "lgtm",
        "looks good",
        "looks good to me",
        "thanks",
        "thank you",
        "thanks for waiting",
        "hope this helps",
        "hope that helps",
        "let me know if you need anything else",
        "let me know if you have any questions",
    ];
    const ENDS: [char; 2] = ['.', '!'];
    let is_known = |sentence: &str| SIGN_OFFS.iter().any(|known| sentence.trim().eq_ignore_ascii_case(known));
    text.strip_suffix(ENDS).is_some_and(|sentences| sentences.split(ENDS).all(is_known))
}
