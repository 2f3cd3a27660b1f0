//! What forge's agents answer, and what makes an answer valid. The field comments reach the model.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::Forge;
use super::modules::{validate_modules, validate_name};
use crate::answer::null_as_default;
use crate::{Argument, Finding, Message, Review, Severity, Step, Verdict, message};

const MAX_QUESTIONS: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ForgeAnswer {
    Clarification(Clarification),
    Design(Design),
    Breakdown(Breakdown),
    Assessment(Assessment),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Clarification {
    /// At most five, the one that changes the product most first.
    #[serde(default, deserialize_with = "null_as_default")]
    pub questions: Vec<Question>,
    /// Up to three short keyword queries that would find products like this one.
    #[serde(default, deserialize_with = "null_as_default")]
    pub searches: Vec<String>,
    /// What competitors do that this product does not, each with its source and whether to follow.
    #[serde(default, deserialize_with = "null_as_default")]
    pub gaps: Vec<String>,
    /// One line each: something a user can do, and what they then see.
    pub features: Vec<String>,
    /// One line each: the trigger, the action, success and failure.
    #[serde(default, deserialize_with = "null_as_default")]
    pub scenarios: Vec<String>,
    /// Three to five sentences: the real problem, why what exists falls short, and the direction chosen.
    pub conclusion: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
pub struct Question {
    pub question: String,
    /// The answer that the features assume.
    pub recommended: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Design {
    /// The whole architecture document, in Markdown.
    pub architecture: String,
    /// The modules' names in the order they are built, each fit to be a file name.
    pub modules: Vec<String>,
    /// The shell command that runs every test from the repository's root.
    pub verify: String,
    /// The shell command that installs dependencies in a fresh checkout, if one is needed.
    #[serde(default)]
    pub setup: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Breakdown {
    /// Each after the modules it depends on.
    pub modules: Vec<PlannedModule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PlannedModule {
    /// As the architecture names it.
    pub name: String,
    /// The names of the modules it uses.
    #[serde(default, deserialize_with = "null_as_default")]
    pub deps: Vec<String>,
    /// Each after the tasks it depends on.
    pub tasks: Vec<PlannedItem>,
}

/// One entry of `tasks.json`. It is called an item here, because a whole module is one task of the engine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[schemars(description = "")]
pub struct PlannedItem {
    /// Short, and unique across all modules.
    #[serde(deserialize_with = "text_or_number")]
    pub id: String,
    /// The behaviour, its inputs and outputs, its failures, and the tests that show it.
    pub description: String,
    /// The ids of the tasks it needs.
    #[serde(default, deserialize_with = "ids")]
    pub deps: Vec<String>,
    /// Globs, relative to the repository's root, for every file it writes, tests included.
    pub files: Vec<String>,
    /// The signatures that others rely on, as they will stand in the code.
    #[serde(default, deserialize_with = "null_as_default")]
    pub interfaces: Vec<String>,
}

/// A review whose findings name items, with evidence for each axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
pub struct Assessment {
    pub verdict: Verdict,
    /// The reason for the verdict, in a few sentences.
    pub summary: String,
    pub findings: Vec<ItemFinding>,
    /// For each axis, what you examined and found, or why it does not apply or could not be checked.
    #[serde(default, deserialize_with = "null_as_default")]
    pub axes: BTreeMap<String, String>,
    /// Every feature of the product.
    #[serde(default, deserialize_with = "null_as_default")]
    pub features: Vec<FeatureTrace>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
pub struct ItemFinding {
    #[serde(flatten)]
    pub finding: Finding,
    /// The id of the task in `tasks.json` that must be redone.
    #[serde(default, deserialize_with = "optional_id")]
    pub task: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
pub struct FeatureTrace {
    /// As the feature list words it.
    pub feature: String,
    /// The code that implements it, and the test that exercises it.
    pub evidence: String,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an id, as text or a whole number")]
enum Id {
    Text(String),
    Number(u64),
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        match id {
            Id::Text(text) => text.trim().to_owned(),
            Id::Number(number) => number.to_string(),
        }
    }
}

/// Reads an item's id. `1` and `"1"` are the same one.
pub fn text_or_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Id::deserialize(deserializer).map(String::from)
}

fn optional_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<Id>::deserialize(deserializer)?.map(String::from))
}

fn ids<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(null_as_default::<_, Vec<Id>>(deserializer)?.into_iter().map(String::from).collect())
}

/// The axes for which a step's answer must give evidence.
pub fn axes(step: Step) -> &'static [&'static str] {
    match step {
        Step::ModuleReview => {
            &["correctness", "tests", "security", "maintainability", "performance", "interfaces"]
        }
        Step::SystemReview => &["llm", "context", "tools", "constraints", "verification", "correction"],
        _ => &[],
    }
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

fn require(field: &str, text: &str) -> Result<(), Message> {
    if is_blank(text) { Err(message!("forge_invalid.blank", field = field)) } else { Ok(()) }
}

/// A bare dismissal is neither evidence nor a stated limit.
fn is_evidence(text: &str) -> bool {
    const DISMISSALS: [&str; 7] = ["", "na", "none", "null", "notapplicable", "无", "不适用"];
    !DISMISSALS.contains(&&*letters(text))
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl ForgeAnswer {
    /// As any other review, for whoever follows the events.
    pub(crate) fn review(&self) -> Option<Review> {
        let Self::Assessment(Assessment { verdict, summary, findings, .. }) = self else { return None };
        let findings = findings.iter().map(|found| found.finding.clone()).collect();
        Some(Review { verdict: *verdict, summary: summary.clone(), findings })
    }

    /// Checks all that needs no knowledge of the forge. [`Forge::vet`] checks the rest.
    pub fn validate(&self, step: Step) -> Result<(), Message> {
        match self {
            Self::Clarification(clarification) => clarification.validate(),
            Self::Design(design) => design.validate(),
            Self::Breakdown(breakdown) => validate_modules(&breakdown.modules),
            Self::Assessment(assessment) => assessment.validate(step),
        }
    }
}

impl Clarification {
    fn validate(&self) -> Result<(), Message> {
        if self.questions.len() > MAX_QUESTIONS {
            let count = self.questions.len();
            return Err(message!("forge_invalid.many_questions", count = count, most = MAX_QUESTIONS));
        }
        for Question { question, recommended } in &self.questions {
            require("question", question).and(require("recommended", recommended))?;
        }
        require("features", &self.features.concat())?;
        self.features.iter().try_for_each(|feature| require("features", feature))?;
        require("conclusion", &self.conclusion)
    }
}

impl Design {
    fn validate(&self) -> Result<(), Message> {
        require("architecture", &self.architecture)?;
        require("verify", &self.verify)?;
        require("modules", &self.modules.concat())?;
        self.modules.iter().try_for_each(|name| validate_name(name))
    }
}

impl Assessment {
    fn validate(&self, step: Step) -> Result<(), Message> {
        self.findings.iter().try_for_each(|found| require("problem", &found.finding.problem))?;
        let lacks = |axis: &&&str| !self.axes.get(**axis).is_some_and(|evidence| is_evidence(evidence));
        let missing: Vec<_> = axes(step).iter().filter(lacks).collect();
        if !missing.is_empty() {
            return Err(message!("forge_invalid.axes", axes = Argument::list(missing)));
        }
        require("summary", &self.summary).or_else(|blank| match self.verdict {
            Verdict::Reject if self.of(Severity::MustFix).next().is_none() => Err(blank),
            _ => Ok(()),
        })
    }

    pub fn of(&self, severity: Severity) -> impl Iterator<Item = &ItemFinding> {
        self.findings.iter().filter(move |found| found.finding.severity == severity)
    }

    /// A trace may reword its feature, so those that match none stand in for as many unmatched features.
    fn untraced<'a>(&self, features: &'a [String]) -> Vec<&'a String> {
        let traces = self.features.iter().filter(|trace| is_evidence(&trace.evidence));
        let traced: BTreeSet<String> = traces.map(|trace| letters(&trace.feature)).collect();
        let wanted: BTreeSet<String> = features.iter().map(|feature| letters(feature)).collect();
        let is_short = traced.len() < wanted.len();
        features.iter().filter(|feature| is_short && !traced.contains(&letters(feature))).collect()
    }
}

impl Forge {
    /// Checks an answer against what was settled before it.
    pub fn vet(&self, step: Step, answer: &ForgeAnswer) -> Result<(), Message> {
        match answer {
            ForgeAnswer::Breakdown(breakdown) => cover(self.design.as_ref(), &breakdown.modules),
            ForgeAnswer::Assessment(assessment) if step == Step::SystemReview => {
                match &assessment.untraced(self.features())[..] {
                    [] => Ok(()),
                    missing => Err(message!("forge_invalid.untraced", features = Argument::list(missing))),
                }
            }
            _ => Ok(()),
        }
    }
}

/// Every module of the design must have tasks.
pub(super) fn cover(design: Option<&Design>, modules: &[PlannedModule]) -> Result<(), Message> {
    let planned: BTreeSet<String> = modules.iter().map(|module| module.name.to_lowercase()).collect();
    let designed = design.iter().flat_map(|design| &design.modules);
    match &designed.filter(|name| !planned.contains(&name.to_lowercase())).collect::<Vec<_>>()[..] {
        [] => Ok(()),
        missing => Err(message!("forge_invalid.uncovered", modules = Argument::list(missing))),
    }
}
