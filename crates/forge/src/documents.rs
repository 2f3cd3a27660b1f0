//! Writes each document from the forge's state. Counts are never read back from these.

use std::collections::BTreeMap;

use maestro_rules::forge::{
    Clarification, Debt, Design, Document, Forge, Item, ItemFinding, Reviewed, Rounds, Screening, Search,
    axes,
};
use maestro_rules::{Message, Severity, Step, Verdict, message};
use maestro_text::{Language, inert_line};
use serde::{Deserialize, Serialize};

use crate::edits::commands_section;
use crate::folder::pretty_json;

/// `tasks.json`
#[derive(Serialize, Deserialize)]
pub(crate) struct TaskList {
    pub modules: Vec<ListedModule>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ListedModule {
    pub name: String,
    #[serde(default)]
    pub deps: Vec<String>,
    pub tasks: Vec<Item>,
}

/// The block that ends `architecture.md`, so that what a person confirms includes the commands that will run.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Commands {
    pub modules: Vec<String>,
    pub verify: String,
    pub setup: Option<String>,
}

/// Those that exist so far.
pub fn documents(forge: &Forge, language: Language) -> BTreeMap<Document, String> {
    forge.documents().filter_map(|document| Some((document, render(forge, document, language)?))).collect()
}

pub fn render(forge: &Forge, document: Document, language: Language) -> Option<String> {
    forge.documents().find(|existing| *existing == document)?;
    if let Some(edited) = forge.edited.get(&document) {
        return Some(edited.clone());
    }
    let mut page = Page { language, text: String::new() };
    match document {
        Document::Research => page.research(forge.research.as_ref()?),
        Document::Features => page.features(forge.clarification.as_ref()?),
        Document::Architecture => page.architecture(forge.design.as_ref()?),
        Document::Tasks => return Some(task_list(forge)),
        Document::ArchitectureReview => {
            page.report(forge, Reviewed::Architecture, message!("forge_doc.architecture_review"))?
        }
        Document::TaskReview => page.report(forge, Reviewed::Tasks, message!("forge_doc.task_review"))?,
        Document::SystemReview => {
            page.report(forge, Reviewed::System, message!("forge_doc.system_review"))?
        }
        Document::ModuleReview => page.module_reports(forge)?,
        Document::Debt => page.debts(&forge.debts),
    }
    Some(format!("{}\n", page.text.trim_end()))
}

fn task_list(forge: &Forge) -> String {
    let listed = forge.modules.iter().map(|module| ListedModule {
        name: module.name.clone(),
        deps: module.deps.clone(),
        tasks: module.items.clone(),
    });
    pretty_json(&TaskList { modules: listed.collect() })
}

struct Page {
    language: Language,
    text: String,
}

impl Page {
    fn say(&self, message: Message) -> String {
        self.language.say(&message)
    }

    fn paragraph(&mut self, text: impl AsRef<str>) {
        self.text += &format!("{}\n\n", text.as_ref().replace("\r\n", "\n").trim());
    }

    fn heading(&mut self, level: usize, title: Message) {
        self.paragraph(format!("{} {}", "#".repeat(level), self.say(title)));
    }

    /// Nothing at all if there are no entries.
    fn list(&mut self, level: usize, title: Message, entries: impl IntoIterator<Item = String>) {
        let bullet = |entry: String| format!("- {}\n", entry.trim().replace('\n', "\n  "));
        let bullets: String = entries.into_iter().map(bullet).collect();
        if !bullets.is_empty() {
            self.heading(level, title);
            self.paragraph(bullets);
        }
    }

    fn features(&mut self, clarification: &Clarification) {
        let lines = |entries: &[String]| entries.iter().map(|entry| inert_line(entry)).collect::<Vec<_>>();
        self.list(1, message!("forge_doc.features"), lines(&clarification.features));
        self.list(2, message!("forge_doc.scenarios"), lines(&clarification.scenarios));
        self.list(2, message!("forge_doc.gaps"), lines(&clarification.gaps));
        self.heading(2, message!("forge_doc.conclusion"));
        self.paragraph(&clarification.conclusion);
    }

    fn architecture(&mut self, design: &Design) {
        let Design { mut architecture, modules, verify, setup } = design.clone();
        if let Some((section, _)) = commands_section(&architecture) {
            architecture.replace_range(section, "");
        }
        self.paragraph(architecture);
        self.heading(2, message!("forge_doc.commands"));
        let commands = toml::to_string(&Commands { modules, verify, setup }).expect("plain data serialises");
        self.paragraph(format!("```toml\n{commands}```"));
    }

    fn research(&mut self, searches: &[Search]) {
        self.heading(1, message!("forge_doc.research"));
        for Search { source, query, fault, found } in searches {
            self.heading(2, message!("forge_doc.search", source = source, query = inert_line(query)));
            let entry = |competitor: &maestro_rules::forge::Competitor| {
                let level = match competitor.screening {
                    Screening::Safe => message!("forge_doc.safe"),
                    Screening::Unscreened => message!("forge_doc.unscreened"),
                    Screening::Suspicious => message!("forge_doc.suspicious"),
                    Screening::Dangerous => message!("forge_doc.dangerous"),
                };
                format!("- {}: {}\n", inert_line(&competitor.url), self.say(level))
            };
            let entries: String = found.iter().map(entry).collect();
            let end = match fault {
                Some(fault) => {
                    self.say(message!("research.not_searched", source = source, cause = fault.clone()))
                }
                None if found.is_empty() => self.say(message!("forge_doc.nothing_found")),
                None => String::new(),
            };
            self.paragraph(format!("{entries}\n{end}"));
        }
    }

    fn report(&mut self, forge: &Forge, reviewed: Reviewed, title: Message) -> Option<()> {
        self.heading(1, title);
        self.rounds(2, reviewed.step(), forge.rounds(reviewed))
    }

    fn module_reports(&mut self, forge: &Forge) -> Option<()> {
        self.heading(1, message!("forge_doc.module_review"));
        let mut reviewed = forge.modules.iter().filter(|module| module.review.last.is_some());
        reviewed.try_for_each(|module| {
            self.paragraph(format!("## {}", module.name));
            self.rounds(3, Step::ModuleReview, &module.review)
        })
    }

    fn rounds(&mut self, level: usize, step: Step, rounds: &Rounds) -> Option<()> {
        let last = rounds.last.as_ref()?;
        let round = rounds.verdicts.max(1);
        self.paragraph(self.say(match (last.verdict, last.of(Severity::MustFix).count()) {
            (Verdict::Approve, 0) => message!("forge_doc.approved", round = round),
            (_, count) => message!("forge_doc.rejected", round = round, count = count),
        }));
        self.paragraph(&last.summary);
        let earlier = rounds.recorded.iter().filter(|found| !last.findings.contains(found));
        self.findings(level, message!("forge_doc.must_fix"), last.of(Severity::MustFix));
        self.findings(level, message!("forge_doc.suggestions"), last.of(Severity::Suggestion).chain(earlier));
        self.findings(level, message!("forge_doc.ignorable"), last.of(Severity::Ignorable));
        let evidence =
            axes(step).iter().filter_map(|axis| Some(format!("`{axis}`: {}", last.axes.get(*axis)?)));
        self.list(level, message!("forge_doc.axes"), evidence);
        let traces = last.features.iter().map(|trace| format!("{}: {}", trace.feature, trace.evidence));
        self.list(level, message!("forge_doc.traces"), traces);
        Some(())
    }

    fn finding(&self, found: &ItemFinding) -> String {
        let line = found.finding.line.map(|line| format!(":{line}")).unwrap_or_default();
        let file = found
            .finding
            .file
            .as_ref()
            .map(|file| message!("forge_doc.file", file = format!("{file}{line}")));
        let task = found.task.as_ref().map(|id| message!("forge_doc.task", id = id));
        let details = task.into_iter().chain(file).map(|detail| format!("\n- {}", self.say(detail)));
        self.say(message!("forge_doc.problem", problem = found.finding.problem.trim()))
            + &details.collect::<String>()
    }

    fn findings<'a>(
        &mut self,
        level: usize,
        title: Message,
        findings: impl Iterator<Item = &'a ItemFinding>,
    ) {
        self.list(level, title, findings.map(|found| self.finding(found)).collect::<Vec<_>>());
    }

    fn debts(&mut self, debts: &[Debt]) {
        self.heading(1, message!("forge_doc.debt"));
        for Debt { step, module, findings, problems } in debts {
            let title = format!("{step} {}", module.as_deref().unwrap_or_default());
            let problems = problems.iter().map(|problem| self.say(problem.clone()));
            let entries: Vec<String> =
                findings.iter().map(|found| self.finding(found)).chain(problems).collect();
            self.list(2, message!("forge.verbatim", text = title), entries);
        }
    }
}
